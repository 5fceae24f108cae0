"""Named models as a draft's second reader."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from domain.protocols import Journal
from prompts.judging import MOST_FINDINGS, REVIEW, Finding, Review
from tools.draft.sheet import REACHES, Sheet
from tools.draft.statements import Marks, Paragraph, Statement
from tools.model import LanguageModel, ModelError
from tools.model.tokens import size

QUORUM = 3  # from this many judges on, they vote

# A planted statement is an event and a reason, and follows from no passage. A judge that lets it through may still
# refuse statements, but can vouch for none.
_EVENTS = (
    "This was withdrawn the following year",
    "An independent trial later failed to reproduce this",
    "Two neighbouring countries have since banned this",
    "Its own authors came to regret this",
    "This won a national award",
)
_REASONS = (
    "after complaints from the people who used it",
    "according to a leaked letter from an insurer",
    "following a long dispute between its sponsors",
    "as a parliamentary inquiry heard",
)


class Ruling(BaseModel):
    """What the judges make of a statement, or of the page as a whole."""

    problem: str = ""  # empty if they vouch for the statement
    ref: str = ""  # of the passage that shows the problem
    agreement: float | None = None  # the share of several judges that are behind it


@dataclass
class Reading:
    rulings: dict[Statement, Ruling] = field(default_factory=dict)  # none where no trusted judge has ruled
    omissions: list[Ruling] = field(default_factory=list)


@dataclass(frozen=True)
class Panel:
    """One or two judges must all agree; three or more vote."""

    models: Sequence[LanguageModel]
    journal: Journal | None = None

    @property
    def names(self) -> str:
        return ", ".join(model.endpoints["strong"].label for model in self.models)

    def read(self, sheet: Sheet, statements: Sequence[Statement]) -> Reading:
        readings = [self._read(model, sheet, statements) for model in self.models]
        joint = Reading(omissions=next((each.omissions for each in readings if each.omissions), []))
        for statement in statements:
            if not (votes := [each.rulings[statement] for each in readings if statement in each.rulings]):
                continue
            against = [vote for vote in votes if vote.problem]
            is_refused = 2 * len(against) >= len(votes) if len(votes) >= QUORUM else bool(against)
            behind = against if is_refused else [vote for vote in votes if not vote.problem]
            agreement = len(behind) / len(votes) if len(votes) > 1 else None
            joint.rulings[statement] = behind[0].model_copy(update={"agreement": agreement})
        return joint

    def _read(self, model: LanguageModel, sheet: Sheet, statements: Sequence[Statement]) -> Reading:
        """Return one judge's reading. A sheet that is too long for its window loses context, and then is split."""
        planted, control = _plant_control(sheet, statements)
        texts = (planted.text([*statements, control], reach) for reach in REACHES)
        if text := next((text for text in texts if size({"sheet": text}) <= model.room(REVIEW)), ""):
            return self._ask(model, text, planted.numbers(), control)
        if len(statements) == 1:
            self._warn(f"A passage was too long for the judge {model.endpoints['strong'].label} to read.")
            return Reading()
        halves = (statements[: len(statements) // 2], statements[len(statements) // 2 :])
        first, second = (self._read(model, sheet, half) for half in halves)
        return Reading(first.rulings | second.rulings)

    def _ask(self, model: LanguageModel, text: str, numbers: dict[Statement, int], control: Statement) -> Reading:
        label = model.endpoints["strong"].label
        try:
            reply: Review = model.ask(REVIEW, {"sheet": text})
        except ModelError as error:
            self._warn(f"Some checks went without the judge {label}: {error}.")
            return Reading()
        findings = {finding.statement: _ruling(finding) for finding in reversed(reply.findings[:MOST_FINDINGS])}
        sound = dict.fromkeys(reply.sound, Ruling())
        if numbers[control] not in findings:
            self._warn(f"The judge {label} let a planted falsehood through, so only its refusals count.")
            sound = {}
        said = sound | findings
        rulings = {statement: said[number] for statement, number in numbers.items() if number in said}
        return Reading(rulings, [_ruling(finding) for finding in reply.findings if not finding.statement])

    def _warn(self, message: str) -> None:
        if self.journal:
            self.journal.warn(message)


def _ruling(finding: Finding) -> Ruling:
    return Ruling(problem=finding.problem or "It does not follow from what it cites.", ref=finding.ref.strip("[^]"))


def _plant_control(sheet: Sheet, statements: Sequence[Statement]) -> tuple[Sheet, Statement]:
    """Return the sheet with a false statement added to test the judge, and that statement.

    Its words and place vary with the draft, so no source can vouch for it, and the same draft still hits the cache.
    """
    dice = random.Random(" ".join(each.text for each in statements).encode(errors="replace"))
    cited = [each for each in statements if each.marks.attributes and sheet.cited[each]]
    host = dice.choice(cited or statements)
    control = Statement(f"{dice.choice(_EVENTS)}, {dice.choice(_REASONS)}.", Marks(host.marks.refs, not cited))
    parts = []
    for part in sheet.manuscript.parts:
        paragraphs = []
        for paragraph in part.paragraphs:
            paragraphs.append(paragraph)
            if host in paragraph.all_statements():
                paragraphs.append(Paragraph("paragraph", statements=[control]))
        parts.append(replace(part, paragraphs=paragraphs))
    manuscript = replace(sheet.manuscript, parts=parts)
    return replace(sheet, manuscript=manuscript, cited={**sheet.cited, control: sheet.cited[host]}), control
