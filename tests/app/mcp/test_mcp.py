import asyncio
import os
import re

import pytest
from mcp import Client, StdioServerParameters

from service.runs.advance import advance
from tests.support.documents import document
from tests.support.mcp import create_server
from tests.support.service import NOTE, PAGES, SOURCEBOOK
from tests.support.vaults import publication


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def settled(client, run):
    while run["status"] in ("queued", "running"):
        run = await call(client, "read_run", run_id=run["id"])
    return run


def calling(services, tool, **arguments):
    async def session():
        async with Client(create_server(services)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


@pytest.mark.slow
def test_the_official_client_completes_a_run(library, tmp_path):
    arguments = [*SOURCEBOOK[1:], "mcp", "--source", str(library)]
    server = StdioServerParameters(command=SOURCEBOOK[0], args=arguments, env=dict(os.environ), cwd=tmp_path)

    async def session():
        async with Client(server) as client:
            run = await settled(client, await call(client, "start_research", note=NOTE))
            assert run["pause"]["kind"] == "plan"
            for answer in ({"action": "modify", "plan": {"title": "Firing stoneware"}}, {"action": "approve"}):
                run = await call(client, "answer_pause", run_id=run["id"], pause_id=run["pause"]["id"], **answer)
                run = await settled(client, run)
            assert (run["status"], run["outcome"]) == ("done", "created")
            assert any("1,300 degrees" in claim["text"] for claim in run["claims"])
            assert (await call(client, "list_runs"))["runs"][0]["title"] == "Firing stoneware"
            assert (await call(client, "search", query="stoneware"))["results"][0]["page"] == run["page"]
            assert "1,300 degrees" in (await call(client, "read_page", page=run["page"]))["markdown"]
            evidence = (await call(client, "ask", question=NOTE))["claims"][0]["evidence"][0]
            assert evidence["quote"] in (await call(client, "read_page", page=evidence["capture"]))["markdown"]

    asyncio.run(asyncio.wait_for(session(), 600))


def test_a_client_chooses_only_among_the_servers_sources(open_services, library, tmp_path):
    services = open_services([str(library)])
    refused = calling(services, "start_research", note=NOTE, sources=[str(tmp_path)])
    assert refused.is_error and "is not a source of this server" in refused.content[0].text
    assert services.runs.recent().runs == []

    run = calling(services, "start_research", note=NOTE, wait_seconds=0).structured_content
    assert (run["status"], run["sources"]) == ("queued", [str(library)])
    assert calling(services, "cancel_run", run_id=run["id"]).structured_content["status"] == "aborted"


def test_only_the_vault_can_be_read(open_services, library):
    services = open_services([str(library)])
    services.vault.publish(publication("Firing", document("Stoneware", *PAGES["Stoneware"])))
    (services.vault.root / "Linked.md").symlink_to(library / "Moss.md")
    assert not calling(services, "read_page", page="Firing").structured_content["users_own"]
    for outside in (str(library / "Moss.md"), "../library/Moss.md", "Linked", ".git/config"):
        result = calling(services, "read_page", page=outside)
        assert result.is_error and "has no page or note" in result.content[0].text


def test_a_long_note_comes_in_parts_and_is_marked_as_the_users(open_services):
    services = open_services([])
    services.vault.root.mkdir()
    (services.vault.root / "Diary.md").write_text(text := "A long day. " * 3_000)
    first = calling(services, "read_page", page="Diary").structured_content
    rest = calling(services, "read_page", page="Diary", offset=first["next_offset"]).structured_content
    assert (first["markdown"] + rest["markdown"], rest["next_offset"], rest["users_own"]) == (text, None, True)


def test_a_claim_is_verified(open_services):
    services, source = open_services([]), PAGES["Stoneware"][0]
    assert calling(services, "verify_claim", claim=source, source=source).structured_content["verdict"] == "supported"
    changed = calling(services, "verify_claim", claim=source.replace("1,300", "1,900"), source=source)
    assert changed.structured_content["verdict"] == "unsupported"


def test_an_assistant_gets_a_prompt_and_researches_in_compact_text(open_services, library):
    services = open_services([str(library)])
    services.runs.on_queued = lambda run_id: advance(services, run_id)

    async def session():
        async with Client(create_server(services)) as client:
            prompt = (await client.get_prompt("research_note", {"note": NOTE})).messages[0].content.text
            named = set(re.findall(r"`([a-z]+_[a-z]+)`", prompt)) - {"auto_approve", "no_evidence"}
            assert NOTE in prompt and named <= {tool.name for tool in (await client.list_tools()).tools}
            asked = {"note": NOTE, "researcher": "agent", "plan": {"questions": [NOTE]}, "auto_approve": True}
            run = await call(client, "start_research", **asked)

            async def text(tool, **arguments):
                result = await client.call_tool(tool, {"run_id": run["id"], **arguments})
                assert result.structured_content is None
                return result.content[0].text

            ref, sentence = re.search(r"(\[\^\S+\]) (.*)", await text("read_source", source="Stoneware.md")).groups()
            assert "Nothing in it stands on a source" in await text("check_draft", draft=sentence)
            assert (await text("submit_draft", draft=sentence)).startswith("Not published")
            assert "second reader" in await text("submit_draft", draft=sentence + ref)
            assert f"(cited) {sentence}" in await text("read_sheet")
            assert (await text("submit_draft", draft=sentence + ref, reader="subagent")).startswith("Created: wiki/")

    asyncio.run(session())
