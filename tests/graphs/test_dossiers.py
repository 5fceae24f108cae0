"""A dossier from note to export, with each of the three researchers."""

import io
import itertools
import json
import re

import docx
import pytest

from domain.errors import InputError
from domain.plan import Plan
from features.exports.page import available_formats, export_page
from features.exports.public import public_claims
from features.exports.site import publish_site
from features.upkeep.updating import plans_of
from graphs.primer import upgrade_plan
from tests.support.minds import Honest, shown, turn
from tests.support.model import LoopbackModel
from tests.support.protocols import Calls
from tests.support.vaults import dossier, edit, git, open_vault, text_of
from tests.vault.test_commits import send, start_publisher
from vault.audit import audit

PRIMER = "a primer on heat pumps"
SPLIT = {
    "title": "Heat pumps",
    "tags": ["heating"],
    "questions": [
        {"text": "How does a heat pump work?", "page": "Principles"},
        {"text": "Do heat pumps work in frost?", "page": "Winter"},
        {"text": "Who invented the heat pump?", "page": "History"},
    ],
}
MOVES = "A heat pump moves heat from a colder place to a warmer one"
FROST = "Air-source heat pumps keep working in frost."
COLDEST = "Models built for cold climates run at outdoor temperatures down to about −25 °C."
COIL = "Frost forms on the outdoor coil in damp air near freezing."


def cite(run, sentence):
    (context,) = run.contexts.values()
    return f"{sentence}[^{context.lookup.search([sentence]).passages[0].ref}]"


def submitted(run, draft):
    """Doubts are shown once, and the gate may hold so short a dossier."""
    run.answer("submit", draft=draft, final=True)
    return run.answer("approve") if run.pause else run


def test_a_plan_keeps_its_pages_through_edits_and_gives_each_its_own_questions():
    plan = Plan.proposed(
        {"questions": [{"text": "a", "page": "Use"}, {"text": "b", "page": "use", "depends_on": [3]}, "c"]}
    )
    assert plan.pages == ["Use"]
    assert [(each.text, each.depends_on) for each in plan.for_page("Use").questions] == [("a", []), ("b", [])]
    assert [each.page for each in plan.edited({"questions": ["a", {"text": "b", "page": None}]}).questions] == [
        "Use",
        "",
    ]
    with pytest.raises(InputError, match="over 12 pages"):
        plan.edited({"questions": [{"text": "a", "page": number + 1} for number in range(13)]})


def test_a_primers_question_knows_its_part_until_it_is_reworded():
    part = {"subject": "Kilns", "name": "Evolution"}
    plan = Plan.proposed({"questions": [{"text": "Any wording", "primer": part}]})
    assert plan.edited({"questions": ["Any wording"]}).questions[0].primer.model_dump() == part
    assert plan.edited({"questions": [{"text": "Who built the first?", "primer": part}]}).questions[0].primer is None
    stored = Plan.proposed({"questions": ["Kilns: its history, and changes since earlier versions"]})
    assert upgrade_plan(stored).questions[0].primer.model_dump() == part


@pytest.mark.slow
def test_search_alone_makes_reading_lists_and_leaves_open_what_no_source_covers(desk, tmp_path):
    origins = "The first large heat pump was built in a salt works, where it dried the salt and saved a lot of wood."
    desk.add("Heat pump history", "## Origins", origins)
    run = desk.research(PRIMER, dossier=True, auto_approve=False)
    questions = run.shown["plan"]["questions"]
    assert [each["page"] for each in questions] == ["Principles", "Deep dives", "Evolution", "Practice", "Application"]
    questions[3] = {"text": "Does a heat pump need larger radiators?", "page": "Radiators"}
    run.answer("modify", plan={"questions": questions}).answer("approve")

    vault, names = open_vault(tmp_path), ["", " - Principles", " - Deep dives", " - Evolution", " - Radiators"]
    assert run.shown["pages"] == [f"wiki/dossiers/Heat pumps/Heat pumps{name}.md" for name in names]
    assert "draws no conclusions" in run.markdown and "[^" not in run.markdown
    assert "Application: open" in run.markdown
    assert "salt works" in text_of(vault, "Heat pumps - Evolution")
    assert "larger radiators" in text_of(vault, "Heat pumps - Radiators")
    sentences = [each for said in run.claims for each in said.statement.split(". ")]
    assert len(sentences) == len(set(sentences))
    assert (len(git(desk.vault, "log", "--oneline").splitlines()), audit(vault)) == (1, [])

    for refresh in (False, True):
        again = desk.research(PRIMER, refresh=refresh)
        assert (again.outcome, again.shown["pages"]) == ("unchanged", run.shown["pages"]), "it keeps the user's split"
        assert bool(again.state.get("repeat")) != refresh and again.shown["gaps"] == run.shown["gaps"]
    before = [text_of(vault, path).split("---\n")[2] for path in run.shown["pages"]]
    vault.undo("Heat pumps")
    assert not list(desk.vault.glob("wiki/dossiers/*"))
    vault.redo(run.journal.run_id)
    assert [text_of(vault, path).split("---\n")[2] for path in run.shown["pages"]] == before


def test_an_assistant_writes_a_dossier_whose_pages_then_live_like_any_other(desk, tmp_path):
    run = desk.research(PRIMER, researcher="agent", proposal=Plan.proposed(SPLIT))
    assert "`# Principles`, `# Winter`, `# History`" in run.pause["details"]["brief"]
    draft = (
        f"# Any title\n{cite(run, COLDEST)}\n# Principles\n{cite(run, MOVES + '.')}\n"
        f"# winter\n{cite(run, FROST)}\n"
        "# History\n## Open questions\n- When the first one was built.\n"
    )
    problems = run.answer("submit", draft=f"{draft}# Costs\n").pause["details"]["problems"]
    errors = {each["text"]: each["reason"] for each in problems if each["kind"] == "error"}
    assert errors.keys() == {"# Costs"}
    submitted(run, draft)
    vault = open_vault(tmp_path)
    assert [each.text for each in run.claims] == [COLDEST, f"{MOVES}.", FROST]
    assert "History: open" in run.markdown and "When the first one was built" in run.markdown
    assert [each["status"] for each in run.shown["coverage"]] == ["answered", "answered", "open"]

    # One page is edited, renamed and updated alone.
    edit(vault, "Heat pumps - Winter", "> [!summary]", "Mine.[^1]\n\n[^1]: My winter footnote.\n\n> [!summary]")
    edit(vault, "Heat pumps", "## Pages", "Also mine.[^1]\n\n[^1]: My index footnote.\n\n## Pages")
    old = desk.vault / run.shown["pages"][2]
    old.rename(old.with_name("Cold.md"))
    (plan,) = plans_of(vault, winter := vault.page("Cold"))
    assert [each.text for each in plan.questions] == ["Do heat pumps work in frost?"]
    alone = desk.research(PRIMER, researcher="agent", proposal=plan, updates=winter.path)
    assert MOVES in alone.pause["details"]["brief"]
    submitted(alone, f"{cite(alone, FROST)} {cite(alone, COIL)}")
    assert alone.shown["pages"] == [winter.path] and "Mine." in alone.markdown
    assert COIL in alone.markdown
    assert "[[Cold]]" in run.markdown and audit(vault) == []

    # Researching the whole again fills the open part.
    desk.add("Inventors", invented := "Peter von Rittinger invented the heat pump.")
    again = desk.research(PRIMER, researcher="agent")
    submitted(again, f"# Heat pumps\n# History\n{cite(again, invented)}")
    assert (again.outcome, again.state["page"]) == ("updated", run.state["page"])
    assert "[[Heat pumps - History]]" in again.markdown and "Who invented" not in again.markdown

    made = {form: export_page(vault, "Heat pumps", form).data for form in available_formats()}
    word = "\n".join(each.text for each in docx.Document(io.BytesIO(made["docx"])).paragraphs)
    html = made["html"].decode()
    prose = html.split('class="footnotes"')[0]
    assert [text.count(each) for text in (prose, word) for each in (MOVES, COIL, invented, "Written by")] == [1] * 8
    assert "My winter footnote" in html and "My index footnote" in html and "Part of" not in html
    assert all(f'id="{target}"' in html for target in re.findall(r'href="#([^"]+)"', html))
    assert re.findall(r"(?m)^## (.*)", made["markdown"].decode())[-3:] == ["Principles", "Winter", "History"]
    assert len(json.loads(made["csl-json"])) == made["bibtex"].count(b"@") == 3
    assert MOVES not in export_page(vault, "Heat pumps", "markdown", alone=True).data.decode()
    edit(vault, "Heat pumps - History", "type:", "private: true\ntype:")
    public = export_page(vault, "Heat pumps", "markdown", public=True).data.decode()
    assert MOVES in public and "Rittinger" not in public and "Mine." not in public
    files = {each.page: each.file for each in publish_site(vault, tmp_path / "site").pages}
    assert files[winter.path] in (tmp_path / "site" / files[run.state["page"]]).read_text()
    assert not any("Rittinger" in file.read_text() for file in (tmp_path / "site").glob("*.html"))
    edit(vault, "Heat pumps", "type:", "private: true\ntype:")
    assert not publish_site(vault, tmp_path / "site").pages and not public_claims(vault, vault.page("Cold"))


class Splitter(Honest):
    def revise(self, data):
        paged = zip(data["plan"]["questions"], ("Frost", "Noise"), strict=True)
        return data["plan"] | {"questions": [question | {"page": page} for question, page in paged]}

    def converse(self, call):
        said = {"Frost": COIL, "Noise": "The fan and compressor can be heard close to the outdoor unit."}
        if turn(call) == 1:
            return Calls([("search", {"queries": list(said.values())})])
        refs = {page: next(ref for ref, text in shown(call).items() if said[page][:30] in text) for page in said}
        return Calls([("submit", {"draft": "\n".join(f"# {p}\n{said[p]}[^{refs[p]}]" for p in said)})])


@pytest.mark.slow
def test_a_model_splits_the_plan_and_writes_the_pages(desk):
    with LoopbackModel(Splitter()) as server:
        note = "Does frost form on a heat pump's outdoor coil? Can its fan and compressor be heard?"
        run = desk.research(note, settings=server.settings() | {"model_window": 128_000}, dossier=True)
    assert [path.rpartition(" - ")[2] for path in run.shown["pages"][1:]] == ["Frost.md", "Noise.md"]
    assert "Written by a language model" in (desk.vault / run.shown["pages"][1]).read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_kill_at_any_point_commits_all_pages_or_none(tmp_path):
    run = dossier()
    with start_publisher() as publisher:
        for point in itertools.count(1, 5):
            vault = open_vault(folder := tmp_path / str(point))
            send(publisher, folder, run, kill_at=point)
            if int(publisher.stdout.readline()) == 0:
                break
            vault.tidy()  # any write first completes what was interrupted
            assert len(list(vault.root.glob("wiki/dossiers/Kilns/*"))) in (0, 3)
            assert len(vault.publish(run).pages) == 3
            assert len(git(vault.root, "log", "--oneline", "--", "wiki/dossiers").splitlines()) == 1
            assert audit(vault) == []
    assert point > 25
