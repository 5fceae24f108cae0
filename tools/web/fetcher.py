"""Fetches web pages as documents, with caching, robots.txt and the guard against private addresses."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx
from protego import Protego

from domain.errors import UnreadableError
from domain.protocols import Journal
from domain.run import Json
from domain.settings import Settings
from domain.source import Document
from tools.reading import READER_VERSION, read_bytes
from tools.retry_after import parse_retry_after
from tools.web.addresses import Resolver, canonicalize_url, check_domain, guard_resolver, parse_url
from tools.web.cache import WebCache
from tools.web.pacing import WIKIPEDIA_ADVICE, Limit, back_off, pause, respect_rate_limit, throttle
from tools.web.providers.wikipedia import build_article_request, extract_article_markup
from tools.web.transport import AGENT, NetworkError, Reply, get

_VERSION = 2  # of the cached entries
_CONNECTIONS_PER_SITE = 8
_LONGEST_CRAWL_DELAY = 3
_ROBOTS_BYTES = 512_000


class GoneError(UnreadableError):
    """The site says that there is no such page. No other failure is cached, since any other may pass."""


@dataclass
class _Site:
    connections: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_CONNECTIONS_PER_SITE))
    lock: threading.Lock = field(default_factory=threading.Lock)
    robots: Protego | NetworkError | None = None


class Fetcher:
    def __init__(self, settings: Settings, cache: WebCache, journal: Journal, resolver: Resolver) -> None:
        self._settings, self._cache, self._journal = settings, cache, journal
        self._resolver = guard_resolver(resolver, settings.allow_hosts)
        self._sites: dict[str, _Site] = {}
        self._failures: dict[str, UnreadableError] = {}

    def fetch(self, address: str) -> Document:
        """Return the page as a document. Raises `UnreadableError`; a `NetworkError` when trying later may help."""
        url = parse_url(canonicalize_url(address))
        check_domain(url, self._settings)
        entry = self._cache.once("page", f"{READER_VERSION}.{_VERSION} {url}", lambda: self._make_cache_entry(url))
        if "gone" in entry:
            raise GoneError(entry["gone"])
        document = Document.model_validate(entry["document"])
        check_domain(parse_url(document.origin), self._settings)
        return document

    def forget_failures(self) -> None:
        self._sites, self._failures = {}, {}

    def _make_cache_entry(self, url: httpx.URL) -> Json:
        if failure := self._failures.get(str(url)):
            raise failure
        self._journal.check_cancelled()
        try:
            return {"document": self._download(url).model_dump(mode="json", exclude_defaults=True)}
        except GoneError as error:
            return {"gone": str(error)}
        except UnreadableError as error:
            self._failures[str(url)] = error
            raise

    def _download(self, url: httpx.URL) -> Document:
        if request := build_article_request(url, self._settings):
            markup = extract_article_markup(self._fetch_page(request, "wikipedia").body)
            return read_bytes(markup, str(url), "text/html; charset=utf-8", self._settings)
        self._check_robots(url)
        reply = self._fetch_page(url)
        # A page that another site serves must not borrow the name, and the credibility, of the one that redirected.
        same_site = reply.url.host.removeprefix("www.") == url.host.removeprefix("www.")
        origin = str(url) if same_site else canonicalize_url(str(reply.url))
        document = read_bytes(reply.body, origin, reply.headers.get("content-type"), self._settings)
        # A page without a title is named after the end of its address, which in a share link is the key.
        is_named_by_key = document.title in origin and document.title not in document.origin
        return document.model_copy(update={"title": url.host}) if is_named_by_key else document

    def _fetch_page(self, url: httpx.URL, provider: str = "") -> Reply:
        with self._get_site(url).connections:
            reply = self._get(url, self._check_robots, provider)
        self._journal.count(fetches=1)
        if reply.status == 200:
            return reply
        kind = (
            NetworkError
            if _is_temporary(reply.status)
            else GoneError
            if reply.status in (404, 410)
            else UnreadableError
        )
        advice = f" ({WIKIPEDIA_ADVICE})" if provider == "wikipedia" and reply.status in (403, 429) else ""
        raise kind(f"it answered HTTP {reply.status}{advice}")

    def _get(self, url: httpx.URL, check_redirect: Callable[[httpx.URL], None], provider: str = "") -> Reply:
        """GET the URL within the rate limit, and try again after a wait while the server says that it is busy."""
        attempt, server = 1, provider or url.host
        while True:
            with respect_rate_limit(provider, self._settings, self._journal):
                reply = get(url, self._settings, self._resolver, check_redirect)
            asked = parse_retry_after(reply.headers)
            is_busy = reply.status == 429 or (reply.status == 503 and asked is not None)
            if not is_busy or (seconds := back_off(server, attempt, asked, self._settings)) is None:
                return reply
            pause(seconds, server, self._journal)
            attempt += 1

    def _check_robots(self, url: httpx.URL) -> None:
        check_domain(url, self._settings)
        robots = self._load_robots(url)
        if not robots.can_fetch(str(url), AGENT):
            raise UnreadableError("the site's robots.txt forbids it")
        if delay := robots.crawl_delay(AGENT):
            throttle(_get_site_root(url), Limit(1, min(delay, _LONGEST_CRAWL_DELAY), 1))

    def _get_site(self, url: httpx.URL) -> _Site:
        return self._sites.setdefault(_get_site_root(url), _Site())

    def _load_robots(self, url: httpx.URL) -> Protego:
        site, root = self._get_site(url), _get_site_root(url)
        with site.lock:
            if site.robots is None:
                try:
                    site.robots = Protego.parse(
                        self._cache.once("robots", root, lambda: self._fetch_robots(root))["text"]
                    )
                except NetworkError as error:
                    site.robots = error
            if isinstance(site.robots, NetworkError):
                raise site.robots
            return site.robots

    def _fetch_robots(self, root: str) -> Json:
        """Download a site's robots.txt. By RFC 9309, a missing file allows everything and a failing server nothing."""
        url = httpx.URL(f"{root}/robots.txt")
        reply = self._get(url, lambda hop: check_domain(hop, self._settings))
        if _is_temporary(reply.status):
            raise NetworkError(f"the site's robots.txt answered HTTP {reply.status}")
        return {"text": reply.body[:_ROBOTS_BYTES].decode("utf-8-sig", "ignore").replace("\0", "")}


def _get_site_root(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _is_temporary(status: int) -> bool:
    return status in (408, 429) or status >= 500
