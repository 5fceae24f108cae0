"""Recognising a note that has been researched before, over sources that have not changed."""

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Page
from domain.plan import Plan
from domain.skill import fitting
from domain.text import digest, squeeze
from graphs.context import RunContext
from graphs.known import open_page, open_with_parts
from graphs.state import Brief, State
from quality.budget import count_plan_rounds

_WEB_IS_TRUSTED_FOR = 24 * 3600


class Earlier(BaseModel):
    """What the last run of a note left behind."""

    plan: Plan
    fingerprint: str
    page: str  # its id
    claims: list[str]
    gaps: list[str]
    is_edited: bool = False  # the user shaped the plan


def _make_key(brief: Brief) -> str:
    return digest(squeeze(brief.parsed_note.written), *sorted(brief.sources), *brief.columns)


def _make_fingerprint(brief: Brief, run: RunContext) -> str:
    """Return a hash of all that could change the result: the source files, the depth, the model and the skill."""
    skill = fitting(run.skills.values(), brief.parsed_note.prose)
    model = run.settings.model if brief.researcher_given(run.settings.model) == "model" else None
    return digest(run.library.fingerprint(), brief.depth, model or "", repr(skill))


def remember_run(
    state: State, run: RunContext, page: Page, claims: list[Claim], gaps: list[str], is_complete: bool
) -> None:
    """Store which page this note made. Only a complete run can spare a later one its research."""
    fingerprint = _make_fingerprint(state, run) if is_complete else ""
    earlier = Earlier(plan=state.plan, fingerprint=fingerprint, page=page.id, claims=[c.id for c in claims], gaps=gaps)
    earlier.is_edited = state.modified or state.reused
    run.cache.put("researched", _make_key(state), earlier.model_dump(mode="json"))


def find_earlier_run(brief: Brief, run: RunContext, max_age: float | None = None) -> tuple[Earlier, Page] | None:
    """Return the last run of this note over these sources, with its page, unless that is gone or retired."""
    if not (saved := run.cache.get("researched", _make_key(brief), max_age)):
        return None
    earlier = Earlier.model_validate(saved)
    page = open_page(run, earlier.page)
    return (earlier, page) if page and not page.is_retired else None


def find_edited_plan(brief: Brief, run: RunContext) -> Plan | None:
    """Return the plan that the user shaped for this note last time, at the depth that is asked for now, or None.

    An interview asks for a new plan, and a table's rows are the documents of the day.
    """
    if brief.kind != "synthesis" or brief.interview or brief.answer_only:
        return None
    found = find_earlier_run(brief, run)
    if not found or not found[0].is_edited or (plan := found[0].plan).columns:
        return None
    if brief.depth in ("standard", plan.depth):
        return plan
    rounds = count_plan_rounds(len(plan.questions), brief.depth, run.settings)
    return plan.model_copy(update={"depth": brief.depth, "rounds": rounds})


def find_unchanged_run(brief: Brief, run: RunContext) -> tuple[Earlier, Page] | None:
    """Return the earlier run and its page, if its claims are still there and a new run could find nothing new."""
    if brief.refresh or brief.new_page or brief.interview or brief.researcher == "agent" or brief.answer_only:
        return None
    on_the_web = run.library.online or brief.parsed_note.urls or any("://" in source for source in brief.sources)
    if not (found := find_earlier_run(brief, run, _WEB_IS_TRUSTED_FOR if on_the_web else None)):
        return None
    earlier, page = found
    intact = set(earlier.claims) <= {claim.id for each in open_with_parts(run, page.id) for claim in each.claims()}
    wanted = (not brief.updates or open_page(run, brief.updates) == page) and (page.contents or not brief.dossier)
    return found if intact and wanted and earlier.fingerprint == _make_fingerprint(brief, run) else None
