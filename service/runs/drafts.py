"""Checks an assistant's draft before it is submitted, and makes the sheet for its second reader."""

from domain.errors import InputError
from domain.note import Note
from domain.problem import Feedback, SheetPart
from domain.protocols import Cache, Journal
from domain.run import Request
from domain.settings import Settings
from graphs import briefing, factcheck, second_reader
from graphs.context import RunContext
from service.wiring import build_context
from tools.draft import Context
from tools.lookup import Lookup


def check_draft(
    draft: str, request: Request, settings: Settings, journal: Journal, cache: Cache, lookup: Lookup | None
) -> Feedback:
    run = build_context(request, settings, journal, cache, lookup)
    if request.kind == "factcheck":
        return factcheck.try_verdicts(run, draft)
    feedback = run.checker.check(draft, _build_check_context(run, request)).feedback
    run.checker.mark_shown(feedback.problems)
    return feedback


def prepare_sheet(draft: str, request: Request, settings: Settings, journal: Journal, cache: Cache) -> None:
    run = build_context(request, settings, journal, cache)
    second_reader.prepare_sheet(run, draft, _build_check_context(run, request))


def read_sheet(journal: Journal, part: int) -> SheetPart:
    """Return a part of the sheet that was last prepared."""
    if not (sheet := journal.load(second_reader.SHEET)):
        raise InputError("The run has no draft yet. Submit one first.")
    parts = second_reader.split_sheet(sheet)
    if not 1 <= part <= len(parts):
        raise InputError(f"The sheet has no part {part}. Ask for 1 to {len(parts)}.")
    return SheetPart(text=parts[part - 1], next=part + 1 if part < len(parts) else None)


def _build_check_context(run: RunContext, request: Request) -> Context:
    """Return what the draft is checked against. Only an assistant's run waits for a draft, and it is trusted."""
    assert request.proposal is not None
    return briefing.build_check_context(run, Note.parse(request.note), request.proposal, trusted=True)
