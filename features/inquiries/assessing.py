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
from features.inquiries.arcs import next_check, require_active
from features.inquiries.items import Item
from features.upkeep import failures
from features.upkeep.items import FeedItem, feed_items
from features.upkeep.references import address_of
from service.runs.view import Run
from service.services import Services
from service.store.memos import Memos
from service.store.runs import FINISHED
from vault.privacy import is_private
from vault.storage.names import link, name_key


def news(services: Services, item: Item) -> list[FeedItem]:
    """The feed items in the inbox that bear on it."""
    return [each for each in feed_items(services) if name_key(each.bears_on) == name_key(item.path)]


def under_way(services: Services, item: Item) -> Run | None:
    """Its assessment that has not been recorded yet."""
    memo = _memos(services).get(item.id)
    return services.runs.get(memo["run"]) if memo else None


def assess(
    services: Services, ref: str, sources: Sequence[str] = (), auto_approve: bool = False, feed_item: str | None = None
) -> Run:
    """By default over the sources of its last assessment. While one is unfinished, asking again returns that."""
    settle(services)
    item = require_active(items.find(services.vault, ref))
    if item.type == "curiosity":
        raise InputError(f"A curiosity takes no side. Research it, or promote {item.id} to a hypothesis first.")
    if run := under_way(services, item):
        return services.runs.resume(run.id)
    page = current_page(services, item)
    request = Request(
        note=item.thesis.as_note() + _link_of(services, item, feed_item),
        kind="assessment",
        sources=list(sources) or _earlier_sources(services, item),
        auto_approve=auto_approve,
        private=is_private(services.vault, item.path),
        refresh=True,
        updates=page,
        new_page=not page,
    )
    known = [name for claim in side(services.vault.page(page), "against") for name in _quotes(claim)] if page else []
    run = services.runs.start(request)
    _memos(services).put(item.id, {"run": run.id, "known": known})
    return run


def side(page: Draft, stance: Stance) -> list[Claim]:
    sections = [section for section in page.sections if words(section.heading) == words(HEADINGS[stance])]
    claims = [claim for section in sections for block in section.blocks for claim in block.all_claims()]
    return [claim for claim in claims if claim.evidence and not claim.is_own]


def _quotes(claim: Claim) -> set[str]:
    """Their ids. A writer words the same evidence differently each time, which is no news."""
    return {Claim.quoting(item).id for item in claim.evidence if item.kind != "Note"}


def _memos(services: Services) -> Memos:
    return Memos(services.database, "assessment")


def _link_of(services: Services, item: Item, feed_item: str | None) -> str:
    """A stranger's link is read only when the user picks it."""
    if not feed_item:
        return ""
    if not (found := next((each for each in news(services, item) if each.id == feed_item and each.link), None)):
        raise NotFoundError(f"No feed item {feed_item} with a link bears on {item.id}. `sourcebook inbox` lists them.")
    return f"\n{address_of(found.link)}"


def current_page(services: Services, item: Item) -> str | None:
    """A changed statement or criterion can put old quotes on other sides, so it gets a new page."""
    try:
        page = services.vault.page(item.page)
    except NotFoundError:
        return None
    receipt = services.vault.receipt(page.runs[-1]) if page.runs else None
    return page.path if receipt and receipt.plan.direction == item.thesis.direction else None


def _earlier_sources(services: Services, item: Item) -> list[str]:
    offered = services.runs.offered
    usable = [source for source in item.sources if offered is None or source in offered]
    if item.sources and not usable:
        raise InputError(f"This server offers none of the sources of {item.id}. Assess it once with some that it does.")
    return usable


def settle(services: Services) -> list[str]:
    """Write the assessments that have ended into their items and the notebook."""
    memos, done = _memos(services), []
    for item in items.inventory(services.vault).items if (pending := memos.all()) else []:
        if (memo := pending.get(item.id)) and (run := services.runs.get(memo["run"])).status in FINISHED:
            done.append(f"{item.id}: {_record(services, item, run, memo['known'])}.")
            memos.drop(item.id)
    return done


def _written(services: Services, run: Run) -> Draft:
    """The run's page; an empty one if it made none, or the user has deleted it since."""
    with suppress(NotFoundError):
        if run.page:
            return services.vault.page(run.page)
    return Draft(title="")


def _record(services: Services, item: Item, run: Run, known: Sequence[str]) -> str:
    changes: dict[str, object] = {"next_assessment": next_check(services)} if item.type == "monitor" else {}
    event = "Assessment called off"
    if run.plan and run.outcome not in (None, "rejected"):
        page = _written(services, run)
        pro, contra, related = (side(page, stance) for stance in HEADINGS)
        event = f"Assessed: {len(pro)} for, {len(contra)} against, {len(related)} undecided"
        changes |= {"assessed": date.today(), "sources": run.plan.sources}
        changes |= {"assessment": link(run.page)} if run.page else {}
        if item.status == "active" and any(_quotes(claim).difference(known) for claim in contra):
            changes["challenged"] = item.challenged or date.today()
    items.record(services.vault, item, event, changes, f" {link(run.page)}" if run.page else "")
    return event


def watch_monitors(services: Services) -> list[str]:
    """The scheduled work. A monitor's first assessment waits for approval, since nobody has chosen its sources."""
    done, listed = settle(services), items.inventory(services.vault)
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
    run = under_way(services, item)
    return not run or (run.status == "failed" and datetime.now(UTC) - run.updated >= timedelta(days=1))
