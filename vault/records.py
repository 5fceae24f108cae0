"""version-history.json and tag-graph.json. They hold one entry a line, so that a change need not parse them whole."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from domain.page import Scores
from domain.tags import tag_key
from vault.catalogue import Catalogue
from vault.disk import damaged
from vault.tag_graph import neighbours
from vault.transaction import Transaction

HISTORY = "meta/version-history.json"
TAG_GRAPH = "meta/tag-graph.json"


class PageVersion(BaseModel):
    id: str
    path: str
    version: int
    outcome: Literal["created", "updated", "removed"]
    scores: Scores | None = None


class Revision(BaseModel):
    """One commit of ours."""

    id: str
    time: datetime
    summary: str
    run: str | None = None
    undoes: str | None = None  # the id of another revision
    pages: list[PageVersion] = []


class History(BaseModel):
    revisions: list[Revision]


class TagNode(BaseModel):
    key: str
    tag: str
    pages: int
    together: dict[str, int]


class TagGraph(BaseModel):
    tags: list[TagNode]


def record_revision(transaction: Transaction, revision: Revision) -> None:
    rows = _read_rows(transaction, HISTORY, "revisions")
    rows.append(revision.model_dump_json(exclude_none=True))
    _write_rows(transaction, HISTORY, "revisions", rows)


def record_tags(transaction: Transaction, catalogue: Catalogue, tags: Iterable[str]) -> None:
    """Bring these tags up to date; a deleted graph is rebuilt whole."""
    rows = _read_rows(transaction, TAG_GRAPH, "tags")
    if not rows:
        tags = catalogue.column("SELECT min(spelling) FROM keys WHERE kind = 'tag' GROUP BY value")
    spellings = {tag_key(tag): tag for tag in tags}
    replaced = tuple(f'{{"key":"{key}",' for key in spellings)
    rows = [row for row in rows if not row.startswith(replaced)]
    for key, tag in spellings.items():
        if pages := len(catalogue.owners("tag", key)):
            rows.append(TagNode(key=key, tag=tag, pages=pages, together=neighbours(catalogue, tag)).model_dump_json())
    _write_rows(transaction, TAG_GRAPH, "tags", sorted(rows))


def _read_rows(transaction: Transaction, path: str, name: str) -> list[str]:
    if (text := transaction.read(path)) is None:
        return []
    head, tail = f'{{"{name}": [\n', "\n]}\n"
    rows = text[len(head) : -len(tail)].split(",\n")
    if text.startswith(head) and text.endswith(tail) and all(row[:2] == '{"' and "\n" not in row for row in rows):
        return rows
    try:
        return [json.dumps(dict(row), ensure_ascii=False, separators=(",", ":")) for row in json.loads(text)[name]]
    except (ValueError, KeyError, TypeError):
        raise damaged(path) from None


def _write_rows(transaction: Transaction, path: str, name: str, rows: list[str]) -> None:
    transaction.write(path, f'{{"{name}": [\n' + ",\n".join(rows) + "\n]}\n")
