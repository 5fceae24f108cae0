"""A server's error response: its reason, safe to show, and how long it asks us to wait."""

import json
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlsplit

from domain.decoding import clean
from domain.text import squeeze
from tools.model.endpoint import Endpoint
from tools.retry_after import parse_retry_after

LONGEST_REASON = 400
# Servers also echo keys in part, and tokens that we never held, such as an AWS session's.
_KEY_LIKE = re.compile(r"\bsk-[\w*-]+|(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Z])[\w+/=-]{32,}")


class StatusError(Exception):
    """A server's error response. The body may hold keys and prompts, so it stays out of the exception's text."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        super().__init__(f"HTTP {status}")
        self.status, self.body = status, body[:20_000]
        self.retry_after = parse_retry_after(headers, self.body)

    def quoted(self, endpoint: Endpoint) -> str:
        """Return the server's reason as `: "reason"` to end a sentence, or an empty string if it gave none."""
        try:
            reason = _extract_reason(json.loads(self.body))
        except ValueError:
            reason = "" if self.body.lstrip().startswith(("<", "{", "[")) else self.body
        return f': "{reason}"' if (reason := redact_reason(reason, endpoint)) else ""


def redact_reason(reason: str, endpoint: Endpoint) -> str:
    """Return the reason as one short line, with keys and passwords hidden."""
    in_query = (value for name, value in parse_qsl(endpoint.query) if name != "api-version")
    for secret in filter(None, [endpoint.key, urlsplit(endpoint.url).password, *in_query]):
        reason = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[hidden]", reason)
    return _KEY_LIKE.sub("[hidden]", squeeze(clean(reason))[: 4 * LONGEST_REASON])[:LONGEST_REASON].rstrip(".")


def _extract_reason(error: object) -> str:
    """Return the message in a JSON error, however the provider nests it. OpenRouter keeps some under `raw`."""
    if isinstance(error, list):
        return " ".join(map(_extract_reason, error))
    if isinstance(error, dict):
        return _extract_reason([error.get(name) for name in ("error", "message", "detail", "msg", "metadata", "raw")])
    return error if isinstance(error, str) else ""
