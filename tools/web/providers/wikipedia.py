"""Wikipedia's search, and its articles with their tables and infoboxes, but without citation marks and notices."""

import re
from html import escape
from urllib.parse import quote

import httpx
from lxml import etree

from domain.decoding import clean
from domain.errors import UnreadableError
from domain.settings import Settings
from tools.reading.html import parse
from tools.web.providers.base import ProviderError, Result, ask, make_link_results, parse_json_object, require_records

_API = "/w/api.php"
_QUERY = {"action": "query", "format": "json", "formatversion": "2"}
_ARTICLE = {"action": "parse", "prop": "text", "redirects": "1", "disableeditsection": "1", "disabletoc": "1"}
_NOT_THE_ARTICLE = frozenset(
    {"reference", "references", "noprint", "hatnote", "metadata", "ambox", "sidebar", "shortdescription", "sortkey"}
)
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
    request = _QUERY | _ARTICLE | {"page": url.path.partition("/wiki/")[2]}
    return httpx.URL(settings.wikipedia_url.rstrip("/") + _API, params=request)


def extract_article_markup(answer: bytes) -> bytes:
    try:
        page = parse_json_object(answer)["parse"]
        root = parse(f"<title>{escape(page['title'])}</title><body>{clean(_APPENDICES.split(page['text'])[0])}")
    except (ProviderError, LookupError, TypeError) as error:
        raise UnreadableError("Wikipedia has no text for it") from error
    for element in root.xpath("//*[@class]"):
        if not _NOT_THE_ARTICLE.isdisjoint(element.get("class").split()):
            element.clear(keep_tail=True)
    for listed in root.xpath("//td//ul"):  # a list of links in an infobox is a value, and no menu
        listed.tag = "div"
        for item in listed:
            item.tag, item.tail = "span", None if item.getnext() is None else "; "
    return bytes(etree.tostring(root, method="html", encoding="utf-8"))
