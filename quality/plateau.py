"""What to do when the rounds of one sub-question stop yielding."""

from collections.abc import Sequence
from itertools import takewhile

from domain.analyst import Strategy
from domain.settings import Settings
from domain.source import Phase
from domain.trace import Round

_ESCAPES: tuple[Strategy, ...] = ("lateral", "negative", "community")


def _stale(rounds: Sequence[Round]) -> int:
    return sum(1 for _ in takewhile(lambda past: not past.accepted, reversed(rounds)))


def _same_results(rounds: Sequence[Round], settings: Settings) -> bool:
    if len(rounds) < 2 or not (latest := set(rounds[-1].addresses)):
        return False
    return len(latest & set(rounds[-2].addresses)) / len(latest) >= settings.plateau_overlap


def exhausted(rounds: Sequence[Round], settings: Settings) -> bool:
    stale = _stale(rounds)
    return stale > settings.plateau_rounds or (stale == settings.plateau_rounds and _same_results(rounds, settings))


def escape(rounds: Sequence[Round]) -> Strategy:
    """The next way out that these rounds have not tried."""
    return _ESCAPES[sum(past.strategy in _ESCAPES for past in rounds) % len(_ESCAPES)]


def next_strategy(rounds: Sequence[Round], settings: Settings) -> Strategy:
    if _stale(rounds) >= settings.plateau_rounds:
        return escape(rounds)
    if _stale(rounds) or _same_results(rounds, settings):
        return "reword"
    return "reword" if rounds and rounds[-1].irrelevant >= settings.irrelevant_results else "direct"


def next_phase(rounds: Sequence[Round], phases: Sequence[Phase]) -> Phase:
    """A phase lasts while it yields new facts. The last round always goes to the last phase."""
    if len(rounds) >= len(phases) - 1:
        return phases[-1]
    return phases[sum(not past.accepted for past in rounds)]
