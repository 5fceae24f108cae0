"""Assessing an item by a run, recording what the run found, and doing both for monitors that are due."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from domain.assessment import HEADINGS, Stance
from domain.claim import Claim
from domain.errors import InputError, NotFoundError
from domain.page import Draft
from domain.run import Request
from domain.text import words
from features.inquiries import items
from features.inquiries.arcs import compute_next_check, require_active
from features.inquiries.items import Item
from features.upkeep import failures
from features.upkeep.items import FeedItem, list_feed_items
from features.upkeep.references import normalize_address
from service.runs.view import Run
from service.services import Services
from service.store.memos import Memos
from service.store.runs import FINISHED
from vault.privacy import is_private
from vault.storage.names import link, name_key


def list_news(services: Services, item: Item) -> list[FeedItem]:
    """Return the feed items in the inbox that bear on the inquiry's item."""
    return [each for each in list_feed_items(services) if name_key(each.bears_on) == name_key(item.path)]


def find_pending_run(services: Services, item: Item) -> Run | None:
    """Return the run that assesses the item, if its result has not been recorded yet."""
    memo = _open_memos(services).get(item.id)
    return services.runs.get(memo["run"]) if memo else None


def assess(
    services: Services, ref: str, sources: Sequence[str] = (), auto_approve: bool = False, feed_item: str | None = None
) -> Run:
    """Start a run that seeks evidence for and against an item, by default in the sources of its last assessment.

    If such a run is unfinished, resume and return that one.
    """
    settle(services)
    item = require_active(items.find(services.vault, ref))
    if item.type == "curiosity":
        raise InputError(f"A curiosity takes no side. Research it, or promote {item.id} to a hypothesis first.")
    if run := find_pending_run(services, item):
        return services.runs.resume(run.id)
    page = find_current_page(services, item)
    request = Request(
        note=item.thesis.as_note() + _format_feed_link(services, item, feed_item),
        kind="assessment",
        sources=list(sources) or _list_earlier_sources(services, item),
        auto_approve=auto_approve,
        private=is_private(services.vault, item.path),
        refresh=True,
        updates=page,
        new_page=not page,
    )
    known = (
        [
            name
            for claim in list_claims_on_side(services.vault.page(page), "against")
            for name in _identify_quotes(claim)
        ]
        if page
        else []
    )
    run = services.runs.start(request)
    _open_memos(services).put(item.id, {"run": run.id, "known": known})
    return run


def list_claims_on_side(page: Draft, stance: Stance) -> list[Claim]:
    sections = [section for section in page.sections if words(section.heading) == words(HEADINGS[stance])]
    claims = [claim for section in sections for block in section.blocks for claim in block.all_claims()]
    return [claim for claim in claims if claim.evidence and not claim.is_own]


def _identify_quotes(claim: Claim) -> set[str]:
    """Return the ids of the claim's quotes from sources. They stay the same when a writer rewords the claim."""
    return {Claim.quoting(item).id for item in claim.evidence if item.kind != "Note"}


def _open_memos(services: Services) -> Memos:
    return Memos(services.database, "assessment")


def _format_feed_link(services: Services, item: Item, feed_item: str | None) -> str:
    """Return the link of the feed item that the user picked, as a line for the run's note; "" if none was picked."""
    if not feed_item:
        return ""
    if not (found := next((each for each in list_news(services, item) if each.id == feed_item and each.link), None)):
        raise NotFoundError(f"No feed item {feed_item} with a link bears on {item.id}. `sourcebook inbox` lists them.")
    return f"\n{normalize_address(found.link)}"


def find_current_page(services: Services, item: Item) -> str | None:
    """Return the path of the item's assessment page, or None if it has none or its wording has changed since."""
    try:
        page = services.vault.page(item.page)
    except NotFoundError:
        return None
    receipt = services.vault.receipt(page.runs[-1]) if page.runs else None
    return page.path if receipt and receipt.plan.direction == item.thesis.direction else None


def _list_earlier_sources(services: Services, item: Item) -> list[str]:
    offered = services.runs.offered
    usable = [source for source in item.sources if offered is None or source in offered]
    if item.sources and not usable:
        raise InputError(f"This server offers none of the sources of {item.id}. Assess it once with some that it does.")
    return usable


def settle(services: Services) -> list[str]:
    """Write the assessments that have ended into their items and the notebook."""
    memos, done = _open_memos(services), []
    for item in items.read_inventory(services.vault).items if (pending := memos.all()) else []:
        if (memo := pending.get(item.id)) and (run := services.runs.get(memo["run"])).status in FINISHED:
            done.append(f"{item.id}: {_record_assessment(services, item, run, memo['known'])}.")
            memos.drop(item.id)
    return done


def _load_page(services: Services, run: Run) -> Draft:
    """Return the run's page, or an empty one if the run made none or the user has deleted it."""
    with suppress(NotFoundError):
        if run.page:
            return services.vault.page(run.page)
    return Draft(title="")


def _record_assessment(services: Services, item: Item, run: Run, known: Sequence[str]) -> str:
    changes: dict[str, object] = {"next_assessment": compute_next_check(services)} if item.type == "monitor" else {}
    event = "Assessment called off"
    if run.plan and run.outcome not in (None, "rejected"):
        page = _load_page(services, run)
        pro, contra, related = (list_claims_on_side(page, stance) for stance in HEADINGS)
        event = f"Assessed: {len(pro)} for, {len(contra)} against, {len(related)} undecided"
        changes |= {"assessed": date.today(), "sources": run.plan.sources}
        changes |= {"assessment": link(run.page)} if run.page else {}
        if item.status == "active" and any(_identify_quotes(claim).difference(known) for claim in contra):
            changes["challenged"] = item.challenged or date.today()
    items.record(services.vault, item, event, changes, f" {link(run.page)}" if run.page else "")
    return event


def watch_monitors(services: Services) -> list[str]:
    """Record finished assessments, start those of monitors that are due, and return lines on what was done.

    A monitor's first assessment waits for approval, since nobody has chosen its sources.
    """
    done, listed = settle(services), items.read_inventory(services.vault)
    faults = {f"inquiry:{problem.partition(' is left out')[0]}": problem for problem in listed.problems}
    for item in listed.items:
        try:
            if _is_due(services, item):
                run = assess(services, item.id, auto_approve=bool(item.sources))
                done.append(f"{item.id} is being assessed by run {run.id[:8]}.")
        except InputError as error:
            faults[f"inquiry:{item.path}"] = str(error)
    for key, message in faults.items():
        failures.report(services, key, key.partition(":")[2], message)
    failures.clear_others(services, "inquiry", set(faults))
    return done


def _is_due(services: Services, item: Item) -> bool:
    if (item.type, item.status) != ("monitor", "active") or (item.next_assessment or date.min) > date.today():
        return False
    run = find_pending_run(services, item)
    return not run or (run.status == "failed" and datetime.now(UTC) - run.updated >= timedelta(days=1))
