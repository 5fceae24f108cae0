"""Writing what an assessment found into its item, as its run ends."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING

from pydantic import BaseModel

from domain.assessment import Stance, describe_sides, is_same_statement, sort_claims
from domain.claim import Claim
from domain.errors import NotFoundError
from domain.page import Draft
from service.inquiries import items
from service.inquiries.items import Item
from service.runs.view import Run
from service.store.memos import Memos
from service.store.runs import FINISHED
from vault.pages.ledger import Ledger
from vault.storage.names import link
from vault.store import Vault

if TYPE_CHECKING:
    from service.services import Services

_LOCK_SECONDS = 10


class _Pending(BaseModel):
    """An assessment whose result is not in its item yet."""

    run: str
    known: list[str]  # the quotes that were against the item before
    statement: str = ""  # as it was worded when the run began


def _open_memos(services: "Services") -> Memos:
    return Memos(services.database, "assessment")


def open_evidence(vault: Vault, page: str | None) -> Ledger | None:
    """Return an assessment's page, or None if none was made or the user has deleted it."""
    with suppress(NotFoundError):
        return vault.page(page) if page else None
    return None


def _read_sides(vault: Vault, page: str | None) -> dict[Stance, list[Claim]]:
    return sort_claims(open_evidence(vault, page) or Draft(title=""))


def expect_result(services: "Services", item: Item, run: Run, page: str | None) -> None:
    """Note that this run assesses the item, and what its page holds against it so far."""
    known = sorted(_identify_quotes(_read_sides(services.vault, page)["against"]))
    _open_memos(services).put(item.id, _Pending(run=run.id, known=known, statement=item.statement).model_dump())


def find_pending_run(services: "Services", item: Item) -> Run | None:
    """Return the run that assesses the item, unless it has ended."""
    run = services.runs.get(memo["run"]) if (memo := _open_memos(services).get(item.id)) else None
    return run if run and run.status not in FINISHED else None


def compute_next_check(services: "Services") -> date:
    return date.today() + timedelta(days=services.settings.monitor_days)


def record_results(services: "Services", ending: Run | None = None) -> list[str]:
    """Write the assessments that have ended into their items and the notebook, and return a line on each.

    `ending` is a run with its outcome, which is about to be marked as done.
    """
    memos, done = _open_memos(services), list[str]()
    if not memos.all():
        return done
    with services.database.lock("assessments", wait=_LOCK_SECONDS) as held:
        for item in items.read_inventory(services.vault).items if held else []:
            if not (memo := memos.get(item.id)):
                continue
            pending = _Pending.model_validate(memo)
            run = ending if ending and ending.id == pending.run else services.runs.get(pending.run)
            if run.outcome or run.status in FINISHED:
                done.append(f"{item.id}: {_record_result(services, item, run, pending)}.")
                memos.drop(item.id)
    return done


def _record_result(services: "Services", item: Item, run: Run, pending: _Pending) -> str:
    changes: dict[str, object] = {"next_assessment": compute_next_check(services)} if item.type == "monitor" else {}
    if not run.plan or run.outcome in (None, "rejected"):
        event = "Assessment called off"
    elif not is_same_statement(pending.statement or item.statement, item.statement):
        event, changes = "An earlier wording was assessed", {}
    else:
        sides = _read_sides(services.vault, run.page)
        event = f"Assessed: {describe_sides(sides)}"
        is_challenged = item.status == "active" and not _identify_quotes(sides["against"]) <= set(pending.known)
        changes |= {
            "sources": run.plan.sources,
            "assessed": date.today(),
            "assessed_as": item.statement,
            "assessment": link(run.page) if run.page else item.assessment,
            "challenged": item.challenged or (date.today() if is_challenged else None),
        }
    items.record(services.vault, item, event, changes, f" {link(run.page)}" if run.page else "")
    return event


def _identify_quotes(claims: Sequence[Claim]) -> set[str]:
    """Return the ids of the claims' quotes from sources. They stay the same when a writer rewords a claim."""
    return {Claim.quoting(each).id for claim in claims for each in claim.evidence if each.kind != "Note"}
