"""A server that only queues, workers, PostgreSQL and a small web, all real and all on loopback."""

import os
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.postgres import private_server
from tests.support.service import SOURCEBOOK, Process, Server
from tests.support.web import LoopbackWeb, Reply, Seen

# A question, and the page that answers it. The names are made up, so that every run has a subject of its own.
TOPICS = [
    ("At what temperature is {} clay fired?", "{} clay is fired at a temperature of {} degrees Celsius."),
    ("How tall is the {} lighthouse?", "The {} lighthouse is {} centimetres tall."),
    ("How long is the {} canal?", "The {} canal is {} kilometres long."),
    ("When was the {} observatory founded?", "The {} observatory was founded in {}."),
    ("How deep is the {} mine?", "The {} mine is {} metres deep."),
]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
PATIENCE = 600  # seconds without a run settling, after which the rest count as lost


class Cluster:
    def __init__(self, stack: ExitStack, home: Path, concurrency: int) -> None:
        self.stack, self.home, self.vault = stack, home, home / "vault"
        self.postgres = stack.enter_context(private_server())
        self.web = stack.enter_context(LoopbackWeb())
        self.web.routes["/search"] = self._search
        self.pages: dict[str, str] = {}
        self.workers: dict[str, Process] = {}
        self._random = random.Random(0)
        self.environment = self.web.environment | {
            "SOURCEBOOK_VAULT": str(self.vault),
            "SOURCEBOOK_STATE": str(home / "state"),
            "SOURCEBOOK_DATABASE_URL": self.postgres.url,
            "SOURCEBOOK_CONCURRENCY": str(concurrency),
            "SOURCEBOOK_ENCODER_THREADS": "1",
            "SOURCEBOOK_RATE_LIMIT": "0",
        }
        self.server = stack.enter_context(Server(home, "searxng", self.environment | {"SOURCEBOOK_CONCURRENCY": "0"}))

    def _search(self, seen: Seen) -> Reply:
        found = [self.pages[word] for word in re.findall(r"\w+", seen.query["q"].lower()) if word in self.pages]
        return Reply({"results": [{"url": url, "title": url} for url in found], "unresponsive_engines": []})

    def add_worker(self, name: str) -> Process:
        """With a state folder of its own, as on another machine. It takes the place of any other of that name."""
        own = {"SOURCEBOOK_STATE": str(self.home / f"state-{name}")}
        self.workers[name] = self.stack.enter_context(
            Process([*SOURCEBOOK, "worker"], self.home, self.environment | own)
        )
        return self.workers[name]

    def submit(self, count: int, approved: bool = True) -> list[str]:
        return [self.server.start(self._new_note(), auto_approve=approved, new_page=True)["id"] for _ in range(count)]

    def _new_note(self) -> str:
        while (name := "".join(self._random.sample(SYLLABLES, 4))) in self.pages:
            pass
        question, answer = TOPICS[len(self.pages) % len(TOPICS)]
        sentence = answer.format(name.title(), self._random.randrange(1000, 1900))
        self.pages[name] = self.web.add_page(name.title(), sentence)
        return question.format(name.title())

    def statuses(self) -> Counter[str]:
        """Empty while the database is away."""
        with suppress(httpx.HTTPStatusError):
            text = self.server.http.get("/metrics").raise_for_status().text
            return +Counter({status: int(n) for status, n in re.findall(r'_runs\{status="(\w+)"\} (\d+)', text)})
        return Counter()

    def progress(self) -> Iterator[int]:
        """The number of settled runs, a few times a second, until all have settled or none does any more."""
        settled, deadline = 0, time.monotonic() + PATIENCE
        while settled < len(self.pages) and time.monotonic() < deadline:
            time.sleep(0.25)
            for each in (self.server, *self.workers.values()):
                if each.process.poll() is not None:
                    raise SystemExit(f"A process died by itself. See {each.log}.")
            counts = self.statuses()
            if (now := counts.total() - counts["queued"] - counts["running"]) > settled:
                settled, deadline = now, time.monotonic() + PATIENCE
            yield settled

    def settle(self, status: str) -> None:
        """Wait for every run, and insist that all reach this status."""
        for _ in self.progress():
            pass
        if (counts := self.statuses()) != {status: len(self.pages)}:
            raise SystemExit(f"Expected every run to be {status}, but found {dict(counts)}. See {self.home}.")


@contextmanager
def cluster(concurrency: int) -> Iterator[Cluster]:
    """After a failure, its folder stays, with the vault and the logs."""
    for name in [name for name in os.environ if name.startswith("SOURCEBOOK_") or name.endswith("_API_KEY")]:
        os.environ.pop(name, None)  # the developer's model and keys must stay out of it
    home = Path(tempfile.mkdtemp(prefix="sourcebook-cluster-"))
    with ExitStack() as stack:
        yield Cluster(stack, home, concurrency)
    shutil.rmtree(home)
