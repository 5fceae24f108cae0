"""What the tools share. Their modules import anything heavy inside the tools, so that listing them stays quick."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from mcp.types import ToolAnnotations
from pydantic import AfterValidator, Field

if TYPE_CHECKING:
    from service.runs.view import Run
    from service.services import Services

Method = TypeVar("Method", bound=Callable[..., Any])

WAIT = 40  # seconds, which leaves time for the rest of a call

RunId = str
Wait = Annotated[
    float, Field(ge=0, description=f"Up to {WAIT}, the default."), AfterValidator(lambda seconds: min(seconds, WAIT))
]

# What a tool may do. Clients use these hints to decide when to ask the user's leave.
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# It adds to a run's record, files a proposal, or brings the marks on outdated statements up to date.
RECORDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# It may fetch or search the web, or start a run that does, but it replaces no text of a page.
FETCHES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
# It may lead to a page's text being replaced, or end a run for good.
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=True)

_HINTS: dict[Callable[..., Any], ToolAnnotations] = {}


def tool(hints: ToolAnnotations) -> Callable[[Method], Method]:
    """Offer a method of a `Toolset` as a tool. Its docstring is what the assistant reads about it."""

    def register(method: Method) -> Method:
        _HINTS[method] = hints
        return method

    return register


class Toolset:
    def __init__(self, services: "Services") -> None:
        self._services, self._runs = services, services.runs

    @classmethod
    def list_tools(cls) -> list[tuple[Callable[..., Any], ToolAnnotations]]:
        return [(each, _HINTS[each]) for each in vars(cls).values() if callable(each) and each in _HINTS]

    def _wait(self, run: "Run", seconds: float) -> "Run":
        from features.answering import wait_for_pause

        return wait_for_pause(self._services, run, seconds)
