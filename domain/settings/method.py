from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from domain.settings.base import Group

Share = Annotated[float, Field(ge=0, le=1)]


class MethodSettings(Group):
    """The research method"""

    review_every_page: bool = False
    """Hold every page for your acceptance, whatever its score."""
    parallel_branches: PositiveInt = 1
    """Above 1, a supervisor hands this many independent sub-questions at a time to workers."""
    familiarity: Literal["new", "some", "depth"] = "some"
    """How well you know your subjects; with the kind of page, it sets the days until review."""
    max_review_days: PositiveInt = 60
    """The most days until a page's review, unless it is marked as classic theory."""
    interview_turns: PositiveInt = 3
    """The most pauses that `--interview` makes."""
    quick_rounds: PositiveInt = 2
    """The most rounds for one sub-question at depth `quick`."""
    standard_rounds: PositiveInt = 4
    """The same at depth `standard`."""
    exhaustive_rounds: PositiveInt = 6
    """The same at depth `exhaustive`."""
    max_rounds: int = Field(default=30, ge=1, le=1000)
    """The most rounds that a plan proposes for a whole run."""
    max_seconds: PositiveFloat | None = None
    """A run that has researched for this long stops and writes a partial page."""

    plateau_overlap: Share = 0.6
    """Share of a web search's results seen in the round before at which it counts as a further fruitless round."""
    plateau_rounds: PositiveInt = 2
    """Fruitless rounds of web search that are allowed. One more ends the sub-question."""

    escalation_divergence: Share = 0.6
    """Above this divergence of a language model's searches from the plan, its run pauses and asks you."""
    related_similarity: Share = 0.5
    """Cosine from which text plainly bears on a question. Calibrated for the default embedder."""
    unrelated_similarity: Share = 0.1
    """Cosine up to which text is unrelated to a question. Calibrated for the default embedder."""
    repeated_similarity: Share = 0.9
    """Cosine from which a statement repeats another. Calibrated for the default embedder."""

    promote_score: Share = 0.8
    """The least quality score at which a page is published without review."""
    promote_part: Share = 0.6
    """The least that each part of the score must reach as well."""
