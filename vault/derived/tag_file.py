"""tag-graph.json. It is derived from the pages, and has one tag a line, so that a change need not parse it whole."""

from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel

from domain.tags import tag_key
from vault.derived.catalogue import Catalogue
from vault.derived.tag_graph import count_neighbours
from vault.storage.transaction import Transaction

TAG_GRAPH = "meta/tag-graph.json"
_HEAD, _TAIL = '{"tags": [\n', "\n]}\n"


class TagNode(BaseModel):
    key: str
    tag: str
    pages: int
    together: dict[str, int]


class TagGraph(BaseModel):
    tags: list[TagNode] = []


def record_tags(transaction: Transaction, catalogue: Catalogue, tags: Iterable[str]) -> None:
    """Update these tags in tag-graph.json. If the file is missing or was reformatted, rebuild all of it."""
    text = transaction.read(TAG_GRAPH) or ""
    rows = text.removeprefix(_HEAD).removesuffix(_TAIL).split(",\n")
    if not all(row.startswith('{"key":') and "\n" not in row for row in rows):
        rows, tags = [], catalogue.column("SELECT min(spelling) FROM keys WHERE kind = 'tag' GROUP BY value")
    spellings = {tag_key(tag): tag for tag in tags}
    replaced = tuple(f'{{"key":"{key}",' for key in spellings)
    rows = [row for row in rows if not row.startswith(replaced)]
    for key, tag in spellings.items():
        if pages := len(catalogue.owners("tag", key)):
            rows.append(
                TagNode(key=key, tag=tag, pages=pages, together=count_neighbours(catalogue, tag)).model_dump_json()
            )
    transaction.write(TAG_GRAPH, _join_rows(rows))


def merge_tag_graphs(base: TagGraph, ours: TagGraph, theirs: TagGraph) -> str:
    """Return the three-way merge of two tag graphs as JSON. Each count changes by the sum of both sides' changes."""
    nodes = {node.key: node for graph in (theirs, ours) for node in graph.tags}
    pages: Counter[str] = Counter()
    together: dict[str, Counter[str]] = {key: Counter() for key in nodes}
    for sign, graph in ((1, ours), (1, theirs), (-1, base)):
        for node in (node for node in graph.tags if node.key in nodes):
            pages[node.key] += sign * node.pages
            together[node.key].update({tag: sign * count for tag, count in node.together.items()})
    kept = (TagNode(key=key, tag=nodes[key].tag, pages=n, together=+together[key]) for key, n in (+pages).items())
    return _join_rows([node.model_dump_json() for node in kept])


def _join_rows(rows: list[str]) -> str:
    return _HEAD + ",\n".join(sorted(rows)) + _TAIL
