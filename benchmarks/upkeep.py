"""The CPU time of an upkeep pass over a small and a large vault, with nothing changed and with one file changed.

    python -m benchmarks.upkeep [SMALL LARGE]

Each page cites a file of its own. It fails if an idle pass opens a document, if it grows faster than the vault, or if
a changed file costs over three times as much in the large vault as in the small one.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.vault_scale import build_vault, invent
from domain.settings import Settings
from features.upkeep.chores import do_chores
from service.services import Services

_ROUNDS = 9
_opened: list[str] = []


def _open_services(home: Path, pages: int) -> Services:
    (library := home / "library").mkdir(parents=True)
    for number in range(pages):
        source = invent(number, pages // 5).documents[0]
        text = "\n\n".join([f"# {source.title}", *(passage.text for passage in source.passages)])
        (library / f"{number}.md").write_text(text, encoding="utf-8")
    settings = Settings(vault=home / "vault", state=home / "state", sources=[str(library)])
    build_vault(settings, pages, library)
    return Services(settings)


def _time_pass(services: Services, changes: int) -> float:
    """Seconds of CPU, git's included."""
    start = sum(os.times()[2:4]) + time.process_time()
    if len(done := do_chores(services)) != changes:
        raise SystemExit(f"Expected {changes} pages to change: {done}")
    return sum(os.times()[2:4]) + time.process_time() - start


def _measure(home: Path, pages: int) -> tuple[float, float, int]:
    services = _open_services(home, pages)
    first = _time_pass(services, 0)
    _opened.clear()
    idle = median(_time_pass(services, 0) for _ in range(_ROUNDS))
    opened = sum(path.startswith(str(home)) and path.endswith(".md") for path in _opened)
    changed = []
    for number in range(_ROUNDS):
        file = home / "library" / f"{number}.md"
        file.write_text(file.read_text(encoding="utf-8").rpartition("\n\n")[0], encoding="utf-8")
        changed.append(_time_pass(services, 1))
    print(
        f"{pages} pages: first pass {first:.2f} s; idle {idle:.3f} s, opening {opened} documents; "
        f"one changed file {median(changed):.3f} s"
    )
    return idle, median(changed), opened


def main(small: int = 100, large: int = 1_000) -> int:
    sys.addaudithook(lambda event, arguments: _opened.append(str(arguments[0])) if event == "open" else None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        few, many = (_measure(Path(folder, str(size)).resolve(), size) for size in (small, large))
    print(f"ratios: idle {many[0] / few[0]:.1f}, one changed file {many[1] / few[1]:.1f}")
    return int(bool(few[2] or many[2]) or many[0] / few[0] > large / small or many[1] / few[1] > 3)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
