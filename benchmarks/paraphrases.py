"""How many faithful and subtly wrong paraphrases of a single quote the verifier keeps, with no language model.

The sentences in data/paraphrases.jsonl are made up and model-labelled.

    python -m benchmarks.paraphrases
"""

import json
import sys
from pathlib import Path

from domain.settings import Settings
from tools.draft import Verifier
from tools.encoders import load_encoders

DATA = Path(__file__).parent / "data" / "paraphrases.jsonl"
FAITHFUL_AT_LEAST, WRONG_AT_MOST = 0.85, 0.05


def share_kept(verifier: Verifier, rows: list[dict[str, str]], column: str) -> float:
    """Prints each mistake on the way."""
    kept = 0
    for row in rows:
        judgement = verifier.verify_text(row[column], row["quote"])
        supported = judgement.verdict == "supported"
        kept += supported
        if supported != (column == "faithful"):
            print(f"{'kept' if supported else 'lost'}: {row[column]} ({judgement.reason or row['fault']})")
    return kept / len(rows)


def main() -> int:
    settings = Settings()
    verifier = Verifier(load_encoders(settings), settings)
    rows = [json.loads(line) for line in DATA.read_text("utf-8").splitlines()]
    faithful, wrong = (share_kept(verifier, rows, column) for column in ("faithful", "wrong"))
    print(f"{len(rows)} quotes: {faithful:.1%} of faithful paraphrases kept, {wrong:.1%} of wrong ones")
    return 0 if faithful >= FAITHFUL_AT_LEAST and wrong <= WRONG_AT_MOST else 1


if __name__ == "__main__":
    sys.exit(main())
