"""From note to plan: observe, expand, echo, synthesize, and the user's changes."""

from domain.addresses import strip_credentials
from domain.analyst import Brief
from domain.errors import InputError
from domain.plan import Plan, Question
from domain.records import Table
from domain.skill import fitting
from domain.tags import normalize_tags
from graphs import dossiers, known, repeats
from graphs.state import State, Update
from graphs.workbench import Workbench
from quality.budget import round_budget
from tools.permits import permit_addresses, set_offline
from vault.privacy import list_shareable_tags

_KNOWN_TAGS = Table("planning", list[str])["tags"]  # listed once, since that reads a file for each tag
_UNREAD_TITLE, _EACH_SECTION = "Notes on a web page", "What does each of its sections say?"


def _brief(state: State, bench: Workbench) -> Brief:
    if (tags := bench.journal.load(_KNOWN_TAGS)) is None:
        bench.journal.save(_KNOWN_TAGS, tags := list_shareable_tags(bench.vault))
    return Brief(note=state.idea, observation=state.observation, interview=state.exchanges, known_tags=tags)


def shown(bench: Workbench, plan: Plan) -> Plan:
    bench.journal.show(plan=plan)
    return plan


def _completed(plan: Plan, bench: Workbench) -> Plan:
    tags = normalize_tags(plan.tags, bench.vault.tags())
    plan = dossiers.aimed(bench, plan)
    return shown(bench, plan.model_copy(update={"tags": tags, "estimate": bench.analyst.estimate(plan)}))


def observe(state: State, bench: Workbench) -> Update:
    set_offline(bench.journal, not state.auto_approve)
    if not state.answer_only:
        bench.vault.require_writable()
    if state.proposal:
        plan = _aimed(state, bench, state.proposal.model_copy(update={"sources": state.sources}))
        return {"proposal": _completed(plan, bench)}
    if state.kind == "reading" and "://" in state.sources[0] and not state.auto_approve:
        return {"proposal": _completed(_plan_unread_document(state, bench), bench)}
    if found := repeats.still_current(state, bench):
        earlier, page = found
        bench.journal.emit("plan", "This note was researched before, and its sources have not changed.")
        return {"proposal": shown(bench, earlier.plan.model_copy(update={"updates": page.path})), "repeat": True}
    return {"observation": bench.analyst.observe(state.idea)}


def _plan_unread_document(state: State, bench: Workbench) -> Plan:
    """A web page is fetched only after approval, so until then one question stands for all of its sections."""
    direction = f"Fetch {strip_credentials(state.sources[0])}, and quote what each section says."
    questions = [Question(id="q1", text=_EACH_SECTION)]
    plan = Plan(title=_UNREAD_TITLE, direction=direction, questions=questions, sources=state.sources, depth=state.depth)
    return _aimed(state, bench, plan)


def _plan_sections(state: State, bench: Workbench) -> Plan:
    """Put the document's sections in the place of that question, and keep what the user changed."""
    brief, approved = _brief(state, bench), state.plan
    read = bench.analyst.synthesize(brief, bench.analyst.expand(brief))
    texts = dict.fromkeys(each.text for each in (*approved.questions, *read.questions) if each.text != _EACH_SECTION)
    changes = {
        "title": read.title if approved.title == _UNREAD_TITLE else approved.title,
        "direction": read.direction,
        "tags": approved.tags or read.tags,
        "questions": [Question(id=f"q{number}", text=text) for number, text in enumerate(texts, 1)],
        "rounds": max(len(texts), round_budget(len(texts), approved.depth, bench.settings)),
    }
    return _completed(approved.model_copy(update=changes), bench)


def _read_note_addresses(state: State, bench: Workbench) -> None:
    permit_addresses(bench.journal, state.idea.full_urls)
    bench.library.read(state.idea.urls)


def _survey_web(state: State, bench: Workbench) -> None:
    _read_note_addresses(state, bench)
    if bench.library.online:
        bench.library.gather(bench.analyst.survey(_brief(state, bench)))


def go_online(state: State, bench: Workbench) -> Update:
    """Do what had to wait for approval: read the note's addresses, and make search's first broad queries."""
    set_offline(bench.journal, False)
    if state.auto_approve or state.researcher == "agent" or state.kind != "synthesis":
        _read_note_addresses(state, bench)
    else:
        _survey_web(state, bench)
    is_unread = state.kind == "reading" and any(each.text == _EACH_SECTION for each in state.plan.questions)
    return {"proposal": _plan_sections(state, bench)} if is_unread else {}


def inquire(state: State, bench: Workbench) -> Update:
    asked_enough = len(state.exchanges) >= bench.settings.interview_turns
    return {"asking": [] if asked_enough else bench.analyst.interview(_brief(state, bench))[:2]}


def expand(state: State, bench: Workbench) -> Update:
    if state.auto_approve:
        _survey_web(state, bench)
    return {"candidates": bench.analyst.expand(_brief(state, bench))}


def echo(state: State, bench: Workbench) -> Update:
    return {"candidates": bench.analyst.echo(_brief(state, bench), state.candidates)}


def _aimed(state: State, bench: Workbench, plan: Plan) -> Plan:
    """With the page that it updates, and split into pages if that is a dossier or one is asked for."""
    skill = bench.skills.get(plan.skill or "")
    is_dossier = bool(plan.pages or state.dossier or (skill and skill.dossier and not state.updates))
    plan = plan.model_copy(update={"updates": _page_to_update(state, bench, plan, is_dossier)})
    if not plan.pages:
        plan = dossiers.continued(bench, plan, is_same_note=bool(repeats.earlier_run(state, bench)))
    return dossiers.split(bench, state.idea, plan) if is_dossier and not plan.pages and not state.answer_only else plan


def _page_to_update(state: State, bench: Workbench, plan: Plan, is_dossier: bool) -> str | None:
    if state.updates:
        return bench.vault.page(state.updates).path
    if state.new_page or state.answer_only:
        return None
    earlier = repeats.earlier_run(state, bench)
    if earlier:
        return earlier[1].path
    return known.page_on_subject(bench, plan, is_dossier, state.is_private) if state.kind == "synthesis" else None


def synthesize(state: State, bench: Workbench) -> Update:
    plan = bench.analyst.synthesize(_brief(state, bench), state.candidates)
    plan.sources = state.sources
    if skill := fitting(bench.skills.values(), state.idea.prose):
        plan = skill.applied_to(plan)
    plan = _aimed(state, bench, plan)
    rounds = round_budget(len(plan.questions), state.depth, bench.settings)
    frame = {
        "depth": state.depth,
        "rounds": max(rounds, len(plan.questions)) if state.kind == "reading" else rounds,
    }
    plan = _completed(plan.model_copy(update=frame), bench)
    bench.journal.emit("plan", f"Planned “{plan.title}”")
    return {"proposal": plan, "candidates": []}


def _with_other_skill(state: State, bench: Workbench, plan: Plan) -> Plan:
    """Takes back the questions, shape and sources of the old skill, unless the user has changed them too."""
    if old := bench.skills.get(state.plan.skill or ""):
        plan = old.taken_from(plan)
        plan.intent = state.observation.intent if plan.intent == old.shape else plan.intent
        plan.sources = state.sources if plan.sources == old.narrowed(state.sources) else plan.sources
    if not plan.skill:
        return plan
    if not (skill := bench.skills.get(plan.skill.lower())):
        raise InputError(f"There is no skill {plan.skill} for this run. It has: {', '.join(bench.skills) or 'none'}.")
    plan = skill.applied_to(plan)
    return dossiers.split(bench, state.idea, plan) if skill.dossier and not plan.pages else plan


def _changed(state: State, bench: Workbench) -> tuple[Plan, str]:
    """A change that cannot be made is objected to, and the others stand."""
    assert state.answer is not None
    old = state.plan
    plan, objection = old.edited(state.answer.plan or {}), ""
    if state.answer.feedback:
        try:
            plan = bench.analyst.revise(plan, state.answer.feedback)
        except InputError as error:
            objection = str(error)
    if plan.skill != old.skill:
        try:
            plan = _with_other_skill(state, bench, plan)
        except InputError as error:
            plan.skill, objection = old.skill, f"{error} Your other changes were made."
    if plan.updates and plan.updates != old.updates:
        plan.updates = bench.vault.page(plan.updates).path
    if plan.rounds == old.rounds == round_budget(len(old.questions), old.depth, bench.settings):
        plan.rounds = round_budget(len(plan.questions), plan.depth, bench.settings)  # unless the user has set it
    return plan, objection


def revise(state: State, bench: Workbench) -> Update:
    """Whatever happens here, the user sees the plan again: a change is never an approval."""
    set_offline(bench.journal, True)
    try:
        plan, objection = _changed(state, bench)
    except InputError as error:
        return {"modified": True, "objection": str(error)}
    return {
        "proposal": _completed(plan, bench),
        "modified": True,
        "objection": objection,
        "repeat": False,
        "readings": [],
    }
