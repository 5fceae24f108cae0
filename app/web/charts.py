"""Lays out line charts and the tag graph. Horizontal positions are percentages, so that text never scales."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from domain.tags import tag_key

MAX_TAGS = 16
MAX_LINES = 40  # more make a tangle
ROW = 50  # pixels between two tags on one side


@dataclass
class Series:
    name: str
    values: list[float | None]
    top: float = 1.0


@dataclass
class Chart:
    axis: str
    labels: list[str]
    series: list[Series]
    floor: float = 0.0  # where the scale starts, as a share of its top

    def x(self, index: int) -> float:
        return round(100 * index / (len(self.labels) - 1), 2) if len(self.labels) > 1 else 50

    def points(self, series: Series) -> list[tuple[float, float, float]]:
        """Return the x position, y position and value of each point of the series that has a value."""
        measured = ((index, value) for index, value in enumerate(series.values) if value is not None)
        scale = 100 / (1 - self.floor)
        return [(self.x(index), round(scale * (1 - value / series.top), 2), value) for index, value in measured]

    def ticks(self, most: int) -> list[tuple[float, str]]:
        step = math.ceil(len(self.labels) / most)
        return [(self.x(index), label) for index, label in enumerate(self.labels) if index % step == 0]


@dataclass
class Node:
    tag: str
    pages: int
    x: float = 50
    y: float = 0
    radius: float = 0


@dataclass
class TagGraph:
    centre: Node | None
    nodes: list[Node]
    edges: list[tuple[Node, Node, int]]  # with the number of pages that have both tags
    height: int


def build_tag_graph(tags_of_pages: Iterable[Sequence[str]], focus: str = "") -> TagGraph:
    """Lay out the most used tags in a ring; with a focus, put that tag in the middle and its neighbours around it."""
    nodes: dict[str, Node] = {}
    pages = []
    for tags in tags_of_pages:
        pages.append(keys := {tag_key(tag): tag for tag in tags})
        for key, tag in keys.items():
            nodes.setdefault(key, Node(tag, 0)).pages += 1
    middle = tag_key(focus)
    near = Counter(key for keys in pages if middle in keys or middle not in nodes for key in keys if key != middle)
    ring = [key for key, _ in near.most_common(MAX_TAGS)]
    shown = {*ring, middle}
    shared = Counter(pair for keys in pages for pair in combinations(sorted(shown.intersection(keys)), 2))
    around = [nodes[key] for key in _order_ring(ring, shared)]
    strongest = sorted(shared, key=lambda pair: (middle in pair, shared[pair]), reverse=True)[:MAX_LINES]
    edges = [(nodes[a], nodes[b], shared[a, b]) for a, b in strongest]
    return _place_nodes(nodes.get(middle), around, edges)


def _order_ring(keys: list[str], shared: Counter[tuple[str, str]]) -> list[str]:
    """Order the tags so that each follows the one that it shares most pages with, which keeps lines short."""
    order, left = keys[:1], keys[1:]
    while left:
        order.append(max(left, key=lambda key: shared[min(key, order[-1]), max(key, order[-1])]))
        left.remove(order[-1])
    return order


def _place_nodes(centre: Node | None, ring: list[Node], edges: list[tuple[Node, Node, int]]) -> TagGraph:
    """Return the graph with its nodes placed down the right side and up the left, so that labels cannot overlap."""
    rows = max(2, math.ceil(len(ring) / 4) * 2)  # even, which leaves the middle free
    half = math.ceil(len(ring) / 2)
    for index, node in enumerate(ring):
        side, row = (1, index) if index < half else (-1, rows - 1 - (index - half))
        node.x = round(50 + side * (14 + 18 * math.sin(math.pi * row / (rows - 1))), 1)
        node.y = (row + 0.7) * ROW
    if centre:
        centre.y = (rows / 2 + 0.2) * ROW
    nodes = [centre, *ring] if centre else ring
    for node in nodes:
        node.radius = round(4 + 7 * math.sqrt(node.pages / max(each.pages for each in nodes)), 1)
    return TagGraph(centre, nodes, edges, rows * ROW + 10)
