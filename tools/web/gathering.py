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
from tools.web.papers import best_text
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
        """`only_urls` are the run's named pages, if it has no folder or file to fall back on."""
        if unknown := [name for name in providers if name not in PROVIDERS]:
            raise InputError(f"{unknown[0]} is not a search provider; choose from {', '.join(PROVIDERS)}")
        web_cache = WebCache(cache, settings, journal.run_id, refresh)
        self._providers, self._settings, self._journal = providers, settings, journal
        self._searcher = Searcher(settings, web_cache, journal)
        self._fetcher = Fetcher(settings, web_cache, journal, resolver)
        self._only_urls = set(only_urls)
        self._announced: dict[str, Document] = {}

    def gather(self, queries: Sequence[str], phase: Phase = "survey") -> tuple[list[str], list[Document]]:
        """Every result's address in rank order, and the documents read from the best. Raises `OutageError`."""
        chains = fallback_chains(self._providers, self._settings, phase)
        wanted = list(dict.fromkeys(filter(None, map(shortened, queries)))) if chains else []
        outcomes = _concurrently(lambda query: self._search_and_read(query, chains), wanted)
        self._check_search(outcomes)
        addresses = list(dict.fromkeys(_interleaved(outcome.addresses for outcome in outcomes)))
        readings = {url: reading for outcome in outcomes for url, reading in outcome.readings.items()}
        self._check_network(list(readings.values()))
        self._check_access(readings)
        return addresses, self._documents({url: readings[url] for url in addresses if url in readings})

    def read(self, urls: Sequence[str]) -> list[Document]:
        """The pages that can be read; each other one leaves a warning."""
        readings = dict(zip(urls, _concurrently(self._named, urls), strict=True))
        if not self._providers:  # these pages may be all that the run has
            self._check_network(list(readings.values()))
            named = self._only_urls and self._only_urls <= readings.keys()
            if named and not all(isinstance(reading, GoneError) for reading in readings.values()):
                self._check_access(readings)
        return self._documents(readings)

    def _search_and_read(self, query: str, chains: list[list[str]]) -> _Outcome:
        answers = _concurrently(lambda chain: self._searcher.search(query, chain), chains)
        found = [each for each in _interleaved(answer.results for answer in answers) if not _echoes(each.url, query)]
        results = {result.url: result for result in found} | {result.url: result for result in found if result.abstract}
        for paper in (result for result in results.values() if result.abstract):
            for url in filter(None, (paper.url, paper.full_text)):
                self._journal.save(_PAPERS[url], paper)
        ranked, best = list(results.values()), self._settings.results_per_query
        readings = _concurrently(self._reading, ranked[:best])
        lost = sum(isinstance(reading, UnreadableError) for reading in readings)
        readings += _concurrently(self._reading, ranked[best : best + lost])
        return _Outcome(answers, list(results), dict(zip(results, readings, strict=False)))

    def _named(self, url: str) -> Reading:
        """A paper that a search has found is read as one, so that its publisher's wall cannot take its place."""
        paper = self._journal.load(_PAPERS[url])
        return self._reading(paper) if paper else self._fetch(url)

    def _reading(self, result: Result) -> Reading:
        if result.abstract is None:
            return self._fetch(result.url)
        full = self._fetch(result.full_text) if result.full_text else None
        return best_text(result.abstract, full) if isinstance(full, Document) else result.abstract

    def _fetch(self, url: str) -> Reading:
        try:
            return self._fetcher.fetch(url)
        except UnreadableError as error:
            return error

    def _documents(self, readings: dict[str, Reading]) -> list[Document]:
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
        """Asked of the journal, since a run may go on in another process."""
        return self._journal.load(_HAS_READ) is not None

    def _check_search(self, outcomes: list[_Outcome]) -> None:
        """A stand-in's silence is no proof that there is nothing to find, unless the run has found things before."""
        answers = [answer for outcome in outcomes for answer in outcome.answers]
        failures = list(dict.fromkeys(failure for answer in answers for failure in answer.failures))
        unasked = any(not any(answer.answered for answer in outcome.answers) for outcome in outcomes)
        found_nothing = not self._has_read() and not any(outcome.addresses for outcome in outcomes)
        if unasked or (found_nothing and any(outcome.answers[0].failed_first for outcome in outcomes)):
            self._fail(f"Search is not working. {'. '.join(failures)}. Mend that, then resume the run.")
        for failure in failures:
            self._journal.warn(f"Went on without {failure}")

    def _check_network(self, readings: list[Reading]) -> None:
        unreachable = bool(readings) and all(isinstance(reading, NetworkError) for reading in readings)
        if unreachable and (len(readings) >= _FEW_PAGES or not self._has_read()):
            self._fail(f"No page could be fetched: {readings[0]}. Check the network, then resume the run.")

    def _check_access(self, readings: dict[str, Reading]) -> None:
        """Pages that nobody could read are no proof that there is no evidence."""
        if not readings or any(isinstance(reading, Document) for reading in readings.values()) or self._has_read():
            return
        examples = {str(reading): strip_credentials(url) for url, reading in readings.items()}
        causes = "; ".join(f"{url}: {cause}" for cause, url in list(examples.items())[:_FEW_PAGES])
        self._fail(
            f"No page could be read ({len(readings)} tried). {causes}. Mend that and resume, or name other sources."
        )

    def _fail(self, message: str) -> NoReturn:
        """A resumed run must try everything afresh."""
        self._searcher.forget_failures()
        self._fetcher.forget_failures()
        raise OutageError(message)


def _echoes(address: str, query: str) -> bool:
    """Some engines turn an address in a query into a result, so a researcher could fetch any that it makes up."""
    place = unquote(address).casefold().partition("://")[2].removeprefix("www.").rstrip("/")
    named = (word.partition("://")[2].removeprefix("www.").rstrip("/") for word in unquote(query).casefold().split())
    return place in named or (any(sign in place for sign in "/?") and place in unquote(query).casefold())


def _concurrently(work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(_THREADS, len(items))) as pool:
        return list(pool.map(work, items))


def _interleaved(rankings: Iterable[list[Item]]) -> list[Item]:
    """Every first, then every second, and so on."""
    return [item for rank in zip_longest(*rankings) for item in rank if item is not None]
