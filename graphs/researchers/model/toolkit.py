"""The reading tools as LangChain tools, and how one of a model's calls is answered."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import ArgsSchema, BaseTool, StructuredTool
from pydantic import ValidationError

from domain.errors import InputError
from domain.experiment import Proposal
from graphs.context import RunContext
from graphs.researchers.model.conversation import measure_room
from prompts.research import MOST_CALLS, TOOLS, VIEW
from tools.draft.parse import require_readable
from tools.experiments.record import require_runnable
from tools.experiments.sandbox import SandboxError
from tools.lookup.lookup import PAGE_CHARACTERS
from tools.model import ModelError

Shown = tuple[str, list[str]]  # a reply, and the references of the passages that it gives in full
_schemas: dict[str, ArgsSchema] = {}  # by the tool's name


def make_reading_tools(run: RunContext, messages: Sequence[BaseMessage]) -> list[BaseTool]:
    """Return the tools that read the sources. They do not repeat a passage that `messages` hold in full."""
    lookup, characters = run.lookup, min(PAGE_CHARACTERS, measure_room(run) // 2)
    sent = {ref for message in messages if isinstance(message, ToolMessage) for ref in message.artifact or ()}

    def documents(match: str = "", offset: int = 0) -> Shown:
        return lookup.documents(match, offset).as_text(), []

    def search(
        queries: list[str], within: str = "", exact: bool = False, offset: int = 0, papers: bool = False
    ) -> Shown:
        results = lookup.search(queries, None, within, exact, offset, sent, characters, papers)
        return results.as_text(), [passage.ref for passage in results.passages if not passage.cut]

    def outline(source: str, section: str = "") -> Shown:
        return lookup.outline(source, section).as_text(), []

    def read(source: str, section: str = "") -> Shown:
        reading = lookup.read(source, section, sent, characters)
        return reading.as_text(), [passage.ref for passage in reading.passages if not passage.cut]

    def recall(question: str) -> Shown:
        return lookup.recall(question).as_text(), []

    def view(source: str, page: str, question: str) -> Shown:
        if not any(map(str.isalnum, seen := _describe_page(run, source, page, question))):
            return "The page shows nothing on that.", []
        reading = lookup.record_view(source, page, seen)
        return reading.as_text(), [passage.ref for passage in reading.passages]

    tools: list[Callable[..., Shown]] = [documents, search, outline, read, recall]
    offered = [*tools, view] if run.settings.model_vision else tools
    return [_make_tool(tool, response_format="content_and_artifact") for tool in offered]


def _make_tool(function: Callable[..., object], **options: Any) -> BaseTool:
    """Return the function as a tool. Its schema is built once, since the tools are made anew at each turn."""
    name = function.__name__
    tool = StructuredTool.from_function(function, description=TOOLS[name], args_schema=_schemas.get(name), **options)
    _schemas[name] = tool.args_schema
    return tool


def _describe_page(run: RunContext, source: str, page: str, question: str) -> str:
    """Show the model a page in a call of its own, so that no picture swells the conversation or its checkpoints."""
    image = {"type": "image", "mime_type": "image/png", "base64": b64encode(run.lookup.view(source, page)).decode()}
    asked = VIEW.format(source=source, page=page, question=question)
    try:
        return str(run.require_model().converse([HumanMessage([image, {"type": "text", "text": asked}])], []).text)
    except ModelError as error:
        raise InputError(f"The page could not be read: {error}.") from error


def make_ending_tools() -> list[BaseTool]:
    """Return `submit` and `no_evidence`. They only echo their argument, and the graph acts on it."""

    def submit(draft: str) -> str:
        require_readable(draft)
        return draft

    def no_evidence(looked_for: str) -> str:
        return looked_for

    return [_make_tool(submit), _make_tool(no_evidence)]


def make_experiment_tool(proposals: list[Proposal]) -> BaseTool:
    """Return a tool that runs nothing, and adds the model's script to `proposals` for the user to approve."""
    one_at_a_time = Lock()

    def experiment(script: str, packages: Sequence[str] = ()) -> str:
        with one_at_a_time:
            if proposals:
                raise InputError("Propose one script at a time.")
            proposals.append(require_runnable(Proposal(script=script, packages=list(packages))))
        return "The script waits for the user."

    return _make_tool(experiment)


def answer_calls(reply: AIMessage, tools: Sequence[BaseTool], refusal: str) -> list[ToolMessage]:
    """Return a message for each of the reply's tool calls. A call to a tool that is not in `tools` gets `refusal`."""
    offered = {tool.name: tool for tool in tools}

    def answer(call: ToolCall) -> ToolMessage:
        if call["name"] not in offered:
            return _make_error(call["id"], refusal)
        try:
            message: ToolMessage = offered[call["name"]].invoke(
                call | {"type": "tool_call", "args": _repair_arguments(call)}
            )
        except (InputError, SandboxError) as error:
            return _make_error(call["id"], str(error))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
            return _make_error(call["id"], f"The arguments are not valid ({faults}).")
        return message

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, reply.tool_calls[:MOST_CALLS]))
    answers += [
        _make_error(call["id"], f"Make at most {MOST_CALLS} calls at once.") for call in reply.tool_calls[MOST_CALLS:]
    ]
    return answers + [_make_error(call["id"], "The arguments were no valid JSON.") for call in reply.invalid_tool_calls]


def _repair_arguments(call: ToolCall) -> dict[str, object]:
    """Return the call's arguments with common slips mended: a number for text, one query for a list, a null."""
    given = {
        name: str(value) if isinstance(value, int) else value
        for name, value in call["args"].items()
        if value is not None
    }
    return given | ({"queries": [given["queries"]]} if isinstance(given.get("queries"), str) else {})


def _make_error(call_id: str | None, text: str) -> ToolMessage:
    return ToolMessage(f"Error: {text}", tool_call_id=call_id or "", status="error")
