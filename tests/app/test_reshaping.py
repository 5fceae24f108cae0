"""Reshaping pages through MCP and REST."""

import asyncio

import pytest
from fastapi.testclient import TestClient
from mcp import Client

from app.server.application import create_app
from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.revising import write_another, write_page


@pytest.mark.slow
def test_an_assistant_merges_two_pages_in_one_draft_and_a_program_renames_the_result(open_services, library):
    services = open_services([str(library)])
    write_page(services, library)
    write_another(services, library)
    services.runs.on_queued = lambda run_id: advance(services, run_id)

    async def session():
        async with Client(create_server(services)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert "Mooring.md: Boathouse stands on" in await call("list_pages_to_revise")
            brief = await call("reshape_pages", action="merge", subject="Mooring", target="Boathouse")
            run = services.runs.get(brief.split()[1])
            assert "\n# Mooring\n" in brief
            await call("submit_draft", run_id=run.id, draft=run.pause.details["page"])
            assert "merged into [[Boathouse]]" in await call("read_page", page="Mooring")

    asyncio.run(session())
    client = TestClient(create_app(services), base_url="http://localhost")
    renamed = client.post("/v1/renames", json={"page": "Boathouse", "title": "Room hire"}).json()
    assert renamed["page"] == "wiki/syntheses/Room hire.md"
    assert "merged into [[Room hire]]" in (services.vault.root / "wiki/syntheses/Mooring.md").read_text()
    assert "there is one" in client.post("/v1/topics", json={"tag": "boats"}).json()["detail"]
    assert "only points" in client.post("/v1/merges", json={"page": "Mooring", "into": "Room hire"}).json()["detail"]
    split = client.post("/v1/splits", json={"page": "Boathouse", "title": "Harbour rules"})
    assert "`# Harbour rules`" in services.runs.get(split.json()["id"]).pause.details["brief"]
