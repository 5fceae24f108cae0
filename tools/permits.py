"""When a run may use the web, and which addresses its researcher may ask for. Both are kept in the run's journal."""

from collections.abc import Iterable

from domain.addresses import find_addresses, has_lost_credentials, strip_credentials
from domain.protocols import Journal
from domain.records import Table
from domain.source import Passage

_OFFLINE = Table("web.permission", bool)["offline"]
_ADDRESSES = Table("web.address", str)  # the whole address, by the form in which it is shown


def set_offline(journal: Journal, offline: bool) -> None:
    """Forbid or allow the run's searches and fetches. They are forbidden while its plan waits for approval."""
    journal.save(_OFFLINE, offline)


def is_offline(journal: Journal) -> bool:
    return bool(journal.load(_OFFLINE))


def permit_addresses(journal: Journal, addresses: Iterable[str]) -> None:
    """Let the researcher read addresses that came from the user, a search result or a source.

    Any other is refused, because an address that a researcher makes up can carry private words to a stranger.
    """
    for address in addresses:
        if address.lower().startswith(("http://", "https://")) and not has_lost_credentials(address):
            journal.save(_ADDRESSES[_normalize_address(address)], address)


def permit_links(journal: Journal, passage: Passage) -> None:
    """Let the researcher follow the addresses in a passage that it is shown."""
    permit_addresses(journal, [*passage.links, *find_addresses(passage.text)])


def find_permitted(journal: Journal, address: str) -> str | None:
    """Return the address as it was permitted, with any credentials, or None if it never was."""
    return journal.load(_ADDRESSES[_normalize_address(address)])


def _normalize_address(address: str) -> str:
    """Return the address without credentials, anchor or closing slash. A route such as `#/a` is kept."""
    page, _, fragment = (shown := strip_credentials(address)).partition("#")
    return shown if has_lost_credentials(shown) or fragment.startswith(("/", "!")) else page.rstrip("/")
