"""In Chromium: reviews, feeds and references."""

from datetime import date

import pytest
from playwright.sync_api import expect

from features.inquiries.reading import deepread
from features.upkeep.chores import do_chores
from features.upkeep.references import list_references
from features.upkeep.signals import list_signals
from service.config import read_vault_requests
from service.consent import record_decisions
from service.runs.advance import advance
from tests.support.documents import document
from tests.support.files import pdf, pdf_lines
from tests.support.pauses import latest, send
from tests.support.service import PAGES
from tests.support.upkeep import rss
from tests.support.vaults import edit, publication

pytestmark = pytest.mark.browser


def test_update_reads_a_served_document_again_and_restarts_a_clock_that_the_user_set(page, site, library):
    (file := library / "Pots.pdf").write_bytes(pdf(pdf_lines(PAGES["Stoneware"][0]), title="Pots"))
    advance(site.services, deepread(site.services, str(file), auto_approve=True).id)
    notes = site.vault.page(latest(site).page)
    edit(site.vault, notes.path, f"next_review: {notes.next_review}", "next_review: 2020-01-31")
    page.goto(site.url + list_signals(site.services)[0].link)
    send(page, "Update")
    advance(site.services, latest(site).id)
    expect(page.locator("#now")).to_contain_text("already says all that was found")
    assert latest(site).sources == [str(file)]
    assert site.vault.page(notes.id).next_review > date.today() and list_signals(site.services) == []


@pytest.mark.parametrize("name", ["../Outside.md", ".hidden/Pots.md"])
def test_update_reads_nothing_that_the_server_does_not_offer(visitor, library, name):
    ready = publication("Pots", document("Pots", "Pots are round.", origin="https://clay.example/pots"))
    ready.plan.sources = [f"{library}/{name}"]
    visitor.vault.publish(ready)
    assert "offers none" in visitor.press(visitor.read("/upkeep/pages/Pots"), "Update", 422).text_content()


def test_a_feed_added_while_serving_gives_items_that_can_all_be_dismissed(web, page, site):
    site.vault.publish(publication("Stoneware firing", document("Book", *PAGES["Stoneware"])))
    links = ("", "https://clay.example/#/one", "https://clay.example/#/two")
    web.routes["/feed"] = rss(*((f"Firing stoneware {n}", "Stoneware pottery.", link) for n, link in enumerate(links)))
    (site.vault.root / "sourcebook.yaml").write_text(f"feeds: [{web.url}/feed]")
    record_decisions(*read_vault_requests(vault=site.vault.root), accepted=True)
    do_chores(site.services)
    page.goto(f"{site.url}/upkeep/intake")
    for number in range(3):
        send(page, f"Dismiss: Firing stoneware {number}")
    expect(page.get_by_text("Items of your 1 feed appear here")).to_be_visible()


def test_references_are_kept_once_renamed_and_deleted(page, site):
    def keep(address, title=""):
        page.get_by_label("Link, DOI").fill(address)
        page.get_by_label("Title (optional)").fill(title)
        send(page, "Keep")

    one, two = "https://clay.example/#/one", "https://clay.example/#/two"
    page.goto(f"{site.url}/upkeep/references")
    keep(one, "Glazes")
    send(page, "Deep read: Glazes")
    keep(one)
    keep(two, "Kilns")
    assert [(each.title, each.shelf) for each in list_references(site.vault)] == [
        ("Kilns", "unsorted"),
        ("Glazes", "deep_read"),
    ]
    page.get_by_text("Rename or delete").last.click()
    page.get_by_label(f"Title of {one}").fill("Ash glazes")
    send(page, "Rename")
    page.get_by_text("Rename or delete").first.click()
    page.once("dialog", lambda dialog: dialog.accept())
    send(page, "Delete")
    assert [dict(each) for each in list_references(site.vault)] == [
        {"address": one, "title": "Ash glazes", "shelf": "deep_read"}
    ]
