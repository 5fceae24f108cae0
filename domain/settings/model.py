import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator

from domain.settings.base import CommaList, Group

PROVIDERS = ("ollama", "openai", "anthropic", "gemini", "bedrock")
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
_PRICE = re.compile(r"(\S+?)\s*=\s*\$?(\d*\.?\d+)\s*/\s*\$?(\d*\.?\d+)(?:\s*/\s*\$?(\d*\.?\d+))?")


class Price(NamedTuple):
    """US dollars for a million tokens."""

    prompt: float
    reply: float
    cached: float


def _validate_model_name(name: str) -> str:
    provider, _, rest = name.strip().partition("/")
    if provider.lower() not in PROVIDERS or not re.fullmatch(r"\S+", rest):
        raise ValueError(
            "write ollama/NAME, openai/NAME (for any OpenAI-compatible server too), anthropic/NAME, gemini/NAME "
            "or bedrock/NAME"
        )
    return f"{provider.lower()}/{rest}"


def _validate_base_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url.strip()):
        raise ValueError("write a whole address, such as http://localhost:11434")
    return url.strip().rstrip("/")


def _blank_is_none(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


ModelName = Annotated[Annotated[str, AfterValidator(_validate_model_name)] | None, BeforeValidator(_blank_is_none)]
BaseUrl = Annotated[Annotated[str, AfterValidator(_validate_base_url)] | None, BeforeValidator(_blank_is_none)]


class ModelSettings(Group):
    """Language models"""

    model: ModelName = None
    """`ollama/NAME`, `openai/NAME`, `anthropic/NAME`, `gemini/NAME` or `bedrock/NAME`. With none, no model is used."""
    light_model: ModelName = None
    """A cheaper model that plans. By default, `model` plans too."""
    judges: CommaList = []
    """Models that give a second opinion on each statement; three or more vote. By default, `model` alone."""
    model_url: BaseUrl = None
    """Base URL of that provider, or of any OpenAI-compatible server."""
    openai_api_key: SecretStr | None = None
    """Key for OpenAI, or for an OpenAI-compatible server."""
    anthropic_api_key: SecretStr | None = None
    """Key for Anthropic."""
    gemini_api_key: SecretStr | None = None
    """Key for Google's Gemini API."""
    bedrock_api_key: SecretStr | None = None
    """Key for Amazon Bedrock. Without it, your AWS credentials are used."""
    bedrock_region: str | None = None
    """AWS region of Bedrock. By default `AWS_REGION`, or that of your AWS profile."""
    model_window: int | None = Field(default=None, ge=2048)
    """Tokens that a prompt and its reply may fill. By default Ollama's own, 4,096 over `http://`, else 128,000."""
    model_reply_tokens: int | None = Field(default=None, ge=64)
    """Longest reply, thinking included. By default 16,000, or 32,000 from high effort, if the window has room."""
    model_effort: Annotated[Effort | None, BeforeValidator(_blank_is_none)] = None
    """How much a reasoning model thinks, from `none` to `max`. By default the model's own; for Ollama, `none`."""
    model_vision: bool = False
    """The model can see, so it may ask for a picture of a PDF's page, to read a figure or a hard table."""
    model_timeout_seconds: float = Field(default=600, gt=0)
    """Longest wait for one reply."""
    model_wait_seconds: float = Field(default=300, ge=0)
    """Longest that one call waits, in all, for a busy or rate-limited provider. Then the run fails, to be resumed."""
    model_prices: CommaList = []
    """US dollars for a million prompt, reply and (optionally) cached prompt tokens, as `openai/NAME=2.50/10/0.25`."""
    prompt_folder: Path | None = None
    """Folder of `NAME.md` files that replace the instructions of the prompts with those names."""
    max_tokens: int | None = Field(default=None, ge=0)
    """A run that has used this many tokens stops researching and writes a partial page."""
    max_cost: float | None = Field(default=None, ge=0)
    """The same, in US dollars. It needs `model_prices`."""

    @field_validator("judges")
    @classmethod
    def _judges_are_models(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(map(_validate_model_name, names)))  # one model never votes twice

    @field_validator("model_prices")
    @classmethod
    def _prices_are_readable(cls, prices: list[str]) -> list[str]:
        if not all(map(_PRICE.fullmatch, prices)):
            raise ValueError("write each price as MODEL=PROMPT/REPLY, such as openai/NAME=2.50/10")
        return prices

    def key_of(self, provider: str) -> SecretStr | None:
        return getattr(self, f"{provider}_api_key", None)

    def price_of(self, model: str) -> Price | None:
        for found in map(_PRICE.fullmatch, self.model_prices):
            if found and found[1].lower() == model.lower():
                return Price(float(found[2]), float(found[3]), float(found[4] or found[2]))
        return Price(0, 0, 0) if model.startswith("ollama/") else None
