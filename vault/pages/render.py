"""A ledger as the Markdown page that the user reads."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from textwrap import indent

from domain.page import Block, Conflict, Draft, Section, Side
from domain.text import digest, squeeze
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape_heading, escape_line
from vault.pages.footnotes import cited_by, define_footnote, gather_footnotes, inline, quotation, references
from vault.pages.ledger import Ledger
from vault.pages.statements import quoted, render_block
from vault.storage.names import link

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
    """`path_of_page` takes an id, and gives nothing for a page that is gone."""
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
    opening = f"{part_of(index)}\n" if index else ""
    contents = [
        "- " + _lasting(f"page {name}", link(path) if path else f"{escape_line(name)}: open. Nothing was found on it.")
        for name, page in ledger.contents.items()
        if (path := page and path_of_page(page)) or not page
    ]
    decisions = [decision.text for decision in ledger.decisions]
    notices = [ledger.retirement, *ledger.notices] if ledger.retirement else ledger.notices
    shown = ledger.contested().model_copy(update={"notices": notices})
    body = render_body(shown, ledger.disputes, decisions=decisions, contents=contents)
    return frontmatter.render(properties) + opening + body


def part_of(index: str) -> str:
    """The notice that leads from a page of a dossier to the index, which is at this path."""
    return _callout("info", [_lasting("dossier", f"Part of the dossier {link(index)}.")]) + "\n"


def render_body(
    draft: Draft,
    disputes: Sequence[Conflict] = (),
    closing: str = "",
    decisions: Sequence[str] = (),
    contents: Sequence[str] = (),
) -> str:
    """`closing` is Markdown that goes between the text and its footnotes; `contents` lists a dossier's pages."""
    chosen = _NO_CONCLUSIONS if contents else _CHOSEN_BY_SEARCH
    parts = [_callout("note", [_lasting("chosen", chosen)] * (draft.researcher == "encoders"))]
    parts.append(_callout("summary", _blocks(draft.summary).split("\n") if draft.summary else []))
    parts.append(_callout("warning", _plain_items("notice", draft.notices)))
    parts += _sections(draft.sections)
    parts.append(_section("Pages", "\n".join(contents)))
    parts.append(_section("Conflicting evidence", "\n".join(map(_dispute, disputes))))
    parts.append(_section("Decisions", "\n".join(_plain_items("decision", decisions))))
    parts.append(_section("From your note", "\n".join(_plain_items("assertion", draft.assertions, " *(unverified)*"))))
    parts.append(_section("Open questions", "\n".join(_plain_items("gap", draft.gaps))))
    parts.append(_section("Read next", "\n".join(_plain_items("next", draft.further_reading))))
    is_written = draft.checked_by or draft.researcher in ("agent", "model")
    parts.append(_callout("info", [_lasting("checked", _colophon(draft))] if is_written else []))
    footnotes = (define_footnote(*each) for each in gather_footnotes(draft, disputes).items())
    parts += [closing, "\n".join(footnotes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _callout(kind: str, lines: list[str]) -> str:
    """Without the empty line, a formatter would join the first sentence to the callout's title."""
    return "\n".join([f"> [!{kind}]", ">", *(f">{line and ' '}{line}" for line in lines)]) if lines else ""


def _lasting(name: str, markdown: str) -> str:
    """Its id does not follow its words, so that a line which the user deleted stays deleted when they change."""
    return f"{markdown} ^b-{digest('about', name, length=8)}"


def _colophon(draft: Draft) -> str:
    writer = "a language model" if draft.researcher == "model" else "your assistant"
    reader = f"and read again by {inline(draft.read_by).rstrip('.')}" if draft.read_by else "with no second reader"
    return f"Written by {writer}, {reader}. {_KEY}"


def _heading(heading: str, level: int = 2) -> str:
    return f"{'#' * level} {escape_heading(squeeze(heading)) or 'Findings'}"


def _section(heading: str, text: str, level: int = 2) -> str:
    gap = "\n\n" if text.startswith("|") else "\n"  # Obsidian wants a blank line before a table
    return f"{_heading(heading, level)}{gap}{text}" if text else ""


def _sections(sections: list[Section]) -> Iterator[str]:
    """A parent with no text of its own is only a heading."""
    current = ""
    for section in (each for each in sections if each.blocks):
        if section.parent and section.parent != current:
            yield _heading(section.parent)
        current = section.parent or section.heading
        yield _section(section.heading, _blocks(section.blocks, section.heading), 3 if section.parent else 2)


def _blocks(blocks: list[Block], heading: str = "") -> str:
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
            text += _quote(run, block.depth) if is_quoted else render_block(block, previous, steps[-1], heading)
            previous = block
    return text.lstrip("\n")


def _is_same_list(previous: Block, block: Block) -> bool:
    kinds = {block.kind, previous.kind}
    return kinds <= {"item", "step"} and bool(len(kinds) == 1 or block.depth or previous.depth)


def _quote(blocks: list[Block], depth: int) -> str:
    """Neighbouring quoted blocks form one quote, which may stand under a list item."""
    inside = [each.model_copy(update={"is_quoted": False, "depth": max(0, each.depth - depth)}) for each in blocks]
    return indent(quoted(_blocks(inside)), "    " * depth)


def _plain_items(kind: str, texts: Sequence[str], grade: str = "") -> list[str]:
    lines = dict.fromkeys(filter(None, map(squeeze, texts)))
    return [f"- {escape_line(line)}{grade} ^b-{digest(kind, line, length=8)}" for line in lines]


def _dispute(conflict: Conflict) -> str:
    title = "Contested" if conflict.choice == "keep_both" else f"Possible conflict {inline(conflict.id)}"
    reason = f" {inline(conflict.reason)}" if conflict.reason else ""
    head = f"- **{title}:**{reason} ^b-{digest('conflict', conflict.id, length=8)}"
    return f"{head}\n  > - {_side(conflict.old)}\n  > - {_side(conflict.new)}"


def _side(side: Side) -> str:
    if not side.claim:
        return f"**Your note:** {inline(side.text)} *(unverified)*"
    evidence = side.claim.evidence[0]
    said = f'"{inline(side.sentence)}"' if side.sentence and not side.claim.wording else quotation(evidence)
    return f"**{inline(evidence.label or 'Source')}:** {said}{references(cited_by(side.claim))}"
