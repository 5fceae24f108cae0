import re
from io import BytesIO
from typing import Any

import feedparser

from domain.paper import Paper, find_dois
from domain.settings import Settings
from tools.reading.names import parse_names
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
    paper = Paper(
        authors=parse_names(author.get("name", "") for author in entry.get("authors", [])),
        doi="".join(find_dois(entry.get("arxiv_doi", ""))[:1]),
        arxiv=re.sub(r"v\d+$", "", entry.link.partition("/abs/")[2]),
    )
    title, summary = entry.get("title", ""), entry.get("summary", "")
    return make_paper_result(entry.link, title, summary, entry.get("published"), pdf, paper)
