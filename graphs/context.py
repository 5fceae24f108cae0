"""The tools that a run's nodes use. None of them is part of the checkpointed state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from domain.errors import InputError
from domain.protocols import Cache, Encoders, Journal, Library
from domain.run import RunKind
from domain.settings import Settings
from domain.skill import Skill
from domain.source import Document
from domain.task import Planner, Searcher
from tools.draft import Checker
from tools.lookup import Lookup
from tools.model import LanguageModel
from tools.retrieval.scorer import Floats, Scorer, can_embed
from tools.verify import ConflictDetector
from vault.store import Vault


@dataclass(frozen=True)
class RunContext:
    settings: Settings
    journal: Journal
    cache: Cache
    planner: Planner
    searcher: Searcher
    library: Library
    encoders: Encoders
    detector: ConflictDetector
    vault: Vault
    ratings: Mapping[str, float]  # the user's credibility table
    skills: Mapping[str, Skill]
    guidance: str  # the user's identity, method, memory and skill
    lookup: Lookup
    checker: Checker
    model: LanguageModel | None
    kind: RunKind = "synthesis"
    answer_only: bool = False
    captures: dict[str, Document] = field(default_factory=dict)  # by path; a long one is slow to read again

    def require_model(self) -> LanguageModel:
        if not self.model:
            raise InputError("A language model began this run. Set SOURCEBOOK_MODEL again, and resume the run.")
        return self.model

    def similarity(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        """Return each row's cosine with each column, or their share of common words if the embedder cannot help."""
        sample = " ".join(text[:200] for text in (*rows[:5], *columns[:5]))
        return Scorer(self.encoders, self.journal, embeds=can_embed(self.encoders, sample)).similarity(rows, columns)
