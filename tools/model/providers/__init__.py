"""LangChain's chat model for each provider. An SDK takes seconds to import, so only the one in use is loaded."""

from tools.model.endpoint import Endpoint
from tools.model.failures import require_usable
from tools.model.providers.base import Provider


def open_provider(endpoint: Endpoint) -> Provider:
    return import_provider(endpoint)(endpoint)


def import_provider(endpoint: Endpoint) -> type[Provider]:
    require_usable(endpoint)
    if endpoint.provider == "anthropic":
        from tools.model.providers.anthropic import Anthropic

        return Anthropic
    if endpoint.provider == "bedrock":
        from tools.model.providers.bedrock import Bedrock

        return Bedrock
    from tools.model.providers.openai import OpenAI

    return OpenAI
