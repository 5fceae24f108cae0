"""How many planted errors does code alone stop, and how many of their sound twins does it refuse?

    python -m benchmarks.planted [ROWS]

The rows are model-labelled, over Debian's postgresql-doc-15. Their references follow the way that it is read.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.manual import DATA, MANUAL
from domain.note import Note
from domain.plan import Plan
from domain.problem import WHOLE_PAGE
from domain.run import Json, Request
from domain.settings import Settings
from service.wiring import build_context
from tests.support.memory import MemoryCache, MemoryJournal
from tools.draft import Checked, Context
from tools.draft.citing import note_as_document

FATES = ("error", "marked", "passed")


def check(settings: Settings, row: Json, draft: str) -> Checked:
    request = Request(note="-", sources=[str(MANUAL / name) for name in row["sources"]])
    bench = build_context(request, settings, MemoryJournal(), MemoryCache())
    for name in row["sources"]:
        bench.lookup.read(name)
    note = note_as_document(Note.parse(row.get("note", "A question.")), {})
    return bench.checker.check(draft, Context(note, Plan.proposed({"questions": ["Why?"]}), trusted=True))


def fate(checked: Checked) -> str:
    if any(problem.text != WHOLE_PAGE for problem in checked.feedback.problems):
        return "error"
    return "marked" if any(note.startswith("Marked") for note in checked.feedback.notes) else "passed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="?", default="planted_held_out.jsonl", help="a file in benchmarks/data")
    parser.add_argument("--verbose", action="store_true", help="print each statement that was judged wrongly")
    options = parser.parse_args()
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(vault=Path(home, "vault"), state=Path(home, "state"))
        for row in map(json.loads, (DATA / options.rows).read_text(encoding="utf-8").splitlines()):
            for version, kind in (("planted", row["kind"]), ("sound", "sound")):
                checked = check(settings, row, row[version])
                fates[kind][found := fate(checked)] += 1
                if options.verbose and found == ("error" if version == "sound" else "passed"):
                    print(kind, found, repr(row[version]), [problem.reason for problem in checked.feedback.problems])
    print("| Kind | " + " | ".join(FATES) + " |")
    for kind, counts in fates.items():
        print(f"| {kind} | " + " | ".join(str(counts[name]) for name in FATES) + " |")


if __name__ == "__main__":
    main()
