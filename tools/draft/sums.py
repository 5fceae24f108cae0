"""Checks each `[^=…]` of a draft: where its operands come from, and that its result is its sentence's figure."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from domain.claim import Calculation
from domain.errors import InputError
from tools.draft.arithmetic import MAX_LENGTH, Value, Worked, work_out
from tools.draft.citing import Cited, join_passages
from tools.draft.statements import Statement
from tools.verify.dates import Date, split_dates
from tools.verify.quantities import Quantity, normalise, quantities
from tools.verify.units import measure_unit, registry
from tools.verify.unsupported import has_figure

# What anyone may reckon with: halves, per cent, bytes, the clock, the calendar and the working week.
_EVERYDAY = frozenset({0, 1, 2, 5, 7, 12, 24, 52, 60, 100, 365, 1000, 1024, 3600})
_TIMES = ("second", "minute", "hour", "day", "week", "month", "year")
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_TERM = r"\(*[$€£¥]?\d[\d,.]*%?(?: ?[^\W\d]+){0,2}?\)*"
_WRITTEN_OUT = re.compile(rf"(?<![\w.,]){_TERM}(?: [-−+×*÷/] {_TERM})+ *$")
_ROUND_FIGURE = 0.01  # how far a figure that ends in zeros may lie from the result, with no "about"


class _WrongResultError(InputError):
    """A sum's operands are known, but its result is not in its sentence."""


@dataclass
class Sums:
    """The outcome for one statement."""

    calculations: list[Calculation] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)  # those that a source, the note or the draft has
    fault: str = ""


def check_sums(cited: Mapping[Statement, Sequence[Cited]], note: str) -> dict[Statement, Sums]:
    """Return each statement's checked sums, or what is wrong with them.

    A summary may use a result that is worked out further down, so failed sums are tried again until none succeeds.
    """
    outcomes = {statement: Sums() for statement in cited}
    marked = list(_runs(list(cited)))
    unmarked = [([each], text) for each in cited if not each.marks.sums for text in _find_written_out(each)]
    pending = marked + unmarked
    stated = _stated_figures(cited) if pending else {}
    results: list[str] = []
    while True:
        faults = []
        for run, expression in pending:
            known = [note, str(date.today()), join_passages(cited[run[-1]]), *results, *_other_figures(run[-1], stated)]
            try:
                statement, calculation, operands = _check(expression, run, known, stated[run[-1]])
            except InputError as error:
                faults.append((run, expression, error))
                continue
            outcomes[statement].calculations.append(calculation)
            outcomes[statement].operands += operands
            results.append(calculation.result)
        if len(faults) == len(pending):
            break
        pending = [(run, expression) for run, expression, _ in faults]
    for run, expression, cause in faults:
        # Words may only look like a sum, so one with no mark is an error only if it works out to something else.
        if (run, expression) in marked or isinstance(cause, _WrongResultError):
            for statement in [each for each in run if _figures_in(each.text)] or run[-1:]:
                outcomes[statement].fault = f"The sum “{expression[:80]}” could not be confirmed. {cause}"
    return outcomes


def _find_written_out(statement: Statement) -> list[str]:
    """Return the sums that a sentence writes out, such as the "5 hours × 28" of "You pay 5 hours × 28 = 140"."""
    sides = [] if statement.is_code else re.split(r"[=≈](?= ?(?:about )?[-−$€£¥]?\d)", statement.text)[:-1]
    return [found[0].strip() for side in sides if (found := _WRITTEN_OUT.search(side[-MAX_LENGTH:]))]


def _runs(statements: list[Statement]) -> Iterator[tuple[list[Statement], str]]:
    """Yield each expression with the sentences that its mark covers."""
    run: list[Statement] = []
    for statement, following in zip(statements, [*statements[1:], None], strict=True):
        run.append(statement)
        if not (statement.is_run_on and following and following.marks is statement.marks):
            yield from ((run, expression) for expression in statement.marks.sums)
            run = []


def _stated_figures(cited: Mapping[Statement, Sequence[Cited]]) -> dict[Statement, list[str]]:
    """Return the figures of each statement that a sum may use: those of its passages, or the writer's assumptions."""
    stated = {}
    for statement, passages in cited.items():
        sourced = [each for each in _figures_in(statement.attributed) if has_figure(each, join_passages(passages))]
        stated[statement] = [
            each.text
            for each in (*sourced, *_figures_in(f"{statement.row} ; {statement.column} ; {statement.unattributed}"))
        ]
    return stated


def _other_figures(statement: Statement, stated: Mapping[Statement, list[str]]) -> Iterator[str]:
    """Yield the figures that a sum may take from the rest of the draft: any before it, and cited ones after it."""
    is_later = False
    for other, figures in stated.items():
        is_later = is_later or other is statement
        if not is_later or (other.marks.attributes and not other.own):
            yield from figures


def _figures_in(text: str) -> list[Quantity | Date]:
    dates, prose = split_dates(normalise(text))
    return [*dates, *quantities(prose)]


def _check(
    expression: str, run: list[Statement], known: list[str], assumed: list[str]
) -> tuple[Statement, Calculation, list[str]]:
    """Return the sentence that has the sum's result, the calculation, and its sourced operands; or raise `InputError`.

    `assumed` are the figures of the sum's own sentence. Its result cannot be its own operand.
    """
    worked = work_out(expression)
    found = ((each, figure) for each in reversed(run) for figure in _figures_in(f"{each.text} ; {each.row}"))
    statement, figure = next(((each, f) for each, f in found if _equals(f, worked.value)), (None, None))
    evidence = " ; ".join([*known, *(text for text in assumed if not figure or text != figure.text)])
    if lacking := [operand.text for operand in worked.operands if not _is_known(operand, evidence)]:
        raise InputError(
            f"Neither the cited passages, the note nor the draft before it have {', '.join(lacking)}. "
            "Cite the passage that gives it, or first state it as your own assumption."
        )
    if not (statement and figure):
        raise _WrongResultError(
            f"It comes to {_in_words(worked)}, which is no figure of its sentence. Correct one of them."
        )
    operands = [operand.text for operand in worked.operands if has_figure(operand, evidence)]
    is_rounded = isinstance(figure, Quantity) and not _is_exact(figure, worked.value)
    calculation = Calculation(expression=_for_readers(expression), result=figure.text, is_rounded=is_rounded)
    return statement, calculation, operands


def _is_known(operand: Quantity | Date, known: str) -> bool:
    if has_figure(operand, known):
        return True
    if isinstance(operand, Date):
        return False
    if operand.text[0] not in "$€£¥" and (operand.written in _EVERYDAY or operand.text == "30 days"):
        return True
    # A writer may convert in its head: "two weeks" is the 14 of "14 * 45", and "4 million" the 4 of "35 / 4".
    meant = [replace(operand, value=operand.written * measure_unit(unit).size, dimension="second") for unit in _TIMES]
    if not operand.unit and any(has_figure(replace(each, written=math.nan), known) for each in meant):
        return True
    return any(f" {operand.text} {scale}" in f" {known}" for scale in _SCALES)


def _equals(figure: Quantity | Date, value: Value) -> bool:
    if isinstance(value, datetime):
        if isinstance(figure, Quantity):
            return value.time() != time() and figure.text.zfill(5) == f"{value:%H:%M}"
        return figure.fits(Date("", value.month, value.day, value.year))
    if isinstance(figure, Date) or figure.dimension == "label" or (figure.idiom and not figure.unit):
        return False
    return any(_rounds_to(figure, magnitude) for magnitude in _magnitudes(figure, value))


def _is_exact(figure: Quantity, value: Value) -> bool:
    if isinstance(value, datetime):
        return True
    return any(math.isclose(abs(figure.written), abs(magnitude)) for magnitude in _magnitudes(figure, value))


def _magnitudes(figure: Quantity, value: Value) -> Iterator[float]:
    """Yield the result in the figure's unit. Writers leave units out of either side, as in "5 hours * $28"."""
    unit = registry().Unit(figure.unit)
    if value.is_compatible_with(unit):
        yield (converted := value.to(unit).magnitude)
        if "byte" in f"{value.units} {unit}":  # a kilobyte is 1,024 bytes to many
            yield from (converted * 1.024**power for power in (-3, -2, -1, 1, 2, 3) if value.units != unit)
    shared = set(dict(value.unit_items())) & set(dict((1 * unit).unit_items()))
    if shared or not figure.unit or not list(value.unit_items()):
        yield value.magnitude
    if not figure.unit:
        yield value.to_reduced_units().magnitude
    yield from (value.magnitude * size for word, size in _SCALES.items() if word in figure.text)  # "6 × 4 = 24 million"


def _rounds_to(figure: Quantity, result: float) -> bool:
    written, result = abs(figure.written), abs(result)  # "40 less" states a result of -40
    gap, step = abs(written - result), figure.written_step
    if gap <= min(step, figure.precision) / 2 * (1 + 1e-9) and gap <= result / 10:
        return True
    if figure.bound == "above":
        return written <= result <= min(written + step, 2 * written)
    if figure.bound == "below":
        return max(written - step, written / 2) <= result <= written
    return gap <= step / 2 and gap <= result * (0.1 if figure.bound == "about" else _ROUND_FIGURE)


def _in_words(worked: Worked) -> str:
    if isinstance(value := worked.value, datetime):
        return f"{value:%H:%M}" if value.year == 1900 else f"{value.day} {value:%B %Y}"
    return f"{value.to_reduced_units():,.6g~P}".strip()


def _for_readers(expression: str) -> str:
    return re.sub(r"\s*\*\s*", " × ", expression.replace("**", "^"))
