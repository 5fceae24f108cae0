import re

from domain.settings import Settings
from tools.web.providers.base import ProviderError, Result, ask, make_link_results, parse_json_object, require_records

_ADVICE = {403: "add json to search.formats in the server's settings.yml"}


def search(query: str, settings: Settings) -> list[Result]:
    if not settings.searxng_url:
        raise ProviderError("no server is set")
    plain = re.sub(r"(?<!\S)[!:<]+", "", query)  # such words choose an engine, a language or a timeout
    base = settings.searxng_url.rstrip("/").removesuffix("/search")
    answer = parse_json_object(ask(base, "/search", {"q": plain, "format": "json"}, settings, _ADVICE))
    hits = require_records(answer.get("results"))
    if not hits and answer.get("unresponsive_engines"):
        raise ProviderError("search is blocked: the server's engines do not answer", busy=True)
    return make_link_results(hit.get("url") for hit in hits)
