"""In Chromium: a topic page, and merging, splitting and renaming."""

import pytest
from playwright.sync_api import expect

from service.runs.advance import advance
from tests.support.revising import edits, hand_in, write_another, write_page

pytestmark = pytest.mark.browser


@pytest.fixture
def wiki(site, library):
    write_page(site.services, library)
    write_another(site.services, library)
    return site


def write(page, site, draft):
    """Be the assistant for the run that the browser has just been sent to."""
    page.wait_for_url("**/runs/*")
    advance(site.services, run := page.url.rpartition("/")[2])
    hand_in(site.services, run, draft or site.services.runs.get(run).pause.details["page"])


def test_a_tag_lists_summaries_and_leads_to_its_topic_page(page, wiki):
    page.goto(f"{wiki.url}/wiki?tag=boats")
    expect(page.locator(".rows")).to_contain_text("Come before dark. The slipway closes at dusk.")
    page.get_by_role("button", name="Write a topic page").click()
    write(page, wiki, "# Boats\nThe slipway closes at dusk.[^H-1] The loft seats forty people.[^T-4] See [[Mooring]].")
    page.goto(f"{wiki.url}/wiki?tag=boats")
    page.get_by_role("link", name="Read the topic page").click()
    page.locator(".prose").get_by_role("link", name="Mooring").click()
    expect(page.locator("h1")).to_have_text("Mooring")


def test_a_page_is_merged_on_a_signal_then_split_and_renamed(page, wiki):
    page.goto(f"{wiki.url}/upkeep")
    page.get_by_role("link", name="Mooring").click()
    expect(page.get_by_label("Merge into")).to_have_value("Boathouse")
    page.get_by_role("button", name="Merge").click()
    write(page, wiki, "")
    page.goto(f"{wiki.url}/wiki/Mooring")
    page.locator(".prose").get_by_role("link", name="Boathouse").click()

    page.get_by_role("link", name="Reshape").click()
    page.get_by_label("Title of the new page").fill("Mooring")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_role("alert")).to_contain_text("already has a file called Mooring")
    page.get_by_label("Title of the new page").fill("The harbour")
    page.get_by_role("button", name="Split").click()
    write(page, wiki, edits(("### Outside", "# The harbour")))

    page.goto(f"{wiki.url}/wiki/The harbour")
    expect(page.locator(".prose")).to_contain_text("Cars must be parked")
    page.get_by_role("link", name="Reshape").click()
    page.get_by_label("New title").fill("The <b>quay</b>")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator("h1")).to_have_text("The <b>quay</b>")
    page.goto(f"{wiki.url}/wiki/The harbour")
    expect(page.locator("h1")).to_have_text("The <b>quay</b>")
