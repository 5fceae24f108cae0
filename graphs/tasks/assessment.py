"""Searches for evidence on both sides of a statement, and sorts the sentences that it finds."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from domain.assessment import AGAINST, FOR, HEADINGS, Stance, Thesis
from domain.claim import Claim, Evidence
from domain.errors import EncoderError
from domain.note import Note
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.protocols import Encoders, Journal, Judge, Library
from domain.settings import Settings
from domain.source import Hit
from domain.task import Background, Extraction, Focus, Step
from domain.text import STOP_WORDS, sentence_spans, stems
from graphs.tasks.fixed import FixedPlanTask, tags_of
from graphs.tasks.questions import make_questions
from tools.retrieval import search
from tools.verify.sides import stances
from tools.verify.statements import Statement

_HITS, _WEIGHED, _EACH_SIDE = 12, 10, 4  # passages for each query; quotes that are sorted; quotes that are printed
_NOTICE = "A {} model sorted these quotes, and it errs. Read each one before you count it for or against."


class AssessmentTask(FixedPlanTask):
    def __init__(
        self,
        note: Note,
        judge: Judge | None,
        library: Library,
        encoders: Encoders,
        settings: Settings,
        journal: Journal,
    ) -> None:
        super().__init__(library, encoders, settings, journal)
        self._thesis, self._judge, self._encoders = Thesis.from_note(note.body), judge, encoders
        self._sides: dict[str, Stance] = {self._thesis.question(FOR): "for", self._thesis.question(AGAINST): "against"}

    def expand(self, background: Background) -> list[Question]:
        return make_questions(list(self._sides))

    def synthesize(self, background: Background, questions: list[Question]) -> Plan:
        direction = self._thesis.direction
        title, tags = f"Evidence on “{self._thesis.short}”", tags_of(self._thesis.statement)
        return Plan(title=title, direction=direction, intent="evaluative", tags=tags, questions=questions)

    def choose_step(self, focus: Focus) -> Step:
        """Both sides are searched at once, since a page found for one often speaks for the other."""
        if focus.question.text not in self._sides:
            return super().choose_step(focus)
        if focus.round > 1:
            return Step(tool="stop")
        first = next(question for question in focus.plan.questions if question.text in self._sides)
        return Step(queries=self._queries() if focus.question == first else [])

    def extract(self, focus: Focus, step: Step) -> Extraction:
        if not (side := self._sides.get(focus.question.text)):
            return super().extract(focus, step)
        cited = [(quote, focus.question.text) for quote in self._sorted[side]]
        cited += [(quote, focus.plan.title) for quote in self._sorted["related"] if side == "against"]
        claims = [Claim.quoting(quote, focus.question.id, supports, 1.0) for quote, supports in cited]
        return Extraction(claims=claims, answered=bool(claims))

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        sections = {side: Section(heading=heading) for side, heading in HEADINGS.items()}
        for claim in findings:
            sections[self._sides.get(claim.supports, "related")].blocks.append(Block(claims=[claim]))
        # A related quote may well be on the empty side, so that side is no gap.
        empty = [question for question, side in self._sides.items() if not sections[side].blocks]
        return Draft(
            title=plan.title,
            sections=[each for each in sections.values() if each.blocks],
            gaps=[] if sections["related"].blocks else empty,
            notices=[_NOTICE.format("language" if self._judge else "small")],
        )

    def _queries(self) -> list[str]:
        thesis, subject = self._thesis, _keywords(self._thesis.statement, 8)
        queries = [_keywords(f"{thesis.statement} {thesis.scope}", 12), f"{subject} evidence against"]
        return [*queries, f"{subject} exceptions", *(_keywords(criterion, 8) for criterion in thesis.falsified_if[:3])]

    def _quotes(self, hit: Hit) -> Iterator[Evidence]:
        """Each sentence. One that opens with "it" or "this" comes with the sentences that it leans on."""
        text, document, start = hit.passage.text, self._library.document(hit.source), 0
        for own_start, end in sentence_spans(text)[:12] if hit.passage.kind in ("text", "item") else []:
            start = start if Statement(text[own_start:end]).points_back else own_start
            if not text[start:end].endswith("?"):
                yield Evidence.of(document, hit.passage.number, text[start:end])

    def _nearest(self) -> list[Evidence]:
        """The quotes nearest in meaning to the statement or to one of its falsification criteria."""
        hits = [hit for query in self._queries() for hit in search(self._library, self._encoders, query, _HITS)]
        aims = [self._thesis.statement, *self._thesis.falsified_if]
        found = {(quote.source, quote.quote): quote for hit in hits for quote in self._quotes(hit)}
        quotes = [quote for quote in found.values() if stems(quote.quote) & stems(" ".join(aims))]
        vectors = self._encoders.embed([*aims, *(quote.quote for quote in quotes)])
        near = (vectors[len(aims) :] @ vectors[: len(aims)].T).max(axis=1)
        ranked = np.argsort(-near, kind="stable")[:_WEIGHED]
        return [quotes[index] for index in ranked if near[index] >= self._settings.related_similarity]

    @cached_property
    def _sorted(self) -> dict[Stance, list[Evidence]]:
        try:
            quotes = self._nearest()
        except EncoderError as error:
            self._journal.warn(f"The quotes were chosen by their words alone. {error}")
            hits = self._library.search(self._queries()[0], _EACH_SIDE)
            wanted = stems(self._thesis.statement)
            quotes = [q for hit in hits for q in self._quotes(hit) if 2 * len(stems(q.quote) & wanted) >= len(wanted)]
        self._journal.check_cancelled()
        found = list(zip(quotes, self._stances(quotes), strict=True))
        sides: dict[Stance, list[Evidence]] = {side: [] for side in HEADINGS}
        # Of two quotes that share a sentence, the one that takes a side is kept.
        for quote, side in sorted(found, key=lambda pair: pair[1] == "related"):
            if len(sides[side]) < _EACH_SIDE and not any(_overlap(quote, q) for kept in sides.values() for q in kept):
                sides[side].append(quote)
        return sides

    def _stances(self, quotes: list[Evidence]) -> list[Stance]:
        try:
            return stances(self._thesis, quotes, self._encoders, self._judge)
        except EncoderError as error:
            self._journal.warn(f"No quote was put on a side. {error}")
            return ["related"] * len(quotes)


def _keywords(text: str, limit: int) -> str:
    """As they were typed, so that "C++" stays itself."""
    typed = (word.strip('.,;:!?"“”()') for word in text.split())
    return " ".join([word for word in typed if word.casefold() not in STOP_WORDS or word[1:].isupper()][:limit])[:200]


def _overlap(a: Evidence, b: Evidence) -> bool:
    return (a.source, a.passage, a.offset) == (b.source, b.passage, b.offset)
