"""Starting the run that assesses an item, when the user asks or a monitor is due."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from domain.actors import Actor
from domain.errors import InputError, NotFoundError
from domain.page import Researcher
from domain.run import Request
from features.inquiries.arcs import require_active
from features.upkeep import failures
from features.upkeep.items import FeedItem, list_feed_items
from features.upkeep.references import normalize_address
from service.inquiries import items
from service.inquiries.items import Item
from service.inquiries.results import expect_result, find_pending_run, record_results
from service.runs.view import Run
from service.services import Services
from vault.privacy import is_private
from vault.storage.names import name_key


def list_news(services: Services, item: Item) -> list[FeedItem]:
    """Return the feed items in the inbox that bear on the inquiry's item."""
    return [each for each in list_feed_items(services) if name_key(each.bears_on) == name_key(item.path)]


def assess(
    services: Services,
    ref: str,
    sources: Sequence[str] = (),
    auto_approve: bool = False,
    feed_item: str | None = None,
    researcher: Researcher | None = None,
    by: Actor = "user",
) -> Run:
    """Start a run that seeks evidence for and against an item, by default in the sources of its last assessment.

    An unfinished run that does the same is resumed and returned. Any other gives way to the new one.
    """
    record_results(services)
    item = require_active(items.find(services.vault, ref))
    if item.type == "curiosity":
        raise InputError(f"A curiosity takes no side. Research it, or promote {item.id} to a hypothesis first.")
    page = find_current_page(services, item)
    if researcher == "encoders" and services.runs.intake.is_written(page):
        page = None  # search alone never changes a written page
    request = Request(
        note=item.thesis.as_note() + _format_feed_link(services, item, feed_item),
        kind="assessment",
        sources=list(sources) or _list_earlier_sources(services, item),
        auto_approve=auto_approve,
        private=is_private(services.vault, item.path),
        refresh=True,
        updates=page,
        new_page=not page,
        researcher=researcher,
        started_by=by,
        approved_by="assistant" if by == "assistant" else "flag",
    )
    if request.private and by == "assistant":
        raise InputError("That item is private, so only the user can have it assessed.")
    pending = find_pending_run(services, item)
    if pending and _is_doing(services, pending, request, sources):
        return services.runs.resume(pending.id)
    run = services.runs.start(request)
    expect_result(services, item, run, page or item.page)
    if pending:
        services.runs.cancel(pending.id)
    return run


def _is_doing(services: Services, run: Run, request: Request, sources: Sequence[str]) -> bool:
    """Whether the run weighs the request's words, with the researcher and the sources that were asked for, if any."""
    wanted = services.runs.intake.prepare(request, (), None)
    own = Request.model_validate(services.store.row(run.id).request)
    return (
        set(wanted.note.splitlines()) <= set(own.note.splitlines())  # it may also read a feed item
        and request.researcher in (None, own.researcher_given(services.settings.model))
        and (not sources or set(wanted.sources) == set(own.sources))
    )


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


def watch_monitors(services: Services) -> list[str]:
    """Record assessments that were cut short, start those of monitors that are due, and return a line on each.

    A monitor's first assessment waits for approval, since nobody has chosen its sources.
    """
    done, listed = record_results(services), items.read_inventory(services.vault)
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
