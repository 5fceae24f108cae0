"""Searches for evidence on both sides of a statement. The vault's own checks say which side a quote is on."""

from functools import cached_property

from domain.analyst import Brief, Extraction, Focus, Step
from domain.assessment import AGAINST, FOR, Thesis
from domain.claim import Claim
from domain.note import Note
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from graphs.analysts.encoder.meaning import ranking
from graphs.analysts.encoder.phrases import keywords
from graphs.analysts.encoder.quotes import Place, Quote, sentences_of
from graphs.analysts.fixed import FixedPlanAnalyst, numbered, tags_of
from tools.verify import ConflictDetector, Verifier

_HITS, _WEIGHED, _EACH_SIDE = 12, 14, 4  # passages for each query; quotes that are judged; quotes that are printed
_UNDECIDED = ""
_NOTICE = "A small model sorted these quotes, and it errs. Read each one before you count it for or against."
_HEADINGS = {FOR: "Evidence for", AGAINST: "Evidence against", _UNDECIDED: "Related, for you to weigh"}


class AssessingAnalyst(FixedPlanAnalyst):
    def __init__(
        self,
        note: Note,
        checks: tuple[Verifier, ConflictDetector],
        library: Library,
        encoders: Encoders,
        settings: Settings,
        journal: Journal,
    ) -> None:
        super().__init__(library, encoders, settings, journal)
        self._note, self._thesis, (self._verifier, self._detector) = note, Thesis.from_note(note.body), checks
        self._sides = {self._thesis.question(side): side for side in (FOR, AGAINST)}

    def expand(self, brief: Brief) -> list[Question]:
        return numbered(list(self._sides))

    def synthesize(self, brief: Brief, questions: list[Question]) -> Plan:
        direction = self._thesis.direction
        title, tags = f"Evidence on “{self._thesis.short}”", tags_of(self._thesis.statement)
        return Plan(title=title, direction=direction, intent="evaluative", tags=tags, questions=questions)

    def next_step(self, focus: Focus) -> Step:
        """Both sides are searched at once, since a page found for one often speaks for the other."""
        if focus.question.text not in self._sides:
            return super().next_step(focus)
        if focus.round > 1:
            return Step(tool="stop", reason="both sides have been searched")
        first = next(question for question in focus.plan.questions if question.text in self._sides)
        return Step(queries=self._queries() if focus.question == first else [])

    def extract(self, focus: Focus, step: Step) -> Extraction:
        if not (side := self._sides.get(focus.question.text)):
            return super().extract(focus, step)
        cited = [(quote, focus.question.text) for quote in self._weighed[side]]
        cited += [(quote, focus.plan.title) for quote in self._weighed[_UNDECIDED] if side == AGAINST]
        claims = [Claim.quoting(quote.evidence(), focus.question.id, supports, 1.0) for quote, supports in cited]
        return Extraction(claims=claims, answered=bool(claims))

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        sections = {side: Section(heading=heading) for side, heading in _HEADINGS.items()}
        for claim in findings:
            sections[self._sides.get(claim.supports, _UNDECIDED)].blocks.append(Block(claims=[claim]))
        # An undecided quote may well be on the empty side, so that side is no gap.
        empty = [question for question, side in self._sides.items() if not sections[side].blocks]
        filled = [each for each in sections.values() if each.blocks]
        return Draft(
            title=plan.title, sections=filled, gaps=[] if sections[_UNDECIDED].blocks else empty, notices=[_NOTICE]
        )

    def _queries(self) -> list[str]:
        thesis, subject = self._thesis, keywords(self._thesis.statement, 8)
        queries = [keywords(f"{thesis.statement}, {thesis.scope}", 12), f"{subject} evidence against"]
        return [*queries, f"{subject} exceptions", *(keywords(criterion) for criterion in thesis.falsified_if[:3])]

    def _candidates(self) -> list[Quote]:
        """The sentences nearest to the statement or to one of its falsification criteria."""
        hits = [hit for query in self._queries() for hit in self._library.search(query, _HITS)]
        quotes = {
            Quote.around(self._library.document(hit.source), Place(hit.passage.number, index)): sentence
            for hit in hits
            for index, sentence in enumerate(sentences_of(hit.passage)[:12])
            if hit.passage.kind in ("text", "item") and not sentence.endswith("?")
        }
        alone = [quote for quote in quotes if quote.stands_alone]
        aims = [self._thesis.statement, *self._thesis.falsified_if]
        near = self._meaning(self._note).similarity([quote.text for quote in alone], aims).max(axis=1)
        return [alone[index] for index in ranking(near)[:_WEIGHED] if near[index] >= self._settings.related_similarity]

    @cached_property
    def _weighed(self) -> dict[str, list[Quote]]:
        sides: dict[str, list[Quote]] = {side: [] for side in _HEADINGS}
        for quote in self._candidates():
            self._journal.check_cancelled()
            own = sides[self._side_of(Claim.quoting(quote.evidence()).text)]
            if len(own) < _EACH_SIDE and not any(quote.overlaps(kept) for side in sides.values() for kept in side):
                own.append(quote)
        return sides

    def _side_of(self, quoted: str) -> str:
        """A quote that seems to be on both sides is on neither."""
        statement = self._thesis.statement
        supported, *met = (
            self._verifier.verify(text, quoted).verdict == "supported"
            for text in (statement, *self._thesis.falsified_if)
        )
        detector = self._detector
        opposed = any(met) or bool(detector.compare(statement, quoted) or detector.against([statement], [quoted]))
        return _UNDECIDED if supported == opposed else FOR if supported else AGAINST
