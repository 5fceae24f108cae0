"""Work on a plan that is the same whoever planned it: its page, tags and estimate, and the user's changes."""

from domain.errors import InputError
from domain.note import Observation
from domain.plan import Plan
from domain.records import Table
from domain.tags import normalize_tags
from domain.task import Background
from graphs import dossiers, known, primer, repeats, tables
from graphs.context import RunContext
from graphs.state import Brief, State
from quality.budget import count_plan_rounds
from tools.permits import permit_addresses
from vault.privacy import list_shareable_tags

_KNOWN_TAGS = Table("planning", list[str])["tags"]  # listed once, since that reads a file for each tag


def gather_background(brief: Brief, run: RunContext, observation: Observation) -> Background:
    if (tags := run.journal.load(_KNOWN_TAGS)) is None:
        run.journal.save(_KNOWN_TAGS, tags := list_shareable_tags(run.vault))
    return Background(note=brief.parsed_note, observation=observation, interview=brief.exchanges, known_tags=tags)


def read_note_addresses(brief: Brief, run: RunContext) -> None:
    """Fetch the web pages that the note names, and let the researcher read them."""
    permit_addresses(run.journal, brief.parsed_note.full_urls)
    run.library.read(brief.parsed_note.urls)


def survey_web(run: RunContext, background: Background) -> None:
    """Make the first broad web search on the note's subject, if the run has a search provider."""
    if run.library.online:
        run.library.gather(run.planner.survey(background))


def aim_plan(state: State, run: RunContext, plan: Plan) -> Plan:
    """Return the plan with the page that it updates, and split into pages if it is to make or continue a dossier."""
    plan = plan.edited({"columns": state.columns}) if state.columns else plan
    skill = run.skills.get(plan.skill or "")
    is_dossier = bool(plan.pages or state.dossier or (skill and skill.dossier and not state.updates))
    updates = _find_page_to_update(state, run, plan, is_dossier)
    is_search = state.researcher_given(run.settings.model) == "encoders"
    if is_search and not state.updates and any(page.is_written for page in known.open_with_parts(run, updates)):
        run.journal.warn(f"{updates} is a written page, which only a writer revises. This run makes a page of its own.")
        updates = None
    if is_search and plan.columns:  # search only adds to a page, and a table is made whole
        updates = None
    plan = tables.choose_rows(run, _keep_strikes(state, run, plan.model_copy(update={"updates": updates})))
    if plan.columns:
        return plan
    if not plan.pages:
        plan = dossiers.reuse_split(run, plan, is_same_note=bool(repeats.find_earlier_run(state, run)))
    if is_dossier and not plan.pages and not state.answer_only:
        return dossiers.split_plan(run, state.parsed_note, plan)
    return primer.upgrade_plan(plan) if plan.updates else plan


def _keep_strikes(state: State, run: RunContext, plan: Plan) -> Plan:
    """Return the plan without the documents that were struck when its note, or else its page, was last researched."""
    if earlier := repeats.find_earlier_run(state, run):
        return plan.without(earlier[0].plan.unread)
    page = known.open_page(run, plan.updates)
    receipt = next(filter(None, map(run.vault.receipt, reversed(page.runs))), None) if page else None
    # In another folder, the same name is another document.
    return plan.without(receipt.plan.unread) if receipt and {*receipt.plan.sources} & {*plan.sources} else plan


def _find_page_to_update(state: State, run: RunContext, plan: Plan, is_dossier: bool) -> str | None:
    if state.updates:
        return run.vault.page(state.updates).path
    if state.new_page or state.answer_only:
        return None
    if earlier := repeats.find_earlier_run(state, run):
        return earlier[1].path if earlier[0].plan.columns == plan.columns else None
    if plan.columns:  # a table takes the place of no page on its subject
        return None
    return known.find_page_on_subject(run, plan, is_dossier, state.is_private) if state.kind == "synthesis" else None


def finish_plan(run: RunContext, plan: Plan) -> Plan:
    """Give the plan the vault's spelling of its tags and an estimate of its cost, show it, and return it."""
    plan = dossiers.aim_at_index(run, plan)
    tags = normalize_tags(plan.tags, run.vault.tags())
    plan = plan.model_copy(update={"tags": tags, "estimate": run.planner.estimate(plan)})
    run.journal.show(plan=plan)
    return plan


def apply_changes(state: State, run: RunContext) -> tuple[Plan, str]:
    """Return the plan with the changes in the user's answer, and the reason if one of them could not be made."""
    assert state.answer is not None
    old = state.plan
    plan, objection = old.amended(state.answer.plan or {}), ""
    if state.answer.feedback:
        try:
            plan = run.planner.revise(plan, state.answer.feedback)
        except InputError as error:
            objection = str(error)
    if plan.skill != old.skill:
        try:
            plan = _switch_skill(state, run, plan)
        except InputError as error:
            plan.skill, objection = old.skill, f"{error} Your other changes were made."
    if plan.updates and plan.updates != old.updates:
        plan.updates = run.vault.page(plan.updates).path
    if plan.columns and not old.columns and plan.updates == old.updates and not state.updates:
        plan.updates = None
    try:
        plan = tables.choose_rows(run, plan)
    except InputError as error:
        plan.columns, plan.rows, objection = old.columns, old.rows, f"{error} Your other changes were made."
    if plan.title != old.title and plan.updates and plan.pages:
        objection = "A dossier that exists keeps its title. `sourcebook rename` changes it."
    if plan.rounds == old.rounds == count_plan_rounds(len(old.questions), old.depth, run.settings):
        plan.rounds = count_plan_rounds(len(plan.questions), plan.depth, run.settings)  # unless the user has set it
    return plan, objection


def _switch_skill(state: State, run: RunContext, plan: Plan) -> Plan:
    """Return the plan with its new skill applied, and without what the old skill added and the user left unchanged."""
    if old := run.skills.get(state.plan.skill or ""):
        plan = old.taken_from(plan)
        plan.intent = state.observation.intent if plan.intent == old.shape else plan.intent
        plan.sources = state.sources if plan.sources == old.narrowed(state.sources) else plan.sources
    if not plan.skill:
        return plan
    if not (skill := run.skills.get(plan.skill.lower())):
        raise InputError(f"There is no skill {plan.skill} for this run. It has: {', '.join(run.skills) or 'none'}.")
    plan = skill.applied_to(plan)
    return dossiers.split_plan(run, state.parsed_note, plan) if skill.dossier and not plan.pages else plan
