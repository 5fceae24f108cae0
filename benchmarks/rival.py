"""Sourcebook beside gpt-researcher, on the same loopback search, twenty long pages and scripted model.

    python -m venv THEIRS && THEIRS/bin/pip install gpt-researcher
    python -m benchmarks.rival THEIRS/bin/python [--rounds 3]

Each run is a new process with an empty vault; the encoders must be in the cache already. The products take turns, and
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
import subprocess
import sys
import tempfile
import time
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
TARGETS = {"Wall, s": 1, "Peak memory, MB": 2}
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
sys.argv = ["sourcebook", "research", sys.argv[1], "--source", "searxng", "--yes"]
main()
"""
THEIRS = """
import asyncio, types, tiktoken
# It would download a vocabulary, only to estimate its bill.
tiktoken.get_encoding = tiktoken.encoding_for_model = lambda _: types.SimpleNamespace(encode=str.split)
from gpt_researcher import GPTResearcher
async def research():
    researcher = GPTResearcher(sys.argv[1], verbose=False)
    await researcher.conduct_research()
    assert await researcher.write_report()
asyncio.run(research())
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


def publish_pages(web: LoopbackWeb) -> None:
    """The pages all share their words, so each new query is given the next few of them."""
    dice, queries = random.Random(1), {}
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


def measure(python: Path, program: str) -> dict[str, float]:
    with LoopbackWeb(delay=0.2) as web, Model() as model, tempfile.TemporaryDirectory() as home:
        publish_pages(web)
        command, started = [python, "-c", GUARD + program, NOTE], time.monotonic()
        with Path(home, "output").open("w+") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            child = subprocess.Popen(command, cwd=home, env=environment(web, model, home), **streams)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.monotonic() - started
            if (code := os.waitstatus_to_exitcode(status)) or not web.fetches:
                output.seek(0)
                sys.exit(f"{output.read()}\n{python} ended with status {code} after reading {len(web.fetches)} pages.")
    return {
        "Wall, s": wall,
        "CPU, s": usage.ru_utime + usage.ru_stime,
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
    rounds = [[measure(*product) for product in products] for _ in range(1 + options.rounds)][1:]
    print("| | Sourcebook | gpt-researcher |\n| --- | --- | --- |")
    ratios = {}
    for row in rounds[0][0]:
        ours, theirs = (median(run[row] for run in runs) for runs in zip(*rounds, strict=True))
        print(f"| {row} | {round(ours, 1):,} | {round(theirs, 1):,} |")
        ratios[row] = ours / max(theirs, 1e-9)
    for row, most in TARGETS.items():
        print(f"{row}: {ratios[row]:.2f} times theirs (target {most}){' MISSED' * (ratios[row] > most)}")
    return any(ratios[row] > most for row, most in TARGETS.items())


if __name__ == "__main__":
    sys.exit(main())
