"""A ledger as the Markdown page that the user reads."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from domain.claim import Claim, Evidence
from domain.page import Block, Conflict, Draft, Side
from domain.text import digest, squeeze
from vault import frontmatter
from vault.captures import path_of
from vault.ledger import Ledger
from vault.markup import escape_heading, escape_line
from vault.names import link, stem
from vault.statements import Premises, footnote_label, inline, quotation, references, render_block


def render_page(ledger: Ledger, related: Sequence[str]) -> str:
    """`related` holds the paths of the related pages."""
    properties: dict[str, object] = {
        "id": ledger.id,
        "title": ledger.title,
        "tags": ledger.tags,
        "type": ledger.type,
        "created": ledger.created,
        "updated": ledger.updated,
        "source_ids": list(dict.fromkeys(each.source for claim in ledger.claims() for each in claim.evidence)),
        "runs": ledger.runs,
        "related": [link(path) for path in related],
        "version": ledger.version,
        "quality_score": ledger.scores.overall,
        "conflict_status": ledger.conflict_status,
    }
    if ledger.next_review:
        properties["next_review"] = ledger.next_review
    properties |= {key: value for key, value in ledger.properties.items() if key not in properties}
    return frontmatter.render(properties) + render_body(ledger.contested(), ledger.disputes)


def render_body(draft: Draft, disputes: Sequence[Conflict] = (), closing: str = "") -> str:
    """`closing` is Markdown that goes between the text and its footnotes."""
    premises = {claim.id: (block.id, claim) for block in draft.blocks() for claim in block.all_claims()}
    parts = []
    if draft.summary:
        lines = _blocks(draft.summary, premises).split("\n")
        parts.append("\n".join(["> [!summary]", *(f">{line and ' '}{line}" for line in lines)]))
    if draft.notices:
        parts.append("\n".join(["> [!warning]", *(f"> {line}" for line in _plain_items("notice", draft.notices))]))
    parts += [
        _section(section.heading, _blocks(section.blocks, premises, section.heading)) for section in draft.sections
    ]
    parts.append(_section("Conflicting evidence", "\n".join(map(_dispute, disputes))))
    parts.append(_section("From your note", "\n".join(_plain_items("assertion", draft.assertions, " *unverified*"))))
    parts.append(_section("Open questions", "\n".join(_plain_items("gap", draft.gaps))))
    parts += [closing, "\n".join(_footnotes(draft, disputes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(heading: str, text: str) -> str:
    gap = "\n\n" if text.startswith("|") else "\n"  # Obsidian wants a blank line before a table
    return f"## {escape_heading(squeeze(heading)) or 'Findings'}{gap}{text}" if text else ""


def _blocks(blocks: list[Block], premises: Premises, heading: str = "") -> str:
    text, step = "", 0
    for previous, block in zip([None, *blocks], blocks, strict=False):
        same_list = previous is not None and previous.kind == block.kind and block.kind in ("item", "step")
        step = step + 1 if same_list else 1
        text += ("\n" if same_list else "\n\n") + render_block(block, previous, step, premises, heading)
    return text.lstrip("\n")


def _plain_items(kind: str, texts: list[str], grade: str = "") -> list[str]:
    lines = dict.fromkeys(filter(None, map(squeeze, texts)))
    return [f"- {escape_line(line)}{grade} ^b-{digest(kind, line, length=8)}" for line in lines]


def _dispute(conflict: Conflict) -> str:
    title = "Contested" if conflict.choice == "keep_both" else f"Possible conflict {inline(conflict.id)}"
    reason = f" {inline(conflict.reason)}" if conflict.reason else ""
    head = f"- **{title}:**{reason} ^b-{digest('conflict', conflict.id, length=8)}"
    return f"{head}\n  > - {_side(conflict.old)}\n  > - {_side(conflict.new)}"


def _side(side: Side) -> str:
    if not side.claim:
        return f"**Your note:** {inline(side.text)} *unverified*"
    evidence = side.claim.evidence[0]
    return f"**{inline(evidence.label or 'Source')}:** {quotation(evidence)}{references(side.claim)}"


def _footnotes(draft: Draft, disputes: Sequence[Conflict]) -> Iterator[str]:
    uses: dict[str, list[tuple[Evidence, Claim, str]]] = {}
    for place, claim in _placed_claims(draft, disputes):
        for evidence in claim.evidence:
            uses.setdefault(footnote_label(evidence), []).append((evidence, claim, place))
    for label, found in uses.items():
        evidence = found[0][0]
        supports = "; ".join(dict.fromkeys(claim.supports or draft.title for _, claim, _ in found))
        page = f", p. {evidence.page}" if evidence.page else ""
        yield (
            f"[^{label}]: [{evidence.kind}] {inline(evidence.title)}{page} — {_address(evidence.origin)}"
            f" | Claim: {inline(supports)} ([[{stem(path_of(evidence))}#^p{evidence.passage}|passage]])"
            f" | Evidence: {', '.join(dict.fromkeys(place for _, _, place in found))}"
        )


def _placed_claims(draft: Draft, disputes: Sequence[Conflict]) -> Iterator[tuple[str, Claim]]:
    places = [("summary", draft.summary), *((f"§{n}", each.blocks) for n, each in enumerate(draft.sections, 1))]
    for place, blocks in places:
        yield from ((place, claim) for block in blocks for claim in block.all_claims())
    sides = (side for conflict in disputes for side in (conflict.old, conflict.new))
    yield from ((f"§{len(places)}", side.claim) for side in sides if side.claim)


def _address(origin: str) -> str:
    if origin.startswith(("http://", "https://")):
        return quote(origin, safe="%/:?#@!&'()+,;=~", errors="replace").replace("%%", "%25%")
    return inline(origin)
