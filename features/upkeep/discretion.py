"""Hides the names of private things in the signals and digests that leave the machine."""

from features.proposals.records import Proposal
from features.upkeep.signals import Signal
from service.inquiries.items import read_inventory
from service.runs.privacy import may_see_run
from service.services import Services
from vault.changes.revisions import Revision
from vault.privacy import is_private

_LOOK_AT_HOME = "Its details stay on your machine."


def conceal_signal(services: Services, signal: Signal) -> Signal:
    """Return the signal without its subject and message if it is about something private."""
    if signal.run and not may_see_run(services, services.runs.get(signal.run)):
        return signal.model_copy(update={"subject": f"private run {signal.run[:8]}", "message": _LOOK_AT_HOME})
    path = signal.subject if signal.kind in ("inbox", "inquiry") else signal.page
    if path and path.endswith(".md") and is_private(services.vault, path):
        return signal.model_copy(update={"subject": "a private page or note", "message": _LOOK_AT_HOME})
    return signal


def is_private_revision(services: Services, revision: Revision) -> bool:
    """Return whether a revision touches or names a private page or item. A deleted page counts as private."""
    if revision.pages:
        return any(is_private(services.vault, page.id) for page in revision.pages)
    named = [entry.id for entry in services.vault.catalogue() if entry.title in revision.summary]
    named += [item.path for item in read_inventory(services.vault).items if item.thesis.short in revision.summary]
    return any(is_private(services.vault, ref) for ref in named)


def is_private_proposal(services: Services, proposal: Proposal) -> bool:
    if proposal.kind == "skill_patch":
        return not may_see_run(services, services.runs.get(proposal.run))
    return any(is_private(services.vault, law.path) for law in proposal.laws)
