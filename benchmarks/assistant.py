"""What an assistant waits for over MCP, as ratios: python -m benchmarks.assistant [FOLDER]

It talks to a real `sourcebook mcp`. Times are the server's CPU time, so that other work on the machine does not decide
them, and are read from /proc, so it needs Linux. The queries are the first sentences of the notes in data/notes.jsonl.
They are about the PostgreSQL manual, which is the default folder.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.manual import MANUAL
from benchmarks.startup import cpu_seconds
from domain.text import sentences

NOTES = Path(__file__).with_name("data") / "notes.jsonl"
TURNS, DRAFTS, STATEMENTS = 7, 3, 50


class Session:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def request(self, method: str, **params: Any) -> str:
        self.send(id=1, method=method, params=params)
        return self._process.stdout.readline()

    def call(self, tool: str, **arguments: Any) -> str:
        result = json.loads(self.request("tools/call", name=tool, arguments=arguments))["result"]
        if result.get("isError"):
            sys.exit(result["content"][0]["text"])
        return result["content"][0]["text"]

    def read_clock(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def time(self, tool: str, **arguments: Any) -> float:
        started = self.read_clock()
        self.call(tool, **arguments)
        return self.read_clock() - started


@contextmanager
def connect(folder: str, home: str) -> Iterator[Session]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SOURCEBOOK_")}
    environment = inherited | {"SOURCEBOOK_VAULT": f"{home}/vault", "SOURCEBOOK_STATE": f"{home}/state"}
    environment["SOURCEBOOK_LOG_LEVEL"] = "warning"
    command, pipe = [sys.executable, "-m", "app", "mcp", "--source", folder], subprocess.PIPE
    with subprocess.Popen(command, cwd=home, env=environment, stdin=pipe, stdout=pipe, text=True) as process:
        session, client = Session(process), {"name": "benchmark", "version": "1"}
        session.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        session.send(method="notifications/initialized")
        try:
            yield session
        finally:
            process.kill()


def measure_start(folder: str, home: str) -> tuple[float, int]:
    """Return the time until the list of tools, in imports of LangGraph, and the list's bytes."""
    with connect(folder, home) as session:
        size, seconds = len(session.request("tools/list").encode()), session.read_clock()
    return seconds / cpu_seconds(["-c", "import langgraph.graph"], home), size


def measure_check(session: Session, queries: list[str]) -> tuple[float, float]:
    """Return the seconds of one search, and of the check of a draft none of whose statements was seen before."""
    while "still to be read" in session.call("search_sources", queries=["a first search indexes the folder"]):
        pass
    plan = {"questions": queries[:3]}
    run = json.loads(session.call("start_research", note=queries[0], researcher="agent", plan=plan, auto_approve=True))
    searches = [session.time("search_sources", queries=[query], run_id=run["id"]) for query in queries]
    found = "\n".join(session.call("search_sources", queries=[query], run_id=run["id"], limit=10) for query in queries)
    passages = dict(re.findall(r"(?m)^(\[\^\S+\]) ([A-Z].{60,})", found))
    lines = [f"In short, {sentences(text)[0]}{ref}" for ref, text in passages.items()]
    if len(lines) < 5 + DRAFTS * STATEMENTS:
        sys.exit(f"The searches found only {len(lines)} passages of prose. Name a larger folder.")
    session.call("check_draft", run_id=run["id"], draft="\n\n".join(lines[-5:]))
    drafts = ["\n\n".join(lines[n * STATEMENTS : (n + 1) * STATEMENTS]) for n in range(DRAFTS)]
    checks = [session.time("check_draft", run_id=run["id"], draft=draft) for draft in drafts]
    return median(searches), median(checks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=MANUAL)
    folder = str(parser.parse_args().folder.resolve())
    queries = [sentences(json.loads(line)["question"])[0][:200] for line in NOTES.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as home:
        starts = [measure_start(folder, home) for _ in range(1 + TURNS)][1:]
        with connect(folder, home) as session:
            search, check = measure_check(session, queries)
    figures = [
        ("From start to the list of tools, in imports of LangGraph", median(ratio for ratio, _ in starts), 1.3),
        ("The list of tools, in kB", starts[0][1] / 1000, 25),
        (f"Checking {STATEMENTS} statements, in searches of {search:.2f} s", check / search, 5),
    ]
    for name, value, most in figures:
        print(f"{name}: {value:.2f} (target {most}){' MISSED' if value > most else ''}")
    return any(value > most for _, value, most in figures)


if __name__ == "__main__":
    sys.exit(main())
