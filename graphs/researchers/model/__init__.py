"""A named model researches: it thinks, its tool calls are answered, and so on until it submits a draft.

A model that cannot do that writes one draft from the passages that search chose. Failing that, they are the page.
"""

from typing import Literal

from langgraph.graph import START
from langgraph.types import Send

from domain.plan import Plan
from domain.run import Json
from domain.settings import Settings
from graphs.builder import END, Builder, End, Graph, OpenContext
from graphs.researchers import experiments
from graphs.researchers.model import fallback, loop
from graphs.researchers.model.loop import ModelState
from tools.model.endpoint import Endpoint
from tools.model.ollama import fit_window

LEAST_WINDOW = 16_000  # tokens; in less, a brief, a section and a draft do not fit together


def _split_plan(plan: Plan, most: int) -> list[Plan]:
    """Return up to `most` plans that share out the questions. Questions that build on each other stay together."""
    groups: list[set[str]] = []
    for question in plan.questions:
        linked = {question.id, *question.depends_on}
        groups = [group for group in groups if not group & linked] + [linked.union(*(g for g in groups if g & linked))]
    shares = (sorted(set[str]().union(*groups[start::most])) for start in range(min(most, len(groups))))
    return [plan.model_copy(update={"questions": list(map(plan.question, names))}) for names in shares]


def route_start(
    state: ModelState, settings: Settings
) -> Literal["prompt", "branch", "experiment", "settle", "search"] | list[Send]:
    brief = state.brief
    if brief.returned and brief.returned.submission.final:
        return "settle"
    if state.mode != "conversation" or not settings.model:
        return "search"
    if fit_window(Endpoint.of(settings.model, "SOURCEBOOK_MODEL", settings), settings).window < LEAST_WINDOW:
        return "search"
    if state.terms:  # a migrated run may arrive with a script that waits
        return "experiment"
    if state.messages or len(shares := _split_plan(brief.plan, settings.parallel_branches)) < 2:
        return "prompt"
    briefs = (brief.model_copy(update={"proposal": share, "experiments": False}) for share in shares)
    return [Send("branch", {"brief": each.model_dump(mode="json"), "is_branch": True}) for each in briefs]


def route_think(state: ModelState, settings: Settings) -> Literal["act", "settle", "search"]:
    if state.mode != "conversation":
        return "search"
    return "settle" if state.failure else "act"


def route_act(state: ModelState, settings: Settings) -> Literal["think", "experiment", "escalation", "settle"] | End:
    if state.submission:
        return END
    if state.failure:
        return "settle"
    if state.terms:
        return "experiment"
    return "escalation" if loop.has_drifted(state, settings) else "think"


def route_escalation(state: ModelState, settings: Settings) -> Literal["think"] | End:
    return "think" if state.brief.drift_accepted else END


def route_settle(state: ModelState, settings: Settings) -> Literal["search"] | End:
    return END if state.submission else "search"


def route_branch_think(state: ModelState, settings: Settings) -> Literal["act"] | End:
    """End a branch quietly at a fault. The main conversation meets the same fault, and reports it."""
    return "act" if route_think(state, settings) == "act" else END


def route_branch_act(state: ModelState, settings: Settings) -> Literal["think"] | End:
    return END if state.submission or state.failure else "think"


def _report_branch(final: Json) -> Json:
    branch = ModelState.model_validate(final)
    found = branch.submission.text if branch.submission and branch.submission.kind == "markdown" else ""
    return {"branches": {branch.brief.plan.questions[0].id: found}}


def _start_loop(open_context: OpenContext, name: str) -> Builder[ModelState]:
    """Return a builder with the loop's three nodes, which the main conversation and its parallel branches share."""
    build = Builder(ModelState, open_context, name)
    build.add_nodes(prompt=loop.prompt, think=loop.think, act=loop.act)
    build.add_edge("prompt", "think")
    return build


def build_graph(open_context: OpenContext, search_graph: Graph) -> Graph:
    branch = _start_loop(open_context, "branch")
    branch.add_edge(START, "prompt")
    branch.add_route("think", route_branch_think)
    branch.add_route("act", route_branch_act)

    build = _start_loop(open_context, "model")
    build.add_subgraph("branch", branch.graph.compile(), lambda sent: dict(sent), _report_branch)
    build.add_nodes(experiment=experiments.ask_about_script, conduct=loop.conduct, escalation=loop.ask_about_drift)
    build.add_nodes(settle=fallback.settle, write=fallback.write_once)
    build.add_researcher("search", search_graph)
    build.add_route(START, route_start)
    build.add_edge("branch", "prompt")
    build.add_route("think", route_think)
    build.add_route("act", route_act)
    build.add_route("experiment", experiments.route_experiment)
    build.add_edge("conduct", "think")
    build.add_route("escalation", route_escalation)
    build.add_route("settle", route_settle)
    build.add_edge("search", "write")
    build.add_edge("write", END)
    return build.graph.compile()
