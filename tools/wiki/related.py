"""The pages and statements of the wiki that bear on some texts, chosen by meaning. Private pages are left out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from domain.claim import Claim
from domain.errors import NotFoundError, VaultError
from domain.page import Side
from tools.wiki.search import WikiSearch
from vault.pages.ledger import Ledger
from vault.pages.sentences import sentences_in

_PAGES = 8
_MOST_TEXTS = 100


def find_related_pages(wiki: WikiSearch, texts: Sequence[str]) -> list[Ledger]:
    """Return the few pages in use that lie nearest to any of the texts."""
    if not (texts and wiki.vault.catalogue()):
        return []
    return list(islice(_open_pages(wiki, wiki.rank_pages(texts[:_MOST_TEXTS])), _PAGES))


def _open_pages(wiki: WikiSearch, paths: Iterable[str]) -> Iterator[Ledger]:
    for path in paths:
        try:
            page = wiki.vault.page(path)
        except (NotFoundError, VaultError):  # it has changed since it was indexed
            continue
        if not page.is_retired:
            yield page


def list_sides(claims: Iterable[Claim], page: str | None = None) -> Iterator[Side]:
    """Yield each sentence of the cited facts, as the side of a conflict."""
    for claim in (each for each in claims if each.kind == "fact" and each.citations):
        label = claim.context if claim.wording else claim.evidence[0].label
        for text in (sentence.text for sentence in sentences_in(claim)):
            yield Side(text=f"{label}: {text}" if label else text, sentence=text, claim=claim, page=page)
