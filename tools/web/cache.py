"""Doing each piece of web work once: across threads, across a resumed run, and across runs for a day."""

import threading
from collections.abc import Callable

from domain.protocols import Cache
from domain.run import Json
from domain.settings import Settings
from domain.text import digest


class WebCache:
    def __init__(self, cache: Cache, settings: Settings, run_id: str, refresh: bool) -> None:
        self._cache, self._run_id, self._refresh = cache, run_id, refresh
        self._max_age = settings.web_cache_hours * 3600
        self._locks: dict[tuple[str, str], threading.Lock] = {}
        self._seen: dict[tuple[str, str], Json] = {}  # most queries of a run bring up the same pages

    def once(self, kind: str, key: str, work: Callable[[], Json]) -> Json:
        """Return the cached result for this key, or else call `work` and cache its result at once."""
        key = digest(key)
        with self._locks.setdefault((kind, key), threading.Lock()):
            if (entry := self._seen.get((kind, key)) or self._load_stored(kind, key)) is None:
                entry = work() | {"run": self._run_id}
                self._cache.put(kind, key, entry)
            return self._seen.setdefault((kind, key), entry)

    def _load_stored(self, kind: str, key: str) -> Json | None:
        entry = self._cache.get(kind, key)
        if entry is None or entry["run"] == self._run_id:
            return entry
        return None if self._refresh else self._cache.get(kind, key, self._max_age)
