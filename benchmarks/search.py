"""How well and how fast the vault is searched.

    python -m benchmarks.search [FOLDER...]   the default search against BM25 and vectors alone
    python -m benchmarks.search --scale       the time of a search at 1,000 and at 10,000 pages

A FOLDER holds corpus.jsonl (id, title, text) and questions.jsonl (question, gold_docs). Without one, each section of
the manual is a note, to be found by its heading, which is left out of it. Tags are the names that notes share.
"""

import argparse
import json
import math
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.vault_scale import build_vault, invent
from domain.settings import Settings
from domain.tags import normalize_tags
from domain.text import terms
from tools.encoders import load_encoders
from tools.index import CachedEncoders
from tools.wiki import WikiSearch
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape_line
from vault.store import Vault

Corpus = dict[str, tuple[str, str]]  # by id: the title and the Markdown
Questions = list[tuple[str, set[str]]]

TOP = 10
_NAME = re.compile(r"[A-Z][\w'-]+(?: (?:of |the )?[A-Z][\w'-]+)*")


def from_folder(folder: Path) -> tuple[Corpus, Questions]:
    corpus, questions = (
        [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").split("\n") if line]
        for name in ("corpus.jsonl", "questions.jsonl")
    )
    notes = {row["id"]: (row["title"], escape_line(row["text"])) for row in corpus}
    return notes, [(row["question"], set(row["gold_docs"])) for row in questions if row["gold_docs"]]


def from_manual() -> tuple[Corpus, Questions]:
    corpus, questions = {}, []
    for file in sorted((Path(__file__).parents[1] / "docs").glob("*.md")):
        opening, *parts = re.split(r"(?m)^## (.+)\n", file.read_text(encoding="utf-8"))
        title = opening.partition("\n")[0].lstrip("# ")
        for number, (heading, text) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            corpus[f"{file.stem}-{number}"] = (title, text)
            questions.append((f"{heading} ({title})", {f"{file.stem}-{number}"}))
    return corpus, questions


def write_notes(corpus: Corpus, root: Path) -> None:
    names = {key: normalize_tags(filter(terms, [title, *_NAME.findall(text)])) for key, (title, text) in corpus.items()}
    uses = Counter(name for found in names.values() for name in found)
    root.mkdir(parents=True)
    for key, (title, text) in corpus.items():
        tags = [name for name in names[key] if uses[name] > 1][:5]
        (root / f"{key}.md").write_text(frontmatter.render({"title": title, "tags": tags}) + text, encoding="utf-8")


def open_index(folder: Path, cache: Path) -> WikiSearch:
    settings = Settings(vault=folder / "vault", state=folder / "state", encoder_threads=1)
    return WikiSearch(Vault(settings), CachedEncoders(load_encoders(settings), cache, settings.reranker), settings)


def rankers(index: WikiSearch) -> dict[str, Callable[[str], list[str]]]:
    def paths(sources: list[str]) -> list[str]:
        return [place.path for source in sources[:TOP] for place in index.files.places([source])]

    def vectors(query: str) -> list[str]:
        return paths(
            list(index.files.rank(index.encoders.embedder_name, index.encoders.embed([query])[0], (), 3 * TOP))
        )

    def default(query: str) -> list[str]:
        return [result.page for result in index.search(query, TOP)]

    return {"BM25": lambda query: paths(list(index.keywords(query))), "vectors": vectors, "default": default}


def measure(rank: Callable[[str], list[str]], questions: Questions) -> tuple[float, float]:
    """nDCG and recall of the first ten."""
    gains, recalls = [], []
    for question, gold in questions:
        places = [place for place, path in enumerate(rank(question)[:TOP]) if Path(path).stem in gold]
        ideal = sum(1 / math.log2(place + 2) for place in range(min(len(gold), TOP)))
        gains.append(sum(1 / math.log2(place + 2) for place in places) / ideal)
        recalls.append(len(places) / len(gold))
    return mean(gains), mean(recalls)


def compare(name: str, corpus: Corpus, questions: Questions, folder: Path, cache: Path) -> bool:
    write_notes(corpus, folder / "vault")
    index = open_index(folder, cache)
    index.reindex()
    scores = {method: measure(rank, questions) for method, rank in rankers(index).items()}
    with index.files.database.writing() as db:
        db.execute("delete from tags")
    scores["default without tags"] = measure(rankers(index)["default"], questions)
    print(f"{name}: {len(corpus)} notes, {len(questions)} queries", *index.warnings, sep="\n")
    for method, (gain, recall) in scores.items():
        print(f"  {method:22} nDCG@{TOP} {gain:.3f}   recall@{TOP} {recall:.3f}", flush=True)
    return not index.warnings and scores["default"][0] >= max(scores["BM25"][0], scores["vectors"][0])


def _timed_search(settings: Settings, number: int, pages: int) -> tuple[float, float]:
    """Seconds of CPU and of wall time, for a whole request with nothing cached: a page's name and one of its tags."""
    draft = invent(number, pages // 5).draft
    cpu, wall = time.process_time(), time.perf_counter()
    index = WikiSearch(Vault(settings), load_encoders(settings), settings)
    results = index.search(f"{draft.title} {draft.tags[0]}")
    spent = time.process_time() - cpu, time.perf_counter() - wall
    if index.warnings or index.unembedded or draft.title not in [result.title for result in results]:
        raise SystemExit(f"The search for {draft.title} failed. {' '.join(index.warnings)}")
    return spent


def _fill(index: WikiSearch, pages: int) -> None:
    """The pages are in made-up words, so random vectors stand in for theirs. Queries go through the real encoders."""
    build_vault(index.settings, pages)
    index.files.synchronize()
    sources = index.files.unembedded(embedder := index.encoders.embedder_name)
    vectors = np.random.default_rng(0).normal(size=(len(sources), index.encoders.embed(["width"]).shape[1]))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index.files.put_vectors(embedder, dict(zip(sources, vectors, strict=True)))


def scale(folder: Path, cache: Path, sizes: list[int]) -> bool:
    settings = {}
    for size in sizes:
        _fill(index := open_index(folder / str(size), cache), size)
        settings[size] = index.settings
    # Taking turns spreads any other load over both.
    rounds = [[_timed_search(settings[size], number, size) for size in sizes] for number in range(11)]
    ratios = []
    for number, clock in enumerate(("CPU", "wall")):
        first, second = (median(each[size][number] for each in rounds) for size in (0, 1))
        ratios.append(second / first)
        print(f"{clock}: {first:.3f} s at {sizes[0]} pages, {second:.3f} s at {sizes[1]}; ratio {second / first:.2f}")
    return max(ratios) <= 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--scale", action="store_true")
    parser.add_argument("--sizes", nargs=2, type=int, default=[1_000, 10_000], help="pages, for --scale")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the encoders' outputs between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work, cache = Path(scratch), options.cache or Path(scratch, "cache")
        if options.scale:
            return int(not scale(work, cache, options.sizes))
        sets = [(folder.name, *from_folder(folder)) for folder in options.folders] or [("manual", *from_manual())]
        held = [compare(*each, work / str(number), cache) for number, each in enumerate(sets)]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
