"""Revising a page or researching it again, from the notes, plans and sources that the vault kept of its runs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from domain.actors import Actor
from domain.addresses import find_addresses, has_lost_credentials, strip_credentials
from domain.claim import Evidence
from domain.errors import InputError
from domain.note import MAX_NOTE_BYTES, split_frontmatter
from domain.page import Researcher
from domain.plan import Plan, Question
from domain.run import PageKind, Request
from domain.text import squeeze
from features.inquiries.assessing import assess
from features.upkeep.signals import Signal, list_signals
from features.upkeep.staleness import CURES, require_something_to_read
from prompts.revising import UP_TO_DATE
from quality.budget import count_plan_rounds
from service.inquiries.items import Item, read_inventory
from service.runs.view import Run, load_runs
from service.services import Services
from service.store.journal import StoredJournal
from vault.pages.ledger import Ledger
from vault.privacy import read_run_note, why_private
from vault.storage.names import is_inside
from vault.store import Vault

_MOST_QUESTIONS = 70  # reading notes have one for each section
_STOPGAP = re.compile(r"[rs]\d+")  # sub-questions that a run added for its own needs


def plans_of(vault: Vault, page: Ledger) -> list[Plan]:
    """Return the plans of the runs that wrote a page, latest first. A dossier's page gets only its own part of each."""
    receipts = filter(None, map(vault.receipt, reversed(page.runs)))
    plans = [receipt.plan.model_copy(update={"reshape": None}) for receipt in receipts]
    return [own for plan in plans if (own := plan.for_page(page.part)).questions] if page.part else plans


def list_revision_signals(services: Services) -> list[Signal]:
    """Return the signals that a writer answers: by revising a page, writing a topic page or merging two pages."""
    return [each for each in list_signals(services) if each.calls_for_revision or each.kind in ("topic", "merge")]


def start_update(
    services: Services,
    page: Ledger,
    sources: Sequence[str] = (),
    note: str = "",
    also: Sequence[str] = (),
    researcher: Researcher | None = None,
    by: Actor = "user",
) -> Run:
    """Start a run that revises a page as the note asks, or else brings it up to date, unless that is under way.

    It reads `sources`, by default the page's own, and `also` these. The page's plan was approved before, so it waits
    for approval only if an assistant wants more of the web read.
    """
    if page.moved_to:
        raise InputError(f"{page.title} only points to another page now. Revise that one.")
    if page.is_retired:
        raise InputError(f"{page.title} is marked as {page.conclusion}. Adopt it again first, or research it afresh.")
    services.runs.intake.require_shareable(page.path, by)
    note, plans = note.strip(), plans_of(services.vault, page)
    for row in services.store.list_under_way() if not (note or also) else []:
        if row.request.get("refresh") and row.request.get("updates") == page.path:
            return services.runs.get(row.id)
    if not (note or also) and (item := _find_assessed_item(services.vault, page, plans)):
        # Which challenges the item, if need be.
        return assess(services, item.id, sources, auto_approve=True, researcher=researcher, by=by)
    warnings = [] if sources or note or also else require_something_to_read(services, page)
    request = Request(note=note or UP_TO_DATE, kind=_choose_run_kind(page), refresh=not note, updates=page.path)
    request.researcher, request.started_by = researcher, by
    # A reading list is researched again, and only a writer heeds a note.
    if not services.runs.intake.is_written(page.path):
        request.note = f"{_merge_notes(services, page)}\n\n{note}" if note else _merge_notes(services, page)
        request.proposal = _merge_plans(plans, page, services) if plans else None
        request.researcher = researcher or ("agent" if note and not services.settings.model else None)
    if plans:
        reads_more = find_addresses(note) or not all(Path(source).exists() for source in also)
        request.depth, request.auto_approve = plans[0].depth, not (by == "assistant" and reads_more)
        request.approved_by = "assistant" if by == "assistant" else request.approved_by
    run = _start(services, request, page, sources, also)
    if list_experiments(page):
        warnings.append(f"An update repeats no experiment. For that: sourcebook review {page.id} rerun")
    for warning in warnings:
        StoredJournal(services.store, run.id).warn(warning)
    return run


def list_experiments(page: Ledger) -> list[Evidence]:
    """Return one piece of evidence for each experiment that the page cites."""
    cited = (evidence for claim in page.claims() for evidence in claim.evidence)
    return list({each.source: each for each in cited if each.kind == "Internal measurement"}.values())


def start_rerun(services: Services, page: Ledger, sources: Sequence[str] = ()) -> Run:
    """Start a run that repeats a page's experiments. Each needs approval again, as the vault may be someone else's."""
    if not (reruns := list_experiments(page)):
        raise InputError(f"{page.title} cites no experiment. To read its sources again, choose update.")
    plans = plans_of(services.vault, page)
    request = Request(note=_merge_notes(services, page), updates=page.path, reruns=reruns, researcher="encoders")
    request.proposal = (plans[0] if plans else Plan.proposed({"questions": [page.title]})).model_copy(
        update={"title": page.title}
    )
    return _start(services, request, page, sources)


def start_afresh(services: Services, page: Ledger, sources: Sequence[str] = ()) -> Run:
    """Start a run that plans a new page from this page's note."""
    request = Request(note=_merge_notes(services, page), kind=_choose_run_kind(page), refresh=True, new_page=True)
    request.dossier, request.private = bool(page.contents), bool(why_private(services.vault, page))
    return _start(services, request, page, sources)


def start_on_pages(services: Services, request: Request, pages: Sequence[Ledger]) -> Run:
    """Start a run over those of these pages' sources that are still there. It can cite their captures in any case."""
    whole = {shown: address for page in pages for shown, address in _recover_addresses(services, page).items()}
    stored = (
        whole.get(each, each) for page in pages for plan in plans_of(services.vault, page) for each in plan.sources
    )
    served = [source for source in dict.fromkeys(stored) if _is_served(source, services.runs.offered)]
    request.sources = [source for source in served if not Path(source).is_absolute() or Path(source).exists()]
    if not request.sources:
        raise InputError(f"None of these pages' sources can be read here. {CURES}")
    return services.runs.start(request, also=request.sources)


def _find_assessed_item(vault: Vault, page: Ledger, plans: list[Plan]) -> Item | None:
    """Return the active inquiry item that this page assesses in its present wording, if there is one."""
    if page.type != "assessment" or not plans:
        return None
    active = (item for item in read_inventory(vault).items if item.status == "active")
    return next((item for item in active if item.thesis.direction == plans[0].direction), None)


def _choose_run_kind(page: Ledger) -> PageKind:
    return next((kind for kind in get_args(PageKind) if kind == page.type), "synthesis")


def _start(services: Services, request: Request, page: Ledger, sources: Sequence[str], also: Sequence[str] = ()) -> Run:
    whole, plans = _recover_addresses(services, page), plans_of(services.vault, page)
    stored = list(dict.fromkeys(whole.get(source, source) for plan in plans for source in plan.sources))
    served = [source for source in stored if _is_served(source, services.runs.offered)]
    left_out = len(stored) - len(served)
    if also:  # it may stand in for a folder that has gone
        served = [source for source in served if not Path(source).is_absolute() or Path(source).exists()]
    usable = [*(sources or served), *also]
    if stored and not usable:
        raise InputError(
            "This server offers none of the page's sources. Choose among those it does, or use `sourcebook review`."
        )
    if usable:
        request.sources = usable
    receipts = filter(None, map(services.vault.receipt, reversed(page.runs)))
    request.note_file = next((each.note_file for each in receipts if each.note_file), "")
    run = services.runs.start(request, also=served)
    if not sources and left_out:
        StoredJournal(services.store, run.id).warn(
            f"This server does not offer {left_out} of the page's sources, so their quotes were not checked."
        )
    return run


def _recover_addresses(services: Services, page: Ledger) -> dict[str, str]:
    """Map addresses as the vault keeps them, without credentials, to the whole ones that this machine knows."""
    known = list(services.runs.offered or services.settings.sources)
    for run in load_runs(services.store, services.store.list_by_id(page.runs))[::-1]:
        known += [*find_addresses(run.note), *run.sources, *(run.plan.sources if run.plan else [])]
    return {strip_credentials(address): address for address in known if not has_lost_credentials(address)}


def _is_served(source: str, offered: Sequence[str] | None) -> bool:
    """Return whether the server offers the source, either itself or as a visible part of an offered folder."""
    if offered is None or source in offered:
        return True
    real = Path(source).resolve()
    inside = (real.relative_to(folder) for folder in offered if real.is_relative_to(folder))
    return Path(source).is_absolute() and any(is_inside(path.as_posix()) for path in inside)


def _merge_notes(services: Services, page: Ledger) -> str:
    """Return the note of the page's latest run, with whatever the notes of earlier runs add to it."""
    note = ""
    for run in reversed(page.runs):
        text = read_run_note(services.vault, run)
        body = split_frontmatter(text)[1].strip()
        is_new = body != UP_TO_DATE and squeeze(body) not in squeeze(note)
        if is_new and len((note + text).encode()) + 2 <= MAX_NOTE_BYTES:
            note = f"{note}\n\n{body}" if note else text
    for shown, whole in _recover_addresses(services, page).items():
        note = note.replace(shown, whole) if has_lost_credentials(shown) else note
    return note or page.title


def _merge_plans(plans: list[Plan], page: Ledger, services: Services) -> Plan:
    """Return the latest plan, with the sub-questions of the page's earlier plans added."""
    questions: dict[str, Question] = {}
    for plan in plans:
        asked = [question for question in plan.questions if not _STOPGAP.fullmatch(question.id)]
        new = [question for question in asked if question.text not in questions][: _MOST_QUESTIONS - len(questions)]
        ids = {question.id: f"q{number}" for number, question in enumerate(new, len(questions) + 1)}
        for question in new:
            needs = [ids[name] for name in question.depends_on if name in ids]
            questions[question.text] = Question(
                id=ids[question.id], text=question.text, depends_on=needs, page=question.page
            )
    listed = list(questions.values()) or plans[0].questions
    rounds = max(plans[0].rounds, count_plan_rounds(len(listed), plans[0].depth, services.settings))
    return plans[0].model_copy(update={"title": page.title, "tags": page.tags, "questions": listed, "rounds": rounds})
