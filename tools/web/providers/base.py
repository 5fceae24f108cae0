"""What the providers share: results, failures and asking a web API."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from domain.decoding import clean
from domain.errors import SourcebookError, UnreadableError
from domain.paper import Paper
from domain.settings import Settings
from domain.source import Document, Passage
from domain.text import squeeze
from tools.reading.content import parse_date
from tools.retry_after import parse_retry_after
from tools.web.addresses import parse_url
from tools.web.transport import NetworkError, get

MOST_RESULTS = 20


class Result(BaseModel):
    """One search result. The engine's snippet is not kept, since it may be a summary and not the page's words."""

    url: str
    abstract: Document | None = None  # of a paper: stands in when its full text cannot be read
    full_text: str | None = None  # the address of that text


class ProviderError(SourcebookError):
    """A search failed. If `busy`, asking again may work, after `retry_after` seconds if the provider says so."""

    def __init__(self, reason: str, busy: bool = False, retry_after: float | None = None, status: int = 0) -> None:
        super().__init__(reason)
        self.busy, self.retry_after, self.status = busy, retry_after, status


def check_status(status: int, headers: Mapping[str, str], advice: Mapping[int, str] | None = None) -> None:
    if status == 200:
        return
    busy = status in (202, 408, 429) or status >= 500
    meaning = "is failing" if status >= 500 else "is blocked" if busy or status in (401, 403) else "was refused"
    reason = "; ".join(filter(None, (f"search {meaning} (HTTP {status})", (advice or {}).get(status))))
    raise ProviderError(reason, busy, parse_retry_after(headers), status)


def ask(
    base: str, path: str, query: Mapping[str, str | int], settings: Settings, advice: Mapping[int, str] | None = None
) -> bytes:
    """GET a provider's API and return the body, or raise `ProviderError`.

    The server may be private: the user chose it.
    """
    try:
        reply = get(parse_url(base.rstrip("/") + path).copy_merge_params(query), settings)
    except UnreadableError as error:
        raise ProviderError(str(error), busy=isinstance(error, NetworkError)) from error
    check_status(reply.status, reply.headers, advice)
    return reply.body


def parse_json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ProviderError("its answer is not the JSON that its API promises")
    return value


def require_records(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise ProviderError("its answer holds no list of results")
    return [record for record in value if isinstance(record, dict)]


def make_link_results(urls: Iterable[object]) -> list[Result]:
    return [Result(url=clean(url)) for url in urls if isinstance(url, str) and url][:MOST_RESULTS]


def make_paper_result(
    url: str, title: str, abstract: str, published: object, full_text: str | None, paper: Paper
) -> Result:
    text, title = squeeze(clean(abstract)), squeeze(clean(title))
    if not text or not title:
        return Result(url=full_text or url)
    passage = Passage(number=1, text=text)
    day = parse_date(published)
    paper = paper.model_copy(update={"title": title, "year": day and day.year})
    document = Document(origin=url, title=title, passages=(passage,), published=day, paper=paper)
    return Result(url=url, abstract=document, full_text=full_text)
