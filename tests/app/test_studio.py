"""The graph as `langgraph dev` serves it to Studio."""

import shutil
import sys
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from domain.run import Answer, Request
from service.runs.advance import advance
from tests.support.model import LoopbackModel
from tests.support.service import NOTE, ROOT, Process, commits, eventually, free_port

OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}


def name_model(model):
    return {"SOURCEBOOK_MODEL": "ollama/m", "SOURCEBOOK_MODEL_URL": model.url, "SOURCEBOOK_MODEL_WINDOW": "128000"}


def start(studio, researcher):
    """Return a new thread whose run waits at its plan."""
    thread = studio.threads.create()["thread_id"]
    given = {"note": NOTE, "sources": ["library"], "researcher": researcher, "new_page": True}
    assert studio.runs.wait(thread, "research", input=given)["__interrupt__"][0]["value"]["kind"] == "plan"
    return thread


def resume(studio, thread, answer):
    """Answer the pause, and return the last update of each node that Studio then shows, by its path."""
    parts = studio.runs.stream(
        thread, "research", command={"resume": answer}, stream_mode="updates", stream_subgraphs=True
    )
    updates = {}
    for part in parts:
        kind, *namespaces = part.event.split("|")
        assert kind != "error", part.data
        for node, update in part.data.items() if kind == "updates" else ():
            updates["/".join([*(each.partition(":")[0] for each in namespaces), node])] = update
    return updates


@pytest.mark.slow
def test_studio_takes_each_researcher_to_a_page_and_reads_the_services_runs(open_services, library, tmp_path):
    services, port = open_services(), free_port()
    shutil.copy(ROOT / "langgraph.json", tmp_path)
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", port]
    with LoopbackModel() as model, Process(command, tmp_path, OFFLINE | name_model(model)) as server:
        ours = services.runs.start(Request(note="Does moss have roots?", sources=[str(library)]))
        advance(services, ours.id)
        eventually(lambda: server.answers(f"http://127.0.0.1:{port}/ok"))
        studio = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)

        [graph] = studio.assistants.search()
        assert studio.assistants.get_subgraphs(graph["assistant_id"]).keys() >= {"assistant", "model", "search"}
        threads = [start(studio, researcher) for researcher in ("encoders", "model", "agent")]
        assert {services.runs.get(thread).pause.kind for thread in threads} == {"plan"}
        assert resume(studio, threads[0], "approve")["search/round"]["rounds"]["1"]["accepted"]
        assert resume(studio, threads[1], "approve")["model/think"]["messages"][-1]["tool_calls"][0]["name"] == "submit"

        resume(studio, threads[2], "approve")
        inside = studio.threads.get_state(threads[2], subgraphs=True)["tasks"][0]["state"]
        assert inside["next"] == ["draft"] and NOTE in inside["values"]["briefing"]
        passage = services.lookups.reader(threads[2]).read("Stoneware.md").passages[0]
        submission = {"action": "submit", "draft": f"{passage.text}[^{passage.ref}]"}
        resume(studio, threads[2], submission)
        assert [problem.text for problem in services.runs.get(threads[2]).problems] == ["What other pages say"]
        resume(studio, threads[2], submission)
        for run in map(services.runs.get, threads):
            assert run.outcome == "created"
            assert "1,100 and 1,300" in (services.settings.vault / run.page).read_text(encoding="utf-8")
        assert len(commits(services.settings.vault)) == 3

        studio.threads.create(thread_id=ours.id, graph_id="research")
        assert studio.threads.get_state(ours.id)["next"] == ["approval"]
        with pytest.raises(Exception, match="StaleError"):
            studio.runs.wait(ours.id, "research", command={"resume": "approve"})
        assert services.runs.trace(ours.id)[-1].data["status"] == "waiting"  # no node ran
        studio.threads.delete(ours.id)
    services.runs.answer(ours.id, Answer(action="abort"))
    advance(services, ours.id)
    assert services.runs.get(ours.id).status == "aborted"
