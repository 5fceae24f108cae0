"""How long a busy server asks us to wait."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_NUMBER = r"\d+(?:\.\d+)?"
# Gemini, Groq and Azure name the wait in the body.
_IN_BODY = re.compile(rf"(?:retry|try again) (?:in|after) ((?:{_NUMBER} ?[a-z]+)+)|retryDelay\W+({_NUMBER}s)", re.I)
_SECONDS = {"ms": 0.001, "mil": 0.001, "m": 60, "min": 60, "h": 3600, "hou": 3600}


def parse_retry_after(headers: Mapping[str, str], body: str = "") -> float | None:
    """Return the seconds to wait that the Retry-After header or the error's body names, or None."""
    header = headers.get("retry-after", "").strip()
    if re.fullmatch(_NUMBER, header):
        return float(header)
    if date := parsedate_tz(header):
        return max(0.0, mktime_tz(date) - time.time())
    if found := _IN_BODY.search(body):
        spans = re.findall(rf"({_NUMBER}) ?([a-z]{{1,3}})", (found[1] or found[2]).lower())
        return sum(float(number) * _SECONDS.get(unit, 1) for number, unit in spans)
    return None
