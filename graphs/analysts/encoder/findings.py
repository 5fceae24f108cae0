"""From chosen quotes to a run's findings, and from findings to what is printed."""

from collections.abc import Sequence
from dataclasses import replace

from domain.claim import Claim
from domain.plan import Plan, Question
from domain.text import sentences, squeeze
from graphs.analysts.encoder.clauses import parts
from graphs.analysts.encoder.phrases import is_vague
from graphs.analysts.encoder.quotes import Pick, length

_SECOND_TRIES = 2


def is_approved(question: Question) -> bool:
    """The graph gives the sub-questions that it adds later ids such as r1, s1 and t1."""
    return not (question.id[0] in "rst" and question.id[1:].isdigit())


def approved(plan: Plan) -> list[Question]:
    return [question for question in plan.questions if is_approved(question)] or plan.questions


def credited_to(question: Question, picks: Sequence[Pick], plan: Plan, had: Sequence[Claim]) -> list[Pick]:
    """The picks that are this sub-question's. One that is near none goes to the first that has any, or the first."""
    texts = [other.text for other in approved(plan)]
    owners = [next((text for text in pick.nearest if text in texts), "") for pick in picks]
    is_general = texts[0].startswith(plan.title)
    default = texts[0] if is_general else next((text for text in texts if text in owners), texts[0])
    # On the web, pages read for this sub-question may serve one whose turn has passed.
    passed = {other.text for other in plan.questions if any(claim.question == other.id for claim in had)}
    known = {claim.evidence[0].quote for claim in had}
    own = [pick for pick, owner in zip(picks, owners, strict=True) if (owner or default) == question.text]
    late = [
        replace(pick, meets="")
        for pick, owner in zip(picks, owners, strict=True)
        if own and (owner or default) in passed - {question.text} and pick.quote.text not in known
    ]
    return own + late or [pick for pick in picks if question.text in pick.nearest][:1]


def claims(picks: Sequence[Pick], question: Question, plan: Plan) -> list[Claim]:
    """A quote that does not plainly answer its sub-question is cited for the page's subject."""
    return [
        Claim.quoting(pick.quote.evidence(), question.id, supports, pick.relevance)
        for pick in picks
        for supports in [question.text if pick.meets == question.text else plan.title]
    ]


def second_tries(plan: Plan, gaps: Sequence[str]) -> list[Question]:
    """An unanswered sub-question that joins several things is asked again as those things, one by one."""
    unanswered = [question.text for question in approved(plan) if question.text in gaps]
    texts = [part for text in unanswered if len(parts(text)) > 1 for part in parts(text) if not is_vague(part)]
    texts = [text for text in texts if text != plan.title]
    return [Question(id=f"r{number}", text=text) for number, text in enumerate(texts[:_SECOND_TRIES], 1)]


def worth_printing(findings: Sequence[Claim], budget: int) -> list[Claim]:
    """Best first, each sentence of a source once, within the budget. Every sub-question keeps its best finding."""
    ranked = sorted(findings, key=lambda claim: -claim.relevance)
    firsts = {claim.question: claim for claim in reversed(ranked)}
    printed: list[Claim] = []
    said: set[tuple[str, str]] = set()
    for claim in sorted(ranked, key=lambda claim: claim is not firsts[claim.question]):
        own = {("", claim.id), *((claim.evidence[0].source, text) for text in sentences(squeeze(claim.statement)))}
        if said.isdisjoint(own) and (length(claim.text) <= budget or claim is firsts[claim.question]):
            printed.append(claim)
            said |= own
            budget -= length(claim.text)
    return [claim for claim in ranked if any(claim is kept for kept in printed)]
