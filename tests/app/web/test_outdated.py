"""In Chromium: the mark on an outdated statement, and what it opens."""

import pytest
from playwright.sync_api import expect

from domain.page import Scores
from tests.support.documents import document
from tests.support.upkeep import HEAT, rewrite, write_page
from tests.support.vaults import publication


@pytest.mark.browser
def test_an_outdated_statement_opens_the_old_and_the_new_passage_side_by_side(page, site, library):
    write_page(site.services, library)
    rewrite(library, "1,300", "1,280")
    page.goto(f"{site.url}/upkeep")
    expect(page.locator("main")).to_contain_text("1 statement is outdated")
    page.goto(f"{site.url}/wiki/Firing")
    expect(page.locator("li:has(.grade-outdated)")).to_contain_text(HEAT)
    assert page.locator(".grade-outdated").count() == 1
    page.get_by_text(HEAT).click()
    expect(page.locator(".changes")).to_contain_text("the document no longer says this")
    expect(page.locator(".changes mark")).to_have_text(["1,300", "1,280"])
    old, new = (side.bounding_box() for side in page.locator(".changes .side").all())
    assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"]


def test_a_document_is_marked_over_rest_but_only_among_the_servers_sources(visitor, library):
    page = write_page(visitor.services, library).page
    mark = {"document": "Stoneware.md", "status": "retracted"}
    assert visitor.post("/v1/sources/mark", json=mark | {"sources": [str(library.parent)]}).status_code == 422
    assert visitor.post("/v1/sources/mark", json=mark).json()["outdated"] == {page: 2}
    assert len(visitor.read("/wiki/Firing").find_class("grade-outdated")) == 2


def test_lists_count_outdated_statements_and_the_dashboard_puts_their_page_first(visitor, library):
    write_page(visitor.services, library)
    weak = publication("Glazes", document("Glaze book", "A glaze is a coat of glass."))
    visitor.vault.publish(weak.model_copy(update={"scores": Scores(density=0.1)}))
    assert visitor.read("/dashboard").xpath("//a[@class='title']/text()") == ["Glazes", "Firing"]
    visitor.post("/v1/sources/mark", json={"document": "Stoneware.md", "status": "retracted"})
    assert visitor.read("/dashboard").xpath("//a[@class='title']/text()") == ["Firing", "Glazes"]
    for address in ("/dashboard", "/wiki"):
        assert visitor.read(address).text_content().count("2 outdated") == 1
