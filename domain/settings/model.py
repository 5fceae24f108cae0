from pydantic import SecretStr

from domain.settings.base import Group


class ModelSettings(Group):
    """Language models"""

    model: str | None = None
    """`ollama/NAME`, `openai/NAME` or `anthropic/NAME`. With none, the encoders do everything."""
    model_url: str | None = None
    """Base URL of that provider, or of any OpenAI-compatible server."""
    openai_api_key: SecretStr | None = None
    """Key for OpenAI, or for an OpenAI-compatible server."""
    anthropic_api_key: SecretStr | None = None
    """Key for Anthropic."""
    max_tokens: int | None = None
    """A run that has used this many tokens stops researching and writes a partial page."""
    max_cost: float | None = None
    """The same, in US dollars."""
