"""Filing, listing, accepting and rejecting proposals of either kind."""

from domain.errors import InputError, NotFoundError, StaleError, VaultError
from features.proposals.patches import build_patch_change
from features.proposals.records import Proposal, load_proposals, save_proposal
from features.proposals.sketches import build_sketch_change
from service.services import Services
from vault.changes.revisions import FileChange, Revision, find_undone


def file_proposal(services: Services, draft: Proposal | None) -> Proposal | None:
    """Store a draft proposal and return it with its status. The same proposal made again keeps the user's decision."""
    if draft and all(each.id != draft.id for each in load_proposals(services)):
        save_proposal(services, draft)
    return find(services, draft.id) if draft else None


def list_proposals(services: Services, decided_too: bool = False) -> list[Proposal]:
    found = load_proposals(services)
    history = services.vault.history() if found else []
    found = [_add_status(each, history) for each in found]
    return [_add_obstacle(services, each) for each in found if decided_too or each.status == "pending"]


def find(services: Services, name: str) -> Proposal:
    if not (proposal := next((each for each in load_proposals(services) if each.id == name), None)):
        raise NotFoundError(f"There is no proposal {name[:80]}. `sourcebook proposals list --all` lists them.")
    return _add_obstacle(services, _add_status(proposal, services.vault.history()))


def _add_status(proposal: Proposal, history: list[Revision]) -> Proposal:
    if revisions := [each for each in history if each.proposal == proposal.id]:
        proposal.status = "undone" if revisions[-1].id in find_undone(revisions) else "accepted"
        proposal.revision = revisions[0].id
    return proposal


def _add_obstacle(services: Services, proposal: Proposal) -> Proposal:
    try:
        if proposal.status == "pending":
            _build_change(services, proposal)
    except (InputError, StaleError, VaultError) as error:
        proposal.obstacle = str(error)
    return proposal


def _build_change(services: Services, proposal: Proposal) -> FileChange:
    return (
        build_patch_change(services, proposal)
        if proposal.kind == "skill_patch"
        else build_sketch_change(services, proposal)
    )


def accept(services: Services, name: str, with_source_text: bool = False) -> Proposal:
    """Apply a proposal to the vault in one commit. A patch with a source's words needs `with_source_text`."""
    proposal = find(services, name)
    if proposal.revision:
        raise StaleError(f"{name} is {proposal.status}. `sourcebook undo {name}` and `redo {name}` change that.")
    file = _build_change(services, proposal)
    if proposal.kind == "skill_patch" and proposal.copied and not with_source_text:
        raise InputError(f"{'. '.join(file.notices)} To make that an instruction, accept it --with-source-text.")
    evidence = f", from run {proposal.run[:8]}" if proposal.kind == "skill_patch" else ""
    services.vault.accept(name, file, f"Accept {name}: {proposal.title}{evidence}")
    return find(services, name)


def reject(services: Services, name: str) -> Proposal:
    """Mark a proposal as rejected. It leaves the lists and the digest, but can still be accepted later."""
    proposal = find(services, name)
    if proposal.status == "accepted":
        raise StaleError(f"{name} is accepted. Take it back with `sourcebook undo {name}`.")
    save_proposal(services, proposal.model_copy(update={"status": "rejected"}))
    return find(services, name)
