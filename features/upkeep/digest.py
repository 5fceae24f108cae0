"""The daily digest: the open signals and proposals, with the day's work."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from features.proposals.deciding import list_proposals
from features.proposals.records import Proposal
from features.upkeep import notifications
from features.upkeep.announcing import format_headline
from features.upkeep.discretion import conceal_signal, is_private_proposal, is_private_revision
from features.upkeep.signals import Signal, list_signals
from service.runs.privacy import may_see_run
from service.runs.view import load_runs
from service.services import Services
from service.store.memos import Memos
from tools.notify import defuse_text

_LISTED = 10  # lines under each heading of the notification
_LINE = 2000  # characters in a line of a proposal
_PRIVATE_WORK = "Work on something private"


class Digest(BaseModel):
    since: datetime
    signals: list[Signal]
    proposals: list[Proposal]  # those that wait for the user
    work: list[str]  # oldest first


def gather_digest(services: Services, since: datetime | None = None, with_private: bool = True) -> Digest:
    """Return the open signals and proposals, and the work done since a time, by default in the last 24 hours.

    Unless `with_private`, it names nothing that is private.
    """
    since = since or datetime.now(UTC) - timedelta(days=1)
    work = []
    for revision in (each for each in services.vault.history() if each.time > since):
        is_shown = with_private or not is_private_revision(services, revision)
        work.append((revision.time, revision.summary if is_shown else _PRIVATE_WORK))
    # These leave no trace in the vault's history.
    fruitless = services.store.list_ended(("unchanged", "no_evidence", "rejected"), since.timestamp())
    for run in load_runs(services.store, fruitless):
        line = f"Research {run.title}: {str(run.outcome).replace('_', ' ')}"
        work.append((run.updated, line if with_private or may_see_run(services, run) else _PRIVATE_WORK))
    return Digest(
        since=since,
        signals=[each if with_private else conceal_signal(services, each) for each in list_signals(services)],
        proposals=[
            each for each in list_proposals(services) if with_private or not is_private_proposal(services, each)
        ],
        work=[line for _, line in sorted(work)],
    )


def post_digest(services: Services) -> None:
    """Queue the daily digest as a notification, if it is due and not empty. One digest covers any missed days."""
    memos, now = Memos(services.database, "digest"), datetime.now()
    due = datetime.combine(now.date(), services.settings.digest_time)
    if due > now:
        due -= timedelta(days=1)
    if (last := memos.get("last")) and last["time"] >= due.timestamp():
        return
    if not last and due.date() < now.date():  # notifications have only just been set up, so none was missed
        memos.put("last", {"time": due.timestamp()})
        return
    digest = gather_digest(services, datetime.fromtimestamp(last["time"], UTC) if last else None, with_private=False)
    if digest.signals or digest.proposals or digest.work:
        body = _format_digest(digest) + "\n" + notifications.build_url(services.settings, "/upkeep")
        notifications.post(
            services, f"digest {due}", notifications.Message(f"Digest of {due.date()}", body), alone=True
        )
    memos.put("last", {"time": now.timestamp()})


def _format_digest(digest: Digest) -> str:
    attention = [format_headline(signal) + (" (overdue)" if signal.overdue else "") for signal in digest.signals]
    lines = []
    for heading, entries in (("Needs attention", attention), ("Done", digest.work)):
        if entries:
            lines += [f"{heading}:", *(f"- {defuse_text(entry, 120)}" for entry in entries[:_LISTED])]
            if len(entries) > _LISTED:
                lines.append(f"and {len(entries) - _LISTED} more")
            lines.append("")
    for proposal in digest.proposals[:_LISTED]:
        shown = [f"{proposal.title}, {proposal.id}:", *proposal.lines(), proposal.obstacle]
        lines += [*(defuse_text(line, _LINE) for line in shown if line), ""]
    if len(digest.proposals) > _LISTED:
        lines.append(f"and {len(digest.proposals) - _LISTED} more proposals\n")
    return "\n".join(lines)
