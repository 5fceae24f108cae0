"""A table across documents: its plan, its rules, its revision and its CSV."""

import csv
import io

import pytest

from domain.run import Answer, Request
from features.exports.layout import lay_out
from features.exports.page import export_page
from features.exports.spreadsheet import write_csv
from features.upkeep.updating import start_update
from service.runs.advance import advance
from tests.support.asking import COLUMNS, TABLE, write_documents
from tests.support.revising import hand_in, with_refs


@pytest.fixture
def start(open_services, tmp_path):
    (folder := tmp_path / "island").mkdir()
    write_documents(folder)

    def start_table(**how):
        request = Request(note="Compare the island's sights.", sources=[str(folder)], columns=COLUMNS, **how)
        advance(services, (run := services.runs.start(request)).id)
        return services.runs.get(run.id)

    start_table.services = services = open_services()
    return start_table


def read_csv(services, page):
    data = export_page(services.vault, page, "csv").data
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def list_faults(services, run, draft):
    problems = services.lookups.check(run.id, with_refs(draft, services.lookups.reader(run.id))).problems
    return " ".join(each.reason for each in problems)


def test_each_cell_cites_its_own_row_also_in_a_revision(start):
    services, run = start.services, start(researcher="agent", auto_approve=True)
    assert "| Ferry | … | … | … |" in run.pause.details["brief"]
    assert not list_faults(services, run, TABLE)
    for old, new, reason in [
        ("12 crowns[^F-3]", "30 crowns[^C-1]", "not from this row's document"),
        ("| not stated", "| Welcome", "Every cell needs"),
        ("| not stated", "| ", "The cell is empty"),
        ("| Ferry |", "| Boat |", "no row for Ferry.md"),
        ("| Dogs |", "| Cats |", "lacks this column"),
        ("|", "", "There is none"),
    ]:
        assert reason in list_faults(services, run, TABLE.replace(old, new))
    hand_in(services, run.id, TABLE)
    header, castle, ferry = read_csv(services, page := services.runs.get(run.id).page)
    assert header == ["Document", *COLUMNS, "Ticket price: source", "In winter: source"]
    assert ferry[:4] == ["Ferry", "12 crowns", "Leaves every two hours", "not stated"] and "30 crowns" in castle[4]

    advance(services, (run := start_update(services, services.vault.page(page), note="Look again for dogs.")).id)
    given = services.runs.get(run.id).pause.details["page"]
    assert not list_faults(services, run, given)
    assert "this row's document" in list_faults(services, run, given.replace("not stated", "Every two hours[^F-2]", 1))


def test_rows_are_chosen_in_the_plan_and_search_gives_only_quotes(start):
    services, run = start.services, start()
    assert run.plan.rows == ["Castle.md", "Ferry.md"]
    for rows in (["Fery.md"], ["ferry"]):
        services.runs.answer(run.id, Answer(action="modify", plan={"rows": rows}))
        advance(services, run.id)
        assert ("nearest names: Ferry.md" in services.runs.get(run.id).pause.message) == (rows == ["Fery.md"])
    services.runs.answer(run.id, Answer(action="approve"))
    advance(services, run.id)
    _, row = read_csv(services, services.runs.get(run.id).page)
    assert row[0] == "Ferry" and "12 crowns" in row[1] and "two hours" in row[2] and row[3] == "—"


def test_cells_stay_text_in_a_spreadsheet():
    cells = ["=1+1", " @SUM(A1)", "-3", "＝1", "a;=1+1;", "3-4", "007", 'Zürich, "北"', "42"]
    markup = "".join(f"<tr><td>{cell}</td></tr>" for cell in cells)
    text = write_csv(lay_out("T", "", f"<table><tr><th>+h</th></tr>{markup}</table>"))
    expected = ["'+h", "'=1+1", "'@SUM(A1)", "'-3", "'＝1", "a;'=1+1;", "'3-4", "'007", 'Zürich, "北"', "42"]
    assert [cell for (cell,) in csv.reader(io.StringIO(text[1:]))] == expected
