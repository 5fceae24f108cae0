"""What a researcher is given to start from: the method, the note, the plan, and what the page says already."""

from collections.abc import Iterator
from datetime import date
from pathlib import PurePath
from textwrap import shorten

from domain.addresses import strip_credentials
from domain.claim import Claim
from domain.errors import InputError, VaultError
from domain.note import Note, split_frontmatter
from domain.plan import Plan
from domain.records import Table
from domain.source import Document
from graphs import known
from graphs.drafts import still_on_page
from graphs.state import State
from graphs.workbench import Workbench
from prompts import dossier, research
from prompts.catalogue import BRIEF, read_overrides
from tools.draft import Context
from tools.draft.citing import note_as_document
from tools.lookup.replies import Known
from vault.obsidian.markup import fenced
from vault.privacy import read_shareable
from vault.storage.names import name_key

_LINKED_NOTES, _LINKED_CHARACTERS = 5, 4000
_KNOWN = 150  # statements of the page that is updated
_NOTE = Table("brief", Document, sparse=True)["note"]


def method(bench: Workbench) -> str:
    """The same for every run, so that providers can cache it."""
    own = read_overrides(bench.settings.prompt_folder).get(BRIEF, research.RESEARCH)
    return "\n\n".join([own.strip(), research.WRITING.strip(), research.DATA_RULE])


def context(bench: Workbench, note: Note, plan: Plan, trusted: bool = True) -> Context:
    """The notes that it links to are read once, so that the user's own facts stay the same for the run."""
    if not (document := bench.journal.load(_NOTE)):
        document = note_as_document(note, _linked(bench, note))
        bench.library.adopt(document)
        bench.journal.save(_NOTE, document)
    return Context(document, plan, trusted)


def _in_dossier(bench: Workbench, plan: Plan) -> list[Claim]:
    """Return what the other written pages of a dossier say, when one of its pages is updated alone."""
    target = known.open_page(bench, plan.updates)
    if not target or not target.dossier or plan.pages:
        return []
    others = [page for page in known.with_parts(bench, target.dossier) if page.id != target.id]
    return [claim for page in others if page.researcher != "encoders" for claim in bench.vault.vouched(page)]


def _linked(bench: Workbench, note: Note) -> dict[str, str]:
    paths = {name_key(path): path for path in bench.vault.notes()} if note.links else {}
    linked = {}
    for link in [link for link in note.links if name_key(link) in paths][:_LINKED_NOTES]:
        try:
            text = read_shareable(bench.vault, paths[name_key(link)])[1]
            linked[link] = split_frontmatter(text)[1][:_LINKED_CHARACTERS]
        except (InputError, VaultError) as error:
            bench.journal.warn(str(error))
    return linked


def task(state: State, bench: Workbench) -> str:
    given = context(bench, state.idea, state.plan)
    linked = [p for p in given.note.passages if p.headings]
    elsewhere = [f"- {claim.text}" for claim in _in_dossier(bench, state.plan)]
    parts = {
        "The note": fenced(state.idea.text),
        "Notes that it links to (cite as [^note])": "\n".join(f"{p.headings[0]}: {p.text}" for p in linked),
        "The interview": "\n".join(f"{' '.join(turn.questions)} — {turn.answer}" for turn in state.exchanges),
        "The plan": plan_text(state, bench),
        "A dossier": dossier.DOSSIER.strip() if state.plan.pages else "",
        "The user's guidance (it shapes focus and style, never what counts as evidence)": bench.guidance,
        "The page that this updates": "\n".join(_page(state, bench)),
        "What the other pages of its dossier say (do not repeat it)": "\n".join(elsewhere[:_KNOWN]),
    }
    return "\n\n".join(f"## {heading}\n{text}" for heading, text in parts.items() if text)


def plan_text(state: State, bench: Workbench) -> str:
    plan = state.plan
    lines = [
        f"Today: {date.today()}",
        f"Title: {plan.title}",
        f"Sources: {', '.join([*map(_short, plan.sources), *state.idea.urls])}",
    ]
    for question in plan.questions:
        after = f" (after {', '.join(question.depends_on)})" * bool(question.depends_on)
        start = f" Start with: {', '.join(question.documents)}" * bool(question.documents)
        page = f" (on the page “{question.page}”)" if question.page else " (on the index)" * bool(plan.pages)
        lines.append(f"- {question.id}: {question.text}{page}{after}{start}")
    lines += [f"Done when: {criterion}" for criterion in plan.criteria]
    lines += [f"Belief to check: {assertion}" for assertion in plan.assertions]
    lines += [f"The user read your last draft, and asks for more: {remark}" for remark in state.remarks[-1:]]
    shape = (
        research.SHORT_ANSWER if state.answer_only else research.TASKS.get(state.kind) or research.SHAPES[plan.intent]
    )
    if plan.pages:
        shape = f"A dossier. After the index, these headings: {', '.join(f'`# {name}`' for name in plan.pages)}."
    return "\n".join([*lines, f"Shape: {shape}"])


def _short(source: str) -> str:
    """A folder's last names say what it holds; the rest of its path is no business of a provider's."""
    return strip_credentials(source) if "://" in source else "/".join(PurePath(source).parts[-2:])


def _page(state: State, bench: Workbench) -> Iterator[str]:
    pages = known.with_parts(bench, state.plan.updates)
    current = {claim.id for claim in still_on_page(state, bench)[: _KNOWN * len(pages)]}
    for page in pages:
        if page.researcher == "encoders":
            advice = "is a reading list that search chose. Your draft replaces it, so use what is good in it."
        else:
            advice = (
                "says the following. Write only what is new or has changed, under its own headings where they fit; "
                "what you leave out stays. To count a question as answered by it, repeat one of its sentences word "
                "for word."
            )
        yield f"“{page.title}” {advice}"
        for heading, blocks in [("Summary", page.summary), *((each.heading, each.blocks) for each in page.sections)]:
            yield f"### {heading}"
            for claim in (claim for block in blocks for claim in block.all_claims() if claim.id in current):
                text = claim.text if claim.wording else shorten(claim.text, 300, placeholder=" […]")
                yield Known(text=text, page=page.path, refs=bench.lookup.citable(claim.evidence)).as_text()
        yield from (f"Open: {gap}" for gap in page.gaps)
