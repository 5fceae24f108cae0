"""Turns plain functions into LangGraph nodes and edges, and nests one graph in another."""

from collections.abc import Callable
from time import monotonic
from typing import Any, Generic, Literal, TypeVar, get_args, get_type_hints

from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from pydantic_core import to_jsonable_python

from domain.run import Json, Request
from domain.settings import Settings
from graphs.context import RunContext
from graphs.state import Brief, ResearchState, Results, State, Update

S = TypeVar("S", bound=State | ResearchState)
End = Literal["__end__"]
END: End = "__end__"
Graph = Pregel[Any, None, Any, Any]
OpenContext = Callable[[str, Request], RunContext]  # takes the run's id, which is also its thread's


class Builder(Generic[S]):
    """Builds the parent graph or, given a name, a subgraph."""

    def __init__(self, schema: type[S], open_context: OpenContext, name: str = "") -> None:
        self.graph: StateGraph[Any, None, Any, Any] = StateGraph(schema, input_schema=schema if name else Request)
        self._schema, self._open_context, self._name = schema, open_context, name

    def _open(self, given: object, config: RunnableConfig) -> tuple[S, RunContext]:
        state: Any = self._schema.model_validate(given)  # a `Send` delivers plain JSON
        return state, self._open_context(str(config["configurable"]["thread_id"]), state.request)

    def add_node(self, name: str, work: Callable[[S, RunContext], Update]) -> None:
        """Add a node that stops if the run is cancelled, reports its step, and stores its update as plain JSON.

        An update may hold only fields of the graph's state.
        """
        step = f"{self._name}.{name}" if self._name else name

        def run_node(state: Any, config: RunnableConfig) -> Any:
            state, run = self._open(state, config)
            run.journal.check_cancelled()
            started = monotonic()
            changes = work(state, run)
            if unknown := sorted(changes.keys() - self._schema.model_fields.keys()):  # LangGraph would drop them
                raise TypeError(f"The node {step} sets {', '.join(unknown)}, which {self._schema.__name__} lacks.")
            run.journal.emit("step", step, node=step, seconds=round(monotonic() - started, 4))
            return to_jsonable_python(changes)

        self.graph.add_node(name, run_node)

    def add_nodes(self, **works: Callable[[S, RunContext], Update]) -> None:
        for name, work in works.items():
            self.add_node(name, work)

    def add_subgraph(self, name: str, subgraph: Graph, enter: Callable[[S], Json], leave: Callable[..., Json]) -> None:
        """Add a subgraph as a node. `enter` makes its input from this graph's state, and `leave` reads its output."""
        self.graph.add_node(name, RunnableLambda(enter) | subgraph | RunnableLambda(leave))

    def add_researcher(self, name: str, subgraph: Graph) -> None:
        """Add a subgraph that takes a brief and gives back `Results`. The rest of its state is kept in `memory`."""

        def enter(state: Any) -> Json:
            brief = state.brief if isinstance(state, ResearchState) else state
            return {**state.memory.get(name, {}), "brief": brief.model_dump(mode="json", include={*Brief.model_fields})}

        def leave(final: Json) -> Json:
            results = {field: final.pop(field, None) for field in Results.model_fields}
            brief = final.pop("brief")
            return (brief if self._schema is State else {"brief": brief}) | results | {"memory": {name: final}}

        self.add_subgraph(name, subgraph, enter, leave)

    def add_edge(self, start: str, end: str) -> None:
        self.graph.add_edge(start, end)

    def add_route(self, start: str, route: Callable[[S, Settings], Any]) -> None:
        """Let a function choose the next node. Its return type lists the choices, which is what Studio draws."""

        def choose(given: Any, config: RunnableConfig) -> Any:
            state, run = self._open(given, config)
            return route(state, run.settings)

        options = get_args(get_type_hints(route)["return"])
        ends = [end for option in options for end in get_args(option) or [option] if isinstance(end, str)]
        self.graph.add_conditional_edges(start, choose, ends)
