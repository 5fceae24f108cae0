"""A reading list as a page: passages under the note's concerns, what was not found, and what to read next."""

from collections.abc import Sequence

from domain.claim import Claim
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.protocols import Library
from domain.source import Hit, unnumbered
from domain.text import sentences, stems
from graphs.tasks.note.concerns import is_asking, strip_background
from graphs.tasks.note.keywords import list_content_words
from tools.retrieval import Scorer
from tools.retrieval.abstention import unknown_names

_SHORT_ANSWER = 2  # quotes
_CLOSEST, _READ_NEXT = 3, 5
_TOUCHED = 0.3  # similarity from which a passage under another heading may answer a question too
_HEADING = 160  # characters


def report_nothing_found(plan: Plan, ranked: Sequence[Hit], library: Library) -> Draft:
    """Return a draft with no claims, whose gaps say what was looked for and what came closest."""
    gaps = [f"Looked for: {question.text}" for question in plan.questions]
    if unknown := unknown_names(" ".join(question.text for question in plan.questions), ranked, library):
        gaps.append(f"The sources say little or nothing of {', '.join(unknown)}.")
    gaps += [f"Closest, but not on the subject: {section}" for section in _name_sections(ranked, library)[:_CLOSEST]]
    return Draft(title=plan.title, researcher="encoders", gaps=gaps)


def arrange_reading_list(
    plan: Plan, findings: Sequence[Claim], unread: Sequence[Hit], library: Library, scorer: Scorer, is_definite: bool
) -> Draft:
    """Return the findings under the plan's questions, best first. For a definite question, the best come on top."""
    best = list({claim.id: claim for claim in sorted(findings, key=lambda claim: -claim.relevance)}.values())
    lead = best[:_SHORT_ANSWER] if is_definite else []
    sections = [
        Section(heading=make_heading(question.text), blocks=[Block(claims=[claim]) for claim in own])
        for question in plan.questions
        if (own := [claim for claim in best[len(lead) :] if claim.question == question.id])
    ]
    found = {claim.question for claim in findings}
    unmet = [text for question in plan.questions for text in _list_doubtful(question, question.id in found)]
    return Draft(
        title=plan.title,
        researcher="encoders",
        summary=[Block(claims=[claim]) for claim in lead],
        sections=sections,
        gaps=[text for text in unmet if is_asking(text) and not _is_touched(text, best, scorer)],
        further_reading=_name_sections(unread, library)[:_READ_NEXT],
    )


def _list_doubtful(question: Question, has_passages: bool) -> list[str]:
    """Return what a question may have been left without. Of several that were merged, passages may meet only one."""
    if not has_passages:
        return [strip_background(question.text)]
    asked = list(filter(is_asking, sentences(question.text)))
    return asked if len(asked) > 1 else []


def make_heading(concern: str) -> str:
    text = concern if len(concern) <= _HEADING else strip_background(concern)
    return text if len(text) <= _HEADING else text[:_HEADING].rsplit(" ", 1)[0] + "…"


def _is_touched(question: str, claims: Sequence[Claim], scorer: Scorer) -> bool:
    """Whether a claim under another heading may answer this question too."""
    texts = [claim.text for claim in claims]
    has_its_words = stems(" ".join(list_content_words(question))) <= frozenset().union(*map(stems, texts))
    return has_its_words or bool(scorer.similarity([question], texts).max() >= _TOUCHED)


def _name_sections(hits: Sequence[Hit], library: Library) -> list[str]:
    paths = ((hit, dict.fromkeys(map(unnumbered, (hit.title, *hit.passage.headings[:1])))) for hit in hits)
    return list(dict.fromkeys(f"{' › '.join(path)} ({library.name_of(hit.origin)})" for hit, path in paths))
