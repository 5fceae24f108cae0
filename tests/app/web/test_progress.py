"""A run's screens say what is so, and offer only what works."""

import os
from concurrent.futures import ThreadPoolExecutor

from domain.run import Request
from features.upkeep.inbox import take_notes
from service.runs.advance import advance
from tests.support.model import SILENCE, LoopbackModel
from tests.support.pauses import latest, paused
from tests.support.service import NOTE, eventually


def test_a_run_whose_model_hangs_ends_when_it_is_cancelled(visit):
    with ThreadPoolExecutor() as pool, LoopbackModel() as model:
        visitor, model.script = visit(**model.settings()), [SILENCE]
        page = visitor.press(visitor.read("/"), "Propose a plan", note=NOTE)
        working = pool.submit(advance, visitor.services, latest(visitor).id)
        eventually(lambda: model.calls)
        visitor.press(page, "Cancel the run")
        eventually(working.done, seconds=60)
        assert "was ended" in visitor.read(page.base_url).text_content() and len(model.calls) == 1


def test_a_run_that_is_stopping_says_so_and_takes_no_topic(visitor):
    visitor.services.store.update(run := paused(visitor), status="running", cancelled=True)
    page = visitor.read(f"/runs/{run}")
    assert "Cancelling" in page.get_element_by_id("now").text_content() and not page.xpath("//main//button")


def test_a_plan_by_search_alone_has_no_box_for_words_and_the_inbox_shows_its_documents(visit):
    with LoopbackModel() as model:
        visitor = visit(**model.settings())
        advance(visitor.services, run := visitor.services.runs.start(Request(note=NOTE, researcher="encoders")).id)
        assert not visitor.read(f"/runs/{run}").xpath("//textarea[@name='feedback']") and not model.calls
        assert "Reads Stoneware.md" in visitor.read("/inbox").text_content()


def test_coverage_is_of_the_page_and_skipped_files_share_one_line(visitor, library):
    for number in range(6):
        (library / f"Broken {number}.txt").write_bytes(bytes(range(256)) * (number + 1))
    asked = ["How hot is stoneware fired? Who won the 1998 World Cup?", "What is a kiln?", "What is a kiln, then?"]
    request = Request(note="\n".join(asked), auto_approve=True)
    advance(visitor.services, run := visitor.services.runs.start(request, plan={"questions": asked}).id)
    page = visitor.read(f"/runs/{run}")
    states = [each.text for each in page.xpath("//*[@id='coverage']//*[contains(@class, 'badge')]")]
    assert states[0] == "Passages for part of it" and "Who won the 1998 World Cup?" in latest(visitor).gaps
    headings = {section.heading for section in visitor.vault.page(latest(visitor).page).sections}
    assert states[1:] == ["Passages found" if text in headings else "No passage of its own" for text in asked[1:]]
    (line,) = page.get_element_by_id("warnings")
    assert line.tag == "details" and "open" not in line.attrib and len(line.xpath(".//li")) == 6


def test_an_inbox_note_that_cannot_be_read_shows_the_reason(visitor):
    (note := visitor.vault.root / "inbox" / "scan.md").parent.mkdir(parents=True)
    note.write_bytes(bytes(range(256)) * 4)
    os.utime(note, (0, 0))
    take_notes(visitor.services)
    shown = visitor.read("/upkeep/intake").text_content()
    assert "Save it as plain text" in shown and "Not planned yet" not in shown
