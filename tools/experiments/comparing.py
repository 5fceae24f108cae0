"""What differs between two runs of one script."""

import re
from difflib import SequenceMatcher

from domain.source import Document
from tools.experiments.record import ENVIRONMENT, OUTCOME, OUTPUT, lines_of

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")


def changes(old: Document, new: Document) -> list[str]:
    """Return a line for each difference between two experiments' records: in outcome, output, then environment."""
    found = {heading: _compare_section(old, new, heading) for heading in (OUTCOME, OUTPUT, ENVIRONMENT)}
    return [*found[OUTCOME], *(found[OUTPUT] or ["The output is the same."]), *found[ENVIRONMENT]]


def _compare_section(old: Document, new: Document, heading: str) -> list[str]:
    """Describe the lines under a heading that changed, appeared or went. Lines are paired ignoring their numbers."""
    before, after = lines_of(old, heading), lines_of(new, heading)
    shapes = [[_NUMBER.sub("0", line) for line in lines] for lines in (before, after)]
    said = []
    for kind, a, a_end, b, b_end in SequenceMatcher(None, shapes[0], shapes[1], autojunk=False).get_opcodes():
        if a_end - a == b_end - b:
            for was, now in zip(before[a:a_end], after[b:b_end], strict=True):
                shifts = _describe_number_changes(was, now) if kind == "equal" and heading == OUTPUT else ""
                if was != now:
                    said.append(f"{now} (was {shifts or f'“{was}”'})")
        else:
            said += [f"Gone: {line}" for line in before[a:a_end]] + [f"New: {line}" for line in after[b:b_end]]
    return said


def _describe_number_changes(was: str, now: str) -> str:
    shifts = []
    for old, new in zip(_NUMBER.findall(was), _NUMBER.findall(now), strict=False):
        start, end = (float(number.replace(",", "")) for number in (old, new))
        if start != end:
            shifts.append(f"{old}, {(end - start) / abs(start):+.0%}" if start else old)
    return "; ".join(shifts)
