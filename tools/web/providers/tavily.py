from typing import Any

import requests
from requests.adapters import HTTPAdapter
from tavily import TavilyClient
from tavily.errors import TimeoutError as TavilyTimeout

from domain.settings import Settings
from tools.web.addresses import parse_domain
from tools.web.network import ssl_context
from tools.web.providers.base import (
    MOST_RESULTS,
    ProviderError,
    Result,
    check_status,
    make_link_results,
    parse_json_object,
    require_records,
)

_ADVICE = {401: "the key was refused", 432: "the plan's limit is spent", 433: "the spending limit is reached"}


class _SystemTrust(HTTPAdapter):
    """Makes requests trust the system's certificate authorities, and not only those that it ships with."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": ssl_context()}


def search(query: str, settings: Settings) -> list[Result]:
    key = settings.tavily_api_key.get_secret_value().strip() if settings.tavily_api_key else ""
    if not (key and key.isascii() and key.isprintable()):  # with no key, the client would still send the query
        raise ProviderError("no usable key is set")
    with TavilyClient(key, api_base_url=settings.tavily_url.rstrip("/")) as client:
        client.session.mount("https://", _SystemTrust())
        client.session.hooks["response"].append(_check_response)
        try:
            answer = client.search(
                query,
                max_results=min(MOST_RESULTS, max(10, settings.results_per_query)),
                include_domains=[parse_domain(entry) for entry in settings.allowed_domains] or None,
                exclude_domains=[parse_domain(entry) for entry in settings.blocked_domains] or None,
                timeout=settings.web_timeout_seconds,
            )
        except (requests.RequestException, TavilyTimeout) as error:
            raise ProviderError(f"it gave no usable answer ({type(error).__name__})", busy=True) from None
    return make_link_results(hit.get("url") for hit in require_records(answer.get("results")))


def _check_response(response: requests.Response, **_: Any) -> None:
    """Raise `ProviderError` for a failed or malformed response. The client's errors lose the status and Retry-After."""
    if not response.is_redirect:
        check_status(response.status_code, response.headers, _ADVICE)
        require_records(
            parse_json_object(response.content).get("results")
        )  # the client takes any JSON for an empty answer
