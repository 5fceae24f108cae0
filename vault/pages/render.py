"""A ledger as the Markdown page that the user reads."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from textwrap import indent

from domain.page import Block, Conflict, Draft, Section, Side
from domain.text import digest, squeeze
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape_heading, escape_line
from vault.pages.footnotes import (
    cited_by,
    define_footnote,
    gather_footnotes,
    inline,
    render_quotation,
    render_references,
)
from vault.pages.ledger import MERGED, Ledger
from vault.pages.statements import render_block, render_block_quote
from vault.storage.names import link

RenderBlock = Callable[[Block, Block | None, int, str], str]  # given the one before, its step and its heading

_KEY = "A footnote means that a source says this, or shows a sum; unmarked text is the writer's own or yours."
_CHOSEN_BY_SEARCH = (
    "Search chose these passages. Nobody has checked that they answer your note. To have this page written up, ask "
    "your assistant to research the note (see `sourcebook setup`), or name a model and run it again."
)
_NO_CONCLUSIONS = (
    "This dossier is a set of reading lists that search chose, so it draws no conclusions. To have it written up, ask "
    "your assistant to research the note (see `sourcebook setup`), or name a model and run it again."
)


def render_page(ledger: Ledger, path_of_page: Callable[[str], str]) -> str:
    """Return a page's Markdown with its frontmatter. `path_of_page` maps an id to a path, or to "" if it is gone."""
    properties: dict[str, object] = {
        "id": ledger.id,
        "title": ledger.title,
        "tags": ledger.tags,
        "type": ledger.type,
        "created": ledger.created,
        "updated": ledger.updated,
        "source_ids": list(dict.fromkeys(each.source for claim in ledger.claims() for each in claim.evidence)),
        "runs": ledger.runs,
        "related": [link(path_of_page(other)) for other in ledger.related],
        "version": ledger.version,
        "quality_score": ledger.scores.overall,
        "conflict_status": ledger.conflict_status,
    }
    if ledger.scores.overall is None:
        del properties["quality_score"]
    if ledger.next_review:
        properties["next_review"] = ledger.next_review
    properties |= {key: value for key, value in ledger.properties.items() if key not in properties}
    index = ledger.dossier and path_of_page(ledger.dossier)
    opening = f"{render_dossier_link(index)}\n" if index else ""
    if ledger.moved_to:
        return frontmatter.render(properties) + _render_signpost(ledger, path_of_page(ledger.moved_to))
    # After a merge, two names stand for one page. It is listed once.
    firsts = {page or name: name for name, page in reversed(ledger.contents.items())}
    contents = [
        "- "
        + _add_stable_id(f"page {name}", link(path) if path else f"{escape_line(name)}: open. Nothing was found on it.")
        for name, page in ledger.contents.items()
        if name in firsts.values() and ((path := page and path_of_page(page)) or not page)
    ]
    decisions = [decision.text for decision in ledger.decisions]
    notices = [ledger.retirement, *ledger.notices] if ledger.retirement else ledger.notices
    shown = ledger.contested().model_copy(update={"notices": notices})
    body = render_body(shown, ledger.disputes, decisions=decisions, contents=contents)
    return frontmatter.render(properties) + opening + body


def _render_signpost(ledger: Ledger, path: str) -> str:
    where = f"{'was merged into' if ledger.type == MERGED else 'is now'} {link(path)}" if path else "has gone"
    return _render_callout("info", [_add_stable_id("moved", f"This page {where}.")]) + "\n"


def render_dossier_link(index: str) -> str:
    """Return the notice that links a page of a dossier to the index at this path."""
    return _render_callout("info", [_add_stable_id("dossier", f"Part of the dossier {link(index)}.")]) + "\n"


def render_body(
    draft: Draft,
    disputes: Sequence[Conflict] = (),
    closing: str = "",
    decisions: Sequence[str] = (),
    contents: Sequence[str] = (),
) -> str:
    """Return a draft as Markdown with its footnotes. `closing` goes before them; `contents` lists a dossier's pages."""
    chosen = _NO_CONCLUSIONS if contents else _CHOSEN_BY_SEARCH
    parts = [_render_callout("note", [_add_stable_id("chosen", chosen)] if draft.researcher == "encoders" else [])]
    parts.append(
        _render_callout("summary", arrange_blocks(draft.summary, render_block).split("\n") if draft.summary else [])
    )
    parts.append(_render_callout("warning", _render_items("notice", draft.notices)))
    parts += arrange_sections(draft.sections, render_block)
    parts.append(_render_section("Pages", "\n".join(contents)))
    parts.append(_render_section("Conflicting evidence", "\n".join(map(_render_dispute, disputes))))
    parts.append(_render_section("Decisions", "\n".join(_render_items("decision", decisions))))
    parts.append(
        _render_section("From your note", "\n".join(_render_items("assertion", draft.assertions, " *(unverified)*")))
    )
    parts.append(_render_section("Open questions", "\n".join(_render_items("gap", draft.gaps))))
    parts.append(_render_section("Read next", "\n".join(_render_items("next", draft.further_reading))))
    is_written = draft.checked_by or draft.researcher in ("agent", "model")
    parts.append(
        _render_callout("info", [_add_stable_id("checked", _describe_authorship(draft))] if is_written else [])
    )
    footnotes = (define_footnote(*each) for each in gather_footnotes(draft, disputes).items())
    parts += [closing, "\n".join(footnotes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _render_callout(kind: str, lines: list[str]) -> str:
    """Return the lines as a callout, or "" if there are none. An empty line keeps formatters off its title."""
    return "\n".join([f"> [!{kind}]", ">", *(f"> {line}" if line else ">" for line in lines)]) if lines else ""


def _add_stable_id(name: str, markdown: str) -> str:
    """Append a block id that depends only on `name`, so that a line the user deleted stays deleted if we reword it."""
    return f"{markdown} ^b-{digest('about', name, length=8)}"


def _describe_authorship(draft: Draft) -> str:
    writer = "a language model" if draft.researcher == "model" else "your assistant"
    reader = f"and read again by {inline(draft.read_by).rstrip('.')}" if draft.read_by else "with no second reader"
    return f"Written by {writer}, {reader}. {_KEY}"


def _render_heading(heading: str, level: int = 2) -> str:
    return f"{'#' * level} {escape_heading(squeeze(heading)) or 'Findings'}"


def _render_section(heading: str, text: str, level: int = 2) -> str:
    gap = "\n\n" if text.startswith("|") else "\n"  # Obsidian wants a blank line before a table
    return f"{_render_heading(heading, level)}{gap}{text}" if text else ""


def arrange_sections(sections: list[Section], render: RenderBlock) -> Iterator[str]:
    """Yield the Markdown of each section that has blocks, after its parent's heading where that is still missing."""
    current = ""
    for section in (each for each in sections if each.blocks):
        if section.parent and section.parent != current:
            yield _render_heading(section.parent)
        current = section.parent or section.heading
        yield _render_section(
            section.heading, arrange_blocks(section.blocks, render, section.heading), 3 if section.parent else 2
        )


def arrange_blocks(blocks: list[Block], render: RenderBlock, heading: str = "") -> str:
    """Return the blocks as paragraphs, lists and block quotes. `render` gives the Markdown of one."""
    text, steps = "", list[int]()  # the number that the list at each depth has reached
    previous = None
    for is_quoted, group in groupby(blocks, lambda block: block.is_quoted):
        run = list(group)
        for block in run[:1] if is_quoted else run:
            # A block whose parent has left the page moves out, or Markdown would read it as code.
            deepest = len(steps) - (previous is not None and previous.kind not in ("item", "step"))
            shape = {"depth": min(block.depth, deepest), "kind": "paragraph" if is_quoted else block.kind}
            block = block.model_copy(update=shape)
            steps = [*steps, 0][: block.depth + 1]
            steps[-1] = (block.number or steps[-1] + 1) if block.kind == "step" else 0
            text += "\n" if previous and _is_same_list(previous, block) else "\n\n"
            text += (
                _render_quote(run, block.depth, render) if is_quoted else render(block, previous, steps[-1], heading)
            )
            previous = block
    return text.lstrip("\n")


def _is_same_list(previous: Block, block: Block) -> bool:
    kinds = {block.kind, previous.kind}
    return kinds <= {"item", "step"} and bool(len(kinds) == 1 or block.depth or previous.depth)


def _render_quote(blocks: list[Block], depth: int, render: RenderBlock) -> str:
    """Render neighbouring quoted blocks as one block quote, indented to this list depth."""
    inside = [each.model_copy(update={"is_quoted": False, "depth": max(0, each.depth - depth)}) for each in blocks]
    return indent(render_block_quote(arrange_blocks(inside, render)), "    " * depth)


def _render_items(kind: str, texts: Sequence[str], grade: str = "") -> list[str]:
    lines = dict.fromkeys(filter(None, map(squeeze, texts)))
    return [f"- {escape_line(line)}{grade} ^b-{digest(kind, line, length=8)}" for line in lines]


def name_dispute_block(conflict: Conflict) -> str:
    return f"b-{digest('conflict', conflict.id, length=8)}"


def _render_dispute(conflict: Conflict) -> str:
    title = "Contested" if conflict.choice == "keep_both" else f"Possible conflict {inline(conflict.id)}"
    reason = f" {inline(conflict.reason)}" if conflict.reason else ""
    head = f"- **{title}:**{reason} ^{name_dispute_block(conflict)}"
    return f"{head}\n  > - {_render_side(conflict.old)}\n  > - {_render_side(conflict.new)}"


def _render_side(side: Side) -> str:
    if not side.claim:
        return f"**Your note:** {inline(side.text)} *(unverified)*"
    evidence = side.claim.evidence[0]
    said = f'"{inline(side.sentence)}"' if side.sentence and not side.claim.wording else render_quotation(evidence)
    return f"**{inline(evidence.label or 'Source')}:** {said}{render_references(cited_by(side.claim))}"
