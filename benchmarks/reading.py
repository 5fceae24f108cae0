"""How well and how fast a folder is read.

    python benchmarks/reading.py FOLDER [--verbose]

Reports skipped files, garbled characters, and CPU time against merely parsing the HTML. If the folder has a
gold.jsonl, each row names a `file` and gives its main `text`, or snippets that it must hold (`with`) and must not
(`without`). F1 is over four-word shingles, as in Zyte's article extraction benchmark. Exits 1 when F1 is under 0.93
or a character is garbled.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from lxml import etree

from domain.errors import UnreadableError
from domain.settings import Settings
from domain.source import Document
from domain.text import squeeze
from tools.reading import read_file
from tools.reading.formats import READABLE_SUFFIXES

F1_BAR = 0.93
# Replacement, control and private characters, unsplit ligatures, and UTF-8 read as Windows-1252.
GARBLED = re.compile("[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufb00-\ufb06]|[ÃÂ][\xa0-\xbf]|â€")


def full_text(document: Document | None) -> str:
    """The passages, with each heading where it first applies."""
    parts: list[str] = []
    previous: tuple[str, ...] = ()
    for passage in document.passages if document else ():
        parts += [*(heading for heading in passage.headings if heading not in previous), passage.text]
        previous = passage.headings
    return squeeze(" ".join(parts))


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def precision_and_recall(text: str, gold: str) -> tuple[float, float]:
    found, wanted = shingles(text), shingles(gold)
    shared = (found & wanted).total()
    return shared / found.total(), shared / wanted.total()


def read_all(paths: list[Path]) -> dict[str, Document]:
    documents, settings = {}, Settings()
    for path in paths:
        try:
            documents[path.name] = read_file(path, settings)
        except UnreadableError as error:
            print(f"skipped {path.name}: {error}")
    return documents


def parsing_seconds(paths: list[Path]) -> float:
    started = time.process_time()
    for path in paths:
        etree.fromstring(path.read_bytes() or b" ", etree.HTMLParser())
    return time.process_time() - started


def score(gold: Path, documents: dict[str, Document], verbose: bool) -> float:
    pairs, snippets = [], []
    for row in map(json.loads, gold.read_text(encoding="utf-8").splitlines()):
        text = full_text(documents.get(row["file"]))
        checks = [(snippet, key == "with") for key in ("with", "without") for snippet in row.get(key) or []]
        wrong = [snippet for snippet, wanted in checks if (squeeze(snippet) in text) != wanted]
        snippets += [snippet not in wrong for snippet, _ in checks]
        pairs += [precision_and_recall(text, row["text"])] if row.get("text") else []
        if verbose:
            print(row["file"], "precision {:.2f}, recall {:.2f}".format(*pairs[-1]) if row.get("text") else wrong)
    precision, recall = map(fmean, zip(*pairs or [(1, 1)], strict=True))
    f1 = 2 * precision * recall / (precision + recall or 1)
    print(f"main text of {len(pairs)} pages: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")
    print(f"snippets right: {sum(snippets)} of {len(snippets)}")
    return f1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print each page's score")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.iterdir() if path.suffix.lower() in READABLE_SUFFIXES)
    started = time.process_time()
    documents = read_all(paths)
    seconds = time.process_time() - started
    passages = sum(len(document.passages) for document in documents.values())
    print(f"read {len(documents)} of {len(paths)} files, {passages} passages, in {seconds:.1f} s of CPU")
    if paths and all("htm" in path.suffix for path in paths):
        print(f"against parsing alone: {seconds / parsing_seconds(paths):.1f} times")
    garbled = sum(len(GARBLED.findall(document.title + full_text(document))) for document in documents.values())
    print(f"garbled characters: {garbled}")
    gold = options.folder / "gold.jsonl"
    return int((gold.exists() and score(gold, documents, options.verbose) < F1_BAR) or garbled > 0)


if __name__ == "__main__":
    sys.exit(main())
