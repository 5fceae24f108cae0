"""In Chromium: from a signal to the diff of a revision."""

import pytest
from playwright.sync_api import expect

from service.runs.advance import advance
from tests.support.revising import SOURCES, cited, edits, hand_in, write_page, write_sources
from tests.support.vaults import text_of

pytestmark = pytest.mark.browser


def test_update_leads_to_a_diff_that_the_user_publishes(page, site, library):
    write_page(site.services, library)
    write_sources(library, Harbour=["The slipway closes at midnight.", SOURCES["Harbour"][1]])
    page.goto(f"{site.url}/upkeep")
    page.get_by_role("button", name="Update Boathouse").click()
    page.wait_for_url("**/runs/*")
    advance(site.services, run := page.url.rpartition("/")[2])
    expect(page.get_by_text("Carry on Sourcebook run")).to_be_visible()

    given = site.services.runs.get(run).pause.details["page"]
    cars = "Cars must be parked behind the chandlery."
    changes = (cited(given, "dusk,"), "midnight,[^H-1]"), (cited(given, cars), "Bring <b>oars</b>.")
    hand_in(site.services, run, edits(*changes))
    expect(page.locator(".dropped li")).to_have_text([cars])
    expect(page.locator(".diff del")).to_contain_text(["closes at dusk", cars])
    expect(page.locator(".diff ins")).to_contain_text(["closes at midnight", "Bring <b>oars</b>."])
    with page.expect_navigation():
        page.get_by_role("button", name="Publish", exact=True).click()
    advance(site.services, run)
    text = text_of(site.vault, "Boathouse")
    assert "midnight" in text and cars not in text and "outdated" not in text
