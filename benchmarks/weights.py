"""Fits the weights with which passages and sentences are chosen for an idea note, and prints them.

    python -m benchmarks.weights [NOTES.jsonl ...] [--folder FOLDER]

The weights maximise the chance of drawing, for each fact, a passage or sentence that holds it. The sentences depend on
the passages, so copy the first set into graphs/analysts/encoder/merit.py, and run again for statements.py.
"""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from app.wiring import open_encoders
from benchmarks.manual import Case, folder_and_cases
from domain.note import Note
from domain.settings import Settings
from graphs.analysts.encoder import planning
from graphs.analysts.encoder.meaning import Floats, Meaning
from graphs.analysts.encoder.pool import pooled
from graphs.analysts.encoder.statements import Statements
from tests.support.memory import MemoryCache, MemoryJournal
from tools.library import open_library

SHRINKAGE = 10  # chosen by cross-validation
Example = tuple[Mapping[str, Floats], np.ndarray]  # the signs, and for each fact the candidates that hold it


def example(case: Case, signs: Mapping[str, Floats], texts: Sequence[str]) -> Example:
    holders = np.array([case.facts_in([text]) for text in texts]).T
    return signs, holders[holders.any(axis=1)]


def fitted(examples: Sequence[Example]) -> dict[str, float]:
    names = list(examples[0][0])
    tables = [np.stack([signs[name] - signs[name].mean() for name in names], axis=1) for signs, _ in examples]
    spread = np.concatenate(tables).std(axis=0) + 1e-9
    weights = np.zeros(len(names))
    for _ in range(1000):
        slope = -2 * SHRINKAGE * weights
        for table, (_, holders) in zip(tables, examples, strict=True):
            odds = np.exp(table @ (weights / spread))
            wanted = holders * odds / (holders @ odds)[:, None]
            slope += (wanted.sum(axis=0) - len(holders) * odds / odds.sum()) @ table / spread
        weights += slope / (100 * len(examples))
    return dict(zip(names, (weights / spread).round(2).tolist(), strict=True))


def main() -> None:
    folder, cases = folder_and_cases(__doc__, "notes.jsonl")
    passages, sentences = [], []
    with tempfile.TemporaryDirectory() as scratch:
        settings, journal = Settings(state=Path(scratch)), MemoryJournal()
        library = open_library([str(folder)], settings, MemoryCache(), journal, lambda _: False)
        meaning = Meaning(open_encoders(settings), journal)
        for case in (case for case in cases if case.answers):
            pool = pooled(planning.concerns(Note.parse(case.question)), library, meaning)
            statements = Statements(pool, meaning)
            passages.append(example(case, pool.signs(), [hit.passage.text for hit in pool.hits]))
            sentences.append(example(case, statements.signs(), statements.texts))
    print("passages", fitted(passages), "sentences", fitted(sentences), sep="\n")


if __name__ == "__main__":
    main()
