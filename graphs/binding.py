"""Turns plain functions of state and workbench into LangGraph nodes and edges."""

from collections.abc import Callable
from itertools import pairwise
from time import monotonic
from typing import Any, get_args, get_type_hints

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from pydantic_core import to_jsonable_python

from domain.run import Request
from domain.settings import Settings
from graphs.state import State, Update
from graphs.workbench import Workbench

OpenBench = Callable[[str, Request], Workbench]
Graph = StateGraph[State, None, Request, State]


class Builder:
    """The thread id is the run's id, and names its workbench."""

    def __init__(self, open_bench: OpenBench) -> None:
        self.graph: Graph = StateGraph(State, input_schema=Request)
        self._open_bench = open_bench

    def _bench(self, state: State, config: RunnableConfig) -> Workbench:
        return self._open_bench(str(config["configurable"]["thread_id"]), state.request)

    def node(self, name: str, work: Callable[[State, Workbench], Update]) -> None:
        def run(state: State, config: RunnableConfig) -> Any:
            state = State.model_validate(state)  # a `Send` delivers plain JSON
            bench = self._bench(state, config)
            bench.journal.check_cancelled()
            started = monotonic()
            changes = work(state, bench)
            bench.journal.emit("step", name, node=name, seconds=round(monotonic() - started, 4))
            return to_jsonable_python(changes)

        self.graph.add_node(name, run)

    def nodes(self, *works: Callable[[State, Workbench], Update]) -> None:
        for work in works:
            self.node(work.__name__, work)

    def path(self, *names: str) -> None:
        for start, end in pairwise(names):
            self.graph.add_edge(start, end)

    def fork(self, start: str, route: Callable[[State, Settings], Any]) -> None:
        """The route's return type lists where it may lead, which is what Studio draws."""

        def choose(state: State, config: RunnableConfig) -> Any:
            return route(state, self._bench(state, config).settings)

        options = get_args(get_type_hints(route)["return"])
        ends = [end for option in options for end in get_args(option) or [option] if isinstance(end, str)]
        self.graph.add_conditional_edges(start, choose, ends)
