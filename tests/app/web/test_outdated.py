"""In Chromium: the mark on an outdated statement, and what it opens."""

import pytest
from playwright.sync_api import expect

from domain.page import Scores
from tests.support.documents import document
from tests.support.upkeep import HEAT, rewrite, write_page
from tests.support.vaults import publication
from tools.reading.files import read_file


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
    expect(page.locator(".changes")).to_contain_text("the document no longer has these words")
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


def test_a_missing_file_is_found_or_retracted_and_another_superseded_in_forms(visitor, library, tmp_path):
    def count_outdated():
        return len(visitor.read("/wiki/Firing").find_class("grade-outdated"))

    write_page(visitor.services, library)
    text = (library / "Stoneware.md").read_text().replace("1,300", "1,280")
    (library / "Stoneware.md").unlink()
    for file in (library / "Pots.md", outside := tmp_path / "Outside.md"):
        file.write_text(text)
    page = visitor.read(*visitor.read("/upkeep").xpath("//a[.='Find or retract']/@href"))
    assert str(outside) in visitor.press(page, "It has moved", 422, name=str(outside)).xpath("//input/@value")
    assert "1 outdated statement" in visitor.press(page, "It has moved", name="Pots.md").text_content()

    (library / "Moss.md").unlink()
    page = visitor.press(visitor.read("/upkeep/documents"), "It is gone for good")
    assert count_outdated() == 2 and "It has moved" not in page.text_content()
    page = visitor.press(page, "Superseded", document=str(library / "Pots.md"), by="Kilns.md")
    assert count_outdated() == 3 and "Pots.md (superseded by Kilns.md)" in page.text_content()
    visitor.press(page, "Current", document=str(library / "Moss.md"))
    assert count_outdated() == 2


def test_a_reading_list_goes_to_a_named_model_only_by_the_button_that_says_so(visit, library):
    visitor = visit(model="ollama/unasked")
    ready = publication("Heat", read_file(library / "Stoneware.md", visitor.services.settings))
    ready.plan.sources = [str(library)]
    page = visitor.read(f"/upkeep/pages/{visitor.vault.page(visitor.vault.publish(ready).page).id}")
    for button, researcher in (("Search again", "encoders"), ("Rewrite with the model", "model")):
        run = visitor.services.runs.cancel(visitor.press(page, button).base_url.rpartition("/")[2])
        assert (run.researcher or "model") == researcher
