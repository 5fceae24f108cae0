import re
from typing import Any

from domain.decoding import clean
from domain.paper import Paper, PaperKind, find_dois
from domain.settings import Settings
from tools.reading.names import parse_names
from tools.web.providers.base import Result, ask, make_paper_result, parse_json_object, require_records

_FIELDS = (
    "id,doi,title,publication_date,abstract_inverted_index,best_oa_location,authorships,primary_location,biblio,type"
)
_KINDS: dict[str, PaperKind] = {  # by the type of the work, or else of its source
    "book": "book",
    "book-chapter": "chapter",
    "dissertation": "thesis",
    "report": "report",
    "journal": "article-journal",
    "conference": "paper-conference",
}
_ADVICE = {
    **dict.fromkeys((401, 403), "check OPENALEX_API_KEY"),
    429: "the day's allowance may be spent; OPENALEX_API_KEY raises it",
}


def search(query: str, settings: Settings) -> list[Result]:
    plain = " ".join(re.sub(r'[!|*?~"(),:]', " ", query.lower()).split())  # capitals and these signs are operators
    request = {"search": plain, "filter": "is_retracted:false", "per_page": "10", "select": _FIELDS}
    if settings.openalex_api_key:
        request["api_key"] = settings.openalex_api_key.get_secret_value()
    answer = parse_json_object(ask(settings.openalex_url, "/works", request, settings, _ADVICE))
    return [_parse_result(work) for work in require_records(answer.get("results")) if work.get("doi") or work.get("id")]


def _parse_result(work: dict[str, Any]) -> Result:
    places = work.get("abstract_inverted_index") or {}
    abstract = " ".join(word for _, word in sorted((place, word) for word in places for place in places[word]))
    title = re.sub(r"</?(?:i|b|em|scp)>", "", work.get("title") or "")
    pdf = (work.get("best_oa_location") or {}).get("pdf_url")
    return make_paper_result(
        work.get("doi") or work["id"], title, abstract, work.get("publication_date"), pdf, _parse_record(work)
    )


def _parse_record(work: dict[str, Any]) -> Paper:
    source, numbers = (work.get("primary_location") or {}).get("source") or {}, work.get("biblio") or {}
    people = work.get("authorships") or []
    # The name on the paper goes first: the other is that of a profile, which may be someone else's.
    names = (each.get("raw_author_name") or (each.get("author") or {}).get("display_name") or "" for each in people)
    kind = _KINDS.get(work.get("type") or "") or _KINDS.get(source.get("type") or "", "article")
    is_venue = source.get("type") in ("journal", "conference") and kind in ("article-journal", "paper-conference")
    return Paper(
        kind=kind,
        authors=parse_names(names),
        venue=clean(source.get("display_name") or "") if is_venue else "",
        volume=str(numbers.get("volume") or ""),
        issue=str(numbers.get("issue") or ""),
        pages="-".join(dict.fromkeys(str(numbers[end]) for end in ("first_page", "last_page") if numbers.get(end))),
        doi="".join(find_dois(work.get("doi") or "")[:1]),
    )
