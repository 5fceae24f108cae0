"""A plan of several pages: how it is split, which dossier it continues, and its reading lists."""

import re
from contextlib import suppress

from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note
from domain.page import Block, Draft, Section
from domain.plan import MAX_PAGES, Plan, Question
from domain.task import Extraction, Focus, Step
from domain.text import stems
from graphs import known, primer
from graphs.context import RunContext
from prompts.planning import SPLIT
from vault.pages.ledger import Ledger

_FURTHER = "Deep dives"  # takes the note's own questions in a primer
_NAME = 60  # characters of a question that name its page


def split_plan(run: RunContext, note: Note, plan: Plan) -> Plan:
    """Return the plan with a page for each question, or with a primer's parts. A model may then regroup them."""
    if plan.intent != "primer" and len(plan.questions) > 1:
        names = [_shorten_name(question.text.rstrip("?.")) for question in plan.questions]
        paged = [q.model_dump() | {"page": names[min(n, MAX_PAGES - 1)]} for n, q in enumerate(plan.questions)]
        plan = plan.edited({"questions": paged})
    else:
        plan = _make_primer(run, note, plan)
    with suppress(InputError):  # there is no model, or it has no better split
        if (revised := run.planner.revise(plan, SPLIT)).pages:
            return revised
    return plan


def _shorten_name(text: str) -> str:
    return text if len(text) <= _NAME else text[:_NAME].rsplit(" ", 1)[0] + "…"


def _make_primer(run: RunContext, note: Note, plan: Plan) -> Plan:
    """Return the plan with a question for each part of a primer, and the note's own questions under one of them."""
    skill = run.skills.get(plan.skill or "")
    phrases = skill.when if skill else []
    subject = next(filter(None, (_find_subject_after(phrase, note.prose) for phrase in phrases)), plan.title)
    bare = stems(" ".join([subject, *phrases]))
    own = [q for q in (skill.taken_from(plan) if skill else plan).questions if not stems(q.text) <= bare]
    ids = {question.id for question in own}
    questions: list[object] = []
    for page, part in primer.PARTS.items():
        questions.append({"text": subject + part.asks, "page": page, "primer": {"subject": subject, "name": page}})
        for question in own if page == _FURTHER else []:
            needs = [name for name in question.depends_on if name in ids]
            questions.append(question.model_dump() | {"page": page, "depends_on": needs})
    return plan.edited({"title": plan.title if note.title else subject, "questions": questions[:100]})


def _find_subject_after(phrase: str, text: str) -> str:
    """Return the few words that follow a skill's phrase in the text, as in “a primer on …”, or ""."""
    found = re.search(rf"(?im)\b{re.escape(phrase)}(?: of)? (.{{1,60}}?)(?:[.,;:!?](?: |$)|$)", text)
    return re.sub(r"^[a-z](?=[a-z]*(?: |$))", lambda first: first[0].upper(), found[1]) if found else ""


def reuse_split(run: RunContext, plan: Plan, is_same_note: bool) -> Plan:
    """Return the plan with the pages that the user last approved for the dossier that it updates, if it updates one."""
    index = known.open_page(run, plan.updates)
    receipts = map(run.vault.receipt, reversed(index.runs)) if index and index.contents else ()
    if not index or not (earlier := next((each.plan for each in receipts if each and each.plan.pages), None)):
        return plan
    asked = {question.text for question in earlier.questions}
    further = [] if is_same_note else [question.text for question in plan.questions if question.text not in asked]
    return plan.edited({"title": index.title, "questions": [*earlier.model_dump()["questions"], *further][:100]})


def aim_at_index(run: RunContext, plan: Plan) -> Plan:
    """Return a plan of several pages so that it updates a dossier's index or makes a new one, never a single page."""
    if not plan.pages or not (page := known.open_page(run, plan.updates)):
        return plan
    if not (index := page if page.contents else known.open_page(run, page.dossier)):
        run.journal.warn(f"“{page.title}” is a single page, so it stays as it is and the dossier is a new one.")
        return plan.model_copy(update={"updates": None})
    return _follow_merges(run, plan, index).model_copy(update={"updates": index.path})


def _follow_merges(run: RunContext, plan: Plan, index: Ledger) -> Plan:
    """Return the plan with the questions of a page that was merged away on the page that took it in."""
    parts = {page.id: page.part for page in run.vault.dossier(index, warn=run.journal.warn)}
    homes = {name: parts.get(page_id, name) for name, page_id in index.contents.items()}
    questions = [each.model_copy(update={"page": homes.get(each.page, each.page)}) for each in plan.questions]
    return plan.model_copy(update={"questions": questions})


def extract_for_page(run: RunContext, focus: Focus, step: Step) -> Extraction:
    """Return the quotes for a question. In a dossier, each page is searched as if its questions were the whole note."""
    question, plan = focus.question, focus.plan
    if not (part := question.primer):
        own = _narrow_focus(focus, plan.for_page(question.page)) if plan.pages else focus
        return run.searcher.extract(own, step)
    # Whether the sources are about the subject at all is for the searcher to say.
    broad = plan.model_copy(update={"questions": [Question(id=question.id, text=part.subject)]})
    if not (
        found := run.searcher.extract(_narrow_focus(focus, broad).model_copy(update={"findings": []}), step)
    ).claims:
        return found
    openings = primer.find_openings(run, part.subject, part.name)
    claims = [Claim.quoting(quote, question.id, question.text, share) for quote, share in openings]
    return Extraction(claims=claims, answered=bool(claims) or not run.library.online)


def _narrow_focus(focus: Focus, plan: Plan) -> Focus:
    """Return the focus with this plan, and with its questions in place of the note."""
    text = "\n".join(f"- {question.text}" for question in plan.questions)
    note = Note(text=text, body=text)
    return focus.model_copy(update={"note": note, "plan": plan, "question": plan.question(focus.question.id)})


def make_reading_lists(plan: Plan, found: list[Claim]) -> Draft:
    """Return a dossier's draft: each page lists its questions' quotes, and leaves open those that have none."""
    drafts = []
    for name in ("", *plan.pages):
        draft = Draft(title=name)
        for question in plan.asked_on(name):
            own = sorted((claim for claim in found if claim.question == question.id), key=lambda c: -c.relevance)
            if own:
                draft.sections.append(Section(heading=own[0].supports, blocks=[Block(claims=[c]) for c in own]))
            else:
                draft.gaps.append(question.text)
        drafts.append(draft)
    return drafts[0].model_copy(update={"pages": drafts[1:]})
