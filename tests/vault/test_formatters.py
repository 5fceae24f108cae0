"""Formatting is not an edit, in today's pages and in those of format 1."""

import re
import subprocess
from pathlib import Path

import mdformat
import pytest

from domain.claim import Claim, Evidence
from domain.page import Block, Row, Section
from domain.source import Document, Passage
from tests.support.documents import claim, document
from tests.support.vaults import (
    as_revision,
    conflict,
    edit,
    formatted,
    git,
    open_vault,
    publication,
    said,
    text_of,
    written,
)
from vault.audit import audit
from vault.merging.base import units_of

PASSAGES = [
    ("A kiln is an oven for clay, and its snake_case name costs $5 #now in 2 * 3 [1] <b>ways</b> & more.", "text"),
    ("The kiln reached 900 degrees. It stayed there for a whole night, or so the long log of the firing says.", "text"),
    ("Run this before you light the burners:", "text"),
    ("kiln  --check\n\n  kiln --light", "code"),
    ("Wear  gloves", "item"),
    ("Cone 6 | 1222 C", "row"),
    ("窑是烧制陶器的炉子。温度可以达到九百度，并且保持整整一夜，然后慢慢冷却下来，不能马上打开窑门。", "text"),
]
MANUAL = Document(
    origin="/library/the_manual.md",
    title="Manual",
    passages=tuple(
        Passage(number=n, text=text, kind=kind, headings=("Firing", "Steps")[: n % 3], place=f"slide {n}")
        for n, (text, kind) in enumerate(PASSAGES, 1)
    ),
)


def prettier(*options):
    def run(root):
        subprocess.run(["prettier", "--write", *options, "**/*.{md,json}"], cwd=root, check=True, capture_output=True)

    return pytest.param(run, marks=pytest.mark.slow, id=" ".join(["prettier", *options]))


def rewriting(change, *options):
    def run(root):
        for file in root.rglob("*.md"):
            file.write_text(change(file.read_text(), *options))

    return pytest.param(run, id=" ".join([change.__name__, *map(str, options)]))


def renumbered(text):
    labels = list(dict.fromkeys(re.findall(r"\[\^[\w-]+\]", text)))
    return re.sub(r"\[\^[\w-]+\]", lambda found: f"[^{labels.index(found[0]) + 1}]", text)


FORMATTERS = [
    rewriting(formatted, "gfm", 50),
    rewriting(formatted, "obsidian", "keep"),
    rewriting(renumbered),
    prettier(),
    prettier("--prose-wrap=always", "--print-width=50", "--tab-width=4"),
]


def every_kind_of_block():
    def worded(number, wording, **fields):
        return written(MANUAL, number, None, wording, **fields)

    advice = worded(2, "So plan on a whole night of heat, and then some more.", kind="judgement")
    code = claim(MANUAL, 4).model_copy(update={"kind": "code", "language": "sh"})
    adapted = worded(4, "kiln  --check big", kind="code")
    whole = Claim.quoting(Evidence.of(MANUAL, 3, "\n\n".join(text for text, _ in PASSAGES[2:5]), last=5))
    blocks = [
        Block(kind="step", claims=[worded(3, "Check it with kiln first:", literals=[(14, 18)]), code]),
        Block(kind="item", depth=1, claims=[worded(5, "Gloves are needed for all of this work.")]),
        Block(kind="paragraph", claims=[adapted]),
        Block(claims=[whole]),
        Block(claims=[claim(MANUAL, 1)]),
        Block(claims=[claim(MANUAL, 7)]),
        Block(kind="table", columns=["A", "B"], rows=[Row(label="Cone", cells=[[claim(MANUAL, 6)], []])]),
    ]
    summary = [Block(kind="paragraph", claims=[worded(2, "It gets as hot as 900 C when it is fired."), advice])]
    content = {"summary": summary, "sections": [Section(heading="How_to", blocks=blocks)], "checked_by": ["rules"]}
    return publication("Kilns", MANUAL, gaps=["What does a kiln of this size cost to run for a year?"], **content)


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatted_vault_is_still_ours(vault, glazes, formatter):
    run = every_kind_of_block()
    vault.publish(run)
    vault.publish(publication("Glazes", glazes))
    formatter(vault.root)
    page, text = vault.page("Kilns"), text_of(vault, "Kilns")
    assert [unit.text for unit in units_of(text) if not page.base.wrote(unit)] == []
    assert said(vault) == [each.statement for each in run.draft.claims()] and audit(vault) == []
    disputes = [conflict(run.draft.claims()[0], claim(glazes, 2), "keep_new")]
    vault.publish(as_revision(vault, publication("Kilns", glazes, updates="Kilns", conflicts=disputes)))
    text = text_of(vault, "Kilns")
    assert text.count("as hot as") == text.count("1200 C") == text.count("whole night of") == 1
    assert len(re.findall(r"[*_]\(outdated\)", text)) == 2  # the fact, and the advice that rests on it
    assert not vault.page("Kilns").base.has_user_text(text) and audit(vault) == []
    assert (vault.root / "wiki/index.md").read_text().count("[[Kilns]]") == 1


def test_changed_code_and_added_emphasis_are_edits(vault, glazes):
    vault.publish(every_kind_of_block())
    edit(vault, "Kilns", "--check big", "--check small")
    edit(vault, "Kilns", "as hot as", "**as hot as**")
    vault.publish(as_revision(vault, publication("Kilns", glazes, updates="Kilns")))
    assert "kiln  --check big" not in said(vault) and "It gets as hot as 900 C when it is fired." in said(vault)
    assert "**as hot as**" in (text := text_of(vault, "Kilns")) and text.count("--check small") == 1
    assert "--check big" not in text


def test_a_formatter_that_destroys_the_properties_is_named(vault, page):
    page.write_text(mdformat.text(page.read_text()))
    assert any("plugins for front matter" in problem.message for problem in audit(vault))


@pytest.fixture
def old_vault(tmp_path):
    """As the release of format 1 left it, with hand edits and an open conflict."""
    vault = open_vault(tmp_path)
    git(tmp_path, "init", "--initial-branch=main", vault.root)
    stream = Path(__file__).with_name("format-1.export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=vault.root, input=stream, check=True)
    git(vault.root, "reset", "--hard")
    return vault


@pytest.mark.parametrize("formatter", [pytest.param(lambda _: None, id="as written"), FORMATTERS[0], FORMATTERS[-1]])
def test_a_page_of_format_1_takes_the_new_style_and_keeps_its_edits(old_vault, formatter):
    vault = old_vault
    formatter(vault.root)
    captures = {file: file.read_bytes() for file in vault.root.glob("raw/*/*")}
    assert len(said(vault)) == 6 and audit(vault) == []
    again = document("Again", "Firing takes a day.", "Cones bend in the heat.").model_copy(update={"title": "Kilns"})
    more = publication("Kilns", again, document("More", "Salt makes a glaze."), updates="Kilns")
    vault.publish(as_revision(vault, more))
    vault.resolve(vault.conflicts()[0].id, "keep_new")
    text = " ".join(text_of(vault, "Kilns").split())
    for kept in (
        "My remark.",
        "My cones sag.",
        "Loading takes",
        "Cooling takes",
        "1200 C",
        "Salt makes",
        "## Findings",
    ):
        assert text.count(kept) == 1
    assert not re.search("Firing takes|Cones bend|900 C|paraphrased|Possible conflict", text)
    assert len(re.findall("[*_]plausible", text)) == 1  # on the line that is the user's
    assert all(file.read_bytes() == data for file, data in captures.items()) and audit(vault) == []
    assert '"format":3' in (vault.root / "meta/format.json").read_text()
    assert not (vault.root / "meta/conflicts.json").exists() and len(vault.history()) == 4


def test_a_revision_of_format_1_can_be_shown_and_undone(old_vault):
    assert "1200 C" in old_vault.diff("second")
    old_vault.resolve(old_vault.conflicts()[0].id, "keep_new")
    old_vault.undo("second")
    text = text_of(old_vault, "Kilns")
    assert "1200 C" not in text and text.count("900 C") == text.count("My remark.") == 1
    assert old_vault.conflicts() == [] and audit(old_vault) == []
