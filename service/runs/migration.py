"""Carries over runs that were left unfinished under the flat graph of earlier releases, whose nodes are gone.

Such a run is moved when it is next due. Its references, findings and draft lie in its journal, and stay as they are.
"""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.types import Command
from pydantic import BaseModel

from domain.plan import Plan
from domain.records import Table
from domain.run import Json
from graphs.builder import Graph
from graphs.primer import upgrade_plan
from graphs.state import State
from service.store.journal import StoredJournal
from service.store.runs import Row, RunStore

# Where a run goes on, by the old node that was next. Any other node belonged to research.
_NODES = {
    "observe": "observe", "inquire": "observe", "interview": "interview",
    "expand": "expand", "echo": "expand", "synthesize": "expand", "revise": "synthesize", "approval": "approval",
    "grade": "grade", "roll_back": "review", "review": "review", "reconcile": "reconcile", "conflict": "conflict",
    "publish": "publish", "report_answer": "publish", "report_nothing": "publish", "finish": "research",
}  # fmt: skip
# Nodes that acted on the answer to a pause. The run returns to that pause, and the answer is given again.
_AFTER_PAUSE = ("examine", "conduct", "dig_deeper")


class _OldRun(BaseModel):
    values: Json  # its state
    node: str  # the one that was next
    has_answer: bool  # the answer in the run's row has not been acted on


_OLD_RUN = Table("migration", _OldRun)["old run"]
_IS_CURRENT = Table("migration", bool)["is current"]


def migrate_run(store: RunStore, row: Row, graph: Graph, checkpointer: BaseCheckpointSaver[str]) -> Row:
    """Replace an earlier release's checkpoints with one of today's graph, and return the run's row.

    It does nothing for any other run, and starts over if it was killed.
    """
    journal = StoredJournal(store, row.id)
    if journal.load(_IS_CURRENT):
        return row
    config: RunnableConfig = {"configurable": {"thread_id": row.id}}
    if not (old := journal.load(_OLD_RUN)) and (saved := checkpointer.get_tuple(config)):
        journal.save(_OLD_RUN, old := _read_checkpoint(saved, row))
    if old:
        checkpointer.delete_thread(row.id)
        node, values = _convert_state(old, row)
        graph.update_state(config, Command(update=values, goto=node), as_node="publish")  # it has no edge to a node
        if old.has_answer and old.node != "escalation":
            graph.invoke(None, config, durability="sync")  # as far as the same pause, which now has a new id
            for interrupt in graph.get_state(config).interrupts:
                if interrupt.value["kind"] == row.pause["kind"]:
                    store.update(row.id, pause_id=interrupt.id)
    journal.save(_IS_CURRENT, True)
    return store.row(row.id)


def _read_checkpoint(saved: CheckpointTuple, row: Row) -> _OldRun:
    channels = saved.checkpoint["channel_values"]
    values = row.request | {name: value for name, value in channels.items() if name.isidentifier() and name[0] != "_"}
    due = [name.removeprefix("branch:to:") for name in channels if name.startswith("branch:to:")]
    # With no node due, the run had not begun, or had ended, or was in parallel branches.
    node = due[0] if due else "finish" if values.get("outcome") else "scope" if "answer" in channels else "observe"
    if node == "dig_deeper" and not values.get("grade"):  # a late topic led there, and no review
        node, values = "scope", values | {"stopped": "", "keeps": None}
    asked = [each.id for _, name, value in saved.pending_writes or [] if name == "__interrupt__" for each in value]
    return _OldRun(
        values=values, node=node, has_answer=bool(row.answer) and (row.pause_id in asked or node in _AFTER_PAUSE)
    )


def _convert_state(old: _OldRun, row: Row) -> tuple[str, Json]:
    """Return the node of today's graph at which the run goes on, and its state."""
    before = old.values
    state = {name: value for name, value in before.items() if name in State.model_fields}
    state |= {"steering_seen": before.get("heeded", 0), "memory": _convert_research(before)}
    node = "review" if old.node == "dig_deeper" else _NODES.get(old.node, "research")
    if plan := before.get("proposal"):
        state["proposal"] = upgrade_plan(Plan.model_validate(plan)).model_dump(mode="json")
    if grade := before.get("grade"):
        state["grade"] = grade | {"decision": "promote" if grade["decision"] == "promote" else "hold"}
    if before.get("degraded"):
        state["submission"] = {"kind": "reading_list", "author": "encoders", "is_fallback": True}
    if before.get("problems") and before.get("researcher") == "agent":
        submission = {"kind": "markdown", "author": "agent", "text": before["draft"], "trusted": True}
        state["returned"] = {"submission": submission, "feedback": {"problems": before["problems"]}}
    if before.get("drift_accepted"):
        state["decisions"] = [{"pause": "escalation", "action": "continue", "by": "user"}]
    if old.node == "escalation" and old.has_answer:  # search has no such pause any more, so its answer is applied here
        action = row.answer["action"]
        state["decisions"] = [{"pause": "escalation", "action": action, "by": row.answer.get("by", "user")}]
        state |= {"answer": row.answer, "outcome": "aborted" if action == "abort" else None}
        node = "synthesize" if action == "modify" else "research"
    if state.get("outcome"):
        state["online"] = True  # so `research` only ends the run
    return "rerun" if node == "research" and before.get("reruns") and not state.get("outcome") else node, state


def _convert_research(before: Json) -> Json:
    """Return the state of each subgraph, made from the fields that the flat graph kept for all of them."""
    experiment = {name: before[name] for name in ("terms", "proposals", "result", "rejection") if name in before}
    finished = {name: past for name, past in before.get("rounds", {}).items() if name not in before.get("batch", [])}
    search = {
        "rounds": {name: _convert_round(past, before.get("dropped", [])) for name, past in finished.items()},
        "extra_rounds": before.get("extra_rounds", 0),
        "reopened": before.get("reopened", {}),
        "remarks_seen": len(before.get("remarks", [])),
    }
    messages = before.get("messages", [])
    model = {
        # A reply whose calls were not answered yet is asked for again.
        "messages": messages[:-1] if messages and messages[-1]["type"] == "ai" else messages,
        "turns_left": before.get("turns_left", 0),
        "seconds": before.get("seconds", 0.0),
        "mode": "reading_list" if before.get("degraded") else "one_draft" if before.get("toolless") else "conversation",
        "memory": {"search": search} if finished else {},
    }
    assistant = {"draft": before.get("draft", "")}
    return {"assistant": experiment | assistant, "model": experiment | model, "search": search, "rerun": experiment}


def _convert_round(past: Json, dropped: list[str]) -> Json:
    step = past["step"] | {"tool": "stop" if past["step"]["tool"] == "stop" else "search"}
    return past | {"step": step, "accepted": [name for name in past["accepted"] if name not in dropped]}
