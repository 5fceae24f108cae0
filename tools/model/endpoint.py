"""Where a named model lives, and what it can take."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from domain.settings import Settings

DEFAULT_URLS = {
    "ollama": "http://127.0.0.1:11434",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}
SMALL_WINDOW = 4096  # what self-hosted servers usually start with; Ollama's /v1 cannot be asked for more
HOSTED_WINDOW = 32_000


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    setting: str  # the variable that named the model, for messages
    url: str
    key: str = field(repr=False)
    window: int
    reply_tokens: int
    timeout: float
    price: tuple[float, float] | None

    @classmethod
    def of(cls, model: str, setting: str, settings: Settings) -> Self:
        """`model_url` belongs to the provider of the main model; models of other providers use their own."""
        provider, _, name = model.partition("/")
        main = settings.model or next(iter(settings.judges), model)
        url = _sdk_url(provider, settings.model_url if main.startswith(f"{provider}/") else None)
        secret = {"openai": settings.openai_api_key, "anthropic": settings.anthropic_api_key}.get(provider)
        self_hosted = provider == "ollama" or url.startswith("http://")
        window = settings.model_window or (SMALL_WINDOW if self_hosted else HOSTED_WINDOW)
        return cls(
            provider=provider,
            name=name,
            setting=setting,
            url=url,
            key=secret.get_secret_value().strip() if secret else "",
            window=window,
            reply_tokens=min(settings.model_reply_tokens or min(window, HOSTED_WINDOW) // 4, window // 2),
            timeout=settings.model_timeout_seconds,
            price=settings.price_of(model),
        )

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def host(self) -> str:
        """Safe to print: without any password or path."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key_setting(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    @property
    def official(self) -> bool:
        """Whether this is the vendor's own service, which always wants a key."""
        return self.provider != "ollama" and self.url == DEFAULT_URLS[self.provider]

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float:
        prompt, completion = self.price or (0.0, 0.0)
        return (prompt_tokens * prompt + completion_tokens * completion) / 1e6


def _sdk_url(provider: str, given: str | None) -> str:
    """People give the address with or without `/v1`. Anthropic's SDK adds it, OpenAI's does not."""
    url = (given or DEFAULT_URLS[provider]).removesuffix("/chat/completions").removesuffix("/messages")
    if provider == "anthropic":
        return url.removesuffix("/v1")
    if provider == "ollama":
        return url.removesuffix("/v1").removesuffix("/api") + "/v1"
    return url if urlsplit(url).path else f"{url}/v1"
