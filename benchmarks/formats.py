"""What ten times the size costs to read, in each format.

    python -m benchmarks.formats

Prints the CPU time for 8,000 sentences against that for 800, each the least of three tries. Exits 1 when a ratio is
over 15.
"""

import json
import sys
import time

from pptx import Presentation

from tests.support import files, formats
from tools.reading.content import Raw
from tools.reading.documents import build_document
from tools.reading.formats import detect_format, extract

BAR = 15


def each(template, sentences):
    return "".join(template.format(sentence) for sentence in sentences)


def groups(sentences, size):
    return [sentences[start : start + size] for start in range(0, len(sentences), size)]


def deck(sentences):
    slides = Presentation()
    for group in groups(sentences, 20):
        slides.slides.add_slide(slides.slide_layouts[1]).placeholders[1].text = "\n".join(group)
    return formats.saved(slides)


WRITERS = {
    "csv": lambda sentences: each("{},1,2\n", sentences).encode(),
    "xlsx": lambda sentences: formats.xlsx({f"A{row}": text for row, text in enumerate(sentences, 6)}),
    "pptx": deck,
    "epub": lambda sentences: formats.epub(each("<p>{}</p>", sentences)),
    "odt": lambda sentences: formats.odf(each("<text:p>{}</text:p>", sentences)),
    "docx": lambda sentences: files.docx(*map(files.word_paragraph, sentences)),
    "pdf": lambda sentences: files.pdf(*(files.pdf_lines(*group) for group in groups(sentences, 40))),
    "mbox": lambda sentences: formats.mbox(*(formats.eml(text="\n".join(group)) for group in groups(sentences, 20))),
    "srt": lambda sentences: each("1\n00:00:01,000 --> 00:00:02,000\n{}\n\n", sentences).encode(),
    "rst": lambda sentences: each("{}\n\n", sentences).encode(),
    "ipynb": lambda sentences: json.dumps(
        {"cells": [{"cell_type": "markdown", "source": group} for group in groups(sentences, 10)]}
    ).encode(),
    "py": lambda sentences: each("# {}\ndef fire():\n    pass\n", sentences).encode(),
}


def seconds(suffix, count):
    sentences = [f"Kiln number {number} was heated slowly over one whole night." for number in range(count)]
    raw, times = Raw(WRITERS[suffix](sentences), f"a.{suffix}", None, 50_000_000, ""), []
    for _ in range(3):
        started = time.process_time()
        build_document(extract(detect_format(raw, ""), raw), raw.name, "a")
        times.append(time.process_time() - started)
    return min(times)


def main():
    ratios = []
    for suffix in WRITERS:
        small, large = seconds(suffix, 800), seconds(suffix, 8000)
        ratios.append(large / small)
        print(f"{suffix}: {large:.2f} s, {ratios[-1]:.1f} times", flush=True)
    return int(max(ratios) > BAR)


if __name__ == "__main__":
    sys.exit(main())
