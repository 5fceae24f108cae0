"""Sourcebook beside gpt-researcher, on the same loopback search, twenty long pages and scripted model.

    python -m benchmarks.rival OURS/bin/python THEIRS/bin/python

Each Python belongs to a fresh environment that holds one product. The encoders must be in the cache already. A first
run also compiles bytecode, so report a later one. The model and gpt-researcher's embeddings answer at once, while
Sourcebook's encoders really run. Memory is that of the largest process, in Linux's units. Quality is not compared.
The guard sees only Python's sockets; for native code too, run this under `unshare -n`, after `ip link set lo up`.
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.graphs.analysts.model.test_runs import TOPICS, long_page
from tests.support.model import KEY, Http, LoopbackModel, _Handler
from tests.support.web import LoopbackWeb, Reply

NOTE = " ".join(TOPICS)
RESULTS = 5  # gpt-researcher's default; with Sourcebook's four, the two would read different pages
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
OURS = """
from app.cli import asking, driving, main
from domain.run import Answer
# The pages' random figures can look like disagreement, so pauses are answered at once, as if at a terminal.
ANSWERS = {"conflict": "dismiss", "review": "approve", "escalation": "continue"}
driving.is_interactive = lambda: True
asking._answer = lambda run, *_, **__: Answer(action=ANSWERS[run.pause.kind])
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


class Model(LoopbackModel):
    def __init__(self) -> None:
        super().__init__()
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


def install_size(python: Path) -> dict[str, str]:
    [site] = python.parent.parent.glob("lib/python*/site-packages")
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {"Install, MB": f"{size / 1e6:,.0f}", "Packages": str(len(list(site.glob("*.dist-info"))))}


def measure(python: Path, program: str) -> dict[str, str]:
    with LoopbackWeb(delay=0.2) as web, Model() as model, tempfile.TemporaryDirectory() as home:
        publish_pages(web)
        command, started = [python, "-c", GUARD + program, NOTE], time.monotonic()
        variables = environment(web, model, home)
        child = subprocess.Popen(command, cwd=home, env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - started
    if (code := os.waitstatus_to_exitcode(status)) or not web.fetches:
        sys.exit(f"{python} ended with status {code} after reading {len(web.fetches)} pages.")
    return {
        "Wall, s (load)": f"{wall:.1f} ({os.getloadavg()[0]:.1f})",
        "CPU, s": f"{usage.ru_utime + usage.ru_stime:.1f}",
        "Peak memory, MB": f"{usage.ru_maxrss * 1024 / 1e6:.0f}",
        "Searches": str(len(web.queries)),
        "Pages read": str(len(web.fetches)),
        "Model calls": str(len(model.calls)),
        "Prompt tokens": f"{sum(prompt_tokens(call.body) for call in model.calls):,}",
        "Tokens sent for embedding": f"{sum(map(len, model.embedded)) // 4:,}",
    } | install_size(python)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    ours, theirs = measure(Path(sys.argv[1]).absolute(), OURS), measure(Path(sys.argv[2]).absolute(), THEIRS)
    print("| | Sourcebook | gpt-researcher |\n| --- | --- | --- |")
    for row in ours:
        print(f"| {row} | {ours[row]} | {theirs[row]} |")
