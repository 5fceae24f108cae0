"""Draws the Mermaid diagrams in docs/architecture.md from the compiled graph, as Studio does."""

import re
from collections.abc import Iterator
from typing import NoReturn

from langgraph.graph import END, START

from graphs.builder import Graph
from graphs.research import build_graph

_OPENING = '```mermaid\n%%{init: {"flowchart": {"rankSpacing": 18, "nodeSpacing": 24, "padding": 6}}}%%\nflowchart TD'
_RESEARCHERS = ("assistant", "model", "search")


def _refuse_to_run(*_: object) -> NoReturn:
    raise AssertionError("drawing a graph runs no node")


def _draw_graph(graph: Graph, prefix: str = "") -> Iterator[str]:
    """Yield a line for each node and edge. A subgraph gets a double border, and a last node round corners."""
    drawn, subgraphs = graph.get_graph(), dict(graph.get_subgraphs())
    last = {edge.source for edge in drawn.edges if edge.target == END}
    for node in drawn.nodes:
        if node not in (START, END):
            opening, closing = ("[[", "]]") if node in subgraphs else ("([", "])") if node in last else ("[", "]")
            yield f"  {prefix}{node}{opening}{node}{closing}"
    for edge in sorted(drawn.edges, key=lambda edge: list(drawn.nodes).index(edge.source)):
        if edge.target != END:
            source = f"{prefix}start((start))" if edge.source == START else prefix + edge.source
            yield f"  {source} {'-.->' if edge.conditional else '-->'} {prefix}{edge.target}"


def redraw_diagrams(page: str) -> str:
    """Return the page with the parent graph in its first Mermaid block, and the researchers in its second."""
    graph = build_graph(_refuse_to_run)
    subgraphs = dict(graph.get_subgraphs())
    boxes = [
        [f"subgraph {name}", "direction TB", *_draw_graph(subgraphs[name], f"{name}_"), "end"] for name in _RESEARCHERS
    ]
    diagrams = iter([list(_draw_graph(graph)), [line for box in boxes for line in box]])
    return re.sub(r"(?s)```mermaid\n.*?```", lambda _: "\n".join([_OPENING, *next(diagrams), "```"]), page)
