"""The plan is a promise: what the user struck, added, titled or chose holds, whoever researches."""

import pytest

from domain.errors import NotFoundError
from domain.run import Answer, Request
from service.runs.advance import advance
from service.store.journal import StoredJournal
from service.watching.check import check_sources
from tests.support.model import LoopbackModel
from tests.support.pauses import latest
from tests.support.protocols import Calls
from tests.support.service import NOTE
from tools.lookup import Lookup

POTTERY = "# Pottery\n\nPotters fire stoneware in a kiln at a temperature of about 1,200 degrees."


@pytest.fixture(autouse=True)
def second_source(library):
    (library / "Pottery.md").write_text(POTTERY)


def press(visitor, page, button, **changes):
    """Press the button, let the latest run move, and return its page."""
    visitor.press(page, button, **changes)
    advance(visitor.services, latest(visitor).id)
    return visitor.read(f"/runs/{latest(visitor).id}")


def propose(visitor, note=NOTE, **choices):
    return press(visitor, visitor.read("/"), "Propose a plan", note=note, **choices)


def strike(visitor, page, name="Stoneware.md", **changes):
    ticked = page.xpath("//input[@name='question_document']/@value")
    assert f"q1 {name}" in ticked
    return press(visitor, page, "Save changes", question_document=[e for e in ticked if name not in e], **changes)


def cited(visitor):
    return {each.name for claim in latest(visitor).claims for each in claim.citations}


def test_search_keeps_to_strikes_additions_and_the_title_after_rewording_and_on_a_repeat(visitor, library):
    (library / "Twin of stoneware.md").write_text((library / "Stoneware.md").read_text())
    changes = {"question_text": "How hot is a kiln for stoneware?", "question_added": "Moss.md", "title": "Firing"}
    page = strike(visitor, propose(visitor), **changes)
    assert page.xpath("//input[@name='struck'][@checked]/@value") == ["Stoneware.md"]
    press(visitor, page, "Approve")
    assert {"Pottery.md", "Moss.md"} <= cited(visitor) <= {"Pottery.md", "Moss.md", "Kilns.md"}

    (library / "Glaze.md").write_text("# Glaze\n\nA glaze is a coat of glass.")
    page, plan = propose(visitor), latest(visitor).plan
    assert (plan.title, plan.unread, "Moss.md" in plan.documents) == ("Firing", ["Stoneware.md"], True)
    press(visitor, page, "Approve")
    assert "1,300" not in (visitor.vault.root / latest(visitor).page).read_text()

    page = propose(visitor, "How dense is fired stoneware?", updates=latest(visitor).page)
    assert latest(visitor).plan.unread == ["Stoneware.md"]
    press(visitor, press(visitor, page, "Save changes", struck=[], title="Stoneware facts"), "Approve")
    assert "Stoneware.md" in cited(visitor) and visitor.vault.page(latest(visitor).page).title == "Stoneware facts"


def test_a_repeat_makes_the_new_page_that_its_plan_promises(visitor):
    press(visitor, propose(visitor), "Approve")
    first = latest(visitor).page
    page = strike(visitor, propose(visitor), updates="", title="A second look")
    assert "It will create a new page" in page.text_content()
    press(visitor, page, "Approve")
    run = latest(visitor)
    assert (run.outcome, visitor.vault.page(run.page).title) == ("created", "A second look") and run.page != first
    assert "Stoneware.md" not in cited(visitor)


def test_the_same_note_over_other_sources_joins_no_page_that_its_plan_passed_over(open_services, library):
    services = open_services()
    for name in ("Stoneware", "Pottery"):
        request = Request(note=NOTE, sources=[str(library / f"{name}.md")], auto_approve=True)
        advance(services, run := services.runs.start(request, plan={"title": name, "questions": [NOTE]}).id)
        assert (services.runs.get(run).plan.updates, services.runs.get(run).outcome) == (None, "created")


def test_an_assistant_can_neither_read_nor_cite_a_struck_document(visitor):
    services = visitor.services
    ref = services.lookups.reader(None).read("Stoneware.md").passages[0].ref
    press(visitor, strike(visitor, propose(visitor, researcher="agent")), "Approve")
    reader = services.lookups.reader(run := latest(visitor).id)
    shown = [*reader.search([NOTE]).passages, *reader.documents().documents]
    assert {each.source for each in shown} == {"Kilns.md", "Moss.md", "Pottery.md"}
    with pytest.raises(NotFoundError, match="struck"):
        reader.read("Stoneware.md")
    problem = services.lookups.check(run, f"Stoneware is fired at up to 1,300 degrees.[^{ref}]").problems[0]
    assert problem.kind == "error" and "outside the sources" in problem.reason


def test_a_named_model_plans_researches_and_updates_a_page(visit, library):
    with LoopbackModel() as model:
        visitor = visit(**model.settings(), model_window=64_000)
        page = strike(visitor, propose(visitor), title="Firing", feedback="Also cover cones")
        assert latest(visitor).plan.questions[-1].text == "What about cones?"
        done = press(visitor, page, "Approve")
        address = done.xpath("//a[.='Read the page']/@href")[0]
        written = visitor.read(address)
        assert written.xpath("//h1/text()") == ["Firing"] and "roughly 1,200 degrees" in written.text_content()
        assert "Answered" in done.get_element_by_id("coverage").text_content()

        (library / "Pottery.md").write_text(POTTERY.replace("1,200", "1,250"))
        ref = visitor.services.lookups.reader(None).read("Pottery.md").passages[0].ref
        draft = f"# Firing\nPotters fire stoneware in a kiln at a temperature of roughly 1,250 degrees.[^{ref}]"
        model.script = [Calls([("submit", {"draft": draft})])]
        check_sources(visitor.services.runs)
        press(visitor, visitor.read("/upkeep"), "Update")
        assert latest(visitor).outcome == "updated", latest(visitor).pause
        assert "1,250" in visitor.read(address).text_content()
        assert not any("1,300" in text for call in model.calls for _, text in call.turns)


def test_what_a_model_read_before_it_was_struck_stays_off_the_page(visit):
    with LoopbackModel() as model:
        visitor = visit(**model.settings(), model_window=64_000)
        page = propose(visitor)
        # As when the plan is changed after drift: the run has already been shown the document.
        services, run = visitor.services, latest(visitor)
        lookup = Lookup(run.sources, services.settings, services.cache, StoredJournal(services.store, run.id), False)
        shown = lookup.search([NOTE]).passages
        draft = " ".join(f"{each.text}[^{each.ref}]" for each in shown[:3])
        model.script = [Calls([("submit", {"draft": draft})])]
        done = press(visitor, strike(visitor, page), "Approve")
        assert "Pottery.md" in cited(visitor) and "Stoneware.md" not in cited(visitor)
        assert "you struck its source" in done.text_content()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("stonware", "The nearest names: Stoneware.md"),
        ("../secret.md", "Give its path from the source folder"),
        ("https://example.org/kilns", "do not reach"),
    ],
)
def test_a_document_that_the_sources_lack_is_refused_and_the_form_kept(visitor, name, cause):
    run = visitor.services.runs.start(Request(note=NOTE), plan={"questions": [NOTE]})
    advance(visitor.services, run.id)
    page = visitor.press(visitor.read(f"/runs/{run.id}"), "Save changes", 422, question_added=name, title="Mine")
    assert cause in page.xpath("//*[@role='alert']")[0].text_content()
    assert page.xpath("//input[@name='title']/@value") == ["Mine"] and latest(visitor).status == "waiting"


def test_a_plan_file_strikes_by_name_and_takes_a_table_back(visitor):
    runs, plan = visitor.services.runs, {"questions": [{"text": NOTE, "documents": ["Kilns.md", "Moss.md"]}]}
    advance(visitor.services, run := runs.start(Request(note=NOTE, columns=["Heat"]), plan=plan).id)

    def modify(**changes):
        runs.answer(run, Answer(action="modify", plan=changes))
        advance(visitor.services, run)
        return runs.get(run).plan

    changed = modify(columns=[], struck="Moss.md")
    assert (changed.columns, changed.documents, changed.unread) == ([], ["Kilns.md"], ["Moss.md"])
    assert modify(questions=["What is a kiln?"]).unread == ["Moss.md"]  # another question strikes nothing
    assert modify(questions=[{"text": "What is moss?", "documents": ["Moss.md"]}]).struck == []


@pytest.mark.parametrize(
    ("typed", "columns"), [("Heat, Fuel\r\n", ["Heat", "Fuel"]), ("Heat, at most\r\nFuel", ["Heat, at most", "Fuel"])]
)
def test_columns_on_one_line_are_parted_at_commas(visitor, typed, columns):
    advance(visitor.services, run := visitor.services.runs.start(Request(note=NOTE)).id)
    press(visitor, visitor.read(f"/runs/{run}"), "Save changes", columns=typed)
    assert latest(visitor).plan.columns == columns


def test_a_run_speaks_of_fetching_the_encoders_only_while_they_are_missing(visitor, monkeypatch):
    run = visitor.services.runs.start(Request(note=NOTE))
    monkeypatch.setattr(visitor.services.runs, "get", lambda _: run.model_copy(update={"status": "running"}))
    for is_fetched in (False, True):
        monkeypatch.setattr("app.web.runs.is_on_disk", lambda _, answer=is_fetched: answer)
        said = visitor.read(f"/runs/{run.id}").get_element_by_id("now").text_content()
        assert "Working" in said and ("fetch the encoders" in said) != is_fetched
