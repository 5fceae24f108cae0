"""Which runs are private, and who may see one all the same."""

from contextlib import suppress
from typing import TYPE_CHECKING

from domain.actors import Actor
from domain.errors import InputError, VaultError
from domain.run import Request
from service.runs.view import Run

if TYPE_CHECKING:
    from service.services import Services
    from vault.store import Vault


def may_see_run(services: "Services", run: Run, viewer: Actor | None = None) -> bool:
    """Whether the viewer may see the run. A private one is seen only by who started it, or researches it.

    Give no viewer for a way out that only sends, such as a notification.
    """
    from vault.note_files import is_private_note  # imported late, like the rest of the vault

    request = Request.model_validate(services.store.row(run.id).request)
    is_own = viewer == request.started_by or (viewer == "assistant" and request.researcher == "agent")
    if request.is_private or is_private_note(request.note_file, request.note, request.sources):
        return is_own
    if is_own and not run.page:
        return True
    return not any(is_private_page(services.vault, ref) for ref in (run.page, run.plan and run.plan.updates) if ref)


def is_private_page(vault: "Vault", ref: str) -> bool:
    """Whether the page is private. A deleted page is not, and a damaged one counts as private."""
    from vault.privacy import why_private  # imported late: most commands never open the vault

    with suppress(InputError):
        try:
            return bool(why_private(vault, vault.page(ref)))
        except VaultError:
            return True
    return False
