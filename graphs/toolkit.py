"""The reading tools as LangChain tools, and how one of a model's calls is answered."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import ValidationError

from domain.errors import InputError
from domain.experiment import Proposal
from graphs import conversation
from graphs.workbench import Workbench
from prompts.research import MOST_CALLS, TOOLS
from tools.experiments.record import require_runnable
from tools.experiments.sandbox import SandboxError
from tools.lookup.lookup import PAGE_CHARACTERS

Shown = tuple[str, list[str]]  # a reply, and the passages that it gives in full


def reading_tools(bench: Workbench, messages: Sequence[BaseMessage]) -> list[BaseTool]:
    assert bench.model is not None
    lookup, sent = bench.lookup, conversation.sent(messages)
    characters = min(PAGE_CHARACTERS, conversation.room(bench.model.endpoints["strong"]) // 2)

    def documents(match: str = "", offset: int = 0) -> Shown:
        return lookup.documents(match, offset).as_text(), []

    def search(queries: list[str], within: str = "", exact: bool = False, offset: int = 0) -> Shown:
        results = lookup.search(queries, None, within, exact, offset, sent, characters)
        return results.as_text(), [passage.ref for passage in results.passages if not passage.cut]

    def outline(source: str, section: str = "") -> Shown:
        return lookup.outline(source, section).as_text(), []

    def read(source: str, section: str = "") -> Shown:
        reading = lookup.read(source, section, sent, characters)
        return reading.as_text(), [passage.ref for passage in reading.passages if not passage.cut]

    def recall(question: str) -> Shown:
        return lookup.recall(question).as_text(), []

    return [
        StructuredTool.from_function(tool, description=TOOLS[tool.__name__], response_format="content_and_artifact")
        for tool in (documents, search, outline, read, recall)
    ]


def ending_tools() -> list[BaseTool]:
    """The graph acts on these itself, so they only check their arguments."""

    def submit(draft: str) -> str:
        return draft

    def no_evidence(looked_for: str) -> str:
        return looked_for

    return [StructuredTool.from_function(tool, description=TOOLS[tool.__name__]) for tool in (submit, no_evidence)]


def experiment_tool(proposals: list[Proposal]) -> BaseTool:
    """It runs nothing. The graph takes the script from `proposals` to the user."""
    one_at_a_time = Lock()

    def experiment(script: str, packages: Sequence[str] = ()) -> str:
        with one_at_a_time:
            if proposals:
                raise InputError("Propose one script at a time.")
            proposals.append(require_runnable(Proposal(script=script, packages=list(packages))))
        return conversation.UNDECIDED

    return StructuredTool.from_function(experiment, description=TOOLS["experiment"])


def answer_calls(reply: AIMessage, tools: Sequence[BaseTool], refusal: str) -> list[ToolMessage]:
    """Every call gets its message, as providers demand. `refusal` answers one to a tool that is not among `tools`."""
    offered = {tool.name: tool for tool in tools}

    def answer(call: ToolCall) -> ToolMessage:
        if call["name"] not in offered:
            return _error(call["id"], refusal)
        try:
            message: ToolMessage = offered[call["name"]].invoke(call | {"type": "tool_call", "args": _as_meant(call)})
        except (InputError, SandboxError) as error:
            return _error(call["id"], str(error))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
            return _error(call["id"], f"The arguments are not valid ({faults}).")
        return message

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, reply.tool_calls[:MOST_CALLS]))
    answers += [
        _error(call["id"], f"Make at most {MOST_CALLS} calls at once.") for call in reply.tool_calls[MOST_CALLS:]
    ]
    return answers + [_error(call["id"], "The arguments were no valid JSON.") for call in reply.invalid_tool_calls]


def _as_meant(call: ToolCall) -> dict[str, object]:
    """Models give a section's number as a number, one query as text, and null for what they leave out."""
    given = {
        name: str(value) if isinstance(value, int) else value
        for name, value in call["args"].items()
        if value is not None
    }
    return given | ({"queries": [given["queries"]]} if isinstance(given.get("queries"), str) else {})


def _error(call_id: str | None, text: str) -> ToolMessage:
    return ToolMessage(f"Error: {text}", tool_call_id=call_id or "", status="error")
