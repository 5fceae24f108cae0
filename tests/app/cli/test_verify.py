"""`sourcebook verify` with each of the three researchers."""

import json
import re

import pytest

from features.factchecks import Upload, start_check
from graphs import factcheck
from service.runs.advance import advance
from tests.support.minds import Honest
from tests.support.model import LoopbackModel
from tests.support.protocols import Calls
from tools.factcheck.weighing import Weigher

TRUE = "Moss takes up water through its leaves."
FALSE = "Stoneware is fired in a kiln at a temperature between 1,100 and 1,900 degrees Celsius."
ELSEWHERE = "The ferry to the island leaves every hour."


@pytest.fixture
def verify(sourcebook, library, tmp_path):
    def run(text, *options, file=tmp_path / "memo.md"):
        file.write_text(text)
        status, printed, _ = sourcebook("verify", file, "--source", library, "--json", *options)
        assert file.read_text() == text
        return status, json.loads(printed)

    return run


def verdicts(run):
    return [each["verdict"] for each in run["statements"]]


def find_ref(brief, words):
    return re.search(rf"(\[\^\S+\]) \S+: .*{words}", brief)[1]


def test_search_alone_judges_what_it_is_sure_of_and_writes_no_page(verify, library, tmp_path):
    status, run = verify(f"# Memo\n\n{TRUE} {FALSE}\n\n{ELSEWHERE} Kilns are dear to buy. I think we should try it.")
    assert (status, verdicts(run)) == (1, ["supported", "contradicted", "not_found", "uncertain"])
    [evidence] = run["statements"][0]["evidence"]
    assert evidence["quote"] in (library / "Moss.md").read_text()
    assert evidence["origin"] == str(library / "Moss.md")
    assert run["statements"][3]["evidence"]
    assert not list(tmp_path.glob("vault/wiki/**/*.md"))
    assert verify(TRUE)[0] == 0


def test_neither_the_document_nor_a_copy_is_its_source(verify, library):
    (library / "older name.html").write_text(f"<h1>Ferries</h1><p>{ELSEWHERE}</p>")
    status, run = verify(ELSEWHERE, file=library / "memo.md")
    assert (status, verdicts(run)) == (1, ["not_found"])
    assert run["warnings"] == ["older name.html is a copy of the checked document, and so is no source for it."]


def test_cited_addresses_are_fetched_after_approval_and_each_is_reported(verify, sourcebook, web):
    ferry, other = web.add_page("Ferry", ELSEWHERE, "It carries no cars."), web.add_page("Owls", "Owls hunt at night.")
    status, run = verify(f"{ELSEWHERE} ({ferry})\n\n{TRUE} ({other})\n\nThe harbour was dug in 1802. ({web.url}/gone)")
    assert (status, run["pause"]["details"]["addresses"]) == (3, [ferry, other, f"{web.url}/gone"])
    assert not web.requests
    run = json.loads(sourcebook("answer", run["id"], "approve", "--json")[1])
    assert verdicts(run) == ["supported", "supported", "not_found"]
    assert [each["citations"][0]["status"] for each in run["statements"]] == ["supported", "not_found", "dead"]
    assert f"{web.url}/gone is a dead link" in sourcebook("show", run["id"])[1]
    web.requests.clear()
    assert verify(f"{TRUE} ({web.url}/new)", "--skip-links")[1]["addresses"][0]["status"] == "skipped"
    assert not web.requests


def test_an_assistant_works_in_parts_and_its_result_becomes_a_page(verify, sourcebook, monkeypatch, tmp_path):
    def submit(lines, *options):
        printed = sourcebook("draft", "submit", run["id"], "-", "--json", *options, stdin=lines.encode())[1]
        return json.loads(printed)

    monkeypatch.setattr(factcheck, "PART", 3)
    status, run = verify(
        f"# Memo\n\n{TRUE} {FALSE} That is a pity.\n\n## Travel\n\n{ELSEWHERE}", "--researcher", "agent"
    )
    brief = run["pause"]["details"]["brief"]
    assert status == 3
    assert ELSEWHERE not in brief
    moss, heat = find_ref(brief, "no true roots"), find_ref(brief, "1,300")

    problems = submit(f"1. supported {moss}\n2. supported {heat}")["pause"]["details"]["problems"]
    assert [each["text"] for each in problems] == [f"2. {FALSE}", "3"]
    assert "1,900" in problems[0]["reason"]
    details = submit(f"2. contradicted {heat} It ends at 1,300.\n3. opinion")["pause"]["details"]
    assert not details["problems"]
    assert f"4. {ELSEWHERE}" in details["brief"]
    done = submit("4. supported [^abcdef-1]", "--final")
    assert verdicts(done) == ["supported", "contradicted", "uncertain"]

    page = (tmp_path / "vault" / json.loads(sourcebook("keep", run["id"], "--json")[1])["page"]).read_text()
    assert f"{TRUE}[^" in page
    assert f"{FALSE} *(contradicted)* That is a pity." in page
    assert f"## Travel\n{ELSEWHERE} *(uncertain)*" in page
    assert sourcebook("check")[0] == 0


def test_a_kept_document_stays_the_users_writing(verify, sourcebook, tmp_path):
    def run(*arguments, stdin=b""):
        return json.loads(sourcebook(*arguments, "--json", stdin=stdin)[1])

    def public():
        return sourcebook("export", page, "--public", "--format", "markdown", "-o", "-")[1]

    def revise(change):
        started = run("revise", page, "Tidy it", "--assistant")
        draft = change(started["pause"]["details"]["page"])
        return run("draft", "submit", started["id"], "-", "--final", stdin=draft.encode())

    fired, own = FALSE.replace("1,900", "1,300"), "I pay Fennick 48213 crowns."
    _, checked = verify(f"# Quillon\n\n{TRUE} {own}\n\n{FALSE}\n\n## Marlowe's plan\n\n{fired}\n\n- Call Bramblewick")
    page = run("keep", checked["id"])["page"]
    secrets = "Quillon|Fennick|Marlowe|Bramblewick|1,900"
    assert fired in (text := public()) and not re.findall(secrets, text)

    held = revise(lambda draft: draft.replace("I pay", "We pay").replace("- Call Bramblewick", ""))
    assert [text[:16] for text in held["pause"]["details"]["dropped"]] == [own[:16], "Call Bramblewick"]
    assert own in (tmp_path / "vault" / page).read_text()
    assert run("answer", held["id"], "approve")["outcome"] == "updated"
    assert fired in (text := public()) and not re.findall(secrets, text)


class Credulous(Honest):
    """Calls every statement supported by its first lead, and stands by that."""

    def converse(self, call):
        leads = re.findall(r"(?m)^(\d+)\. .*\n +(\[\^\S+\])", call.turns[1][1])
        return Calls([("submit", {"draft": "\n".join(f"{number}. supported {ref}" for number, ref in leads)})])


def test_a_model_gets_each_part_afresh_and_its_word_is_not_enough(verify, monkeypatch):
    monkeypatch.setattr(factcheck, "PART", 2)
    with LoopbackModel(Credulous()) as model:
        for name, value in (model.settings() | {"model_window": "64000"}).items():
            monkeypatch.setenv(f"SOURCEBOOK_{name.upper()}", value)
        _, run = verify(f"{TRUE} {FALSE} Moss has deep roots.")
    assert verdicts(run) == ["supported", "uncertain", "uncertain"]
    assert {each["by"] for each in run["statements"]} == {"model"}
    assert TRUE not in model.asked("converse")[-1].turns[1][1]


def test_a_check_that_is_cut_short_weighs_no_statement_twice(open_services, library, monkeypatch):
    weighed, weigh = [], Weigher.weigh

    def weigh_or_fail(weigher, sentence):
        weighed.append(sentence.number)
        if weighed == [1, 2, 3, 4]:
            raise MemoryError
        return weigh(weigher, sentence)

    monkeypatch.setattr(factcheck, "PART", 2)
    monkeypatch.setattr(Weigher, "weigh", weigh_or_fail)
    services = open_services()
    run = start_check(
        services, Upload.of_text("\n".join(f"Bus {n} stops at the pier." for n in range(5))), [str(library)]
    )
    advance(services, run.id)
    advance(services := open_services(), services.runs.resume(run.id).id)
    assert weighed == [1, 2, 3, 4, 4, 5]
    assert len(services.runs.get(run.id).statements) == 5
    assert [each.data["done"] for each in services.runs.events(run.id) if each.kind == "check"] == [2, 5]


def test_a_private_document_is_refused_to_an_assistant(sourcebook, library, tmp_path):
    (file := tmp_path / "diary.md").write_text(f"{TRUE} #private")
    status, _, error = sourcebook("verify", file, "--source", library, "--researcher", "agent", "--assistant")
    assert status == 2
    assert "private" in error
