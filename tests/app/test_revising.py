"""From a signal or a wish to a revision, through the ways in, with the real service."""

import asyncio
import re

import pytest
from mcp import Client

from domain.errors import InputError
from domain.run import Request
from features.upkeep.reviews import review
from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.revising import SOURCES, cited, edits, write_page, write_sources
from tests.support.vaults import edit, text_of

LATER = [SOURCES["Harbour"][0].replace("dusk", "midnight"), SOURCES["Harbour"][1]]


@pytest.fixture
def services(open_services, library):
    services = open_services([str(library)])
    write_page(services, library)
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    return services


@pytest.mark.slow
def test_an_assistant_finds_what_needs_revising_and_shows_the_user_what_would_go(services, library):
    write_sources(library, Harbour=LATER)

    async def session():
        async with Client(create_server(services)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert "revise_page" in (await client.get_prompt("revise_wiki")).messages[0].content.text
            page = re.match(r"- (.*?): 1 statement is outdated", await call("list_pages_to_revise"))[1]
            brief = await call("revise_page", page=page)
            run, ref = brief.split()[1], re.search(r"Nearest today: (\S+) The slipway closes at midnight", brief)[1]
            draft = edits(
                (cited(brief.rpartition("### Outside")[2], "dusk,"), f"midnight,{ref}"),
                (cited(brief, "Cars must be parked behind the chandlery."), ""),
            )
            held = await call("submit_draft", run_id=run, draft=draft, final=True)
            assert "Would go: Cars must" in held and "\n+The slipway closes at midnight" in held
            await call("answer_pause", run_id=run, pause_id=held.split()[-1].rstrip("."), action="approve")
            assert await call("list_pages_to_revise") == "No page needs revising."

    asyncio.run(session())
    text = text_of(services.vault, "Boathouse")
    assert "at midnight" in text and "Cars" not in text and "Your assistant approved this page" in text


def test_with_no_model_an_update_waits_for_the_assistant_unless_the_page_is_private(services, library):
    with pytest.raises(InputError, match="search alone never changes"):
        services.runs.start(Request(note="More", updates="Boathouse", researcher="encoders"))
    run = services.runs.get(review(services, "Boathouse", "update").run.id)
    assert (run.researcher, run.pause.kind) == ("agent", "research") and run.pause.details["page"]
    assert review(services, "Boathouse", "update").run.id == run.id

    edit(services.vault, "Boathouse", "type:", "private: true\ntype:")
    with pytest.raises(InputError, match="private"):
        review(services, "Boathouse", "update", note="Make it shorter.")
