"""Asking providers, with reuse, back-off and fallback."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from time import monotonic

from domain.protocols import Journal
from domain.run import Json
from domain.settings import Settings
from tools.web.addresses import RefusedError, canonicalize_url, check_domain, parse_url
from tools.web.cache import WebCache
from tools.web.keywords import list_wordings
from tools.web.pacing import WIKIPEDIA_ADVICE, back_off, pause, respect_rate_limit
from tools.web.providers.base import ProviderError, Result
from tools.web.strategy import query_key

_COOLDOWN = 60  # seconds for which a provider that failed is left alone


@dataclass
class Answer:
    """What a chain of providers answered to one query."""

    results: list[Result] = field(default_factory=list)
    answered: bool = False
    failures: list[str] = field(default_factory=list)
    failed_first: bool = False  # the chain's first choice is among the failures


class Searcher:
    def __init__(self, settings: Settings, cache: WebCache, journal: Journal) -> None:
        self._settings, self._cache, self._journal = settings, cache, journal
        self._cooldowns: dict[str, tuple[float, ProviderError]] = {}

    def search(self, query: str, chain: Sequence[str]) -> Answer:
        """Ask the chain's providers in order until one has results, and note the failures on the way."""
        answer = Answer()
        for provider in chain:
            try:
                answer.results, answer.answered = self._fetch_results(provider, query), True
            except ProviderError as error:
                answer.failures.append(_explain_failure(provider, error))
                answer.failed_first |= provider == chain[0]
            if answer.results:
                break
        return answer

    def forget_failures(self) -> None:
        self._cooldowns = {}

    def _fetch_results(self, provider: str, query: str) -> list[Result]:
        settings = self._settings
        domains = (settings.allowed_domains, settings.blocked_domains) if provider == "tavily" else ()
        key = f"{provider} {getattr(settings, f'{provider}_url')} {domains} {query_key(query)}"
        entry = self._cache.once("search", key, lambda: self._ask(provider, query))
        found = [Result.model_validate(result) for result in entry["results"]]
        admitted = list(filter(None, map(self._admit_result, found)))
        if found and not admitted:
            self._journal.warn(
                f"Every result of {provider} for “{query}” was refused. "
                "See SOURCEBOOK_ALLOWED_DOMAINS and SOURCEBOOK_BLOCKED_DOMAINS."
            )
        return admitted

    def _admit_result(self, result: Result) -> Result | None:
        try:
            check_domain(parse_url(result.url), self._settings)
            return result.model_copy(update={"url": canonicalize_url(result.url)})
        except RefusedError:
            return None

    def _ask(self, provider: str, query: str) -> Json:
        until, failure = self._cooldowns.get(provider, (0.0, None))
        if failure and monotonic() < until:
            raise failure
        try:
            answers = (self._search_with_retries(provider, wording) for wording in list_wordings(provider, query))
            results = next(filter(None, answers), [])
        except ProviderError as error:
            self._cooldowns[provider] = (monotonic() + max(_COOLDOWN, error.retry_after or 0), error)
            self._journal.emit("provider_error", _explain_failure(provider, error), provider=provider)
            raise
        self._journal.count(searches=1)
        message = f"Searched {provider} for “{query}”: {len(results)} results"
        self._journal.emit("search", message, provider=provider, query=query, results=len(results))
        return {"results": [result.model_dump(mode="json", exclude_defaults=True) for result in results]}

    def _search_with_retries(self, provider: str, query: str, attempt: int = 1) -> list[Result]:
        self._journal.check_cancelled()
        try:
            with respect_rate_limit(provider, self._settings, self._journal):
                # Imported by name, so that a run pays only for the clients that it uses.
                results: list[Result] = import_module(f"tools.web.providers.{provider}").search(query, self._settings)
        except ProviderError as error:
            if not error.busy or (seconds := back_off(provider, attempt, error.retry_after, self._settings)) is None:
                raise
            pause(seconds, provider, self._journal)
            return self._search_with_retries(provider, query, attempt + 1)
        return results


def _explain_failure(provider: str, error: ProviderError) -> str:
    if provider == "duckduckgo":
        return f"{provider}: {error} (wait, or set TAVILY_API_KEY or SOURCEBOOK_SEARXNG_URL)"
    if provider == "wikipedia" and error.status in (403, 429):
        return f"{provider}: {error} ({WIKIPEDIA_ADVICE})"
    setting = "TAVILY_API_KEY" if provider == "tavily" else f"SOURCEBOOK_{provider.upper()}_URL"
    return f"{provider}: {error} (see {setting})"
