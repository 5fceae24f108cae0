"""How long a page stays current."""

from domain.note import Intent
from domain.settings import Settings

# Days until review of a page on principles, a hands-on page and an overview.
_DAYS = {"new": (180, 90, 45), "some": (90, 45, 30), "depth": (45, 30, 15)}
_COLUMN: dict[Intent, int] = {"primer": 0, "procedural": 1, "comparison": 1, "evaluative": 1, "exploratory": 2}


def count_review_days(intent: Intent, settings: Settings, classic: bool = False) -> int:
    """Return the days until a page is due for review. One that is marked as classic theory gets the longest time."""
    days = _DAYS[settings.familiarity]
    return days[0] if classic else min(days[_COLUMN[intent]], settings.max_review_days)
