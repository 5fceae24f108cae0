"""How often search alone is right when it checks a document: `python -m benchmarks.factcheck CLAIMS.jsonl START:END`.

Each row has a `claim`, the text of its `source`, a `label` and an `original_label`. Ten claims make a document, and
their sources its folder. `contradicted` counts as right only where the original label says that the source refutes it.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from features.factchecks import Upload, read_report, start_check
from service.config import load_settings
from service.runs.advance import advance
from service.services import Services


def check_claims(services: Services, rows: list[dict], folder: Path) -> list[str]:
    """Return a verdict for each row. A claim of several sentences is supported only if all of them are."""
    folder.mkdir()
    for number, row in enumerate(rows):
        (folder / f"source {number}.txt").write_text(row["source"].replace("\n", "\n\n"), encoding="utf-8")
    upload = Upload("claims.txt", "\n\n".join(row["claim"] for row in rows).encode())
    run = start_check(services, upload, [str(folder)], "encoders", skip_links=True)
    advance(services, run.id)
    report, verdicts = read_report(services, services.runs.get(run.id)), []
    for paragraph in report.document.paragraphs:
        found = {report.findings[each.number].verdict for each in paragraph.sentences if each.number in report.findings}
        verdicts.append("contradicted" if "contradicted" in found else found.pop() if len(found) == 1 else "uncertain")
    return verdicts


def main(file: str, span: str) -> None:
    rows = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    rows, given, right = rows[slice(*map(int, span.split(":")))], Counter[str](), Counter[str]()
    # A claim may have several rows, each labelled for its own source, so those must not share a folder.
    documents: list[list[dict]] = []
    for row in rows:
        has_room = (each for each in documents if len(each) < 10 and all(row["claim"] != o["claim"] for o in each))
        if (document := next(has_room, None)) is None:
            documents.append(document := [])
        document.append(row)
    with tempfile.TemporaryDirectory() as home:
        services = Services(load_settings(vault=f"{home}/vault", state=f"{home}/state"))
        for number, document in enumerate(documents):
            for row, verdict in zip(document, check_claims(services, document, Path(home, str(number))), strict=True):
                is_refuted = row["original_label"].startswith("refute")
                is_right = {"supported": row["label"] == "supported", "contradicted": is_refuted}.get(verdict)
                given[verdict] += 1
                right[verdict] += bool(is_right)
                if is_right is False:
                    print(f"Wrongly {verdict} ({row['original_label']}): {row['claim']}")
    print(f"{len(rows)} claims, {sum(row['label'] == 'supported' for row in rows)} of them supported: {dict(given)}")
    for verdict in ("supported", "contradicted"):
        print(f"{verdict}: {right[verdict]} of {given[verdict]} right")
    print(f"{time.process_time() / len(rows):.2f} CPU seconds for each claim")


if __name__ == "__main__":
    main(*sys.argv[1:])
