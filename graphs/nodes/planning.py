"""From note to plan: observe, expand, echo and synthesize."""

from datetime import UTC, datetime

from domain.addresses import strip_credentials
from domain.errors import InputError
from domain.plan import Plan, Question
from domain.skill import fitting
from graphs import plans, repeats, revising
from graphs.context import RunContext
from graphs.state import State, Update
from quality.budget import count_plan_rounds
from tools.permits import set_offline


def observe(state: State, run: RunContext) -> Update:
    """Read the note: whether it was researched before, what it is about, and what is left to ask its writer."""
    set_offline(run.journal, not state.auto_approve)
    if not (state.answer_only or state.kind == "factcheck"):
        run.vault.require_writable()
    if state.proposal:
        return {}
    if plan := revising.plan_revision(state, run):
        return {"proposal": plan}
    if state.kind == "reading" and "://" in state.sources[0] and not state.auto_approve:
        plan = _make_placeholder(state)
        return {"proposal": plan, "placeholder": plan}
    if found := repeats.find_unchanged_run(state, run):
        earlier, page = found
        run.journal.emit("plan", "This note was researched before, and its sources have not changed.")
        plan = earlier.plan.model_copy(update={"updates": page.path})
        return {"proposal": plan, "repeat": True, "reused": earlier.is_edited}
    if plan := repeats.find_edited_plan(state, run):
        run.journal.emit("plan", "This note was researched before, so its plan is as you left it.")
        return {"proposal": plan, "reused": True}
    observation = run.planner.observe(state.parsed_note)
    may_ask = state.interview and len(state.exchanges) < run.settings.interview_turns
    asking = run.planner.interview(plans.gather_background(state, run, observation))[:2] if may_ask else []
    return {"observation": observation, "asking": asking}


def _make_placeholder(state: State) -> Plan:
    """Return the plan for a web page that is not fetched yet, in which one question stands for all its sections."""
    direction = f"Fetch {strip_credentials(state.sources[0])}, and quote what each section says."
    questions = [Question(id="q1", text="What does each of its sections say?")]
    return Plan(title="Notes on a web page", direction=direction, questions=questions, depth=state.depth)


def expand(state: State, run: RunContext) -> Update:
    """Propose the questions. A run that was approved in advance may look at the web first."""
    background = plans.gather_background(state, run, state.observation)
    if state.auto_approve:
        plans.read_note_addresses(state, run)
        plans.survey_web(run, background)
    return {"candidates": run.planner.expand(background)}


def echo(state: State, run: RunContext) -> Update:
    """Try the questions against the note and the sources, and keep those that hold."""
    return {"candidates": run.planner.echo(plans.gather_background(state, run, state.observation), state.candidates)}


def synthesize(state: State, run: RunContext) -> Update:
    """Make the plan that the user is shown: from the questions, from a given plan, or from the user's changes."""
    if state.answer and state.answer.action == "modify":
        return _revise(state, run)
    if state.repeat:
        run.journal.show(plan=state.plan)
        return {}
    planned = datetime.now(UTC)
    if state.proposal:
        plan = plans.aim_plan(state, run, state.proposal.model_copy(update={"sources": state.sources}))
        return {"proposal": plans.finish_plan(run, plan), "planned": planned}
    plan = run.planner.synthesize(plans.gather_background(state, run, state.observation), state.candidates)
    plan.sources = state.sources
    if skill := fitting(run.skills.values(), state.parsed_note.prose):
        plan = skill.applied_to(plan)
    plan = plans.aim_plan(state, run, plan)
    rounds = count_plan_rounds(len(plan.questions), state.depth, run.settings)
    rounds = max(rounds, len(plan.questions)) if state.kind == "reading" else rounds
    plan = plans.finish_plan(run, plan.model_copy(update={"depth": state.depth, "rounds": rounds}))
    run.journal.emit("plan", f"Planned “{plan.title}”")
    return {"proposal": plan, "candidates": [], "planned": planned}


def _revise(state: State, run: RunContext) -> Update:
    """Apply the user's changes. The run then goes offline and asks again, since a change is never an approval."""
    set_offline(run.journal, True)
    changes: Update = {"modified": True, "online": False, "stopped": "", "returned": None}
    try:
        plan, objection = plans.apply_changes(state, run)
    except InputError as error:
        return changes | {"objection": str(error)}
    changes["retitled"] = state.retitled or plan.title != state.plan.title
    return changes | {"proposal": plans.finish_plan(run, plan), "objection": objection, "repeat": False}
