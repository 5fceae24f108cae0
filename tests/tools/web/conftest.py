import pytest

from domain.settings import Settings
from tests.support.memory import MemoryCache, MemoryJournal
from tests.support.web import LoopbackWeb
from tools.web import Web
from tools.web.providers import arxiv


@pytest.fixture
def site():
    with LoopbackWeb() as web:
        yield web


@pytest.fixture
def journal():
    return MemoryJournal()


@pytest.fixture
def open_web(site, journal, monkeypatch):
    """Every provider is on the loopback site, and every host name leads to loopback. All share one cache."""
    monkeypatch.setattr(arxiv, "SECONDS_APART", 0)
    cache = MemoryCache()
    urls = {f"{name}_url": f"{site.url}/{name}" for name in ("tavily", "duckduckgo", "wikipedia", "arxiv", "openalex")}

    def make(*providers, run=None, refresh=False, resolver=lambda _: ["127.0.0.1"], **settings):
        chosen = Settings(**site.settings | urls | settings)
        return Web(providers, chosen, cache, MemoryJournal(run) if run else journal, refresh, resolver)

    return make
