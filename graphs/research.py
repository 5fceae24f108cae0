"""The parent graph: from a note to an approved plan, through one of three researchers, to a published page."""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START

from graphs import routing
from graphs.builder import END, Builder, Graph, OpenContext
from graphs.nodes import checking, gate, pauses, planning, publishing, starting
from graphs.researchers import assistant, model, rerun, search
from graphs.state import State


def build_graph(open_context: OpenContext, checkpointer: BaseCheckpointSaver[str] | None = None) -> Graph:
    build = Builder(State, open_context)

    build.add_nodes(observe=planning.observe, interview=pauses.ask_interview, expand=planning.expand)
    build.add_nodes(echo=planning.echo, synthesize=planning.synthesize, approval=pauses.ask_approval)
    build.add_edge(START, "observe")
    build.add_route("observe", routing.route_observe)
    build.add_route("interview", routing.route_interview)
    build.add_edge("expand", "echo")
    build.add_edge("echo", "synthesize")
    build.add_route("synthesize", routing.route_synthesize)
    build.add_route("approval", routing.route_approval)

    search_graph = search.build_graph(open_context)
    build.add_nodes(research=starting.start_research)
    build.add_researcher("assistant", assistant.build_graph(open_context))
    build.add_researcher("model", model.build_graph(open_context, search_graph))
    build.add_researcher("search", search_graph)
    build.add_route("research", routing.choose_researcher)
    build.add_route("assistant", routing.route_assistant)
    build.add_route("model", routing.route_model)
    build.add_edge("search", "check")

    build.add_nodes(check=checking.check, grade=gate.grade, review=pauses.ask_review)
    build.add_nodes(reconcile=publishing.reconcile, conflict=pauses.ask_conflict, publish=publishing.publish)
    build.add_route("check", routing.route_check)
    build.add_route("grade", routing.route_grade)
    build.add_route("review", routing.route_review)
    build.add_route("reconcile", routing.route_reconcile)
    build.add_route("conflict", routing.route_conflict)
    build.add_edge("publish", END)

    build.add_researcher("rerun", rerun.build_graph(open_context))
    build.add_edge("rerun", END)
    return build.graph.compile(checkpointer)
