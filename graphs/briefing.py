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
from graphs import asking, factcheck, handouts, known, revising, tables
from graphs.context import RunContext
from graphs.state import Brief
from prompts import dossier, research
from prompts.catalogue import BRIEF, read_overrides
from prompts.factcheck import METHOD
from tools.draft import Context
from tools.draft.citing import note_as_document
from tools.lookup.replies import Known
from vault.obsidian.markup import fenced
from vault.obsidian.notes import LinkResolver
from vault.privacy import read_shareable

_LINKED_NOTES, _LINKED_CHARACTERS = 5, 4000
_KNOWN = 150  # statements of the page that is updated
_EARLIER = "An earlier note on this page (its requests are done with)"
_NOTE = Table("brief", Document, sparse=True)["note"]


def describe_method(brief: Brief, run: RunContext) -> str:
    """Return the instructions on how to research and write. They never vary, so providers can cache them."""
    if brief.kind == "factcheck":
        return f"{METHOD.strip()}\n\n{research.DATA_RULE}"
    if brief.answer_only:
        return f"{research.ANSWERING.strip()}\n\n{research.DATA_RULE}"
    own = research.METHODS.get(brief.kind) or read_overrides(run.settings.prompt_folder).get(BRIEF, research.RESEARCH)
    return "\n\n".join([own.strip(), research.WRITING.strip(), research.DATA_RULE])


def build_check_context(run: RunContext, note: Note, plan: Plan, *, trusted: bool) -> Context:
    """Return what a draft is checked against besides its sources: the plan, the user's notes and the page to revise."""
    document = _load_notes(run, note, plan)
    is_current = asking.make_currency_test(run) if run.answer_only else None
    return Context(document, plan, trusted, handouts.load_handout(run, plan), is_current, run.kind == "assessment")


def _load_notes(run: RunContext, note: Note, plan: Plan) -> Document:
    """Return the user's notes as one document. They are read once, so that their facts stay the same for the run."""
    if not (document := run.journal.load(_NOTE)):
        earlier = {_EARLIER: "\n\n".join(revising.read_earlier_notes(run, plan, note))}
        document = note_as_document(note, _read_linked_notes(run, note) | earlier)
        run.library.adopt(document)
        run.journal.save(_NOTE, document)
    return document


def _list_sibling_claims(run: RunContext, plan: Plan) -> list[Claim]:
    """Return what the other written pages of a dossier say, when one of its pages is updated alone."""
    target = known.open_page(run, plan.updates)
    if not target or not target.dossier or plan.pages:
        return []
    own = (target.id, plan.merged_page)
    others = [page for page in known.open_with_parts(run, target.dossier) if page.id not in own]
    return [claim for page in others if page.is_written for claim in run.vault.vouched(page)]


def _read_linked_notes(run: RunContext, note: Note) -> dict[str, str]:
    """Return the opening text of each note that this one links to and that may be shared, by link."""
    resolver = LinkResolver(run.vault.notes() if note.links else ())
    paths = [(link, path) for link in note.links if (path := resolver.resolve(link))]
    linked = {}
    for link, path in paths[:_LINKED_NOTES]:
        try:
            text = read_shareable(run.vault, path)[1]
            linked[link] = split_frontmatter(text)[1][:_LINKED_CHARACTERS]
        except (InputError, VaultError) as error:
            run.journal.warn(str(error))
    return linked


def describe_task(brief: Brief, run: RunContext) -> str:
    """Return the researcher's task as Markdown: the note, the plan, the user's guidance and the page to update."""
    if brief.kind == "factcheck":
        return factcheck.describe_part(brief, run)
    linked = [p for p in _load_notes(run, brief.parsed_note, brief.plan).passages if p.headings]
    handout = handouts.load_handout(run, brief.plan)
    elsewhere = [f"- {claim.text}" for claim in _list_sibling_claims(run, brief.plan)]
    parts = {
        "The note": fenced(brief.parsed_note.text),
        "The user's other notes (cite as [^note])": "\n".join(f"{p.headings[0]}: {p.text}" for p in linked),
        "The interview": "\n".join(f"{' '.join(turn.questions)} — {turn.answer}" for turn in brief.exchanges),
        "The plan": describe_plan(brief),
        "The table": tables.describe_table(run, brief.plan, is_revision=bool(handout.text)),
        **asking.describe_wiki(brief, run),
        "A dossier": dossier.DOSSIER.strip() if brief.plan.pages else "",
        "The user's guidance (it shapes focus and style, never what counts as evidence)": run.guidance,
        "The reading list that this replaces (use what is good in it)": "\n".join(_describe_lists(brief, run)),
        "What the other pages of its dossier say (do not repeat it)": "\n".join(elsewhere[:_KNOWN]),
        "What won against this page's quotes (cite it by these references)": (
            run.checker.rivals.describe_winners(handout.draft)
        ),
        "What other pages say (no evidence; declare any conflict with `[^against LABEL: why]`)": (
            run.checker.rivals.describe_related(brief.plan, brief.parsed_note.prose)
        ),
        **revising.describe_revision(run, brief.plan),
    }
    return "\n\n".join(f"## {heading}\n{text}" for heading, text in parts.items() if text)


def describe_plan(brief: Brief) -> str:
    plan = brief.plan
    lines = [
        f"Today: {date.today()}",
        f"Title: {plan.title}",
        f"Sources: {', '.join([*map(_shorten_source, plan.sources), *brief.parsed_note.urls]) or 'the wiki'}",
    ]
    for question in plan.questions:
        after = f" (after {', '.join(question.depends_on)})" if question.depends_on else ""
        start = f" Start with: {', '.join(question.documents)}" if question.documents else ""
        place = f"the page “{question.page}”" if question.page else "the index"
        page = f" (on {place})" if plan.pages else ""
        lines.append(f"- {question.id}: {question.text}{page}{after}{start}")
    lines += [f"Done when: {criterion}" for criterion in plan.criteria]
    lines += [f"Belief to check: {assertion}" for assertion in plan.assertions]
    lines += [f"The user read your last draft, and asks for more: {remark}" for remark in brief.remarks[-1:] if remark]
    shape = (
        research.SHORT_ANSWER if brief.answer_only else research.TASKS.get(brief.kind) or research.SHAPES[plan.intent]
    )
    if plan.columns:
        shape = "A table across documents."
    if plan.pages:
        shape = f"A dossier. After the index, these headings: {', '.join(f'`# {name}`' for name in plan.pages)}."
    return "\n".join([*lines, f"Shape: {shape}"])


def _shorten_source(source: str) -> str:
    """Return a URL without its credentials, or a path's last two names, so that no provider learns the rest."""
    return strip_credentials(source) if "://" in source else "/".join(PurePath(source).parts[-2:])


def _describe_lists(brief: Brief, run: RunContext) -> Iterator[str]:
    """Yield the quotes of the reading lists that the run's draft replaces."""
    if brief.kind == "reading":
        return  # its researcher reads the whole document
    for page in (each for each in known.open_with_parts(run, brief.plan.updates) if not each.is_written):
        yield f"### {page.title}"
        for claim in run.vault.vouched(page)[:_KNOWN]:
            text = shorten(claim.text, 300, placeholder=" […]")
            yield Known(text=text, page=page.path, refs=run.lookup.citable(claim.evidence)).as_text()
        yield from (f"Open: {gap}" for gap in page.gaps)
