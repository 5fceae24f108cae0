"""The server is small and quick, forgives the usual slips in arguments, and answers within the clients' limits."""

import asyncio
import json
import subprocess
import sys
import threading

import pytest
from mcp import Client

from app.mcp.server import Server
from app.mcp.tools import Tools
from domain.factcheck import Finding
from service.runs.view import RunList
from service.store.journal import StoredJournal
from tests.app.mcp.test_mcp import calling
from tests.support.documents import document
from tests.support.mcp import create_server
from tests.support.service import NOTE, PAGES, ROOT, SOURCEBOOK
from tests.support.vaults import publication


@pytest.fixture(scope="module")
def tools():
    return {tool.name: tool for tool in asyncio.run(Server([]).list_tools())}


def test_the_list_of_tools_is_small_and_each_is_in_the_manual(tools):
    listed = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert len(",".join(listed).encode()) <= 25_000 and "$ref" not in "".join(listed)
    assert [name for name in tools if f"`{name}`" not in (ROOT / "docs/mcp.md").read_text("utf-8")] == []
    assert tools["propose_theory"].input_schema["properties"]["theory"]["properties"]["laws"]["type"] == "array"


def test_hints_own_up_to_runs_fetches_and_replaced_text(tools):
    hints = {name: tool.annotations for name, tool in tools.items()}
    assert all(hints[name].open_world_hint and not hints[name].read_only_hint for name in ("ask", "read_source"))
    assert all(hints[name].destructive_hint for name in ("submit_draft", "cancel_run", "reshape_pages"))


@pytest.mark.slow
def test_nothing_heavy_is_imported_to_list_the_tools():
    code = "import sys, app.cli, app.mcp.serving, service.runs.sources; app.mcp.server.Server([]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"graphs", "tools", "vault", "langgraph", "dbos", "sqlalchemy", "numpy"}


@pytest.mark.slow
def test_a_server_that_cannot_open_says_why_and_ends(library, monkeypatch):
    monkeypatch.setenv("SOURCEBOOK_UPKEEP_SCHEDULE", "often")
    command, pipe = [*SOURCEBOOK, "mcp", "--source", library], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stderr=pipe, text=True) as server:
        assert server.wait(120) == 2 and "SOURCEBOOK_UPKEEP_SCHEDULE" in server.stderr.read()


@pytest.mark.parametrize("queries", ["stoneware", '["stoneware"]', '"stoneware is fired"', "[hot] stoneware"])
def test_a_bare_text_stands_for_a_list_and_null_for_nothing(open_services, library, queries):
    services = open_services([str(library)])
    found = calling(services, "search_sources", queries=queries, within=None, offset=None)
    assert PAGES["Stoneware"][0] in found.content[0].text
    for sources in (str(library), None, ""):
        asked = {"note": NOTE, "sources": sources, "plan": {"questions": NOTE}, "wait_seconds": 0}
        run = calling(services, "start_research", **asked).structured_content
        assert run["sources"] == [str(library)]


def test_a_call_that_outlasts_the_limit_goes_on_and_is_done_once(open_services, monkeypatch):
    services, may_end, started = open_services([]), threading.Event(), []
    monkeypatch.setattr(services.runs, "recent", lambda *_: started.append(may_end.wait(60)) or RunList(runs=[]))
    monkeypatch.setattr("app.mcp.calls.LIMIT_SECONDS", 0.01)

    async def session():
        async with Client(create_server(services)) as client:
            early = [await client.call_tool("list_runs", {}) for _ in range(2)]
            assert all(each.is_error and "still working" in each.content[0].text for each in early)
            may_end.set()
            monkeypatch.setattr("app.mcp.calls.LIMIT_SECONDS", 60)
            assert (await client.call_tool("list_runs", {})).structured_content == {"runs": []} and len(started) == 1
            assert not (await client.call_tool("list_runs", {})).is_error and len(started) == 2

    asyncio.run(session())


def test_no_wait_is_longer_than_a_client_allows(open_services, library, monkeypatch):
    waits = []
    monkeypatch.setattr(Tools, "_wait", lambda _, run, seconds: waits.append(seconds) or run)
    calling(open_services([str(library)]), "start_research", note=NOTE, wait_seconds=600)
    assert waits == [40]


def test_a_runs_claims_are_brief_and_many_verdicts_come_in_parts(open_services, library):
    services = open_services([str(library)])
    run_id = calling(services, "start_research", note=NOTE, wait_seconds=0).structured_content["id"]
    claims = list(publication("Firing", document("Stoneware", *PAGES["Stoneware"])).draft.claims())
    (journal := StoredJournal(services.store, run_id)).show(claims=claims, page="wiki/Firing.md")
    shown = calling(services, "read_run", run_id=run_id, wait_seconds=0).structured_content["claims"]
    for claim, brief in zip(claims, shown, strict=True):
        assert brief["text"] == claim.text and brief["sources"] and len(json.dumps(brief)) < len(claim.text) + 120

    verdict = {"text": NOTE, "verdict": "supported", "evidence": claims[0].evidence, "by": "agent"}
    journal.show(statements=[Finding(number=number, **verdict) for number in range(100)])
    parts = [{"next_offset": 0}]
    while "next_offset" in parts[-1]:
        reply = calling(services, "read_run", run_id=run_id, wait_seconds=0, offset=parts[-1]["next_offset"])
        assert len(reply.content[0].text) < 13_000 and claims[0].evidence[0].quote in reply.content[0].text
        parts.append(reply.structured_content)
    assert [each["number"] for part in parts[1:] for each in part["statements"]] == list(range(100))
