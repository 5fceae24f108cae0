"""A ledger as the Markdown page that the user reads."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from textwrap import shorten
from urllib.parse import quote

from domain.claim import Claim, Evidence
from domain.page import Block, Conflict, Draft, Side
from domain.text import digest, squeeze
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape_heading, escape_line
from vault.pages.captures import path_of
from vault.pages.ledger import Ledger
from vault.pages.statements import footnote_label, inline, quotation, references, render_block
from vault.storage.names import link, stem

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
    body = render_body(ledger.contested(), ledger.disputes, decisions=ledger.decisions, contents=contents)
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
    parts += [_section(section.heading, _blocks(section.blocks, section.heading)) for section in draft.sections]
    parts.append(_section("Pages", "\n".join(contents)))
    parts.append(_section("Conflicting evidence", "\n".join(map(_dispute, disputes))))
    parts.append(_section("Decisions", "\n".join(_plain_items("decision", decisions))))
    parts.append(_section("From your note", "\n".join(_plain_items("assertion", draft.assertions, " *(unverified)*"))))
    parts.append(_section("Open questions", "\n".join(_plain_items("gap", draft.gaps))))
    parts.append(_section("Read next", "\n".join(_plain_items("next", draft.further_reading))))
    parts.append(_callout("info", [_lasting("checked", _checks(draft))] if draft.checked_by else []))
    parts += [closing, "\n".join(_footnotes(draft, disputes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _callout(kind: str, lines: list[str]) -> str:
    """Without the empty line, a formatter would join the first sentence to the callout's title."""
    return "\n".join([f"> [!{kind}]", ">", *(f">{line and ' '}{line}" for line in lines)]) if lines else ""


def _lasting(name: str, markdown: str) -> str:
    """Its id does not follow its words, so that a line which the user deleted stays deleted when they change."""
    return f"{markdown} ^b-{digest('about', name, length=8)}"


def _checks(draft: Draft) -> str:
    writer = "a language model" if draft.researcher == "model" else "your assistant"
    *most, last = map(inline, draft.checked_by)
    checkers = f"{', '.join(most)} and {last}" if most else last
    facts = [claim for claim in draft.claims() if claim.kind == "fact" and claim.wording]
    doubted = sum(claim.doubted for claim in facts)
    count = f" Not confirmed: {doubted} of {len(facts)} paraphrases; their footnotes say so." if doubted else ""
    return f"Written by {writer}, and checked against its sources by {checkers}.{count}"


def _section(heading: str, text: str) -> str:
    gap = "\n\n" if text.startswith("|") else "\n"  # Obsidian wants a blank line before a table
    return f"## {escape_heading(squeeze(heading)) or 'Findings'}{gap}{text}" if text else ""


def _blocks(blocks: list[Block], heading: str = "") -> str:
    text, steps = "", list[int]()  # the number that the list at each depth has reached
    for previous, block in zip([None, *blocks], blocks, strict=False):
        # A block whose parent has left the page moves out, or Markdown would read it as code.
        deepest = len(steps) - (previous is not None and previous.kind not in ("item", "step"))
        block = block.model_copy(update={"depth": min(block.depth, deepest)})
        steps = [*steps, 0][: block.depth + 1]
        steps[-1] = steps[-1] + 1 if block.kind == "step" else 0
        kinds = {block.kind, previous.kind if previous else ""}
        same_list = kinds <= {"item", "step"} and (len(kinds) == 1 or block.depth or (previous and previous.depth))
        text += ("\n" if same_list else "\n\n") + render_block(block, previous, steps[-1], heading)
    return text.lstrip("\n")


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
    return f"**{inline(evidence.label or 'Source')}:** {said}{references(side.claim)}"


def _footnotes(draft: Draft, disputes: Sequence[Conflict]) -> Iterator[str]:
    uses: dict[str, list[tuple[Evidence, Claim, str]]] = {}
    for place, claim in _placed_claims(draft, disputes):
        for evidence in claim.evidence:
            uses.setdefault(footnote_label(evidence), []).append((evidence, claim, place))
    for label, found in uses.items():
        evidence = found[0][0]
        supports = "; ".join(dict.fromkeys(claim.supports or draft.title for _, claim, _ in found))
        source = ", ".join(filter(None, [inline(evidence.title), inline(evidence.location)]))
        yield (
            f"[^{label}]: [{evidence.kind}] {source} — {_address(evidence)}"
            f" | Claim: {inline(supports)} ([[{stem(path_of(evidence))}#^p{evidence.passage}|passage]])"
            f" | Evidence: {', '.join(dict.fromkeys(place for _, _, place in found))}"
            f" | {_standing([claim for _, claim, _ in found])}"
        )


def _standing(claims: list[Claim]) -> str:
    """The confidence of the statements that share a footnote. Of several, it names those that are not confirmed."""
    grades = list(dict.fromkeys(claim.confidence for claim in claims if not claim.doubted))
    grades = [grade for grade in grades if grade != "inferred"] or grades  # a judgement is marked where it stands
    doubted = [f"“{inline(shorten(claim.statement, 50, placeholder='…'))}”" for claim in claims if claim.doubted]
    unconfirmed = "not confirmed" + (f": {', '.join(doubted)}" if len(claims) > 1 else "")
    return "; ".join(filter(None, [", ".join(grades), unconfirmed * bool(doubted)]))


def _placed_claims(draft: Draft, disputes: Sequence[Conflict]) -> Iterator[tuple[str, Claim]]:
    places = [("summary", draft.summary), *((f"§{n}", each.blocks) for n, each in enumerate(draft.sections, 1))]
    for place, blocks in places:
        yield from ((place, claim) for block in blocks for claim in block.all_claims())
    sides = (side for conflict in disputes for side in (conflict.old, conflict.new))
    yield from ((f"§{len(places)}", side.claim) for side in sides if side.claim)


def _address(evidence: Evidence) -> str:
    """A page may be shared, so it names no folder of this machine."""
    if evidence.origin.startswith(("http://", "https://")):
        return quote(evidence.origin, safe="%/:?#@!&'()+,;=~", errors="replace").replace("%%", "%25%")
    return "as you wrote it" if evidence.kind == "Note" else inline(evidence.name or PurePath(evidence.origin).name)
