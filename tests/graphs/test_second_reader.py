"""An assistant's draft goes to a second reader: a named judge, or whoever the assistant gives the sheet."""

import re

import pytest

from tests.support.minds import Honest, on_sheet
from tests.support.model import LoopbackModel
from tests.support.research import Desk

NOTE = "How often may I give the syrup?"
RULE = "Give the syrup every six hours"
EXCEPTION = "Children with kidney disease get it only once a day."


def start(home, **settings):
    """Return a run that waits for its draft, and a draft that drops the next paragraph's exception."""
    desk = Desk(home, **settings)
    text = f"---\nstatus: superseded\n---\n# Syrup\n\n## Dose\n\n{RULE}, unless they are asleep.\n\n{EXCEPTION}\n"
    (desk.folder / "Syrup.md").write_text(text)
    plan = {"title": "Syrup", "questions": [{"id": "q1", "text": NOTE}], "criteria": ["It gives the interval"]}
    run = desk.research(NOTE, researcher="agent", proposal=plan)
    ref = next(iter(run.contexts.values())).lookup.read("Syrup.md").passages[0].ref
    return run, f"# Syrup\n{RULE}.[^{ref}] I would set an alarm."


def test_an_unread_draft_comes_back_once_with_the_sheet(tmp_path):
    run, draft = start(tmp_path)
    assert "Done when: It gives the interval" in run.pause["details"]["brief"]
    details = run.answer("submit", draft=draft).pause["details"]
    assert ["second reader" in problem["reason"] for problem in details["problems"]] == [True]
    for needed in (NOTE, "It gives the interval", EXCEPTION, "STATUS: superseded", "S2 [own] I would set an alarm."):
        assert needed in details["sheet"]
    assert run.answer("submit", draft=draft, reader="subagent").outcome == "created"
    assert "a subagent of your assistant" in run.markdown and "unless they are asleep" in run.markdown


@pytest.mark.parametrize("answers", [[{}, {}], [{"final": True}], [{"reader": "subagent", "final": True}]])
def test_the_page_names_no_reader_unless_one_had_the_sheet(tmp_path, answers):
    run, draft = start(tmp_path)
    for more in answers:
        run.answer("submit", draft=draft, **more)
    assert run.outcome == "created" and "subagent" not in run.markdown


def test_errors_and_the_sheet_come_in_one_round(tmp_path):
    run, draft = start(tmp_path)
    details = run.answer("submit", draft=draft.replace("six", "nine")).pause["details"]
    assert [problem["kind"] for problem in details["problems"]] == ["error", "doubt"]
    assert run.answer("submit", draft=draft, reader="self").outcome == "created"


def test_a_named_judge_reads_the_same_sheet_and_its_findings_come_back_as_doubts(tmp_path):
    class Careful(Honest):
        def review(self, data):
            ref = re.search(rf"\[\^(\S+)\] {EXCEPTION}", data["sheet"])[1]
            reply, number = super().review(data), next(n for n, _, text in on_sheet(data) if RULE in text)
            return reply | {"findings": [*reply["findings"], {"statement": number, "ref": ref, "problem": "Not all."}]}

    with LoopbackModel(Careful()) as server:
        run, draft = start(tmp_path, **server.settings(), model_window=128_000)
        details = run.answer("submit", draft=draft).pause["details"]
        [doubt] = details["problems"]
        assert (doubt["kind"], doubt["text"], details["sheet"]) == ("doubt", f"{RULE}.", None)
        assert doubt["passage"].endswith(EXCEPTION)
        assert run.answer("submit", draft=draft).outcome == "created"
    assert len(server.asked("review")) == 1 and "a language model (openai/scripted)" in run.markdown
