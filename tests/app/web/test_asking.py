"""In Chromium: an answer across pages with its follow-up, and a table from its plan to its CSV."""

import pytest
from playwright.sync_api import expect

from domain.run import Answer, Request
from service.runs.advance import advance
from tests.support.asking import BOTH, COLUMNS, TABLE, mark_of, write_documents, write_pages
from tests.support.revising import hand_in

pytestmark = pytest.mark.browser


def ask(page, question, button):
    page.locator(".finder [name=q]").fill(question)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_a_follow_up_knows_its_subject_and_an_assistant_answers_across_pages(page, site, library):
    write_pages(services := site.services, library)
    page.goto(f"{site.url}/ask")
    ask(page, "How often does the ferry leave in summer?", "Ask the wiki")
    ask(page, "and in winter?", "Ask the wiki")
    expect(page.locator(".findings li")).to_contain_text(["every two hours"])

    page.get_by_label("Follow up on").uncheck()
    ask(page, BOTH, "Ask my assistant")
    advance(services, run := page.url.rpartition("=")[2])
    expect(page.get_by_text("waits for your assistant")).to_be_visible()
    brief = services.runs.get(run).pause.details["brief"]
    marks = mark_of(brief, "12 crowns") + mark_of(brief, "30 crowns")
    draft = f"Both cost 42 crowns.{marks}[^=12 + 30] Go early.\n\n## Open questions\n- Is the garden open in winter?"
    services.runs.answer(run, Answer(action="submit", draft=draft))
    advance(services, run)
    expect(page.locator("#answer li")).to_contain_text(["12 + 30 = 42", "Writer’s own"])
    expect(page.locator("#answer").get_by_role("link", name="Visiting the castle")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Is the garden open in winter?").click()
    advance(services, run := page.url.rpartition("=")[2])
    assert f"Asked: {BOTH}" in services.runs.get(run).pause.details["brief"]


def test_a_plan_becomes_a_table_that_is_saved_as_csv(page, site, library):
    write_documents(library)
    services, request = site.services, Request(note="Compare the sights.", researcher="agent")
    advance(services, run := services.runs.start(request, plan={"questions": [request.note]}).id)
    page.goto(f"{site.url}/runs/{run}")
    page.get_by_text("Make it a table").click()
    page.get_by_label("Columns").fill("\n".join(COLUMNS))
    page.get_by_label("Rows").fill("Castle\nFerry")
    for button in ("Save changes", "Approve"):
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        advance(services, run)
        page.reload()
    hand_in(services, run, TABLE)
    page.get_by_role("link", name="Read the page").click()
    expect(page.locator(".prose tbody tr")).to_contain_text(["not stated", "12 crowns"])
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Tables as CSV").click()
    assert '"Ferry","12 crowns"' in saved.value.path().read_text(encoding="utf-8-sig")
