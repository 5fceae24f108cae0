from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from domain.settings.base import Group

Share = Annotated[float, Field(ge=0, le=1)]


class MethodSettings(Group):
    """The research method"""

    search_before_approval: bool = True
    """Whether planning may make one broad web search. When off, nothing is sent before you approve."""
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
    """Share of a round's results seen in the round before at which the query is reworded."""
    plateau_rounds: PositiveInt = 2
    """Rounds without a new fact before the kind of source changes. One more ends the sub-question."""
    irrelevant_results: PositiveInt = 3
    """Irrelevant results in a row that force a new query."""
    refuted_share: Share = 0.5
    """Re-plan once when more than this share of the claims fails verification."""
    unmet_share: Share = 0.3
    """Make one more targeted loop when more than this share of the success criteria is unmet."""

    exploring_coverage: Share = 0.6
    """Below this coverage a run is exploring, and adds rounds for uncovered subjects."""
    correcting_divergence: Share = 0.4
    """Above this divergence a run switches its search strategy."""
    escalation_divergence: Share = 0.6
    """Above this divergence a run pauses and asks you."""
    switch_gain: Share = 0.02
    """Two strategy switches that lower divergence by less than this also pause the run."""
    converging_coverage: Share = 0.8
    """A run may stop early from this coverage on, given the next two."""
    converging_divergence: Share = 0.35
    """The most divergence at which a run stops early."""
    converging_credibility: float = 2.5
    """The least credibility at which a run stops early."""
    related_similarity: Share = 0.5
    """Cosine from which text plainly bears on a question. Calibrated for the default embedder."""
    unrelated_similarity: Share = 0.1
    """Cosine up to which text is unrelated to a question. Calibrated for the default embedder."""
    repeated_similarity: Share = 0.9
    """Cosine from which a statement repeats another. Calibrated for the default embedder."""

    min_progress: Share = 0.15
    """A round or an answer that bears less than this on its sub-question is a hop or a skip."""
    min_novelty: Share = 0.05
    """Rounds in a row that add less new information than this are overthinking."""
    promote_score: Share = 0.8
    """The least quality score at which a page is published without review."""
    promote_part: Share = 0.6
    """The least that each part of the score must reach as well."""
    rollback_score: Share = 0.6
    """Below this score a draft is investigated again."""
    max_rollbacks: int = Field(default=2, ge=0)
    """How often that happens before you are asked."""
    min_faithfulness: Share = 0.5
    """Below this, other sources are sought."""
    min_citation_quality: Share = 0.4
    """Below this, each quote goes through the consensus check."""
    min_freshness: Share = 0.5
    """Below this, the sources are read again."""
    max_coherence_drop: Share = 0.3
    """An update that lowers a page's coherence by more than this waits for review."""
