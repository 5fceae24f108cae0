"""A researcher is shown what other pages say, and declares the conflicts that the encoders would miss."""

import re

import pytest

from domain.settings import Settings
from tests.support.minds import Honest
from tests.support.model import LoopbackModel
from tests.support.research import Desk
from tools.draft.parse import parse
from vault.audit import audit
from vault.store import Vault

HANGED = "Agnes Rudd was hanged for witchcraft in 1707."
FREED = "The jury at Taunton did not believe the witnesses, and Agnes Rudd went home that evening."
TALL = "The Eddystone Lighthouse is 49 metres tall."


def start(desk, title, question, note=""):
    plan = {"title": title, "tags": [title.lower()], "questions": [{"id": "q1", "text": question}]}
    return desk.research(note + question, researcher="agent", proposal=plan, new_page=True)


def cite(run, name):
    return next(iter(run.contexts.values())).lookup.read(f"{name}.md").passages[0].ref


def write(desk, title, sentence, note=""):
    run = start(desk, title, "What became of Agnes Rudd?", note)
    assert run.answer("submit", draft=f"{sentence}[^{cite(run, 'Register')}]", final=True).outcome == "created"


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.add("Register", HANGED)
    desk.add("Assizes", FREED)
    return desk


def test_a_declared_conflict_with_another_page_reaches_the_user_and_the_answer_holds(desk):
    write(desk, "Witches", old := "Agnes Rudd was hanged as a witch in 1707.")
    write(desk, "Family", "My ancestor Agnes Rudd was hanged for witchcraft.", "---\nprivate: true\n---\n")
    run = start(desk, "Trials", "How did the trial of Agnes Rudd end?")
    brief = run.pause["details"]["brief"]
    label = next(line.split()[1] for line in brief.splitlines() if old in line)
    draft = f"The jury at Taunton let Agnes Rudd go home.[^{cite(run, 'Assizes')}]"
    doubt = run.answer("submit", draft=draft).pause["details"]["problems"][0]
    assert f"Yours: The jury at Taunton let Agnes Rudd go home.\n  - {label} Witches: {old}" in doubt["passage"]
    assert "ancestor" not in brief + doubt["passage"]

    details = run.answer("submit", draft=f"{draft}[^against {label}: freed, not hanged]").pause["details"]
    assert (details["old"]["text"], details["reason"]) == (old, "freed, not hanged")
    assert run.answer("keep_new").outcome == "created" and "against" not in run.markdown
    vault = Vault(Settings(**desk.settings))
    assert [[each.is_outdated for each in vault.page(name).claims()] for name in ("Witches", "Family")] == [[True]] * 2

    # The revision may cite the winner, though that is not among its sources.
    page, only = vault.page("Witches").path, [str(desk.folder / "Register.md")]
    revision = desk.research("Bring it up to date.", researcher="agent", updates=page, sources=only)
    ref = re.search(rf"Assizes: (\S+) {FREED}", revision.pause["details"]["brief"])[1]
    assert revision.answer("submit", draft=f"{FREED}{ref}", final=True).outcome == "updated"
    assert [each.statement for each in vault.vouched(vault.page(page))] == [FREED]

    again = start(desk, "Hangings", "Who was hanged for witchcraft?")
    problems = again.answer("submit", draft=f"{HANGED}[^{cite(again, 'Register')}]").pause["details"]["problems"]
    assert "settled a conflict against" in problems[0]["reason"] and audit(vault) == []


def test_a_named_model_is_shown_a_statement_that_only_its_draft_is_near_and_declares_the_conflict(desk):
    class Watchful(Honest):
        def draft(self, call):
            rival = re.search(r"- (w\w{6}) Witches", "\n".join(text for _, text in call.turns))
            return super().draft(call) + (f"[^against {rival[1]}: she went home]" if rival else "")

    write(desk, "Witches", HANGED)
    with LoopbackModel(Watchful()) as server:
        settings = server.settings() | {"model_window": 128_000}
        run = desk.research("Did the jury at Taunton believe the witnesses?", settings=settings, new_page=True)
    assert len(server.asked("converse")) == 3  # a search, the draft, and the draft with its mark
    assert [run.pause["details"][side]["sentence"] for side in ("old", "new")] == [HANGED, FREED]


def test_a_conflict_is_declared_with_a_passage_that_the_page_does_not_cite(desk):
    run = start(desk, "Trials", "How did the trial of Agnes Rudd end?")
    ours, theirs = cite(run, "Assizes"), cite(run, "Register")
    wrong = f"## Trial[^against {theirs}]\n{FREED}[^{ours}][^against w000000][^against {ours}] So.[^against {theirs}]"
    problems = run.answer("submit", draft=wrong).pause["details"]["problems"]
    assert [each["kind"] for each in problems if "[^against" in each["text"]] == ["error"] * 4
    details = run.answer("submit", draft=f"{FREED}[^{ours}][^against {theirs}: hanged or freed]").pause["details"]
    assert [details[side]["sentence"] for side in ("old", "new")] == [HANGED, FREED]
    assert HANGED in run.answer("later").markdown and audit(Vault(Settings(**desk.settings))) == []


def test_a_declaration_does_not_end_the_reach_of_a_later_citation():
    first, second = parse("It is tall.[^against w1: 49, not 72] It is old.[^abcdef-1]", ()).statements()
    assert (first.marks, first.text, second.declarations) == (second.marks, "It is tall.", [])
    assert [(each.target, each.reason) for each in first.declarations] == [("w1", "49, not 72")]


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        (TALL, TALL.replace("49", "72"), "How tall is the Eddystone Lighthouse?"),
        (
            "Visitors may wear a helmet on the stairs.",
            "Visitors must wear a helmet on the stairs.",
            "Do visitors wear a helmet on the stairs?",
        ),
    ],
)
def test_the_encoders_compare_pages_that_share_no_tag(tmp_path, old, new, question):
    desk = Desk(tmp_path)
    for name, sentence in (("Manual", old), ("Survey", new)):
        desk.add(name, sentence)
        plan = {"title": name, "tags": [name.lower()], "questions": [{"id": "q1", "text": question}]}
        run = desk.research(question, proposal=plan, new_page=True, sources=[str(desk.folder / f"{name}.md")])
    assert [run.pause["details"][side]["sentence"] for side in ("old", "new")] == [old, new]


def test_a_bare_answer_and_a_declared_conflict_are_not_shown_beside_the_draft(desk):
    write(desk, "Witches", f"No.[^{cite(start(desk, 'Any', 'Who was Agnes Rudd?'), 'Register')}] {HANGED}")
    run = start(desk, "Trials", "How did the trial of Agnes Rudd end?")
    ((label, text),) = re.findall(r"- (w\w{6}) Witches: (.*)", run.pause["details"]["brief"])
    problems = run.answer("submit", draft=f"{FREED}[^{cite(run, 'Assizes')}][^against {label}]").pause["details"]
    assert text == HANGED and "Yours:" not in str(problems["problems"])


@pytest.mark.parametrize(("sentence", "comes_back"), [(HANGED, True), ("A jury has twelve members.", False)])
def test_a_page_written_meanwhile_costs_a_round_only_if_it_is_close(desk, sentence, comes_back):
    desk.add("Register", sentence)
    run = start(desk, "Trials", "How did the trial of Agnes Rudd end?")
    run.answer("submit", draft=(draft := f"The jury at Taunton let Agnes Rudd go home.[^{cite(run, 'Assizes')}]"))
    other = start(desk, "Courts", sentence)
    assert other.answer("submit", draft=f"{sentence}[^{cite(other, 'Register')}]", final=True).outcome == "created"
    assert ("Yours:" in str(run.answer("submit", draft=draft).pause)) == comes_back
