"""Replies that hold what the assistant needs next, since it pays for every word and clients cut long ones."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from domain.addresses import strip_credentials
from domain.claim import Claim, Evidence
from domain.note import Note
from domain.run import Json

if TYPE_CHECKING:
    from service.runs.view import Run

_PART = 12_000  # characters of claims or verdicts in one reply
_OF_A_RUN = (
    *("kind", "outcome", "page", "pages", "drawn_from", "addresses", "gaps", "follow_ups", "changes", "reasons"),
    *("stopped", "warnings", "error"),
)
_TOLD_ELSEWHERE = ("page", "sheet")  # of a pause's details: the brief holds the one, and read_sheet gives the other


def build_reply(value: object) -> object:
    """Return data as a compact JSON reply. Text and images go as they are."""
    if not isinstance(value, BaseModel | dict):
        return value
    data = condense(value)
    return CallToolResult(content=[TextContent(type="text", text=_to_json(data))], structured_content=data)


def condense(value: object) -> Any:
    """Return the value as JSON data, without empty optional fields, and with only a quote's words and place."""
    if isinstance(value, Evidence):
        return _drop_empty({"quote": value.quote, "source": _name_source(value), "capture": value.capture})
    if isinstance(value, Claim):
        return _describe_claim(value, evidence=condense(value.citations))
    if isinstance(value, BaseModel):
        fields = {name: field for name, field in type(value).model_fields.items() if not field.exclude}
        data = {name: condense(getattr(value, name)) for name in fields}
        return {name: each for name, each in data.items() if each or fields[name].is_required()}
    if isinstance(value, dict):
        return {name: condense(each) for name, each in value.items()}
    return list(map(condense, value)) if isinstance(value, list) else to_jsonable_python(value)


def summarize_run(run: "Run", offset: int = 0) -> Json:
    """Return a run's state, with its open pause or its results. It has no comment of the note, and no credential."""
    summary: Json = {"id": run.id, "status": run.status, "title": run.title}
    summary |= {"sources": list(map(strip_credentials, run.sources))} | {name: getattr(run, name) for name in _OF_A_RUN}
    if run.pause:
        details = {name: each for name, each in run.pause.details.items() if name not in _TOLD_ELSEWHERE}
        summary["pause"] = run.pause.model_copy(update={"details": _drop_empty(details)})
        if run.pause.kind != "research":  # whose brief holds both
            summary["note"] = Note.parse(run.note).text
            if run.plan:
                sources = list(map(strip_credentials, run.plan.sources))
                summary["plan"] = run.plan.model_copy(update={"sources": sources})
    else:
        results: Sequence[object] = run.statements or run.claims
        if run.page and not run.statements:  # the page has the quotes
            results = [
                _describe_claim(each, sources=sorted(set(map(_name_source, each.citations)))) for each in run.claims
            ]
        summary["statements" if run.statements else "claims"] = part = _take_part(results[offset:])
        summary["next_offset"] = offset + len(part) if offset + len(part) < len(results) else None
    return _drop_empty(condense(summary))


def _take_part(results: Sequence[object]) -> list[Json]:
    part: list[Json] = []
    size = 0
    for each in map(condense, results):
        size += len(_to_json(each))
        if part and size > _PART:
            break
        part.append(each)
    return part


def _describe_claim(claim: Claim, **support: object) -> Json:
    marks = {"writers_own": claim.is_own, "outdated": claim.is_outdated}
    return _drop_empty({"text": claim.text, "confidence": claim.confidence} | support | marks)


def _name_source(evidence: Evidence) -> str:
    parts = [evidence.name or evidence.origin, evidence.location, evidence.standing, evidence.caveat]
    return ", ".join(filter(None, parts))


def _drop_empty(data: Json) -> Json:
    return {name: each for name, each in data.items() if each}


def _to_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
