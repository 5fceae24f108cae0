"""Start-up time of simple commands, each against another: python benchmarks/startup.py

The figures are medians of CPU time, taken in turns, so that other work on the machine does not decide them.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

LIBRARY = str(Path(__file__).parents[1] / "examples" / "library")
TURNS = 7
TARGETS = [  # a command, another, and the most that their ratio may be
    ("--help", "importing LangGraph", 0.3),
    ("runs", "importing LangGraph", 0.7),
    ("sources read --run", "runs", 1),
    ("sources read --source", "runs", 1),
]


def python(arguments: list[str], home: str, status: int = 0) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SOURCEBOOK_")}
    environment = inherited | {"SOURCEBOOK_VAULT": f"{home}/vault", "SOURCEBOOK_STATE": f"{home}/state"}
    done = subprocess.run([sys.executable, *arguments], cwd=home, env=environment, capture_output=True)
    if done.returncode != status:
        sys.exit(done.stderr.decode())
    return done.stdout


def cpu_seconds(arguments: list[str], home: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    python(arguments, home)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def commands(home: str) -> dict[str, list[str]]:
    """Starts a run that waits for its researcher."""
    research = ["research", "What is a U-value?", "--researcher", "agent", "--source", LIBRARY, "--yes", "--json"]
    run = json.loads(python(["-m", "app", *research], home, status=3))["id"]
    read = ["-m", "app", "sources", "read", "Home insulation.md"]
    return {
        "importing LangGraph": ["-c", "import langgraph.graph"],
        "--help": ["-m", "app", "--help"],
        "sources read --run": [*read, "--run", run],
        "runs": ["-m", "app", "runs"],
        "sources read --source": [*read, "--source", LIBRARY],
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        named = commands(home)
        turns = [{name: cpu_seconds(command, home) for name, command in named.items()} for _ in range(1 + TURNS)][1:]
    missed = False
    for command, other, most in TARGETS:
        ratio = median(turn[command] / turn[other] for turn in turns)
        print(f"sourcebook {command}: {ratio:.2f} of {other} (target {most}){' MISSED' * (ratio > most)}")
        missed |= ratio > most
    return missed


if __name__ == "__main__":
    sys.exit(main())
