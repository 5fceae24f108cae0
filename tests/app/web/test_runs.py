import codecs

import pytest

from app.web.progress import arrange_branches
from domain.plan import Question
from domain.run import ACTIONS, Answer
from service.runs.advance import advance
from tests.support.hostile import HOSTILE, assert_inert
from tests.support.pauses import latest, paused, stored_answer
from tests.support.service import NOTE


def alert(page):
    return page.xpath("//*[@role='alert']")[0].text_content()


def test_from_a_note_to_a_page_without_javascript(visitor):
    assert "Queued" in visitor.press(visitor.read("/"), "Propose a plan", note=NOTE).text_content()
    address = f"/runs/{latest(visitor).id}"
    advance(visitor.services, latest(visitor).id)
    visitor.press(visitor.read(address), "Save changes", title="Firing stoneware")
    advance(visitor.services, latest(visitor).id)
    visitor.press(visitor.read(address), "Approve")
    advance(visitor.services, latest(visitor).id)
    done = visitor.read(address)
    assert done.xpath("//*[@class='branches']//circle[@class='answered']") and done.xpath("//figure//circle")
    assert "1,300 degrees" in done.get_element_by_id("findings").text_content()
    assert visitor.read(done.xpath("//a[.='Read the page']/@href")[0]).xpath("//h1/text()") == ["Firing stoneware"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_note_from_a_file_in_any_encoding(visitor, library, encoding):
    text = "Why does the café’s crème brûlée crack?\r\nIt’s baked at 150 °C."
    files = {"file": ("note.txt", text.encode(encoding))}
    visitor.post("/runs", data={"note": "Typed too.", "sources": str(library)}, files=files)
    assert latest(visitor).note == text.replace("\r", "") + "\n\nTyped too."


@pytest.mark.parametrize("data", [b"%PDF-1.7 words", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4])
def test_a_file_that_is_no_text_is_refused(visitor, data):
    assert "is not plain text" in alert(visitor.parsed(visitor.post("/note-text", files={"file": ("a", data)}), 422))


def test_a_file_with_only_a_byte_order_mark_is_an_empty_note(visitor, library):
    reply = visitor.post("/runs", data={"sources": str(library)}, files={"file": ("a.md", codecs.BOM_UTF8)})
    assert "The note is empty" in alert(visitor.parsed(reply, 422))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"sources": []}, "Tick"), ({"sources": "/etc"}, "not a source"), ({"updates": "gone"}, "no page")],
)
def test_a_refused_note_is_kept(visitor, changes, cause):
    page = visitor.press(visitor.read("/"), "Propose a plan", 422, note=HOSTILE, **changes)
    assert cause in alert(page) and page.xpath("//textarea")[0].text.strip() == HOSTILE
    assert not visitor.services.runs.recent().runs


@pytest.mark.parametrize(
    ("kind", "button", "action", "feedback"),
    [
        ("interview", "Answer", "answer", "For a class."),
        ("plan", "Approve", "approve", None),
        ("research", "The sources hold no evidence", "no_evidence", None),
        ("escalation", "Continue", "continue", None),
        ("review", "Research further", "more", "Costs."),
        ("conflict", "Keep your note", "keep_old", None),
    ],
)
def test_every_kind_of_pause_is_answered_from_the_inbox(visitor, kind, button, action, feedback):
    on_its_page = visitor.read(f"/runs/{paused(visitor, kind)}")
    assert set(on_its_page.xpath("//button[@name='action']/@value")) == set(ACTIONS[kind])
    inbox = visitor.read("/inbox")
    for page in (on_its_page, inbox):
        assert_inert(page.xpath("//main")[0])
    assert "Nothing is waiting" in visitor.press(inbox, button, feedback=feedback or "").text_content()
    assert Answer(**stored_answer(visitor)) == Answer(action=action, feedback=feedback)
    assert "waits for no answer" in alert(visitor.press(inbox, button, 409))


def test_an_untouched_plan_is_approved(visitor):
    visitor.press(visitor.read(f"/runs/{paused(visitor)}"), "Approve")
    assert stored_answer(visitor)["action"] == "approve"


def test_an_edited_plan_is_never_approved_unseen(visitor):
    page = visitor.read(f"/runs/{paused(visitor)}")
    visitor.press(page, "Approve", question_text=["", "Why?", "How?"], tags="ash, glaze", depth="quick")
    answer = stored_answer(visitor)
    assert (answer["action"], answer["plan"]["tags"], answer["plan"]["depth"]) == ("modify", ["ash", "glaze"], "quick")
    assert [(each["text"], each["depends_on"]) for each in answer["plan"]["questions"]] == [("Why?", []), ("How?", [])]


def test_a_refused_plan_keeps_what_was_typed(visitor):
    page = visitor.read(f"/runs/{paused(visitor)}")
    page = visitor.press(page, "Save changes", 422, title="Mine", question_after=["q2", "q1"])
    assert "cycle" in alert(page) and page.xpath("//input[@name='title']/@value") == ["Mine"]
    assert latest(visitor).status == "waiting"


def test_steer_resume_and_cancel(visitor):
    page = visitor.press(visitor.read("/"), "Propose a plan", note=NOTE)
    assert "Asked to add: glazes" in visitor.press(page, "Add the topic", topic="glazes").text_content()
    assert "stop searching" in visitor.press(page, "Enough, write it up").text_content()
    visitor.services.store.update(latest(visitor).id, status="failed", error="Search is blocked.")
    failed = visitor.read(page.base_url)
    assert "Search is blocked." in failed.text_content()
    visitor.press(visitor.press(failed, "Resume"), "Cancel the run")
    assert latest(visitor).status == "aborted"


def test_a_question_is_drawn_below_all_that_it_waits_for():
    needs = {"d": ["b", "c"], "a": [], "c": [], "b": ["a"]}
    graph = arrange_branches([Question(id=name, text="?", depends_on=after) for name, after in needs.items()])
    assert [(branch.question.id, branch.depth) for branch in graph] == [("a", 1), ("b", 2), ("c", 1), ("d", 3)]
