from pydantic import SecretStr

from domain.settings.base import CommaList, Group


class SourceSettings(Group):
    """Sources"""

    searxng_url: str | None = None
    """Base URL of a SearXNG server."""
    tavily_api_key: SecretStr | None = None
    """Key for Tavily."""
    allow_hosts: CommaList = []
    """Private hosts whose pages may be fetched."""
