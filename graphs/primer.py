"""A primer's five parts, and how search alone fills them.

Ranking cannot tell a principle from a piece of history, but a source's own outline can. So each section on the subject
goes to one part, by its heading or its form, and is quoted by its opening. A part that gets no section stays open.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from domain.claim import Evidence
from domain.plan import Plan, PrimerPart
from domain.source import Document, unnumbered
from graphs.context import RunContext
from tools.retrieval import best_first
from tools.retrieval.excerpts import Excerpt, is_navigation, length

_MATCHING, _READ = 40, 10  # documents that keywords propose, and those of them whose sections are weighed
_SECTIONS, _QUOTED = 15, 6  # of a document; on a page
_SHARE_OF_BEST = 0.6  # of an opening's similarity to the subject
_SAME_HEADING = 0.6
_SHORTEST, _PARAGRAPH = 15, 30  # words; a shorter opening mostly announces what follows


class Part(NamedTuple):
    asks: str  # follows the subject in its question
    headings: tuple[str, ...]  # under which sources usually treat it


PARTS = {
    "Principles": Part(": the basic concepts and approaches", ("Overview", "Introduction", "Concepts", "Definition")),
    "Deep dives": Part(": the mechanisms in detail", ("How it works", "Internals", "Architecture", "Theory")),
    "Evolution": Part(": its history, and changes since earlier versions", ("History", "Origins", "Changelog")),
    "Practice": Part(": procedures, and mistakes to avoid", ("Usage", "Setup", "Installation", "Caveats")),
    "Application": Part(": use cases, examples and limits", ("Applications", "Use cases", "Examples", "Limitations")),
}


class _Section(NamedTuple):
    opening: Evidence
    heading: str
    by_form: str  # its part, if the heading does not tell

    @property
    def preview(self) -> str:
        return f"{self.opening.label}. {self.opening.quote}"[:700]


def upgrade_plan(plan: Plan) -> Plan:
    """Return a plan that an earlier release stored, with `primer` set on the questions that stand for its parts."""
    plan = plan.model_copy(deep=True)
    for question in plan.questions:
        for name, part in PARTS.items():
            if not question.primer and question.text.endswith(part.asks):
                question.primer = PrimerPart(subject=question.text.removesuffix(part.asks), name=name)
    return plan


def find_openings(run: RunContext, subject: str, part: str) -> list[tuple[Evidence, float]]:
    """Return the opening of each section that suits this part of the primer, with its relevance, best first."""
    ranks = run.library.rank_documents(subject, 600)
    documents = map(run.library.document, sorted(ranks, key=ranks.__getitem__, reverse=True)[:_MATCHING])
    if not (outlines := [sections for document in documents if (sections := list(_list_sections(document)))]):
        return []
    leads = run.similarity([subject], [outline[0].preview for outline in outlines])[0]
    sections = [section for at in best_first(leads)[:_READ] for section in outlines[at]]
    closeness = run.similarity([subject], [each.preview for each in sections])[0]
    shares = closeness / max(float(closeness.max()), 0.01)
    usual = {heading: name for name, each in PARTS.items() for heading in each.headings}
    alike = run.similarity([each.heading for each in sections], list(usual))
    parts = [
        list(usual.values())[row.argmax()] if row.max() >= _SAME_HEADING else section.by_form
        for section, row in zip(sections, alike, strict=True)
    ]
    chosen = [at for at in best_first(shares) if parts[at] == part and shares[at] >= _SHARE_OF_BEST]
    return [(sections[at].opening, round(float(shares[at]), 3)) for at in chosen[:_QUOTED]]


def _list_sections(document: Document) -> Iterator[_Section]:
    """Yield the document's sections that open with a quotable paragraph, each with the part that its form suggests."""
    groups = [list(group) for _, group in groupby(document.passages, lambda passage: passage.headings[:1])]
    for number, group in enumerate(groups[:_SECTIONS]):
        prose = [each for each in group if each.kind == "text" and not is_navigation(each)]
        excerpts = [Excerpt.around(document, passage.number) for passage in prose[:3]]
        opening = max(excerpts, key=lambda each: min(length(each.text), _PARAGRAPH), default=None)
        if opening and length(opening.text) >= _SHORTEST:
            is_hands_on = any(each.kind == "code" or each.place.startswith("item") for each in group)
            by_form = "Principles" if not number else "Practice" if is_hands_on else "Deep dives"
            yield _Section(opening.evidence(), unnumbered((*group[0].headings, document.title)[0]), by_form)
