"""Prints each passage that is masked in the HTML manuals of the named folders, and what masking costs.

python -m benchmarks.masking /usr/share/doc/git-doc
"""

import sys
import time
from contextlib import suppress
from pathlib import Path

from domain.errors import UnreadableError
from tools.reading.content import Raw
from tools.reading.documents import build_document
from tools.reading.formats import HTML, extract
from tools.reading.masking import MASK, mask_document


def measure(folder: Path) -> None:
    started, documents = time.process_time(), []
    for page in sorted(folder.rglob("*.html")):
        with suppress(UnreadableError):
            content = extract(HTML, Raw(page.read_bytes(), page.name, None, 50_000_000, "too large"))
            documents.append(build_document(content, page.name, page.stem))
    read = time.process_time()
    masked = list(map(mask_document, documents))
    seconds = f"reading {read - started:.1f} s, masking {time.process_time() - read:.1f} s"
    changed = 0
    for before, after in zip(documents, masked, strict=True):
        for old, new in zip(before.passages, after.passages, strict=True):
            if old.text != new.text:
                changed, start = changed + 1, new.text.index(MASK)
                print(f"  {before.origin}: {old.text[max(0, start - 40) : start]!r} {old.text[start : start + 40]!r}")
    print(f"{folder}: {changed} of {sum(len(each.passages) for each in documents)} passages; {seconds}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        measure(Path(name))
