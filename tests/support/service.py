"""A small library to research, and real `sourcebook` processes to research it with."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
SOURCEBOOK = [sys.executable, "-m", "app"]
NOTE = "At what temperature is stoneware fired in a kiln?"
PAGES = {
    "Stoneware": [
        "Stoneware is fired in a kiln at a temperature between 1,100 and 1,300 degrees Celsius.",
        "Fired stoneware is dense, and holds water even without a glaze.",
    ],
    "Kilns": [
        "A kiln is an insulated chamber that reaches the temperature needed to turn clay into pottery.",
        "Potters judge the heat of a kiln with pyrometric cones, which bend once enough heat has acted on them.",
    ],
    "Moss": ["Moss has no true roots, and takes up water through its leaves."],
}


def write_library(folder):
    folder.mkdir()
    for title, paragraphs in PAGES.items():
        (folder / f"{title}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), encoding="utf-8")
    return folder


def commits(vault):
    """The subjects of the commits that touched a research page."""
    log = ["git", "-C", str(vault), "log", "--format=%s", "--", "wiki/syntheses", "wiki/orphans", "log.md"]
    return subprocess.run(log, capture_output=True, text=True, check=True).stdout.splitlines()


def eventually(probe, seconds=180):
    """The probe's first true value. The limit only stops a hang."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Process:
    """A command in its own process group, with its file size capped and its output in a file. Killed on exit."""

    def __init__(self, command, home, environment=None, cwd=None):
        self.log = home / f"{time.time_ns()}.log"
        with self.log.open("wb") as output:
            self.process = subprocess.Popen(
                list(map(str, command)),
                cwd=cwd or home,
                env=os.environ | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (2**30, 2**30))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def wait(self):
        return self.process.wait(600)

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def answers(self, url):
        assert self.process.poll() is None, self.output
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).status_code == 200


class Server(Process):
    """`sourcebook serve`, ready, with an HTTP client in `http`."""

    def __init__(self, home, source, environment=None):
        port = free_port()
        super().__init__([*SOURCEBOOK, "serve", "--port", port, "--source", source], home, environment)
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def __enter__(self):
        try:
            eventually(lambda: self.answers(f"{self.url}/healthz"))
        except BaseException:
            self.kill()
            raise
        return self

    def start(self, note=NOTE, **more):
        return self.http.post("/v1/runs", json={"note": note, **more}).raise_for_status().json()

    def settled(self, run):
        def probe():
            latest = self.http.get(f"/v1/runs/{run['id']}").json()
            return latest["status"] in ("waiting", "done", "aborted", "failed") and latest

        return eventually(probe)
