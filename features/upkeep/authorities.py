"""Adopting a page vouches for the sites that it quotes: they enter the user's credibility table."""

from domain.errors import InputError
from domain.settings import Settings
from quality.credibility import get_host, rate_source
from service.ratings import RATINGS, load_ratings
from service.user_files import parse_yaml
from vault.pages.ledger import Ledger
from vault.store import Vault

_HEADING = "# How far each site or folder is trusted, from 0 to 4. From 3.5, its quotes count as verified.\n"
# One good article says nothing about the rest of a site on which anyone may write.
_OPEN_SITES = ("medium.com", "substack.com", "dev.to", "linkedin.com", "youtube.com", "sites.google.com")


def add_authorities(vault: Vault, page: Ledger, settings: Settings) -> list[str]:
    """Append the sites that a page quotes to the credibility table, and return them. The user's ratings stay."""
    users = load_ratings(vault.root)
    added = {}
    for claim in vault.vouched(page):
        for origin in (evidence.origin for evidence in claim.evidence if claim.confidence != "contested"):
            site, (kind, rating) = get_host(origin), rate_source(origin, {})
            is_rated = any(f".{site}".endswith(f".{place}") for place in users)
            if site and not is_rated and kind not in ("Community", "News") and site not in _OPEN_SITES:
                added[site] = max(rating, settings.adopted_credibility)
    if added:
        vault.rewrite(
            RATINGS, lambda text: _append_ratings(text, added, page.id), f"Trust the sites that {page.title} quotes"
        )
    return list(added)


def _append_ratings(text: str, added: dict[str, float], page_id: str) -> str:
    text = text or _HEADING
    text += "" if text.endswith("\n") else "\n"
    text += "".join(f"{site}: {rating}  # adopted with {page_id}\n" for site, rating in added.items())
    if not isinstance(table := parse_yaml(text, RATINGS), dict) or not added.keys() <= table.keys():
        raise InputError(f"Cannot add to {RATINGS}. Write one `example.org: 3.5` on each line.")
    return text
