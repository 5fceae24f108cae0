"""Search alone researches: rounds of search for each question, and then a reading list."""

from typing import Literal

from langgraph.graph import START
from langgraph.types import Send

from domain.settings import Settings
from graphs import factcheck
from graphs.builder import END, Builder, Graph, OpenContext
from graphs.researchers.search import rounds
from graphs.researchers.search.agenda import SearchState


def route_start(state: SearchState, settings: Settings) -> Literal["scope", "weigh"]:
    return "weigh" if state.brief.kind == "factcheck" else "scope"


def route_scope(state: SearchState, settings: Settings) -> Literal["round", "write"] | list[Send]:
    sends = [Send("round", state.model_copy(update={"batch": [own]}).model_dump(mode="json")) for own in state.batch]
    return sends or "write"


def build_graph(open_context: OpenContext) -> Graph:
    build = Builder(SearchState, open_context, "search")
    build.add_nodes(scope=rounds.scope, round=rounds.run_round, measure=rounds.measure, write=rounds.write_list)
    build.add_nodes(weigh=factcheck.weigh_part)
    build.add_route(START, route_start)
    build.add_edge("weigh", END)
    build.add_route("scope", route_scope)
    build.add_edge("round", "measure")
    build.add_edge("measure", "scope")
    build.add_edge("write", END)
    return build.graph.compile()
