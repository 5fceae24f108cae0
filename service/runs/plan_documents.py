"""Checks the documents that a user names in a plan against the plan's sources. It lists files, and reads none."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from domain.addresses import strip_credentials
from domain.errors import InputError
from domain.plan import Plan
from domain.settings import Settings
from domain.source import PROVIDERS
from tools.index.listing import Listing, list_files
from tools.source_names import find_origin, is_url, list_places, list_roots, shorten_origin


class DocumentNames:
    """`addresses` are those of the note, which a run may read whatever its sources are."""

    def __init__(
        self, plan: Plan, addresses: Collection[str], settings: Settings, is_ours: Callable[[Path], bool]
    ) -> None:
        self._roots, self._settings, self._is_ours = list_roots(plan.sources), settings, is_ours
        self._addresses = {*map(strip_credentials, [*plan.sources, *addresses])}
        self._is_online = any(source in PROVIDERS for source in plan.sources)

    @cached_property
    def _listings(self) -> list[Listing]:
        return [list_files(root, self._settings, self._is_ours) for root in self._roots]

    def resolve(self, name: str) -> str:
        """Return the name by which the run knows this document. Raises `InputError` if its sources lack it."""
        if is_url(name):
            if self._is_online or strip_credentials(name) in self._addresses:
                return name
            raise InputError(f"The plan's sources do not reach {strip_credentials(name)}. Add it, or web, to them.")
        paths = {path for listing in self._listings for path in listing.stamps}
        if origin := find_origin(self._roots, paths, name) or find_origin(self._roots, paths, name.partition("#")[0]):
            return shorten_origin(self._roots, origin)
        reasons = (each.explain(Path(place)) for each in self._listings for place in list_places(self._roots, name))
        if reason := next(filter(None, reasons), ""):
            raise InputError(f"{name} is never read: {reason.rstrip('.')}. Take it out of the plan.")
        nearest = _list_nearest(name, sorted(shorten_origin(self._roots, path) for path in paths))
        cure = f"The nearest names: {', '.join(nearest)}" if nearest else "Give its path from the source folder."
        raise InputError(f"The plan's sources have no single document called {name}. {cure}")


def _list_nearest(name: str, names: list[str]) -> list[str]:
    """Return the names of the files that are called most like this one, whatever their folder, case and ending."""
    by_stem: dict[str, list[str]] = {}
    for other in names:
        by_stem.setdefault(Path(other).stem.casefold(), []).append(other)
    stems = get_close_matches(Path(name[:200]).stem.casefold(), by_stem)
    return [other for stem in stems for other in by_stem[stem]][:5]
