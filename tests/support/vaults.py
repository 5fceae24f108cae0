"""A vault in a temporary folder, and publications built in one line."""

import re
import subprocess
from itertools import count

import mdformat

from domain.page import Block, Conflict, Draft, Scores, Section, Side
from domain.plan import Plan, Question
from domain.publication import Publication
from domain.settings import Settings
from domain.text import digest
from tests.support.documents import claim, document
from vault.pages.update import add_draft
from vault.store import Vault

_runs = count(1)


def open_vault(folder, name="vault", **settings):
    return Vault(Settings(vault=folder / name, state=folder / "state", **settings))


def publication(title, *documents, tags=("pottery",), updates=None, run=None, claims=None, conflicts=(), **draft):
    """Quotes every passage of the documents unless `claims` are given; the first claim is the summary."""
    if claims is None:
        claims = [claim(source, passage.number) for source in documents for passage in source.passages]
    blocks = [Block(claims=[each]) for each in claims]
    content = {"summary": blocks[:1], "sections": [Section(heading="Findings", blocks=blocks[1:])]} | draft
    return Publication(
        run_id=run or f"run-{next(_runs)}",
        note=f"What about {title}?",
        plan=Plan(title=title, questions=[Question(id="q1", text=f"What about {title}?")], updates=updates),
        draft=Draft(title=title, tags=list(tags), **content),
        documents=list(documents),
        scores=Scores(faithfulness=1.0, density=0.8),
        conflicts=list(conflicts),
    )


def as_revision(vault, run):
    """The run as that of a writer who was given the page, and hands it back with the run's claims added."""
    page = vault.page(run.plan.updates)
    grown = add_draft(page, run.draft, barred=page.base.struck)
    prose = {"summary": grown.summary, "sections": grown.sections, "gaps": page.gaps, "title": page.title}
    draft = run.draft.model_copy(update=prose | {"researcher": "agent"})
    return run.model_copy(update={"draft": draft, "given": {page.id: page}})


def dossier(title="Kilns", **more):
    """An index that says nothing itself, and two pages."""
    source = document(title, "A kiln must cool slowly.", "A kiln needs a vent.")
    pages = [Draft(title=f"Part {number}", summary=[Block(claims=[claim(source, number)])]) for number in (1, 2)]
    return publication(title, source, claims=[], pages=pages, **more)


def written(source, number, quote, wording, **fields):
    """A writer's sentence, resting on a quote."""
    return claim(source, number, quote).model_copy(
        update={"id": "c-" + digest(wording, length=10), "wording": wording, **fields}
    )


def formatted(markdown, flavour="gfm", wrap="keep"):
    """Through mdformat, with the plugins that its users take for GitHub or for Obsidian."""
    plugins = {"gfm": ["footnote"], "obsidian": ["obsidian"]}[flavour] + ["gfm", "tables", "frontmatter", "wikilink"]
    return mdformat.text(markdown, options={"wrap": wrap}, extensions=plugins)


def conflict(old, new, choice, sentences=("", "")):
    """Each side is a claim, or the text of an assertion."""
    sides = [Side(text=each) if isinstance(each, str) else Side(text=each.text, claim=each) for each in (old, new)]
    sides[0].sentence, sides[1].sentence = sentences
    name = "x-" + digest(*sorted(side.sentence or side.text for side in sides), length=8)
    return Conflict(id=name, old=sides[0], new=sides[1], reason="the numbers differ", choice=choice)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Owner", "-c", "user.email=owner@example.invalid", "-c", "core.quotePath=false"]
    return subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def text_of(vault, ref):
    return (vault.root / vault.page(ref).path).read_text(encoding="utf-8")


def edit(vault, ref, old, new):
    text = text_of(vault, ref)
    assert old in text
    (vault.root / vault.page(ref).path).write_text(text.replace(old, new, 1), encoding="utf-8")


def without_footnotes(markdown):
    return re.sub(r"(?m)^\[\^\S+\]:.*(?:\n    .*)*", "", markdown)


def said(vault, ref="Kilns"):
    """The statements that a page still shows in our words."""
    return [each.statement for each in vault.shown(vault.page(ref))]
