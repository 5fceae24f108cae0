"""Searches for evidence on both sides of a statement, and sorts the sentences that it finds."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from domain.assessment import AGAINST, FOR, HEADINGS, Stance, Thesis
from domain.claim import Claim, Evidence
from domain.errors import tolerate_missing_encoder
from domain.note import Note
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.protocols import Encoders, Journal, Judge, Library
from domain.settings import Settings
from domain.source import Hit
from domain.task import Background, Extraction, Focus, Step
from domain.text import STOP_WORDS, sentence_spans, stems
from graphs.tasks.fixed import FixedPlanTask, suggest_tags
from graphs.tasks.questions import make_questions
from tools.retrieval import search
from tools.verify.analysis import Sentence
from tools.verify.sides import stances

_HITS, _WEIGHED, _EACH_SIDE = 12, 10, 4  # passages for each query; quotes that are sorted; quotes that are printed
_NOTICE = (
    "This is only search. A {} model sorted these quotes, and it errs. Read each one before you count it for or "
    "against, or have your assistant assess the statement."
)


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
        title, tags = f"Evidence on “{self._thesis.short}”", suggest_tags(self._thesis.statement)
        return Plan(title=title, direction=direction, intent="evaluative", tags=tags, questions=questions)

    def choose_step(self, focus: Focus) -> Step:
        """Return both sides' queries in the first round, since a page found for one often speaks for the other."""
        if focus.question.text not in self._sides:
            return super().choose_step(focus)
        if focus.round > 1:
            return Step(tool="stop")
        first = next(question for question in focus.plan.questions if question.text in self._sides)
        return Step(queries=self._make_queries() if focus.question == first else [])

    def extract(self, focus: Focus, step: Step) -> Extraction:
        if not (side := self._sides.get(focus.question.text)):
            return super().extract(focus, step)
        cited = [(quote, focus.question.text) for quote in self._quotes_by_side[side]]
        cited += [(quote, focus.plan.title) for quote in self._quotes_by_side["related"] if side == "against"]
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

    def _make_queries(self) -> list[str]:
        thesis, subject = self._thesis, _pick_keywords(self._thesis.statement, 8)
        queries = [_pick_keywords(f"{thesis.statement} {thesis.scope}", 12), f"{subject} evidence against"]
        return [
            *queries,
            f"{subject} exceptions",
            *(_pick_keywords(criterion, 8) for criterion in thesis.falsified_if[:3]),
        ]

    def _cut_quotes(self, hit: Hit) -> Iterator[Evidence]:
        """Yield each sentence of a passage as a quote, together with earlier ones that its "it" or "this" needs."""
        text, document, start = hit.passage.text, self._library.document(hit.source), 0
        for own_start, end in sentence_spans(text)[:12] if hit.passage.kind in ("text", "item") else []:
            start = start if Sentence(text[own_start:end]).points_back else own_start
            if not text[start:end].endswith("?"):
                yield Evidence.of(document, hit.passage.number, text[start:end])

    def _find_nearest_quotes(self) -> list[Evidence]:
        """Return the quotes nearest in meaning to the statement, or to something that would falsify it."""
        hits = [hit for query in self._make_queries() for hit in search(self._library, self._encoders, query, _HITS)]
        aims = [self._thesis.statement, *self._thesis.falsified_if]
        found = {(quote.source, quote.quote): quote for hit in hits for quote in self._cut_quotes(hit)}
        quotes = [quote for quote in found.values() if stems(quote.quote) & stems(" ".join(aims))]
        vectors = self._encoders.embed([*aims, *(quote.quote for quote in quotes)])
        near = (vectors[len(aims) :] @ vectors[: len(aims)].T).max(axis=1)
        ranked = np.argsort(-near, kind="stable")[:_WEIGHED]
        return [quotes[index] for index in ranked if near[index] >= self._settings.related_similarity]

    def _find_quotes(self) -> list[Evidence]:
        with tolerate_missing_encoder(self._journal.warn, "the quotes are chosen by their words alone"):
            return self._find_nearest_quotes()
        hits, wanted = self._library.search(self._make_queries()[0], _EACH_SIDE), stems(self._thesis.statement)
        quotes = (quote for hit in hits for quote in self._cut_quotes(hit))
        return [quote for quote in quotes if 2 * len(stems(quote.quote) & wanted) >= len(wanted)]

    @cached_property
    def _quotes_by_side(self) -> dict[Stance, list[Evidence]]:
        quotes = self._find_quotes()
        self._journal.check_cancelled()
        found = list(zip(quotes, self._judge_stances(quotes), strict=True))
        sides: dict[Stance, list[Evidence]] = {side: [] for side in HEADINGS}
        # Of two quotes that share a sentence, the one that takes a side is kept.
        for quote, side in sorted(found, key=lambda pair: pair[1] == "related"):
            if len(sides[side]) < _EACH_SIDE and not any(
                _start_together(quote, q) for kept in sides.values() for q in kept
            ):
                sides[side].append(quote)
        return sides

    def _judge_stances(self, quotes: list[Evidence]) -> list[Stance]:
        with tolerate_missing_encoder(self._journal.warn, "no quote is put on a side"):
            return stances(self._thesis, quotes, self._encoders, self._judge)
        return ["related"] * len(quotes)


def _pick_keywords(text: str, limit: int) -> str:
    """Return up to `limit` words that are no stop words, spelled as typed, so that "C++" stays itself."""
    typed = (word.strip('.,;:!?"“”()') for word in text.split())
    return " ".join([word for word in typed if word.casefold() not in STOP_WORDS or word[1:].isupper()][:limit])[:200]


def _start_together(a: Evidence, b: Evidence) -> bool:
    return (a.source, a.passage, a.offset) == (b.source, b.passage, b.offset)
