"""One pass of upkeep. Each chore works out for itself what is due, so a pass after downtime catches up once."""

import logging
from collections.abc import Callable, Iterable

from pydantic import BaseModel

from domain.errors import SourcebookError
from features.inquiries.assessing import watch_monitors
from features.upkeep import failures, notifications
from features.upkeep.announcing import post_signals
from features.upkeep.digest import post_digest
from features.upkeep.inbox import take_notes
from features.upkeep.polling import poll_feeds
from service.services import Services
from service.watching.arrivals import read_arrivals
from service.watching.check import check_sources

log = logging.getLogger(__name__)
Chore = Callable[[Services], list[str] | None]  # returns lines that say what it did


def check_cited_files(services: Services) -> list[str]:
    return check_sources(services.runs)


# Further scheduled work goes here. A pass comes every minute, so a chore with nothing due must cost little.
CHORES: list[Chore] = [check_cited_files, read_arrivals, take_notes, poll_feeds, watch_monitors]


class Report(BaseModel):
    done: list[str]
    problems: list[str]  # all that are not mended yet, whenever they began


def build_report(services: Services, done: list[str]) -> Report:
    return Report(
        done=done, problems=[f"{each.subject}: {each.message}" for each in failures.list_current(services).values()]
    )


def do_chores(services: Services) -> list[str]:
    return do_alone(services, "chores", CHORES)


def notify(services: Services) -> list[str]:
    """Queue and send the notifications that are due, under their own lock so that a slow feed cannot delay them."""
    return do_alone(
        services, "notify", [post_signals, post_digest, send_notifications] if services.settings.notify_urls else []
    )


def send_notifications(services: Services) -> list[str]:
    return [f"Notifications sent: {sent}."] if (sent := notifications.deliver(services)) else []


def do_alone(services: Services, lock: str, chores: Iterable[Chore]) -> list[str]:
    """Run the chores under the named lock, and return their lines. Do nothing if another process holds the lock."""
    with services.database.try_lock(lock) as held:
        return [line for chore in chores for line in _attempt(services, chore)] if held else []


def _attempt(services: Services, chore: Chore) -> list[str]:
    key, subject = f"chore:{chore.__name__}", chore.__name__.replace("_", " ").capitalize()
    try:
        done = chore(services)
    except services.database.outages:
        raise
    except (SourcebookError, OSError) as error:
        failures.report(services, key, subject, str(error))
    except Exception as error:  # one chore's bug must not silence the others
        log.exception("%s failed unexpectedly", subject)
        failures.report(services, key, subject, f"It failed with {type(error).__name__}. The log has the details.")
    else:
        failures.clear(services, key)
        return done or []
    return []
