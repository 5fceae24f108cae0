"""Start-up time of simple commands, against importing LangGraph: python benchmarks/startup.py

The figures are medians of CPU time, taken in turns, so that other work on the machine does not decide them.
"""

import os
import resource
import subprocess
import sys
import tempfile
from statistics import median

BASELINE = ("-c", "import langgraph.graph")
TARGETS = {("-m", "app", "--help"): 0.3, ("-m", "app", "runs"): 0.7}


def cpu_seconds(arguments: tuple[str, ...], home: str) -> float:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SOURCEBOOK_")}
    environment = inherited | {"SOURCEBOOK_VAULT": f"{home}/vault", "SOURCEBOOK_STATE": f"{home}/state"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], cwd=home, env=environment, stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        turns = [{command: cpu_seconds(command, home) for command in (BASELINE, *TARGETS)} for _ in range(6)]
    ratios = {command: median(turn[command] / turn[BASELINE] for turn in turns[1:]) for command in TARGETS}
    for command, ratio in ratios.items():
        print(f"sourcebook {command[-1]}: {ratio:.2f} of importing LangGraph (target {TARGETS[command]})")
    return any(ratio > TARGETS[command] for command, ratio in ratios.items())


if __name__ == "__main__":
    sys.exit(main())
