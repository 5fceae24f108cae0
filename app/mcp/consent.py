"""Asks the user directly, where the client has elicitation, before an assistant's answer counts as theirs."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.resolve import Elicit, Resolve
from pydantic import BaseModel, Field, create_model

from domain.actors import Actor
from domain.addresses import hide_credentials
from domain.errors import InputError

if TYPE_CHECKING:
    from service.services import Services

Opening: TypeAlias = Future["Services"]  # a server lists its tools before it has opened them

_USERS_PAUSES = ("plan", "escalation", "review", "conflict")
_BRINGS_THE_PAUSE_BACK = ("modify", "more")


class Choice(BaseModel):
    action: str


def _can_ask(context: Context[Opening, Any]) -> bool:
    """Return whether the client can show the user a form. Elicitation that names no mode means forms."""
    modes = context.client_capabilities.elicitation if context.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _build_question(text: str, actions: list[str], proposed: str) -> Elicit[Choice]:
    offered: Any = Literal[tuple(actions)]
    field = Field(default=proposed, title="Your decision")
    return Elicit(hide_credentials(text), create_model("Decision", __base__=Choice, action=(offered, field)))


def _ask_at_pause(context: Context[Opening, Any], run_id: str, pause_id: str, action: str) -> Elicit[Choice] | None:
    """Return the question that asks the user to confirm the assistant's answer to a pause, or None if none applies.

    The question shows the run's own data, not the assistant's account of it. The tool itself reports a wrong call.
    """
    services = context.request_context.lifespan_context.result()
    from features.chat import wording
    from service.runs.privacy import may_see_run

    try:
        run = services.runs.get(run_id)
    except InputError:
        return None
    if not _can_ask(context) or not run.pause or run.pause.id != pause_id or run.pause.kind not in _USERS_PAUSES:
        return None
    actions = [each for each in run.pause.actions if each not in _BRINGS_THE_PAUSE_BACK]
    if action not in actions or not may_see_run(services, run, "assistant"):
        return None
    return _build_question("\n\n".join(filter(None, wording.format_pause(run))), actions, action)


def _ask_to_skip_plan(context: Context[Opening, Any], note: str, auto_approve: bool) -> Elicit[Choice] | None:
    if not (auto_approve and _can_ask(context)):
        return None
    context.request_context.lifespan_context.result()  # two threads that import at once may trip each other
    from features.chat import wording

    text = f"Research this note without showing you its plan first?\n\n{wording.clip_text(note, 2000)}"
    return _build_question(text, ["approve", "show_plan"], "approve")


AtPause = Annotated[ElicitationResult[Choice], Resolve(_ask_at_pause)]
AtStart = Annotated[ElicitationResult[Choice], Resolve(_ask_to_skip_plan)]


def read_choice(reply: ElicitationResult[Choice], proposed: str) -> tuple[str | None, Actor]:
    """Return the action and who chose it. There is no action if the user was asked and gave none."""
    if not isinstance(reply, AcceptedElicitation):
        return None, "user"
    return (reply.data.action, "user") if reply.data else (proposed, "assistant")
