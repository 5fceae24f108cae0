"""How many rounds each sub-question gets, and the user's limits."""

from domain.plan import Depth
from domain.run import Usage
from domain.settings import Settings


def get_rounds_per_question(depth: Depth, settings: Settings) -> int:
    return {
        "quick": settings.quick_rounds,
        "standard": settings.standard_rounds,
        "exhaustive": settings.exhaustive_rounds,
    }[depth]


def count_plan_rounds(questions: int, depth: Depth, settings: Settings) -> int:
    """Return how many rounds of search a plan with this many questions gets in all."""
    return min(settings.max_rounds, questions * get_rounds_per_question(depth, settings))


def find_spent_limit(usage: Usage, seconds: float, settings: Settings) -> str | None:
    """Return which limit the run has reached, `token`, `cost` or `time`, or None."""
    limits = {
        "token": (usage.prompt_tokens + usage.completion_tokens, settings.max_tokens),
        "cost": (usage.cost, settings.max_cost),
        "time": (seconds, settings.max_seconds),
    }
    return next((name for name, (used, limit) in limits.items() if limit is not None and used >= limit), None)
