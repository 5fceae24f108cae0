"""Sharing a run's prompt tokens among its rounds, and what a plan is likely to cost."""

from domain.analyst import Focus
from domain.plan import Depth, Estimate, Plan
from domain.protocols import Journal
from domain.settings import Settings

SCALE: dict[Depth, float] = {"quick": 0.5, "standard": 1, "exhaustive": 4}
_LEAST_ROUND, _MOST_ROUND = 900, 2400
_WRITING_SHARE = 1 / 4  # of the reading tokens, for the findings that the writer sees


def reading_tokens(plan: Plan, settings: Settings) -> int:
    return int(settings.model_reading_tokens * SCALE[plan.depth])


def writing_tokens(plan: Plan, settings: Settings) -> int:
    return max(2000, int(reading_tokens(plan, settings) * _WRITING_SHARE))


def round_key(focus: Focus) -> str:
    return f"{focus.question.id}/{focus.round}"


def allot(focus: Focus, settings: Settings, journal: Journal) -> int:
    """Prompt tokens for this round; none once the run's share is gone, and then the encoders read on.

    The figure is stored, so that a resumed round builds the same prompt and finds its reply in the cache.
    """
    if (saved := journal.load("allotted", round_key(focus))) is not None:
        return int(saved["tokens"])
    spent = journal.load_all("spent")
    left = reading_tokens(focus.plan, settings) - sum(entry["tokens"] for entry in spent.values())
    started = {focus.question.id, *(key.partition("/")[0] for key in spent)}
    waiting = sum(question.id not in started for question in focus.plan.questions)
    share = min(_MOST_ROUND, left / (waiting + 2))  # this round, each one's first, and one more in reserve
    tokens = int(max(share, _LEAST_ROUND)) if left >= _LEAST_ROUND * (1 if focus.round == 1 else waiting + 1) else 0
    journal.save("allotted", round_key(focus), {"tokens": tokens})
    return tokens


def spend(focus: Focus, step: str, tokens: int, journal: Journal) -> None:
    journal.save("spent", f"{round_key(focus)}/{step}", {"tokens": tokens})


def estimate(plan: Plan, searches: int, settings: Settings) -> Estimate:
    """Rough, for the work after approval: two rounds a sub-question, one draft, one pass of each judge."""
    count = len(plan.questions)
    reading = min(reading_tokens(plan, settings), 2 * count * _MOST_ROUND)
    findings = min(writing_tokens(plan, settings), 600 * count)
    work = [(settings.light_model or settings.model, reading, 200 * count), (settings.model, 1500 + findings, findings)]
    work += [(judge, 500 + findings, 100 * count) for judge in settings.judges or [settings.model or ""]]
    prices = [settings.price_of(name or "") for name, _, _ in work]
    costs = [price[0] * sent + price[1] * got for price, (_, sent, got) in zip(prices, work, strict=True) if price]
    return Estimate(
        searches=searches,
        model_calls=3 * count + len(work),
        tokens=sum(sent + got for _, sent, got in work),
        cost=round(sum(costs) / 1e6, 4) if len(costs) == len(work) else None,
    )
