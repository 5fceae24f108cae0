"""What reading PDFs costs, against poppler's `pdftotext`, which must be installed.

    python -m benchmarks.pdfs FOLDER...

Prints the CPU time of both for the folders' PDFs, each the least of three tries. Ours is that from a file's bytes to
its passages, in a worker that has started. Scans and locked files are left out. Exits 1 when the ratio is over 2.
"""

import gc
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from tools.reading.content import Raw
from tools.reading.documents import build_document
from tools.reading.formats import PDF, extract

BAR = 2


def time_poppler(path):
    started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["pdftotext", "-q", path, os.devnull], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - started


def time_reader(path):
    started = time.process_time()
    build_document(extract(PDF, Raw(path.read_bytes(), path.name, None, 50_000_000, "")), str(path), path.stem)
    return time.process_time() - started


def has_text(path):
    return bool(subprocess.run(["pdftotext", "-q", path, "-"], capture_output=True).stdout.strip())


def main(folders):
    paths = [path for folder in folders for path in sorted(Path(folder).glob("*.pdf")) if has_text(path)]
    if not paths:
        sys.exit("Name a folder that holds PDFs with text.")
    gc.set_threshold(20_000)  # as a worker does
    ours, theirs = (sum(min(timer(path) for _ in range(3)) for path in paths) for timer in (time_reader, time_poppler))
    print(f"{len(paths)} files: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f} times")
    return int(ours / theirs > BAR)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
