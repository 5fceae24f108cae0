"""Asking for the page, and for a second try at the sentences that failed."""

from dataclasses import dataclass

from domain.analyst import Analyst
from domain.claim import Claim
from domain.note import Note
from domain.page import Draft
from domain.plan import Plan
from domain.run import Json
from domain.settings import Settings
from graphs.analysts.model import budget
from graphs.analysts.model.composition import Composition
from graphs.analysts.model.counsel import Counsel
from graphs.analysts.model.memory import in_turns, is_within
from prompts.writing import REWORD, SHAPES, WRITE
from tools.model.tokens import batches, fitting, size

_HEADINGS_TOKENS = 150
_SENTENCE_TOKENS = 60  # of a reply, with its JSON
_MOST_REWORDINGS = 30


@dataclass(frozen=True)
class Writer:
    counsel: Counsel
    fallback: Analyst
    settings: Settings

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        """When the findings outgrow the window, the page is written in parts; the first has the best of each topic."""
        if not findings:
            return Draft(title=plan.title, tags=plan.tags)
        frame = {"note": self.counsel.note(WRITE, note.body), "title": plan.title, "shape": SHAPES[plan.intent]}
        room = self.counsel.room(WRITE, frame | {"written": [], "findings": []}) - _HEADINGS_TOKENS
        page = Composition(plan, self.counsel)
        for part in batches(self._chosen(plan, findings, room), room, _shown, self._most_sentences()):
            given = dict(enumerate(sorted(part, key=lambda claim: _place(claim, plan)), 1))
            written = fitting((section.heading for section in page.draft.sections), _HEADINGS_TOKENS, str)
            data = frame | {"written": written, "findings": [_shown(claim, number) for number, claim in given.items()]}
            if article := self.counsel.ask(WRITE, data):
                page.add(article, given)
            elif page.draft.claims():
                page.add_quotes(part)
            else:
                return self.fallback.write(note, plan, findings)
        if not page.draft.claims():
            self.counsel.fall_back(WRITE, "it wrote nothing that cites a finding")
            return self.fallback.write(note, plan, findings)
        return page.finished(findings)

    def reword(self, rejected: list[tuple[Claim, str]]) -> list[str | None]:
        most = min(self._most_sentences(), _MOST_REWORDINGS)
        room = self.counsel.room(REWORD, {"statements": []})
        wordings: list[str | None] = []
        for group in batches(rejected, room, _failed, most):
            reply = self.counsel.ask(REWORD, {"statements": [_failed(each, n) for n, each in enumerate(group, 1)]})
            texts = {each.id: each.text for each in reply.statements} if reply else {}
            wordings += [texts.get(number) or None for number in range(1, len(group) + 1)]
        return wordings

    def _chosen(self, plan: Plan, findings: list[Claim], room: int) -> list[Claim]:
        ranked = in_turns(findings)
        ranked = [claim for claim in ranked if not any(is_within(claim, other) for other in ranked if other != claim)]
        small_enough = (claim for claim in ranked if size(_shown(claim)) <= room)
        chosen = fitting(small_enough, budget.writing_tokens(plan, self.settings), _shown)
        if len(chosen) < len(ranked):
            self.counsel.journal.warn(
                f"The language model wrote from the best {len(chosen)} of {len(ranked)} findings. "
                "For more, raise the depth or SOURCEBOOK_MODEL_READING_TOKENS."
            )
        return chosen

    def _most_sentences(self) -> int:
        return max(6, self.counsel.model.endpoints["strong"].reply_tokens // _SENTENCE_TOKENS)


def _shown(claim: Claim, number: int = 999) -> Json:
    return {"id": number, "from": claim.evidence[0].label, "quote": claim.evidence[0].quote}


def _place(claim: Claim, plan: Plan) -> tuple[int, str, int]:
    """By sub-question, then in the sources' own order, which keeps the steps of a procedure in theirs."""
    order = [question.id for question in plan.questions]
    rank = order.index(claim.question) if claim.question in order else len(order)
    return rank, claim.evidence[0].title, claim.evidence[0].passage


def _failed(rejected: tuple[Claim, str], number: int = 99) -> Json:
    claim, reason = rejected
    quotes = list(dict.fromkeys(f"{item.label}: {item.quote}" for item in claim.evidence))
    return {"id": number, "statement": claim.statement, "problem": reason, "quotes": quotes}
