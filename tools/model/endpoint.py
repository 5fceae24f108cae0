"""Where a named model lives, and what it can take."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from domain.settings import Settings
from domain.settings.model import Effort, Price

DEFAULT_URLS = {
    "ollama": "http://127.0.0.1:11434/v1",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "bedrock": "",  # AWS's SDK works it out from the region
}
SMALL_WINDOW = 4096  # what self-hosted servers usually start with
HOSTED_WINDOW = 128_000
REPLY_TOKENS = 16_000  # thinking and a whole page; more would count against rate limits even when unused
TEMPLATE_TOKENS = 60  # the server's chat template


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    setting: str  # the variable that named the model, for messages
    url: str
    query: str = field(repr=False)
    key: str = field(repr=False)
    region: str | None
    window: int
    reply_tokens: int  # kept free in the window
    longest_reply: int  # allowed when the prompt leaves room for it
    effort: Effort | None
    timeout: float
    price: Price | None

    @classmethod
    def of(cls, model: str, setting: str, settings: Settings) -> Self:
        """Build the endpoint for a name such as `ollama/qwen3`.

        `model_url` applies only to the main model's provider.
        """
        provider, _, name = model.partition("/")
        main = settings.model or next(iter(settings.judges), model)
        given = (settings.model_url or "") if main.startswith(f"{provider}/") else ""
        url = _make_base_url(provider, name, given) if given else DEFAULT_URLS[provider]
        secret = settings.key_of(provider)
        self_hosted = provider == "ollama" or url.startswith("http://")
        window = settings.model_window or (SMALL_WINDOW if self_hosted else HOSTED_WINDOW)
        usual = REPLY_TOKENS * (2 if settings.model_effort in ("high", "xhigh", "max") else 1)
        reply_tokens = min(settings.model_reply_tokens or min(window // 4, usual), window // 2)
        return cls(
            provider=provider,
            name=name,
            setting=setting,
            url=url,
            query=urlsplit(given).query,
            key=secret.get_secret_value().strip() if secret else "",
            region=settings.bedrock_region,
            window=window,
            reply_tokens=reply_tokens,
            longest_reply=settings.model_reply_tokens or usual,
            effort=settings.model_effort,
            timeout=settings.model_timeout_seconds,
            price=settings.price_of(model),
        )

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def host(self) -> str:
        """The server's host and port, without any password or path, so that it is safe to print."""
        return urlsplit(self.url).netloc.rpartition("@")[2] or "Amazon Bedrock"

    @property
    def key_setting(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    @property
    def official(self) -> bool:
        """Whether this is the vendor's own service, and always wants a key. AWS has other kinds of credentials."""
        return self.provider not in ("ollama", "bedrock") and self.url == DEFAULT_URLS[self.provider]

    @property
    def local(self) -> bool:
        """Whether the server is on this machine or its network, so that no proxy should see the prompts."""
        host = urlsplit(self.url).hostname or ""
        try:
            return not ipaddress.ip_address(host).is_global
        except ValueError:
            return bool(re.fullmatch(r"[^.]+|.+\.(localhost|local|internal)", host))

    def reply_limit(self, prompt_tokens: int) -> int:
        """Return the most tokens that the reply may take: what the prompt leaves free, within the set bounds."""
        return max(self.reply_tokens, min(self.longest_reply, self.window - prompt_tokens - TEMPLATE_TOKENS))

    def cost(self, prompt_tokens: int, completion_tokens: int, cached: int = 0) -> float:
        price = self.price or Price(0, 0, 0)
        return ((prompt_tokens - cached) * price.prompt + cached * price.cached + completion_tokens * price.reply) / 1e6


def _make_base_url(provider: str, name: str, given: str) -> str:
    """Return the base URL that the provider's SDK expects, from a pasted host, base address or whole route."""
    parts = urlsplit(given)
    path = re.sub(r"/(chat/completions|responses|messages)$", "", parts.path.rstrip("/"))
    if provider == "anthropic":
        path = path.removesuffix("/v1")
    elif provider == "ollama":
        path = path.removesuffix("/v1").removesuffix("/api") + "/v1"
    elif path in ("", "/openai") and "api-version=" in parts.query:
        path = f"/openai/deployments/{name}"
    elif path in ("", "/openai") and parts.netloc.endswith(".azure.com"):
        path = "/openai/v1"
    return f"{parts.scheme}://{parts.netloc}{path or urlsplit(DEFAULT_URLS[provider]).path}"
