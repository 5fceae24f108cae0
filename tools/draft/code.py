"""A cited code sample is the source's, byte for byte, or is shown as adapted."""

import re
from collections.abc import Sequence

from domain.claim import Evidence
from domain.text import stems
from tools.draft.citing import Cited
from tools.draft.quotes import choose_quotes
from tools.draft.rules import OPTION, Case, contains_token, listed

_NEARBY = 3  # passages; a writer often cites the sentence that introduces a sample


def _candidates(cited: Sequence[Cited]) -> list[Cited]:
    beside = [
        each.beside(passage)
        for each in cited
        for passage in each.section
        if passage.kind == "code" and 0 < abs(passage.number - each.passage.number) <= _NEARBY
    ]
    return [*cited, *beside]


def find_exact(code: str, cited: Sequence[Cited]) -> Evidence | None:
    """Return evidence if a cited or nearby passage has exactly this code, apart from an indent or prompt before it."""
    in_sample = re.compile(rf"(?m)^[ \t]*(?:\S*[$#>] )?{re.escape(code)}[ \t]*$")
    in_sentence = re.compile(rf"(?<![\w-]){re.escape(code)}(?![\w/=-]| -)")
    for each in _candidates(cited):
        if (in_sample if each.passage.kind == "code" else in_sentence).search(each.passage.text):
            return each.evidence(code)
    return None


def find_original(code: str, cited: Sequence[Cited]) -> list[Evidence]:
    """Return the lines or sentences that the code was made from; nothing if it shares no word with them."""
    near = [each for each in _candidates(cited) if stems(code) & stems(f"{each.label} {each.text}")]
    samples = [each for each in near if each.passage.kind == "code" and each.overlap(code) > len(stems(code)) / 2]
    return choose_quotes(code, samples or near)


def option_objection(case: Case) -> str:
    """Return an error if adapted code has a command-line option that neither its documents nor the note have."""
    if invented := [each for each in OPTION.findall(case.statement.text) if not contains_token(case.documents, each)]:
        return (
            f"The document that it cites lacks {listed(invented)}. Correct that, cite a passage that has it, "
            "or make the code your own: put [^judgement] on the line below it."
        )
    return ""
