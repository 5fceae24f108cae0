import re
from typing import Any

import primp
from ddgs.engines.duckduckgo import Duckduckgo

from domain.settings import Settings
from tools.web.addresses import parse_url
from tools.web.network import find_proxy
from tools.web.providers.base import ProviderError, Result, check_status, make_link_results


class _Engine(Duckduckgo):
    """DuckDuckGo's engine, used directly: `DDGS.text` may ask other engines, and reports a block as no results."""

    def request(self, *args: Any, **kwargs: Any) -> str:
        try:
            response = self.http_client.client.request(*args, **kwargs)
        except primp.PrimpError as error:
            raise ProviderError("it cannot be reached", busy=True) from error
        check_status(response.status_code, response.headers)
        if re.search(r"""(?:id|class)=["'](?:anomaly-modal|challenge-form)""", response.text):
            raise ProviderError("search is blocked by a check for robots", busy=True)
        if not re.search(r"""class=["'][^"']*result""", response.text):  # an empty list has `no-results`
            raise ProviderError("its answer is not a page of results")
        return response.text


def search(query: str, settings: Settings) -> list[Result]:
    proxy = find_proxy(parse_url(settings.duckduckgo_url))
    engine = _Engine(str(proxy) if proxy else None, timeout=max(1, round(settings.web_timeout_seconds)))
    engine.search_url = settings.duckduckgo_url.rstrip("/") + "/html/"
    found = engine.search(re.sub(r"(?<!\S)[!\\]+", "", query))  # such words redirect to another site
    return make_link_results(hit.href for hit in found or [])
