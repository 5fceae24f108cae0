"""Arranging quotes as a page."""

from collections.abc import Sequence

from domain.claim import Claim
from domain.page import Block, Draft, Section
from domain.plan import Plan


def arrange(plan: Plan, claims: Sequence[Claim]) -> Draft:
    lead, rest = claims[:2], claims[2:]
    sections = [
        Section(
            heading=question.text, blocks=[Block(claims=[claim]) for claim in rest if claim.question == question.id]
        )
        for question in plan.questions
    ]
    summary = [Block(claims=[claim]) for claim in lead]
    return Draft(title=plan.title, tags=plan.tags, summary=summary, sections=[s for s in sections if s.blocks])
