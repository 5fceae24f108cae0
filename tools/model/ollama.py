"""What only Ollama's own API tells: which models it has, and the window that it gives one."""

from contextlib import suppress

from domain.errors import SourcebookError
from domain.settings import Settings
from tools.model.endpoint import Endpoint


def list_models(endpoint: Endpoint) -> list[str] | None:
    """Return the names of the Ollama server's chat models, or None if it does not answer."""
    import httpx2

    from tools.model.transport import open_http_client

    try:
        with open_http_client(endpoint) as http:
            listing = http.get(_locate(endpoint, "tags"), timeout=3).raise_for_status().json()
        names = [str(model["name"]).removesuffix(":latest") for model in listing["models"] or []]
    except (httpx2.HTTPError, SourcebookError, ValueError, KeyError, TypeError):
        return None
    return [name for name in names if "embed" not in name]


def is_same_model(one: str, other: str) -> bool:
    return one.removesuffix(":latest").lower() == other.removesuffix(":latest").lower()


def fit_window(endpoint: Endpoint, settings: Settings) -> Endpoint:
    """Return the endpoint with the window that Ollama gives its model, or the user's if that is smaller.

    Any other provider's endpoint, or one whose server does not say, comes back as it is.
    """
    if endpoint.provider != "ollama" or not (served := _ask_window(endpoint)):
        return endpoint
    window = min(served, settings.model_window or served)
    return Endpoint.of(endpoint.label, endpoint.setting, settings.model_copy(update={"model_window": window}))


def _ask_window(endpoint: Endpoint) -> int | None:
    """Load the model, which a request with no prompt does, since its window is chosen only then."""
    import httpx2

    from tools.model.transport import open_http_client

    faults = (httpx2.HTTPError, SourcebookError, ValueError, KeyError, TypeError)  # the first prompt will name them
    with suppress(*faults), open_http_client(endpoint) as http:
        http.post(_locate(endpoint, "generate"), json={"model": endpoint.name}).raise_for_status()
        for model in http.get(_locate(endpoint, "ps")).raise_for_status().json()["models"]:
            if is_same_model(str(model["name"]), endpoint.name):
                return int(model["context_length"])
    return None


def _locate(endpoint: Endpoint, route: str) -> str:
    return f"{endpoint.url.removesuffix('/v1')}/api/{route}"
