"""How many rounds each sub-question gets, and in which phases."""

from domain.plan import Depth
from domain.run import Usage
from domain.settings import Settings
from domain.source import Phase

_SPARE = 2  # for a re-plan


def rounds_each(depth: Depth, settings: Settings) -> int:
    return {
        "quick": settings.quick_rounds,
        "standard": settings.standard_rounds,
        "exhaustive": settings.exhaustive_rounds,
    }[depth]


def round_budget(questions: int, depth: Depth, settings: Settings) -> int:
    return min(settings.max_rounds, questions * rounds_each(depth, settings) + _SPARE)


def allot(questions: int, each: int, total: int) -> list[list[Phase]]:
    """Phases for each sub-question, by priority. To fit, diversify is cut first, then extract; never the others."""
    between = max(0, each - 2)
    phases: list[Phase] = ["survey"]
    phases += ["extract" if place < between / 2 else "diversify" for place in range(between)]
    plans: list[list[Phase]] = [[*phases, "verify"] if each > 1 else [*phases] for _ in range(questions)]
    dispensable: tuple[Phase, ...] = ("diversify", "extract")
    for phase in dispensable:
        for plan in reversed(plans):
            while phase in plan and sum(map(len, plans)) > total:
                plan.remove(phase)
    return plans


def spent(usage: Usage, seconds: float, settings: Settings) -> str | None:
    """Which of the user's limits the run has reached."""
    limits = {
        "token": (usage.prompt_tokens + usage.completion_tokens, settings.max_tokens),
        "cost": (usage.cost, settings.max_cost),
        "time": (seconds, settings.max_seconds),
    }
    return next((name for name, (used, limit) in limits.items() if limit is not None and used >= limit), None)
