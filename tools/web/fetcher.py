"""A web page as a document: politely, safely and once."""

import threading
from dataclasses import dataclass, field

import httpx
from protego import Protego

from domain.errors import UnreadableError
from domain.protocols import Journal
from domain.run import Json
from domain.settings import Settings
from domain.source import Document
from tools.reading import READER_VERSION, read_bytes
from tools.web.addresses import RefusedError, Resolver, canonical, check_domain, guarded, parse_url
from tools.web.pacing import wait_turn
from tools.web.providers.wikipedia import article_markup, article_request
from tools.web.recall import Recall
from tools.web.transport import AGENT, NetworkError, Reply, get

_CONNECTIONS_PER_SITE = 8
_LONGEST_CRAWL_DELAY = 3
_ROBOTS_BYTES = 512_000


@dataclass
class _Site:
    connections: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_CONNECTIONS_PER_SITE))
    lock: threading.Lock = field(default_factory=threading.Lock)
    robots: Protego | NetworkError | None = None


class Fetcher:
    def __init__(self, settings: Settings, recall: Recall, journal: Journal, resolver: Resolver) -> None:
        self._settings, self._recall, self._journal = settings, recall, journal
        self._resolver = guarded(resolver, settings.allow_hosts)
        self._sites: dict[str, _Site] = {}
        self._unreachable: dict[str, NetworkError] = {}

    def fetch(self, address: str) -> Document:
        """Raises `UnreadableError`; a `NetworkError` when trying later may help."""
        url = parse_url(canonical(address))
        check_domain(url, self._settings)
        entry = self._recall.once("page", f"{READER_VERSION} {url}", lambda: self._outcome(url))
        if "unreadable" in entry:
            raise UnreadableError(entry["unreadable"])
        document = Document.model_validate(entry["document"])
        check_domain(parse_url(document.origin), self._settings)
        return document

    def forget_failures(self) -> None:
        self._sites, self._unreachable = {}, {}

    def _outcome(self, url: httpx.URL) -> Json:
        if failure := self._unreachable.get(str(url)):
            raise failure
        self._journal.check_cancelled()
        try:
            return {"document": self._download(url).model_dump(mode="json", exclude_defaults=True)}
        except NetworkError as error:
            self._unreachable[str(url)] = error
            raise
        except RefusedError:
            raise
        except UnreadableError as error:
            return {"unreadable": str(error)}

    def _download(self, url: httpx.URL) -> Document:
        if request := article_request(url, self._settings):
            return read_bytes(article_markup(self._get(request).body), str(url), "text/html", self._settings)
        self._ask_leave(url)
        reply = self._get(url)
        # A page that another site serves must not borrow the name, and the credibility, of the one that redirected.
        same_site = reply.url.host.removeprefix("www.") == url.host.removeprefix("www.")
        origin = str(url) if same_site else canonical(str(reply.url))
        return read_bytes(reply.body, origin, reply.headers.get("content-type"), self._settings)

    def _get(self, url: httpx.URL) -> Reply:
        with self._site(url).connections:
            reply = get(url, self._settings, self._resolver, self._ask_leave)
        self._journal.count(fetches=1)
        if reply.status != 200:
            raise (NetworkError if _is_passing(reply.status) else UnreadableError)(f"it answered HTTP {reply.status}")
        return reply

    def _ask_leave(self, url: httpx.URL) -> None:
        check_domain(url, self._settings)
        robots = self._robots(url)
        if not robots.can_fetch(str(url), AGENT):
            raise UnreadableError("the site's robots.txt forbids it")
        if delay := robots.crawl_delay(AGENT):
            wait_turn(_root(url), min(delay, _LONGEST_CRAWL_DELAY))

    def _site(self, url: httpx.URL) -> _Site:
        return self._sites.setdefault(_root(url), _Site())

    def _robots(self, url: httpx.URL) -> Protego:
        site, root = self._site(url), _root(url)
        with site.lock:
            if site.robots is None:
                try:
                    site.robots = Protego.parse(self._recall.once("robots", root, lambda: self._rules(root))["text"])
                except NetworkError as error:
                    site.robots = error
            if isinstance(site.robots, NetworkError):
                raise site.robots
            return site.robots

    def _rules(self, root: str) -> Json:
        """By RFC 9309, a missing file allows everything and a failing server nothing."""
        url = httpx.URL(f"{root}/robots.txt")
        reply = get(url, self._settings, self._resolver, lambda hop: check_domain(hop, self._settings))
        if _is_passing(reply.status):
            raise NetworkError(f"the site's robots.txt answered HTTP {reply.status}")
        return {"text": reply.body[:_ROBOTS_BYTES].decode("utf-8-sig", "ignore").replace("\0", "")}


def _root(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500
