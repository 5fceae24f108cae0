"""What needs the user's attention now. Signals are read off the vault and the run store, so none can go stale."""

import shlex
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from urllib.parse import urlencode

from pydantic import BaseModel

from domain.dates import parse_day
from domain.errors import InputError, VaultError
from domain.settings import Settings
from features.upkeep import failures, suggestions
from features.upkeep.staleness import list_concerns
from service.inquiries.items import read_inventory
from service.runs.view import Run, load_runs
from service.services import Services
from service.store.memos import Memos
from service.watching.arrivals import read_arrivals
from service.watching.check import check_sources
from vault.pages.ledger import Entry, is_due
from vault.storage.names import stem
from vault.store import Vault

Severity = Literal["high", "medium", "low"]
_ORDER: list[Severity] = ["high", "medium", "low"]
_CHECKING = "chore:check_cited_files"


class Signal(BaseModel):
    id: str
    # Of a page: outdated, missing, new_document, review, review_date. Of an inquiry: challenged.
    # Of a topic page: new_statements. Suggestions: topic, merge.
    # Of a run: escalation, idle, waiting, failed. Of a failure: feed, inbox, notification, chore.
    kind: str
    severity: Severity
    subject: str
    message: str
    since: datetime
    due: datetime | None = None  # a low signal has none
    overdue: bool = False
    page: str | None = None  # relative to the vault
    run: str | None = None
    link: str = "/upkeep"  # the web page on which to answer
    command: str | None = None  # the same in a terminal

    @property
    def calls_for_revision(self) -> bool:
        return self.kind in ("review", "outdated", "new_document", "new_statements")

    @property
    def occurrence(self) -> str:
        """A version of the signal, which changes when it grows more severe, or is answered and comes up again."""
        return f"{self.severity} {self.since.timestamp():.0f}"


def list_signals(services: Services) -> list[Signal]:
    """Return all that needs the user's attention, with due times: the most severe first, then the oldest."""
    _look_at_sources(services)
    now, sent = datetime.now(UTC), Memos(services.database, "signal").all()
    found = [
        *_find_page_signals(services),
        *_find_suggestions(services.vault),
        *_find_inquiry_signals(services),
        *_find_run_signals(services, now),
        *_find_failure_signals(services),
    ]
    hours = {"medium": services.settings.due_medium_hours, "high": services.settings.due_high_hours}
    for signal in found:
        if signal.severity in hours:
            # Count from when it was sent. Otherwise, after downtime, the reminder would follow at once.
            memo = sent.get(signal.id, {})
            start = memo["raised"] if memo.get("occurrence") == signal.occurrence else signal.since.timestamp()
            signal.due = datetime.fromtimestamp(start, UTC) + timedelta(hours=hours[signal.severity])
            signal.overdue = now >= signal.due
    return sorted(found, key=lambda signal: (_ORDER.index(signal.severity), signal.since, signal.id))


def _look_at_sources(services: Services) -> None:
    """Check the cited files and read the new ones. A vault that cannot take the marks becomes a signal itself."""
    try:
        check_sources(services.runs)
        read_arrivals(services)
    except VaultError as error:
        failures.report(services, _CHECKING, "Check the sources", str(error))
    else:
        failures.clear(services, _CHECKING)


def _find_page_signals(services: Services) -> Iterator[Signal]:
    concerns = list_concerns(services)
    for entry in services.vault.catalogue():
        if entry.is_retired:
            continue
        for kind, message, since in concerns.get(entry.id, ()):
            signal = _build_page_signal(entry, kind, "medium" if kind == "outdated" else "low", message, since)
            signal.command = None if kind == "missing" else f"{signal.command} update"
            yield signal
        if entry.next_review and is_due(entry):
            contradicted = entry.conflict_status == "detected"
            message = f"Due for review since {entry.next_review}"
            if contradicted:
                message += ", and it has a possible conflict"
            since = datetime.combine(max(entry.next_review, date(2000, 1, 1)), time()).astimezone(UTC)
            yield _build_page_signal(entry, "review", "high" if contradicted else "medium", f"{message}.", since)
        elif not entry.next_review and (typed := entry.properties.get("next_review")):
            try:
                parse_day(str(typed))
            except InputError as error:
                yield _build_page_signal(entry, "review_date", "medium", f"Its next_review {error}", entry.updated)


def _find_suggestions(vault: Vault) -> Iterator[Signal]:
    entries = {entry.id: entry for entry in vault.catalogue()}
    for tag, listing, pages in suggestions.find_ripe_topics(vault, list(entries.values())):
        yield Signal(
            id=f"topic:{tag}",
            kind="topic",
            severity="low",
            subject=f"#{tag}",
            message=f"Enough pages have gathered under the tag {tag} for a topic page.",
            since=sorted(page.created for page in pages)[suggestions.ENOUGH - 1],
            page=listing,
            link=f"/wiki?{urlencode({'tag': tag})}",
            command=f"sourcebook topic {shlex.quote(tag)}",
        )
    for topic in (entry for entry in entries.values() if entry.topic and not entry.is_retired):
        news, departed = suggestions.list_news(vault, topic), suggestions.count_departed(vault, topic, entries)
        if news or departed:
            said = [f"New or changed since it was written: {'; '.join(each.title for each in news)}."] if news else []
            said += [f"Merged, retired or deleted since: {departed} of its pages."] if departed else []
            since = min((each.updated for each in news), default=topic.updated)
            signal = _build_page_signal(topic, "new_statements", "low", " ".join(said), since)
            yield signal.model_copy(update={"command": f"sourcebook revise {topic.id}"})
    for smaller, larger, shared, total in suggestions.find_twins(vault, entries):
        yield Signal(
            id=f"merge:{smaller.id}:{larger.id}",
            kind="merge",
            severity="low",
            subject=smaller.title,
            message=f"{larger.title} stands on {shared} of its {total} quotes too. "
            "Merge it into that page, or review it as still valid to keep both.",
            since=max(smaller.created, larger.created),
            page=smaller.path,
            link=f"/reshape/{smaller.id}?{urlencode({'into': stem(larger.path)})}",
            command=f"sourcebook merge {smaller.id} {larger.id}",
        )


def _build_page_signal(entry: Entry, kind: str, severity: Severity, message: str, since: datetime) -> Signal:
    return Signal(
        id=f"{kind}:{entry.id}",
        kind=kind,
        severity=severity,
        subject=entry.title,
        message=message,
        since=since,
        page=entry.path,
        link=f"/upkeep/pages/{entry.id}",
        command=f"sourcebook review {entry.id}",
    )


def _find_inquiry_signals(services: Services) -> Iterator[Signal]:
    for item in read_inventory(services.vault).items:
        if item.challenged and item.status == "active":
            yield Signal(
                id=f"challenged:{item.id}",
                kind="challenged",
                severity="high" if item.type == "monitor" else "medium",
                subject=item.statement,
                message="New evidence may speak against it. Read it, then refute the item or keep it active.",
                since=datetime.combine(max(item.challenged, date(2000, 1, 1)), time()).astimezone(UTC),
                page=item.path,
                link=f"/inquiries/items/{item.id}",
                command=f"sourcebook inquiry conclude {item.id} refuted|active",
            )


def _find_run_signals(services: Services, now: datetime) -> Iterator[Signal]:
    long_ago = (now - timedelta(days=services.settings.idle_medium_days)).timestamp()
    for run in load_runs(services.store, services.store.list_stuck(long_ago)):
        kind, severity, since = _classify_run(run, now, services.settings)
        state = run.pause.message if run.pause else run.error or f"It is {run.status}, but nothing works on it."
        days = (now - run.updated).days
        yield Signal(
            id=f"run:{run.id}:{run.pause.id if run.pause else run.status}",
            kind=kind,
            severity=severity,
            subject=run.title,
            message=f"Idle for {days} day{'' if days == 1 else 's'}. {state}" if kind == "idle" else state,
            since=since,
            run=run.id,
            link=f"/runs/{run.id}",
            command=f"sourcebook resume {run.id[:8]}",
        )


def _classify_run(run: Run, now: datetime, settings: Settings) -> tuple[str, Severity, datetime]:
    if run.pause and run.pause.kind == "escalation":
        return "escalation", "high", run.updated
    if (since := run.updated + timedelta(days=settings.idle_high_days)) <= now:
        return "idle", "high", since
    if (since := run.updated + timedelta(days=settings.idle_medium_days)) <= now:
        return "idle", "medium", since
    return run.status, "low", run.updated


def _find_failure_signals(services: Services) -> Iterator[Signal]:
    for key, failure in failures.list_current(services).items():
        yield Signal(id=key, kind=key.partition(":")[0], severity="low", **failure.model_dump())
