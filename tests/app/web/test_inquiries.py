"""Assessments, deep reads and proposals through the web pages, by each researcher."""

import pytest

from domain.run import Answer
from service.inquiries.items import find
from service.runs.advance import advance
from tests.support.minds import Honest, shown, turn
from tests.support.model import SILENCE, Calls, Http, LoopbackModel
from tests.support.proposals import Proposer, finished_run, inquiry_with_laws
from vault.audit import audit

BUS, TRAIN = "The bus is faster than the train.", "The train is faster than the bus."
DENIAL, SURVEY = "The bus is not faster than the train.", "Commuters on the bus reached town first on most days."


def text(page):
    return " ".join(page.xpath("//main")[0].text_content().split())


def add(visitor, statement, kind="hypothesis"):
    return visitor.press(visitor.read("/inquiries"), "Add", statement=statement, type=kind)


def approve(visitor, run_page):
    """Carries the run through its plan, to its next pause or its end."""
    runs, run_id = visitor.services.runs, run_page.base_url.rpartition("/")[2]
    advance(visitor.services, run_id)
    runs.answer(run_id, Answer(action="approve"))
    advance(visitor.services, run_id)
    return runs.get(run_id)


def submit(visitor, run, draft):
    answer = Answer(action="submit", draft=draft)
    for _ in range(2):  # it comes back once for its second reader
        if run.pause:
            advance(visitor.services, visitor.services.runs.answer(run.id, answer).id)
            run, answer.reader = visitor.services.runs.get(run.id), "self"
    return run


def cite(visitor, run, sentence):
    found = visitor.services.lookups.reader(run.id).search([sentence], exact=True).as_text()
    return found[found.index("[^") :].partition("]")[0] + "]"


@pytest.fixture
def commute(library):
    (library / "Commute.md").write_text(f"# Commute\n\n## Timetable\n\n{DENIAL}\n\n## Survey\n\n{SURVEY}\n")


def test_a_result_shows_at_once_and_only_for_the_words_that_were_assessed(visitor, commute):
    item = add(visitor, BUS)
    assert "Not yet assessed" in text(item)
    run = approve(visitor, visitor.press(item, "Assess"))
    item = visitor.read(item.base_url)
    assert "0 for, 1 against" in text(item) and "Challenged" in text(item) and "nobody has weighed them" in text(item)
    assert "This is only search" in (visitor.vault.root / run.page).read_text() and "That was before" not in text(item)

    file = visitor.vault.root / find(visitor.vault, BUS).path
    file.write_text((before := file.read_text()).replace(f"statement: {BUS}", "statement: The bus is cheaper."))
    assert "Not yet assessed" in text(visitor.read(item.base_url))
    file.write_text(before)

    law = {"scope": "Weekdays", "falsified_if": "It arrived later."}
    item = visitor.press(item, "Promote", **law)
    assert "Challenged" in text(item) and "Read the evidence" in text(item)
    assert "That was before its scope or criteria changed" in text(item)
    add(visitor, "Walking is slowest")
    assert "says that already" in text(visitor.press(item, "Promote", 422, statement="walking is slowest."))
    waiting = visitor.press(item, "Assess").base_url.rpartition("/")[2]
    item = visitor.press(item, "Promote", statement=TRAIN)
    assert "Not yet assessed" in text(item) and not {"Challenged", "way"} & set(text(item).split())
    assert "Read the evidence" not in text(item) and visitor.services.runs.get(waiting).status == "aborted"
    assert "Challenged" not in text(visitor.read("/upkeep")) and audit(visitor.vault) == []


def test_an_assistant_sorts_the_evidence_and_must_put_it_on_a_side(visitor, commute):
    item = add(visitor, BUS)
    by_search = visitor.press(item, "Assess").base_url
    run = approve(visitor, visitor.press(item, "Assess", researcher="agent"))
    assert visitor.services.runs.get(by_search.rpartition("/")[2]).status == "aborted"
    assert "The verdict is the user's" in run.pause.details["brief"]
    assert visitor.press(visitor.read(item.base_url), "Assess").base_url.endswith(run.id)
    pro, contra = (f"- {each}{cite(visitor, run, each)}\n\n" for each in (SURVEY, DENIAL))
    run = submit(visitor, run, f"## Evidence for\n{pro}## Objections\n{contra}")
    assert [each["text"] for each in run.pause.details["problems"] if each["kind"] == "error"] == ["Objections"]
    run = submit(visitor, run, f"## Evidence for\n{pro}## Evidence against\n### Timetable\n{contra}")
    assert run.outcome == "created", run.pause
    item = visitor.read(item.base_url)
    assert "1 for, 1 against, 0 undecided" in text(item) and "nobody has weighed" not in text(item)

    written = visitor.vault.page(run.page).sections
    again = approve(visitor, visitor.press(item, "Assess", researcher="encoders"))
    assert again.page not in (None, run.page) and visitor.vault.page(run.page).sections == written


def test_an_assistants_notes_replace_those_of_search(visitor, commute):
    form, hint = visitor.read("/inquiries/reading?q=Commute"), "Who got there first?"
    listed = approve(visitor, visitor.press(form, "Plan the reading", hint=hint))
    assert "This is only search" in (visitor.vault.root / listed.page).read_text()
    run = approve(visitor, visitor.press(form, "Plan the reading", hint=hint, researcher="agent"))
    assert hint in run.pause.details["brief"]
    draft = f"Bus commuters mostly reached town first.{cite(visitor, run, SURVEY)}\n\n"
    run = submit(visitor, run, f"{draft}## Timetable\n{DENIAL}{cite(visitor, run, DENIAL)}")
    notes = (visitor.vault.root / run.page).read_text()
    assert run.page == listed.page and "Bus commuters mostly" in notes and "only search" not in notes


class Sorter(Honest):
    def objection(self, statement, quote):
        return ""

    def converse(self, call):
        if turn(call) == 1:
            return Calls([("read", {"source": "Commute.md"})])
        pro, contra = (
            f"- {said}[^{ref}]" for want in (SURVEY, DENIAL) for ref, said in shown(call).items() if said == want
        )
        return Calls([("submit", {"draft": f"## Evidence for\n{pro}\n\n## Evidence against\n{contra}"})])


def test_a_model_sorts_the_evidence_and_its_outage_records_nothing(visit, commute):
    with LoopbackModel(Sorter()) as model:
        visitor = visit(**model.settings(), model_window=128_000)
        item = add(visitor, BUS)
        model.script.append(Http(401))
        run = approve(visitor, visitor.press(item, "Assess"))
        item = visitor.read(item.base_url)
        assert run.status == "failed" and "Not yet assessed" in text(item) and "Failed" in text(item)
        assert visitor.press(item, "Assess").base_url.endswith(run.id)
        advance(visitor.services, run.id)
    item = text(visitor.read(item.base_url))
    assert "1 for, 1 against, 0 undecided" in item and "Challenged" in item and "nobody has weighed" not in item


def test_a_model_that_fails_or_hangs_files_no_proposal_and_can_be_asked_again(visit, library):
    with LoopbackModel(Proposer()) as model:
        visitor = visit(**model.settings(), model_window=128_000, model_timeout_seconds=1)
        run = finished_run(visitor.services, library)
        inquiry_with_laws(visitor.services)
        forms = {"patches": {"run": run.id}, "laws": {"inquiry": "Clay"}}
        for (address, form), fault in zip(forms.items(), (Http(401), SILENCE), strict=True):
            model.script.append(fault)
            refused = visitor.post(f"/inquiries/{address}", data=form)
            assert "The model server" in text(visitor.parsed(refused, 503))
        assert not visitor.read("/inquiries/proposals").xpath("//a[@class='title']")
        for address, form in forms.items():
            assert "Proposed by the language model" in text(
                visitor.parsed(visitor.post(f"/inquiries/{address}", data=form))
            )
