"""A reading list as a page: passages under the note's concerns, what was not found, and what to read next."""

from collections.abc import Sequence

from domain.claim import Claim
from domain.page import Block, Draft, Section
from domain.plan import Plan
from domain.protocols import Library
from domain.source import Hit, unnumbered
from domain.text import stems
from graphs.tasks.note.concerns import asks, point
from graphs.tasks.note.keywords import content
from tools.retrieval import Scorer
from tools.retrieval.abstention import unknown_names

_SHORT_ANSWER = 2  # quotes
_CLOSEST, _READ_NEXT = 3, 5
_TOUCHED = 0.3  # similarity from which a passage under another heading may answer a question too
_HEADING = 160  # characters


def nothing_found(plan: Plan, ranked: Sequence[Hit], library: Library) -> Draft:
    gaps = [f"Looked for: {question.text}" for question in plan.questions]
    if unknown := unknown_names(" ".join(question.text for question in plan.questions), ranked, library):
        gaps.append(f"The sources say little or nothing of {', '.join(unknown)}.")
    gaps += [f"Closest, but not on the subject: {section}" for section in _sections(ranked, library)[:_CLOSEST]]
    return Draft(title=plan.title, researcher="encoders", gaps=gaps)


def reading_list(
    plan: Plan, findings: Sequence[Claim], unread: Sequence[Hit], library: Library, scorer: Scorer, is_definite: bool
) -> Draft:
    """In the plan's order, and best first under each heading. The answer to a definite question leads."""
    best = list({claim.id: claim for claim in sorted(findings, key=lambda claim: -claim.relevance)}.values())
    lead = best[: _SHORT_ANSWER * is_definite]
    sections = [
        Section(heading=heading(question.text), blocks=[Block(claims=[claim]) for claim in own])
        for question in plan.questions
        if (own := [claim for claim in best[len(lead) :] if claim.question == question.id])
    ]
    found = {claim.question for claim in findings}
    unmet = [point(question.text) for question in plan.questions if question.id not in found]
    return Draft(
        title=plan.title,
        researcher="encoders",
        summary=[Block(claims=[claim]) for claim in lead],
        sections=sections,
        gaps=[text for text in unmet if asks(text) and not _is_touched(text, best, scorer)],
        further_reading=_sections(unread, library)[:_READ_NEXT],
    )


def heading(concern: str) -> str:
    text = concern if len(concern) <= _HEADING else point(concern)
    return text if len(text) <= _HEADING else text[:_HEADING].rsplit(" ", 1)[0] + "…"


def _is_touched(question: str, claims: Sequence[Claim], scorer: Scorer) -> bool:
    texts = [claim.text for claim in claims]
    has_its_words = stems(" ".join(content(question))) <= frozenset().union(*map(stems, texts))
    return has_its_words or bool(scorer.similarity([question], texts).max() >= _TOUCHED)


def _sections(hits: Sequence[Hit], library: Library) -> list[str]:
    paths = ((hit, dict.fromkeys(map(unnumbered, (hit.title, *hit.passage.headings[:1])))) for hit in hits)
    return list(dict.fromkeys(f"{' › '.join(path)} ({library.name_of(hit.origin)})" for hit, path in paths))
