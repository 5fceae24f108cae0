from io import BytesIO
from typing import Any

import feedparser

from domain.settings import Settings
from tools.web.providers.base import ProviderError, Result, ask, make_paper_result


def search(query: str, settings: Settings) -> list[Result]:
    request = {"search_query": query, "max_results": "10", "sortBy": "relevance"}
    # Given bytes, feedparser would first try them as the name of a file.
    feed = feedparser.parse(BytesIO(ask(settings.arxiv_url, "/api/query", request, settings)))
    if not feed.get("version"):
        raise ProviderError("its answer is not an Atom feed")
    if any("/api/errors" in entry.get("id", "") for entry in feed.entries):
        raise ProviderError("its API answered with an error")
    return [_parse_result(entry) for entry in feed.entries if entry.get("link")]


def _parse_result(entry: Any) -> Result:
    pdf = next((link.get("href") for link in entry.get("links", []) if link.get("type") == "application/pdf"), None)
    return make_paper_result(entry.link, entry.get("title", ""), entry.get("summary", ""), entry.get("published"), pdf)
