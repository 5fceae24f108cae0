"""Sourcebook beside gpt-researcher, on the same loopback search, twenty long pages and scripted model.

    python -m venv THEIRS && THEIRS/bin/pip install gpt-researcher
    python -m benchmarks.rival THEIRS/bin/python [--rounds 3]

Each run has an empty vault and empty caches; the encoders must be on disk already. It is timed once as a new process,
and once in a process that is loaded, having just researched other pages for another vault. The products take turns, and
the figures are medians, after a round that compiles bytecode. Sourcebook's model plans, searches, reads a page and
submits fifteen cited statements, which pass every check and are committed. The model and gpt-researcher's embeddings
answer at once, while Sourcebook's encoders really run. Memory is that of the largest process, in Linux's units.
Quality is not compared. A run that reaches beyond loopback from Python is ended; to stop native code too, run this
under `unshare -n`, after `ip link set lo up`.
"""

import argparse
import json
import math
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from domain.text import sentences, stems
from tests.support.minds import Honest, planned, shown, turn
from tests.support.model import KEY, Calls, Http, LoopbackModel, _Handler
from tests.support.web import LoopbackWeb, Reply

TOPICS = {
    "How hot does the kiln get?": "The kiln gets as hot as {n} degrees when {thing} feeds the {part}",
    "How long does the kiln cool?": "The kiln cools for as long as {n} minutes if {thing} lines the {part}",
    "What fuel does the kiln burn?": "The kiln burns {n} bundles of fuel once {thing} blocks the {part}",
    "Why does the glaze crack?": "The glaze may crack on {n} pots because {thing} dampens the {part}",
    "How is the clay dried?": "The clay is dried on {n} racks while {thing} shelters the {part}",
}
THINGS = ["pine", "oak ash", "river sand", "straw", "loose brick", "charcoal", "slate", "peat", "bark", "wet wool"]
PARTS = ["firebox", "chimney", "door", "floor", "damper", "arch", "flue", "bag wall", "shed", "ash pit"]
NOTE = " ".join(TOPICS)
RESULTS = 5  # gpt-researcher's default; with Sourcebook's four, the two would read different pages
TARGETS = {"New process, s": 1.25, "Loaded, s": 0.75, "Peak memory, MB": 1.5}
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "PIP_NO_INDEX": "1",
    "DO_NOT_TRACK": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "SCARF_NO_ANALYTICS": "true",
    "AUTO_DOWNLOAD_NLTK": "false",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}
GUARD = """
import os, sys
def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = arguments[1] and arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        print("Refused", event, host, file=sys.stderr, flush=True)
        os._exit(70)  # an exception could be swallowed
sys.addaudithook(guard)
"""
OURS = f"""
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from app.cli import asking, driving, main
from domain.run import Answer
# The pages' random figures can look like disagreement, so pauses are answered at once, as if at a terminal.
ANSWERS = dict(conflict="dismiss", review="approve", escalation="continue")
driving.is_interactive = lambda: True
asking._prompt_answer = lambda run, *_, **__: Answer(action=ANSWERS[run.pause.kind])
def research(note):
    sys.argv = ["sourcebook", "research", note, "--source", "searxng", "--yes"]
    try:
        main()
    except SystemExit as end:
        if end.code:
            raise
"""
THEIRS = """
import asyncio, types, tiktoken
# It would download a vocabulary, only to estimate its bill.
tiktoken.get_encoding = tiktoken.encoding_for_model = lambda _: types.SimpleNamespace(encode=str.split)
from gpt_researcher import GPTResearcher
async def report(note):
    researcher = GPTResearcher(note, verbose=False)
    await researcher.conduct_research()
    assert await researcher.write_report()
def research(note):
    asyncio.run(report(note))
"""
ONCE = "research(sys.argv[1])"
# The second run's settings come as an argument, and its seconds on the clock and of CPU go to a file.
TWICE = """
import json, time
note, settings = sys.argv[1:]
research(note)
os.environ.update(json.loads(settings))
started, before = time.monotonic(), sum(os.times()[:4])
research(note)
with open("seconds", "w") as file:
    json.dump([time.monotonic() - started, sum(os.times()[:4]) - before], file)
"""


class Writer(Honest):
    def converse(self, call):
        if turn(call) == 2:
            return Calls([("read", {"source": re.search(r"(?m)^## (\S+)", call.turns[-1][1])[1]})])
        return super().converse(call)

    def draft(self, call):
        """A section for each question, of three sentences on it."""
        offered = {sentence: ref for ref, text in shown(call).items() for sentence in sentences(text)}
        parts = []
        for question in planned(call):
            best = sorted(offered, key=lambda sentence: -len(stems(sentence) & stems(question)))[:3]
            parts += [f"## {question}", " ".join(f"{each.replace('noted', 'note')}[^{offered[each]}]" for each in best)]
        return "\n\n".join(parts[1:])


class Model(LoopbackModel):
    def __init__(self) -> None:
        super().__init__(Writer())
        self.server.RequestHandlerClass = _BothProducts
        self.embedded: list[str] = []

    def reply(self, call):
        if call.body["model"] == "scripted":
            return super().reply(call)
        self.calls.append(call)
        message = {"role": "assistant", "content": _their_reply(str(call.body["messages"]))}
        choice = {"index": 0, "finish_reason": "stop"}
        if call.body.get("stream"):
            chunk = json.dumps({"choices": [choice | {"delta": message}]})
            return Http(200, f"data: {chunk}\n\ndata: [DONE]\n\n", {"content-type": "text/event-stream"})
        return Http(200, json.dumps({"choices": [choice | {"message": message}]}))


class _BothProducts(_Handler):
    def do_POST(self) -> None:
        if self.path != "/v1/embeddings":
            return super().do_POST()
        given = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        texts = [given] if isinstance(given, str) else given
        self.server.owner.embedded += texts
        # Every passage is on the topic, so each gets the same vector and passes the relevance filter.
        vectors = [{"index": index, "embedding": [1.0, 0.0]} for index in range(len(texts))]
        return self.send(Http(200, json.dumps({"data": vectors})))


def _their_reply(prompt: str) -> str:
    if "agent_role_prompt" in prompt:
        return json.dumps({"server": "Pottery Agent", "agent_role_prompt": "You write reports about pottery."})
    if "Write 3 search queries" in prompt:
        return json.dumps(["kiln heat and cooling", "kiln fuel", "glaze cracks and drying clay"])
    return "# Kilns\n\nThe potters kept a daybook."


def long_page(dice: random.Random) -> list[str]:
    def sentence() -> str:
        slots = {"n": dice.randrange(10, 990), "thing": dice.choice(THINGS), "part": dice.choice(PARTS)}
        return dice.choice(list(TOPICS.values())).format(**slots) + ", as the potters noted in their daybook."

    paragraphs: list[str] = []
    while sum(map(len, paragraphs)) < 18_000:
        paragraphs.append(" ".join(sentence() for _ in range(4)))
    return paragraphs


def publish_pages(web: LoopbackWeb, seed: int) -> None:
    """The pages all share their words, so each new query is given the next few of them."""
    dice, queries = random.Random(seed), {}
    urls = [web.add_page(f"Pottery {number}", *long_page(dice)) for number in range(20)]

    def search(seen):
        first = queries.setdefault(seen.query["q"], len(queries)) * RESULTS % len(urls)
        # gpt-researcher takes a snippet of over 100 characters for the page itself.
        found = [{"url": url, "title": "Pottery", "content": "A daybook."} for url in urls[first : first + RESULTS]]
        return Reply({"results": found})

    web.routes["/search"] = search


def environment(web: LoopbackWeb, model: Model, home: str) -> dict[str, str]:
    ours = model.settings() | {"model_window": 128_000, "results_per_query": RESULTS}
    ours |= {"vault": f"{home}/vault", "state": f"{home}/state"}
    theirs = {"RETRIEVER": "searx", "SEARX_URL": web.url, "EMBEDDING": "custom:scripted"}
    theirs |= {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": KEY}
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ}
    named = {f"SOURCEBOOK_{name.upper()}": str(value) for name, value in ours.items()}
    return inherited | OFFLINE | theirs | web.environment | named


def prompt_tokens(body: dict) -> int:
    """Four characters to a token, over every message and any schema."""
    schema = body.get("tools") or body.get("response_format")
    characters = sum(len(str(message["content"])) for message in body["messages"])
    return math.ceil((characters + (len(json.dumps(schema)) if schema else 0)) / 4)


@contextmanager
def open_servers(seed: int = 1) -> Iterator[tuple[LoopbackWeb, Model]]:
    with LoopbackWeb(delay=0.2) as web, Model() as model:
        publish_pages(web, seed)
        yield web, model


def run(command: list, home: str, settings: dict[str, str], web: LoopbackWeb) -> tuple[float, resource.struct_rusage]:
    """Return the command's seconds and what it used. It must succeed, and read pages from `web`."""
    started = time.monotonic()
    with Path(home, "output").open("w+") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=home, env=settings, **streams).pid, 0)
        wall = time.monotonic() - started
        if (code := os.waitstatus_to_exitcode(status)) or not web.fetches:
            output.seek(0)
            sys.exit(f"{output.read()}\n{command[0]} ended with status {code} after reading {len(web.fetches)} pages.")
    return wall, usage


def measure_loaded(python: Path, program: str) -> dict[str, float]:
    with open_servers(seed=2) as others, open_servers() as (web, model), tempfile.TemporaryDirectory() as home:
        command = [python, "-c", GUARD + program + TWICE, NOTE, json.dumps(environment(web, model, home))]
        run(command, home, environment(*others, f"{home}/first"), web)
        wall, cpu = json.loads(Path(home, "seconds").read_text())
    return {"Loaded, s": wall, "Loaded, CPU s": cpu}


def measure_new(python: Path, program: str) -> dict[str, float]:
    with open_servers() as (web, model), tempfile.TemporaryDirectory() as home:
        wall, usage = run([python, "-c", GUARD + program + ONCE, NOTE], home, environment(web, model, home), web)
    return {
        "New process, s": wall,
        "New process, CPU s": usage.ru_utime + usage.ru_stime,
        "Peak memory, MB": usage.ru_maxrss * 1024 // 10**6,
        "Searches": len(web.queries),
        "Pages read": len(web.fetches),
        "Model calls": len(model.calls),
        "Prompt tokens": sum(prompt_tokens(call.body) for call in model.calls),
        "Tokens sent for embedding": sum(map(len, model.embedded)) // 4,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("theirs", type=Path, help="a Python that has gpt-researcher")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    products = [(Path(sys.executable), OURS), (options.theirs.absolute(), THEIRS)]
    for product in products:
        measure_new(*product)
    rounds = [[measure_loaded(*each) | measure_new(*each) for each in products] for _ in range(options.rounds)]
    print("| | Sourcebook | gpt-researcher |\n| --- | --- | --- |")
    ratios = {}
    for row in rounds[0][0]:
        ours, theirs = (median(each[row] for each in runs) for runs in zip(*rounds, strict=True))
        print(f"| {row} | {round(ours, 2):,} | {round(theirs, 2):,} |")
        ratios[row] = ours / max(theirs, 1e-9)
    for row, most in TARGETS.items():
        print(f"{row}: {ratios[row]:.2f} times theirs (target {most}){' MISSED' * (ratios[row] > most)}")
    return any(ratios[row] > most for row, most in TARGETS.items())


if __name__ == "__main__":
    sys.exit(main())
