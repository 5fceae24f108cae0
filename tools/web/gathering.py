"""One run's use of the web: queries in, documents out."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from typing import NoReturn, TypeVar
from urllib.parse import unquote

from domain.addresses import strip_credentials
from domain.errors import InputError, OutageError, UnreadableError
from domain.protocols import Cache, Journal
from domain.records import Table
from domain.settings import Settings
from domain.source import PROVIDERS, Document, Phase
from tools.web.addresses import Resolver, resolve
from tools.web.cache import WebCache
from tools.web.fetcher import Fetcher, GoneError
from tools.web.papers import choose_paper_text
from tools.web.providers.base import Result
from tools.web.searcher import Answer, Searcher
from tools.web.strategy import fallback_chains, shortened
from tools.web.transport import NetworkError

Item = TypeVar("Item")
Made = TypeVar("Made")
Reading = Document | UnreadableError

_PAPERS = Table("web.paper", Result, sparse=True)  # by address
_HAS_READ = Table("web.progress", bool)["has read"]
_THREADS = 16
_FEW_PAGES = 3  # so few failures may be dead sites rather than a dead network


@dataclass
class _Outcome:
    """What one query brought in."""

    answers: list[Answer]
    addresses: list[str]
    readings: dict[str, Reading]


class Web:
    def __init__(
        self,
        providers: Sequence[str],
        settings: Settings,
        cache: Cache,
        journal: Journal,
        refresh: bool = False,
        resolver: Resolver = resolve,
        only_urls: Sequence[str] = (),
    ) -> None:
        # `only_urls` are the run's named pages, if it has no folder or file to fall back on.
        if unknown := [name for name in providers if name not in PROVIDERS]:
            raise InputError(f"{unknown[0]} is not a search provider; choose from {', '.join(PROVIDERS)}")
        web_cache = WebCache(cache, settings, journal.run_id, refresh)
        self._providers, self._settings, self._journal = providers, settings, journal
        self._searcher = Searcher(settings, web_cache, journal)
        self._fetcher = Fetcher(settings, web_cache, journal, resolver)
        self._only_urls = set(only_urls)
        self._announced: dict[str, Document] = {}

    def gather(self, queries: Sequence[str], phase: Phase = "survey") -> tuple[list[str], list[Document]]:
        """Search, and return all results' addresses in rank order and the best ones' documents.

        Raises `OutageError`.
        """
        chains = fallback_chains(self._providers, self._settings, phase)
        wanted = list(dict.fromkeys(filter(None, map(shortened, queries)))) if chains else []
        outcomes = _map_concurrently(lambda query: self._search_and_read(query, chains), wanted)
        self._check_search(outcomes)
        addresses = list(dict.fromkeys(_interleave(outcome.addresses for outcome in outcomes)))
        readings = {url: reading for outcome in outcomes for url, reading in outcome.readings.items()}
        self._check_network(list(readings.values()))
        self._check_access(readings)
        return addresses, self._collect_documents({url: readings[url] for url in addresses if url in readings})

    def read(self, urls: Sequence[str]) -> list[Document]:
        """Fetch the URLs and return the documents that could be read. Each other one leaves a warning."""
        readings = self.read_each(urls)
        if not self._providers:  # these pages may be all that the run has
            self._check_network(list(readings.values()))
            named = self._only_urls and self._only_urls <= readings.keys()
            if named and not all(isinstance(reading, GoneError) for reading in readings.values()):
                self._check_access(readings)
        return self._collect_documents(readings)

    def read_each(self, urls: Sequence[str]) -> dict[str, Reading]:
        """Return each URL's document, or why it cannot be read."""
        return dict(zip(urls, _map_concurrently(self._read_url, urls), strict=True))

    def _search_and_read(self, query: str, chains: list[list[str]]) -> _Outcome:
        answers = _map_concurrently(lambda chain: self._searcher.search(query, chain), chains)
        found = [each for each in _interleave(answer.results for answer in answers) if not _is_echo(each.url, query)]
        results = {result.url: result for result in found} | {result.url: result for result in found if result.abstract}
        for paper in (result for result in results.values() if result.abstract):
            for url in filter(None, (paper.url, paper.full_text)):
                self._journal.save(_PAPERS[url], paper)
        ranked, best = list(results.values()), self._settings.results_per_query
        readings = _map_concurrently(self._read_result, ranked[:best])
        lost = sum(isinstance(reading, UnreadableError) for reading in readings)
        readings += _map_concurrently(self._read_result, ranked[best : best + lost])
        return _Outcome(answers, list(results), dict(zip(results, readings, strict=False)))

    def _read_url(self, url: str) -> Reading:
        """Return the URL's document or error. A paper that a search found falls back on its abstract, not a paywall."""
        paper = self._journal.load(_PAPERS[url])
        return self._read_result(paper) if paper else self._fetch(url)

    def _read_result(self, result: Result) -> Reading:
        if result.abstract is None:
            return self._fetch(result.url)
        full = self._fetch(result.full_text) if result.full_text else None
        return choose_paper_text(result.abstract, full) if isinstance(full, Document) else result.abstract

    def _fetch(self, url: str) -> Reading:
        try:
            return self._fetcher.fetch(url)
        except UnreadableError as error:
            return error

    def _collect_documents(self, readings: dict[str, Reading]) -> list[Document]:
        documents: dict[str, Document] = {}
        for url, reading in readings.items():
            if isinstance(reading, UnreadableError):
                self._journal.warn(f"Skipped {strip_credentials(url)}: {reading}")
                continue
            documents.setdefault(reading.id, reading)
            if self._announced.setdefault(reading.id, reading) is reading:
                self._journal.emit("source", f"Read {reading.title}", origin=reading.origin, title=reading.title)
        if documents:
            self._journal.save(_HAS_READ, True)
        return list(documents.values())

    def _has_read(self) -> bool:
        """Return whether the run has read any web page, in this process or an earlier one."""
        return self._journal.load(_HAS_READ) is not None

    def _check_search(self, outcomes: list[_Outcome]) -> None:
        """Raise `OutageError` if search is not working, and either way warn of each provider that failed.

        It is not working if no provider answered a query, or if the first choice failed and the run has found nothing.
        """
        answers = [answer for outcome in outcomes for answer in outcome.answers]
        failures = list(dict.fromkeys(failure for answer in answers for failure in answer.failures))
        unasked = any(not any(answer.answered for answer in outcome.answers) for outcome in outcomes)
        found_nothing = not self._has_read() and not any(outcome.addresses for outcome in outcomes)
        if unasked or (found_nothing and any(outcome.answers[0].failed_first for outcome in outcomes)):
            for failure in failures:  # an assistant may write its page without this search, and the user should know
                self._journal.warn(f"A search failed at {failure}")
            self._fail(f"Search is not working. {'. '.join(failures)}. Mend that, then resume the run.")
        for failure in failures:
            self._journal.warn(f"Went on without {failure}")

    def _check_network(self, readings: list[Reading]) -> None:
        unreachable = bool(readings) and all(isinstance(reading, NetworkError) for reading in readings)
        if unreachable and (len(readings) >= _FEW_PAGES or not self._has_read()):
            self._fail(f"No page could be fetched: {readings[0]}. Check the network, then resume the run.")

    def _check_access(self, readings: dict[str, Reading]) -> None:
        """Raise `OutageError` if none of these pages could be read, and the run has read no page before."""
        if not readings or any(isinstance(reading, Document) for reading in readings.values()) or self._has_read():
            return
        examples = {str(reading): strip_credentials(url) for url, reading in readings.items()}
        causes = "; ".join(f"{url}: {cause}" for cause, url in list(examples.items())[:_FEW_PAGES])
        self._fail(
            f"No page could be read ({len(readings)} tried). {causes}. Mend that and resume, or name other sources."
        )

    def _fail(self, message: str) -> NoReturn:
        """Raise `OutageError`, after forgetting past failures so that a resumed run tries everything again."""
        self._searcher.forget_failures()
        self._fetcher.forget_failures()
        raise OutageError(message)


def _is_echo(address: str, query: str) -> bool:
    """Return whether a result's address was itself in the query.

    Some engines turn such an address into a result, which would let a researcher fetch any that it makes up.
    """
    place = unquote(address).casefold().partition("://")[2].removeprefix("www.").rstrip("/")
    named = (word.partition("://")[2].removeprefix("www.").rstrip("/") for word in unquote(query).casefold().split())
    return place in named or (any(sign in place for sign in "/?") and place in unquote(query).casefold())


def _map_concurrently(work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(_THREADS, len(items))) as pool:
        return list(pool.map(work, items))


def _interleave(rankings: Iterable[list[Item]]) -> list[Item]:
    """Merge the rankings into one list: the first item of each, then the second of each, and so on."""
    return [item for rank in zip_longest(*rankings) for item in rank if item is not None]
