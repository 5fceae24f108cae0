"""The run's side of research by the user's assistant: hand it the brief, and examine what it submits."""

from domain.errors import InputError
from domain.problem import Problem
from graphs import briefing, drafts, second_reader
from graphs.nodes.experiments import invitation
from graphs.state import State, Update
from graphs.user_steering import apply_steering
from graphs.workbench import Workbench


def brief(state: State, bench: Workbench) -> Update:
    changes, _ = apply_steering(state, bench)
    task = briefing.task(state.model_copy(update=changes), bench)
    return changes | {"briefing": f"{briefing.method(bench)}\n\n{task}{invitation(state, bench)}"}


def examine(state: State, bench: Workbench) -> Update:
    """A draft comes back with its errors and new doubts, and once with the sheet if no second reader has seen it."""
    assert state.answer is not None
    if state.answer.action == "no_evidence":
        return drafts.nothing(state, bench, state.answer.feedback or "")
    markdown, final, reader = state.answer.draft or "", state.answer.final, state.answer.reader
    changes, topics = apply_steering(state, bench)
    changes["draft"] = markdown
    if reader and bench.journal.load(second_reader.SHEET) is not None:
        changes["read_by"] = second_reader.READERS[reader]
    state = state.model_copy(update=changes)
    bench.checker.mark_shown(state.problems)
    context = briefing.context(bench, state.idea, state.plan)
    try:
        checked = bench.checker.check(markdown, context)
    except InputError as error:  # only Studio lets such a draft get this far
        return changes | {"problems": [Problem(text="The draft", kind="error", reason=str(error))]}
    checked.draft.read_by = checked.draft.read_by or state.read_by
    doubts = [Problem(text=t, kind="doubt", reason="The user has added this topic. Research it too.") for t in topics]
    if checked.draft.claims() and not (final or checked.draft.read_by or state.sheet_offered):
        second_reader.prepare_sheet(bench, markdown, context)
        doubts.append(second_reader.reminder(bench))
        changes["sheet_offered"] = True
    if checked.draft.claims() and (final or (checked.feedback.is_clear and not doubts)):
        return changes | drafts.accept(state, bench, checked, "agent")
    notes = [*checked.feedback.notes, f"Words: {checked.feedback.words}."]
    return changes | {"problems": [*checked.feedback.problems, *doubts], "notes": notes, "drafted": False}
