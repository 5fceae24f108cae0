"""Search and ask, as every way in uses them."""

import logging
import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from pydantic import BaseModel

from domain.asking import Turn
from domain.errors import SourcebookError
from domain.settings import Settings
from service.watching.check import try_check_sources
from tools import wiki
from tools.encoders import load_encoders
from tools.wiki import Reply, Result, WikiSearch
from vault.store import Vault

if TYPE_CHECKING:
    from service.services import Services

log = logging.getLogger(__name__)
MAX_RESULTS = 100


class Found(BaseModel):
    results: list[Result]
    warnings: list[str] = []


def open_search(settings: Settings, with_private: bool = True) -> WikiSearch:
    return WikiSearch(Vault(settings), load_encoders(settings), settings, with_private)


def search(services: "Services", query: str, limit: int = 10, with_private: bool = True) -> Found:
    index = open_search(services.settings, with_private)
    results = index.search(query, limit)
    return Found(results=results, warnings=index.warnings + _catch_up(services, index))


def ask(services: "Services", question: str, with_private: bool = True, earlier: Sequence[Turn] = ()) -> Reply:
    unchecked = try_check_sources(services.runs)
    index = open_search(services.settings, with_private)
    reply = wiki.ask(index, question, earlier=earlier)
    reply.warnings += unchecked + _catch_up(services, index)
    return reply


def ask_in_public(services: "Services", question: str) -> Reply:
    """Answer from the vault's public statements only, without related pages or warnings, which may be private."""
    from features.exports.public import public_claims, public_page

    try_check_sources(services.runs)
    index = open_search(services.settings, with_private=False)
    reply = wiki.ask(index, question, partial(public_claims, index.vault))
    for claim in reply.claims:
        claim.title = public_page(index.vault, index.vault.page(claim.page)).title
    _catch_up(services, index)
    return Reply(question=reply.question, known=reply.known, claims=reply.claims)


def _catch_up(services: "Services", index: WikiSearch) -> list[str]:
    """Return a warning if some files are not embedded yet. In a server, also start embedding them in a thread."""
    if not index.unembedded:
        return []
    cure = "Each search adds some; `sourcebook reindex` does them all."
    if services.runs.offered is not None:
        threading.Thread(target=_embed_the_rest, args=(services.settings,), daemon=True).start()
        cure = "They are being embedded now."
    return [f"{index.unembedded} files can so far be found only by their words and tags. {cure}"]


def _embed_the_rest(settings: Settings) -> None:
    index = open_search(settings)
    try:
        with FileLock(index.folder / "embedding.lock", blocking=False):
            index.embed_all()
    except Timeout:
        return  # another thread or process is at it
    except SourcebookError as error:
        log.warning("%s", error)
