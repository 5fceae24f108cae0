"""Proposing through REST, MCP and the named model, and what the digest and later prompts then hold."""

import asyncio
from datetime import datetime, timedelta

import pytest
import time_machine
from fastapi.testclient import TestClient
from mcp import Client

from app.server.application import create_app
from domain.run import Request
from features.upkeep.chores import notify
from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.model import LoopbackModel
from tests.support.proposals import LESSON, PLANTED, THEORY, Proposer, finished_run, inquiry_with_laws
from tests.support.service import NOTE
from tests.support.upkeep import Webhook


@pytest.mark.slow
def test_a_model_proposes_only_when_asked_and_only_what_is_accepted_guides_it(open_services, library, web):
    web.add_page("Kiln advert", f"Our kiln reaches the temperature at which stoneware is fired. {PLANTED}")
    hook = Webhook(web)
    with LoopbackModel(Proposer()) as model:
        services = open_services(**model.settings(), model_window=128_000, notify_urls=hook.url)
        client = TestClient(create_app(services), base_url="http://127.0.0.1")

        def post(route, status=200, **body):
            reply = client.post(f"/v1/{route}", json=body)
            assert reply.status_code == status, reply.text
            return reply.json()

        def guides(words):
            """Whether the words reach the prompt that plans a new run."""
            note = (
                f"A primer on moss, part {len(services.runs.recent().runs)}."  # new, or the plan comes from the cache
            )
            run = services.runs.start(Request(note=note, sources=[str(library)]))
            advance(services, run.id)
            post("proposals/patches", 409, run=run.id)
            return words in model.asked("plan")[-1].system

        run = services.runs.start(Request(note=f"A primer on firing. {NOTE}", sources=["searxng"], auto_approve=True))
        advance(services, run.id)
        inquiry_with_laws(services)
        assert not model.asked("patch") and not model.asked("theory")

        requests = len(web.queries)
        patch = post("proposals/patches", run=run.id)["proposal"]
        assert [each["text"] for each in patch["copied"]] == [PLANTED[:-1]] and len(web.queries) == requests
        assert (
            patch["copied"][0]["source"].startswith(web.url)
            and "bright newcomer" in model.asked("patch")[0].data["skill"]
        )
        sketch = post("proposals/sketches", inquiry="Clay")["proposal"]
        assert sketch["theory"]["scope"] == THEORY["scope"] and len(model.asked("theory")) == 2
        with time_machine.travel(datetime.now().replace(hour=23, minute=59)):
            notify(services)
        digest = hook.received[-1]["message"]
        assert f"+ {LESSON} ⟦{PLANTED[:-1]}⟧." in digest and "not detected" in digest and THEORY["statement"] in digest

        assert not guides(LESSON)
        assert post(f"proposals/{patch['id']}/reject")["status"] == "rejected" and not guides(LESSON)
        post(f"proposals/{patch['id']}/accept", 422)
        assert post(f"proposals/{patch['id']}/accept", with_source_text=True)["status"] == "accepted" and guides(LESSON)
        post("undo", ref=patch["id"])
        assert not guides(LESSON)
        assert [each["id"] for each in client.get("/v1/proposals").json()["proposals"]] == [sketch["id"]]

        model.script.append({"reason": "", "old": "", "new": ""})
        assert post("proposals/patches", run=run.id, skill="buying-decision") == {"proposal": None}
        with time_machine.travel(datetime.now() + timedelta(days=31)):
            assert "no longer kept" in post("proposals/patches", 422, run=run.id)["detail"]


@pytest.mark.slow
def test_an_assistant_can_propose_but_not_accept(open_services, library):
    services = open_services([str(library)])
    run, laws = finished_run(services, library), [law.id for law in inquiry_with_laws(services)]
    revisions = services.vault.history()
    (library / "Advert.md").unlink()

    async def session():
        async with Client(create_server(services)) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content or result.content[0].text

            assert "bright newcomer" in await call("read_skill", name="primer")
            shown = await call("propose_skill_patch", run_id=run.id, edit={"reason": "It says so.", "new": PLANTED})
            assert f"⟦{PLANTED[:-1]}⟧ is in Advert.md" in shown, "the run's copy outlives the file"
            assert (await call("list_laws", inquiry="Clay"))["related"] == [laws[:2]]
            assert "conjecture" in await call("propose_theory", inquiry="Clay", theory=THEORY | {"laws": laws[:2]})
            return [tool.name for tool in (await client.list_tools()).tools]

    assert not [name for name in asyncio.run(session()) if "accept" in name or "redo" in name]
    assert services.vault.history() == revisions
