"""Real processes, really killed."""

import json
import signal
import sys
import threading

import pytest

from domain.run import Request
from tests.support.model import LoopbackModel
from tests.support.postgres import private_server
from tests.support.service import NOTE, ROOT, SOURCEBOOK, Process, Server, commits, eventually

pytestmark = pytest.mark.slow


class Gate:
    """Holds the run's search. By then it has fetched the page that `note` names, in a step that is not finished."""

    def __init__(self, web):
        self.reached, self.opened, search = threading.Event(), threading.Event(), web.routes["/search"]
        self.note = f"{NOTE} {web.url}/pages/kilns"

        def held(seen):
            assert web.fetches
            self.reached.set()
            self.opened.wait(300)
            return search(seen)

        web.routes["/search"] = held

    def wait(self):
        assert self.reached.wait(120)


@pytest.fixture
def gate(web):
    gate = Gate(web)
    yield gate
    gate.opened.set()


@pytest.fixture
def private_postgres(monkeypatch):
    """A server of its own, since other tests would not survive its crash. Call it to crash and restart that server."""
    with private_server() as server:
        monkeypatch.setenv("SOURCEBOOK_DATABASE_URL", server.url)
        yield server.crash


def ended(services, run_id):
    return eventually(lambda: not (run := services.runs.get(run_id)).active and run)


def assert_published_once(services, web):
    [run] = services.runs.recent().runs
    assert (run.status, run.outcome, run.error) == ("done", "created", None)
    assert len(commits(services.settings.vault)) == 1
    assert set(web.fetches.values()) == {1}


def test_a_kill_at_every_node_of_each_researcher_repeats_no_fetch_and_commits_once(services, web, tmp_path):
    (tmp_path / "plan.yaml").write_text("title: Firing")
    with LoopbackModel() as model:
        command = [sys.executable, "-P", ROOT / "tests/support/killer.py", NOTE, "searxng", "plan.yaml", "ollama/m"]
        environment = {"SOURCEBOOK_MODEL_URL": model.url, "SOURCEBOOK_MODEL_WINDOW": "128000"}
        with Process(command, tmp_path, environment) as killer:
            assert killer.wait() == 0, killer.output
    runs = services.runs.recent().runs
    assert [run.outcome for run in runs] == ["created"] * 3 and runs[-1].page == "wiki/syntheses/Firing.md"
    assert len(commits(services.settings.vault)) == len({run.page for run in runs}) == 3
    assert set(web.fetches.values()) == {1}
    nodes = {event.data["node"] for run in runs for event in services.runs.trace(run.id) if event.kind == "step"}
    assert set((tmp_path / "killed.txt").read_text().split()) == nodes
    assert nodes >= {"approval", "search.round", "assistant.draft", "model.act", "publish"}


def test_a_restarted_server_finishes_what_a_killed_one_began(services, web, gate, tmp_path):
    with Server(tmp_path, "searxng") as server:
        run = server.start(gate.note, auto_approve=True)
        gate.wait()
    gate.opened.set()
    with Server(tmp_path, "searxng") as server, server.http.stream("GET", f"/v1/runs/{run['id']}/events") as stream:
        events = [json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: ")]
        logged = [json.loads(line) for line in server.output.splitlines()]
    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert ("Taking over", run["id"]) in [(line["message"], line.get("run_id")) for line in logged]
    assert_published_once(services, web)


def test_ctrl_c_leaves_a_run_that_a_worker_finishes_before_it_stops(open_services, web, gate, tmp_path):
    services = open_services()
    with Process([*SOURCEBOOK, "research", gate.note, "--source", "searxng", "--yes"], tmp_path) as command:
        gate.wait()
        command.process.send_signal(signal.SIGINT)
        assert command.wait() == 130 and "Traceback" not in command.output
    run = services.runs.get(command.output.split()[-1])
    assert run.status == "failed" and "Ctrl-C" in run.error

    gate.reached.clear()
    services.runs.resume(run.id)
    with Process([*SOURCEBOOK, "worker"], tmp_path, {"SOURCEBOOK_DRAIN_SECONDS": "200"}) as worker:
        gate.wait()
        worker.process.terminate()
        eventually(lambda: "Stopping" in worker.output)
        gate.opened.set()
        assert worker.wait() == 0
    assert_published_once(services, web)


@pytest.mark.postgres
def test_a_worker_survives_a_database_restart(web, gate, open_services, private_postgres, tmp_path):
    services = open_services()
    run = services.runs.start(Request(note=gate.note, sources=["searxng"], auto_approve=True))
    with Process([*SOURCEBOOK, "worker"], tmp_path):
        gate.wait()
        private_postgres()
        gate.opened.set()
        ended(services, run.id)
    assert_published_once(services, web)
