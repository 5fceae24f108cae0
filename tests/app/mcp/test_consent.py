"""Who answers a pause over MCP, through the official client."""

import asyncio

import pytest
from mcp import Client
from mcp.types import ElicitResult

from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.service import NOTE


@pytest.fixture
def services(open_services, library):
    services = open_services([str(library)], review_every_page=True)
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    return services


def converse(services, replies, mode="auto", **start):
    """Starts a run and approves whatever it waits for. Gives the run, and the questions that the user saw."""
    asked = []

    async def user(context, question):
        asked.append(question.message)
        return replies.pop(0)

    async def session():
        async with Client(create_server(services), mode=mode, elicitation_callback=replies and user) as client:
            await client.call_tool("start_research", {"note": NOTE, **start})
            while (run := services.runs.recent().runs[0]).pause:
                answer = {"run_id": run.id, "pause_id": run.pause.id, "action": "approve"}
                if (await client.call_tool("answer_pause", answer)).is_error:
                    break
            return run

    return asyncio.run(session()), asked


def choose(action):
    return ElicitResult(action="accept", content={"action": action})


def test_without_elicitation_the_record_names_the_assistant(services):
    run, _ = converse(services, None, auto_approve=True)
    assert [decision.by for decision in services.vault.history()[0].decisions] == ["assistant", "assistant"]
    page = (services.vault.root / run.page).read_text()
    assert "Your assistant approved this page" in page and "You approved" not in page


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_with_elicitation_the_user_sees_the_pause_and_decides(services, mode):
    run, asked = converse(services, [choose("approve"), choose("reject")], mode)
    assert "Approve this plan?" in asked[0] and "1,300 degrees" in asked[1]
    assert run.outcome == "rejected" and [decision.by for decision in run.decisions] == ["user", "user"]


def test_a_user_who_declines_has_approved_nothing(services):
    run, asked = converse(services, [ElicitResult(action="decline"), ElicitResult(action="cancel")], auto_approve=True)
    assert len(asked) == 2 and run.pause.kind == "plan" and not run.decisions
