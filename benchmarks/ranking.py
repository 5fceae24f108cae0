"""Which parts of the ranking earn their place on corpora that they were not fitted to.

    python -m benchmarks.ranking --manual NOTES.jsonl FOLDER [--manual NOTES.jsonl FOLDER ...] [--cache FOLDER]

Each figure is the share of a note's facts within 900 words. `plain` is the baseline to beat. `left out` chooses the
weights on all the other corpora, and each `without` does the same with one part missing. Indexes and vectors stay in
the cache.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.manual import Case, read_cases
from domain.note import Note
from domain.protocols import Library
from domain.settings import Settings
from graphs.tasks.note.concerns import drop_asides, split_concerns
from tests.support.memory import MemoryCache, MemoryJournal
from tools.encoders import load_encoders
from tools.index import CachedEncoders
from tools.library import open_library
from tools.retrieval import Scorer, best_first
from tools.retrieval.excerpts import Excerpt, label, place, preview
from tools.retrieval.ranking import WEIGHTS, rank
from tools.retrieval.scorer import Floats

WORDS = 900
GRID = (0.05, 0.1, 0.15, 0.25)
LEXICAL = ("keywords", "document", "length")


@dataclass(frozen=True)
class Trial:
    """One note's candidates, ready to be ranked by any weights."""

    texts: list[str]
    facts: list[list[bool]]
    features: Mapping[str, Floats]

    def score(self, weights: Mapping[str, float]) -> float:
        room, held = WORDS, {}
        for at in best_first(np.sum([weight * self.features[name] for name, weight in weights.items()], axis=0))[:50]:
            if self.texts[at] not in held and (cost := self.texts[at].count(" ") + 1) <= room:
                held[self.texts[at]] = self.facts[at]
                room -= cost
        return fmean(map(any, zip(*held.values(), strict=True))) if held else 0.0


def ours(case: Case, library: Library, scorer: Scorer) -> Trial:
    ranking = rank(library, scorer, drop_asides(split_concerns(Note.parse(case.question)), library, scorer))
    excerpts = [Excerpt.around(library.document(hit.source), hit.passage.number) for hit in ranking.hits]
    texts = [f"{excerpt.evidence().label} {excerpt.text}" for excerpt in excerpts]
    return Trial(texts, [case.facts_in([text]) for text in texts], ranking.features | {"cosine": ranking.cosines})


def plain(case: Case, library: Library, scorer: Scorer, size: int) -> float:
    """BM25's best paragraphs by cosine and BM25, with a little of their neighbours' and their document's scores."""
    note = Note.parse(case.question).prose
    hits = [hit for hit in library.search(note, size) if hit.passage.kind != "code"]
    raw = np.array([scorer.similarity([note], list(map(preview, hits)))[0], [hit.score for hit in hits]])
    own = (1, 0.35) @ ((raw - raw.mean(axis=1, keepdims=True)) / raw.std(axis=1, keepdims=True))
    at = dict(zip(map(place, hits), own.tolist(), strict=True))
    tops = {source: sum(sorted(v for (s, _), v in at.items() if s == source)[-3:]) / 3 for source in dict(at.keys())}
    around = [tops[source] + (at.get((source, n - 1), 0) + at.get((source, n + 1), 0)) / 2 for source, n in at]
    texts = [f"{label(hit)} {hit.passage.text}" for hit in hits]
    features = {"own": own, "around": np.array(around, np.float32)}
    return Trial(texts, [case.facts_in([text]) for text in texts], features).score({"own": 1, "around": 0.2})


def left_out(corpora: Mapping[str, list[Trial]], main: str, others: Sequence[str]) -> dict[str, list[float]]:
    """Each corpus's scores under the weights that do best on the others, of which each counts the same."""
    grid = [{main: 1.0, **dict(zip(others, values, strict=True))} for values in product(GRID, repeat=len(others))]
    rows = [{name: [trial.score(weights) for trial in own] for name, own in corpora.items()} for weights in grid]

    def fitted_without(name: str) -> dict[str, list[float]]:
        return max(rows, key=lambda row: sum(fmean(scores) for other, scores in row.items() if other != name))

    return {name: fitted_without(name)[name] for name in corpora}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--manual", nargs=2, type=Path, action="append", required=True, metavar=("NOTES", "FOLDER"))
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/sourcebook-benchmarks")
    parser.add_argument("--plain", type=int, default=1000, help="paragraphs that the baseline embeds; 0 skips it")
    options = parser.parse_args()
    scorer = Scorer(CachedEncoders(load_encoders(Settings()), options.cache))
    corpora: dict[str, list[Trial]] = {}
    baseline: dict[str, list[float]] = {}
    for notes, folder in options.manual:
        settings = Settings(state=options.cache / notes.stem)
        library = open_library([str(folder.resolve())], settings, MemoryCache(), MemoryJournal(), lambda _: False)
        cases = [case for case in read_cases([notes]) if case.answers]
        corpora[notes.stem] = [ours(case, library, scorer) for case in cases]
        if options.plain:
            baseline[notes.stem] = [plain(case, library, scorer, options.plain) for case in cases]
    figures = {
        "plain": baseline,
        "shipped": {name: [trial.score(WEIGHTS) for trial in own] for name, own in corpora.items()},
        "left out": left_out(corpora, "meaning", LEXICAL),
        "without context": left_out(corpora, "cosine", LEXICAL),
        **{f"without {one}": left_out(corpora, "meaning", [n for n in LEXICAL if n != one]) for one in LEXICAL},
    }
    for name, scores in figures.items():
        if every := [score for own in scores.values() for score in own]:
            each = ", ".join(f"{corpus} {fmean(own):.3f}" for corpus, own in scores.items())
            print(f"{name}: {fmean(every):.3f} of {len(every)}, {every.count(0)} empty ({each})")


if __name__ == "__main__":
    main()
