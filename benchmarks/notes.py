"""How good the page for an idea note is, by whole runs with no language model.

    python -m benchmarks.notes [NOTES.jsonl ...] [--folder FOLDER]

`facts` is the share of a note's facts that its page holds, and `focus` the share of the page's words that come from
the documents with those facts. By default the notes are the second of the two sets in `data/`.
"""

import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.manual import folder_and_cases
from benchmarks.speed import open_services, research


def main() -> None:
    folder, cases = folder_and_cases(__doc__, "held_out_notes.jsonl")
    figures: dict[str, list[float]] = {name: [] for name in ("facts", "focus", "published", "abstained")}
    with tempfile.TemporaryDirectory() as scratch:
        services = open_services(Path(scratch))
        for case in cases:
            run = research(services, case.question, folder).run
            if not case.answers:
                figures["abstained"].append(run.outcome == "no_evidence")
                continue
            cited = [claim for claim in run.claims if claim.evidence]
            from_gold = [Path(c.evidence[0].origin).name in case.gold_docs for c in cited for _ in c.text.split()]
            figures["facts"].append(fmean(case.facts_in(claim.text for claim in run.claims)))
            figures["focus"].append(fmean(from_gold or [0]))
            figures["published"].append(run.outcome in ("created", "updated"))
            print(f"{case.id}: facts {figures['facts'][-1]:.2f}, {run.outcome or run.reasons}", flush=True)
    print(", ".join(f"{name} {fmean(values):.3f} of {len(values)}" for name, values in figures.items() if values))


if __name__ == "__main__":
    main()
