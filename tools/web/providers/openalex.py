import re
from typing import Any

from domain.settings import Settings
from tools.web.providers.base import Result, ask, make_paper_result, parse_json_object, require_records

_FIELDS = "id,doi,title,publication_date,abstract_inverted_index,best_oa_location"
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
    return make_paper_result(work.get("doi") or work["id"], title, abstract, work.get("publication_date"), pdf)
