"""Checking a document in the browser, over REST and over MCP."""

import base64
import re

import lxml.html
import pytest
from playwright.sync_api import expect

from domain.run import Answer
from features.factchecks import Upload, start_check
from service.runs.advance import advance
from tests.app.mcp.test_mcp import calling
from tests.support.documents import claim
from tests.support.files import docx, word_paragraph
from tests.support.service import PAGES
from tests.support.upkeep import rewrite
from tests.support.vaults import conflict, publication
from tools.reading.files import read_file

TRUE, ELSEWHERE = "Moss takes up water through its leaves.", "The ferry leaves at 9 <script>alert(1)</script> sharp."
DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "memo.txt"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.mark.browser
def test_from_a_dropped_file_to_verdicts_an_export_and_a_page(page, serve, web):
    site = serve()

    def work():
        advance(site.services, page.url.rpartition("/")[2])

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site.url}/check")
    page.evaluate(DROP, "x" * 2_100_000)
    page.get_by_role("button", name="Check it").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 2 MB")
    page.evaluate(DROP, f"{TRUE} {ELSEWHERE} ({web.url}/gone)")
    page.get_by_role("button", name="Check it").click()
    page.wait_for_url("**/runs/*")
    work()
    expect(page.locator(".addresses")).to_have_text(f"{web.url}/gone")
    assert not web.requests
    with page.expect_navigation():
        page.get_by_role("button", name="Approve").click()
    work()
    expect(page.locator("#f1")).to_contain_text("Supported")
    expect(page.locator("#f1 blockquote")).to_contain_text("Moss has no true roots")
    expect(page.locator("#f2")).to_contain_text("is a dead link")
    expect(page.locator(".statement.not_found")).to_contain_text(ELSEWHERE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("Hide what held").check()
    expect(page.locator("#f1")).to_be_hidden()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as HTML").click()
    assert download.value.suggested_filename == "memo (checked).html"
    with page.expect_navigation():
        page.get_by_role("button", name="Make it a wiki page").click()
    work()
    page.get_by_role("link", name="Read the page").click()
    expect(page.locator("main")).to_contain_text("(not found)")


def check(visitor, text, researcher=None):
    advance(visitor.services, run := start_check(visitor.services, Upload.of_text(text), researcher=researcher).id)
    return visitor.services.runs.get(run)


def test_a_check_follows_its_sources_and_leads_to_its_one_page(visitor, library):
    services, run = visitor.services, check(visitor, f"{PAGES['Stoneware'][0]} {TRUE}")
    kept = visitor.press(visitor.read(f"/runs/{run.id}"), "Make it a wiki page").base_url.rpartition("/")[2]
    advance(services, kept)
    page = visitor.vault.page(services.runs.get(kept).page)

    def reword(ledger):
        for each in ledger.claims():
            each.id += "-revised"

    visitor.vault.amend(page.id, "Revise", reword)
    (file := visitor.vault.root / page.path).rename(file.with_name("Renamed.md"))
    assert services.runs.keep(run.id).id == kept

    before = rewrite(library, "1,300", "1,280")
    shown = visitor.read(f"/runs/{run.id}")
    assert shown.xpath("//a[.='Read its wiki page']/@href") == [f"/wiki/{page.id}"]
    assert not shown.xpath("//button[.='Make it a wiki page']")
    for report in (shown, visitor.read(f"/v1/runs/{run.id}/report")):
        assert "1 of these verdicts is outdated" in report.text_content()
        assert "no longer has these words" in report.get_element_by_id("f1").text_content()
        assert report.xpath("//li[contains(@class, 'sound')]/@id") == ["f2"]
    (library / "Stoneware.md").write_text(before)
    assert not visitor.read(f"/runs/{run.id}").find_class("outdated")


def test_a_quote_that_lost_a_conflict_decides_no_verdict(visitor, library):
    services, wrong = visitor.services, PAGES["Stoneware"][0].replace("1,300", "1,900")
    (library / "Blog.md").write_text(f"# Blog\n\n{wrong}\n")
    book, blog = (read_file(library / name, services.settings) for name in ("Stoneware.md", "Blog.md"))
    visitor.vault.publish(publication("Heat", book, blog, conflicts=[conflict(claim(book), claim(blog), "keep_old")]))
    assert [each.verdict for each in check(visitor, f"{wrong} {TRUE}").statements] == ["contradicted", "supported"]

    run = check(visitor, f"{wrong} That is all.", "agent")
    brief = run.pause.details["brief"]
    assert brief.count("The user has ruled out “") == brief.count(f"The user has ruled out “{wrong}”") > 0
    won, lost = (re.search(rf"(\[\^\S+\]) {name}", brief)[1] for name in ("Stoneware.md", "Blog.md"))
    for line in (
        f"supported {lost}",
        f"uncertain {won}{lost} They disagree.",
        f"contradicted {won}{lost} It is 1,300.",
    ):
        assert services.runs.get(run.id).status == "waiting"
        services.runs.answer(run.id, Answer(action="submit", draft=f"1. {line}\n2. opinion"))
        advance(services, run.id)
    card = visitor.read(f"/runs/{run.id}").get_element_by_id("f1").text_content()
    assert "Contradicted" in card and "this lost conflict x-" in card


def test_a_refused_document_keeps_the_form_and_says_why(visitor):
    page = visitor.press(visitor.read("/check"), "Check it", 422, text="Is it so?")
    assert "no statement to check" in page.get_element_by_id("check-problem").text
    assert page.xpath("//textarea")[0].text.strip() == "Is it so?"


def test_rest_takes_a_file_and_its_report_stands_alone(visitor, library, tmp_path):
    del visitor.headers["Accept"]
    content = base64.b64encode(docx(word_paragraph(TRUE), word_paragraph("Owls hunt at &lt;b&gt;night."))).decode()
    body = {"file": {"name": "memo.docx", "content": content}}
    assert visitor.post("/v1/checks", json=body | {"sources": [str(tmp_path)]}).status_code == 422
    address = visitor.post("/v1/checks", json=body).headers["Location"]
    assert visitor.get(f"{address}/report").status_code == 409
    advance(visitor.services, address.rpartition("/")[2])
    assert [each["verdict"] for each in visitor.get(address).json()["statements"]] == ["supported", "not_found"]
    visitor.services.store.forget_working_records(before=1e12)
    visitor.services.cache.prune(1e12)
    report = visitor.get(f"{address}/report").text
    assert "Owls hunt at <b>night." in lxml.html.fromstring(report).text_content()
    assert str(library) not in report
    assert not lxml.html.fromstring(report).xpath("//script | //link | //img")


def test_an_assistant_checks_a_document_of_the_library_over_mcp(open_services, library):
    (library / "memo.md").write_text("Owls hunt at night.")
    services = open_services([str(library)])
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    brief = calling(services, "check_document", name="memo.md").content[0].text
    assert "1. Owls hunt at night." in brief
    reply = calling(services, "submit_draft", run_id=brief.split()[1], draft="1. not_found")
    assert "1. not_found: “Owls hunt at night.”" in reply.content[0].text
