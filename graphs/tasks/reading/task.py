"""Plans a sub-question for each section of one document, and answers each with that section's own sentences."""

from functools import cached_property
from itertools import pairwise

from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.protocols import Encoders, Journal, Library
from domain.settings import Settings
from domain.source import Document
from domain.task import Background, Extraction, Focus, Step
from domain.text import squeeze
from graphs.tasks.fixed import FixedPlanTask, suggest_tags
from graphs.tasks.questions import make_questions
from graphs.tasks.reading.abbreviations import find_definitions, list_abbreviations
from graphs.tasks.reading.outline import MAX_SECTIONS, Part, list_paragraphs, list_unquotable_sections, outline_document
from graphs.tasks.reading.quotes import Quote
from graphs.tasks.reading.salience import Salience
from tools.retrieval import best_first

_CANDIDATES, _ANSWERS = 20, 2  # paragraphs that are reranked for a hint, and kept
_TERMS = "Abbreviations"
_NOTICE = (
    "This is only search. Nobody has read the document, so these sentences may miss its point. For written notes, have "
    "your assistant or a model read it."
)
_BEARS = -4.0  # the reranker's logit; a hint is seldom a well-formed question


class ReadingTask(FixedPlanTask):
    """Takes notes on one document. The note's later lines, and any question that names no section, steer them."""

    def __init__(self, origin: str, library: Library, encoders: Encoders, settings: Settings, journal: Journal) -> None:
        super().__init__(library, encoders, settings, journal)
        self._origin = origin

    @cached_property
    def _document(self) -> Document:
        if not (read := self._library.read([self._origin])):
            raise InputError(f"{self._origin} cannot be read. Mend what the run's warnings name, then resume it.")
        return read[0]

    @cached_property
    def _parts(self) -> dict[str, Part]:
        return {part.heading: part for part in outline_document(self._document)}

    @cached_property
    def _salience(self) -> Salience:
        return Salience(list(self._parts.values()))

    def expand(self, background: Background) -> list[Question]:
        hint = squeeze(background.note.body.partition("\n")[2])
        headings = [name for name, part in self._parts.items() if self._salience.is_on_topic(part)]
        texts = headings if hint in ("", *headings) else [hint, *headings]
        return make_questions(texts or ["What does the document say in prose?"])

    def synthesize(self, background: Background, questions: list[Question]) -> Plan:
        title = self._document.title[:280]
        direction = f"Read “{title}” section by section, and quote what each says, from that document alone."
        return Plan(title=f"Notes on {title}", direction=direction, tags=suggest_tags(title), questions=questions)

    def choose_step(self, focus: Focus) -> Step:
        return Step()

    def extract(self, focus: Focus, step: Step) -> Extraction:
        plan, asked = focus.plan, focus.question
        if part := self._parts.get(asked.text):
            wishes = [question.text for question in plan.questions if question.text not in self._parts]
            quotes = self._salience.choose_notes(part, wishes, [claim.statement for claim in focus.findings])
            quotes = (
                quotes or self._salience.choose_notes(part, wishes, [])[:1]
            )  # a section that only repeats is no gap
        else:
            quotes = self._find_answers(focus.note, asked.text)
        claims = [Claim.quoting(quote.evidence(), asked.id, plan.title if part else "", 1.0) for quote in quotes]
        said = [*(claim.statement for claim in focus.findings), *(quote.text for quote in quotes)]
        claims += [
            Claim.quoting(quote.evidence(), asked.id, _TERMS, 1.0)
            for quote in self._find_missing_definitions(quotes, said)
        ]
        return Extraction(claims=claims, answered=True)

    @cached_property
    def _definitions(self) -> dict[str, Quote]:
        return find_definitions(self._document)

    def _find_missing_definitions(self, quotes: list[Quote], said: list[str]) -> list[Quote]:
        """Return the definitions of the abbreviations that the quotes use and that the notes do not explain yet."""
        needed = (self._definitions.get(name) for name in list_abbreviations(quote.text for quote in quotes))
        return [quote for quote in dict.fromkeys(needed) if quote and not any(quote.text in text for text in said)]

    def _find_answers(self, note: Note, wish: str) -> list[Quote]:
        """Return the paragraphs that best answer what the reader asked, whole and in the document's order.

        The words that match often only name the matter, so the best one comes with the next under its heading.
        """
        paragraphs = list_paragraphs(self._document)
        near = self._salience.rank_quotes(wish, paragraphs)[:_CANDIDATES]
        logits = self._get_scorer(note).rerank(wish, [f"{quote.evidence().heading}. {quote.text}" for quote in near])
        kept = [near[index] for index in best_first(logits)[:_ANSWERS] if logits[index] >= _BEARS]
        for best, following in pairwise(paragraphs):
            if kept[:1] == [best] and following not in kept and following.evidence().heading == best.evidence().heading:
                kept.append(following)
        return sorted(kept, key=lambda quote: quote.first)

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        terms = sorted((c for c in findings if c.supports == _TERMS), key=lambda claim: claim.evidence[0].passage)
        notes = [claim for claim in findings if all(claim.id != term.id for term in terms)]
        blocks = {q.text: [_make_block(claim) for claim in notes if claim.question == q.id] for q in plan.questions}
        summary = [block for asked, own in blocks.items() if asked not in self._parts for block in own]
        sections = [Section(heading=name, blocks=blocks[name]) for name in self._parts if blocks.get(name)]
        if terms:
            sections.insert(0, Section(heading=_TERMS, blocks=list(map(_make_block, terms))))
        silent = list_unquotable_sections(self._document, list(self._parts.values()))[:MAX_SECTIONS]
        gaps = [f"“{heading}” has no whole sentence of prose to quote; read it in the original." for heading in silent]
        unanswered = [asked for asked, own in blocks.items() if asked not in self._parts and not own]
        gaps = [*(f"Search found no passage on: {asked}" for asked in unanswered), *gaps]
        return Draft(title=plan.title, summary=summary, sections=sections, gaps=gaps, notices=[_NOTICE])


def _make_block(claim: Claim) -> Block:
    evidence = claim.evidence[0]
    return Block(
        claims=[claim], label=(evidence.place or f"p. {evidence.page}") if evidence.page else f"¶ {evidence.passage}"
    )
