"""Wikipedia's search, and its articles as its API gives them: without citation marks, boxes and edit links."""

import re
from html import escape
from urllib.parse import quote

import httpx

from domain.errors import UnreadableError
from domain.settings import Settings
from tools.web.providers.base import ProviderError, Result, ask, make_link_results, parse_json_object, require_records

_API = "/w/api.php"
_QUERY = {"action": "query", "format": "json", "formatversion": "2"}
_APPENDICES = re.compile(r"<h2[^>]*>(?:<span[^>]*>|</span>)*(?:See also|References|Further reading|External links)<")


def search(query: str, settings: Settings) -> list[Result]:
    request = _QUERY | {"list": "search", "srsearch": query[:300], "srlimit": "10", "srprop": ""}
    answer = parse_json_object(ask(settings.wikipedia_url, _API, request, settings))
    if not isinstance(answer.get("query"), dict):
        raise ProviderError("its API answered with an error", busy=True)
    titles = [str(hit["title"]) for hit in require_records(answer["query"].get("search")) if hit.get("title")]
    return make_link_results(
        _make_article_prefix(settings) + quote(title.replace(" ", "_"), safe="/:,()") for title in titles
    )


def _make_article_prefix(settings: Settings) -> str:
    return settings.wikipedia_url.rstrip("/") + "/wiki/"


def build_article_request(url: httpx.URL, settings: Settings) -> httpx.URL | None:
    """Return the API address that gives this Wikipedia article's text, or None if the URL is no article."""
    if not str(url).startswith(_make_article_prefix(settings)) or url.query:
        return None
    request = _QUERY | {"prop": "extracts", "redirects": "1", "titles": url.path.partition("/wiki/")[2]}
    return httpx.URL(settings.wikipedia_url.rstrip("/") + _API, params=request)


def extract_article_markup(answer: bytes) -> bytes:
    try:
        page = parse_json_object(answer)["query"]["pages"][0]
        text = _APPENDICES.split(page["extract"])[0]
        return f"<title>{escape(page['title'])}</title><body>{text}".encode("utf-8", "ignore")
    except (ProviderError, LookupError, TypeError) as error:
        raise UnreadableError("Wikipedia has no text for it") from error
