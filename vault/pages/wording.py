"""A writer's sentence as Markdown. Only its spans become markup; all of its text is escaped."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from domain.claim import Claim, Span
from vault.merging.meaning import plain
from vault.obsidian.markup import escape, escape_line

HARD_BREAK = "  \n"
_LIVE_IN_CODE = re.compile(r"^\$?=|`|\[\^|\[\[|%%|\s\^|\n")
_LIVE_IN_WIKILINK = re.compile(r"[\[\]|#^`*<$\\\n]|%%|==|~~|(?<![^\W_])_")
_OPEN_BRACKET = re.compile(r"\\.|([\[\]])")
_EMPHASIS = {"strong": "**", "emphasis": "*"}


def code_span(code: str) -> str:
    """Return the text as inline code, or as escaped plain text if Obsidian or a plugin would act on it."""
    return escape(code) if _LIVE_IN_CODE.search(code) else f"`{code}`"


def safe_url(address: str) -> str:
    """Return the address so that it can stand in a Markdown link, or nothing if it is not one to follow."""
    if not address.lower().startswith(("http://", "https://", "mailto:")):
        return ""
    return quote(address, safe="%/:?#@!&'+,;=~", errors="replace").replace("%%", "%25%")


def render_wording(claim: Claim, marks: Mapping[int, str] | None = None) -> str:
    """Return a writer's sentence as Markdown. `marks` are footnote references to insert, by their offset in it."""
    text = claim.wording or ""
    whole = _find_whole_pieces(claim)
    spans = _join_overlapping([span for each in claim.spans if (span := _fit_span(each, text, whole))])
    markdown = _assemble(text, whole, spans, marks or {})
    if "*" in markdown and plain(markdown).count("*") > text.count("*"):
        # Markdown cannot close emphasis between a sign and a letter, and would print the stars.
        markdown = _assemble(text, whole, [span for span in spans if span.kind == "link"], marks or {})
    return re.sub(r"[^\S\n]*\n", HARD_BREAK, markdown.strip())


def _find_whole_pieces(claim: Claim) -> dict[int, tuple[int, str]]:
    """Return the links and inline code that other markup must not split, as {start: (end, Markdown)}."""
    text = claim.wording or ""
    found = [(span.start, span.end, _render_whole_link(span, text[span.start : span.end])) for span in claim.spans]
    found += [(start, end, f"`{text[start:end]}`") for start, end in claim.literals if _is_inert(text[start:end])]
    pieces, done = {}, 0
    for start, end, markdown in sorted(found, key=lambda piece: (piece[0], -piece[1])):
        if markdown and done <= start < end <= len(text):
            pieces[start], done = (end, markdown), end
    return pieces


def _is_inert(code: str) -> bool:
    return not _LIVE_IN_CODE.search(code)


def _render_whole_link(span: Span, shown: str) -> str:
    if span.kind == "link" and shown == safe_url(span.target):
        return f"<{shown}>"
    if span.kind != "page" or not span.target or _LIVE_IN_WIKILINK.search(f"{span.target} {shown}"):
        return ""
    return f"[[{shown}]]" if shown == span.target else f"[[{span.target}|{shown}]]"


def _find_piece_edges(place: int, whole: Mapping[int, tuple[int, str]]) -> tuple[int, int]:
    """Return the start and end of the whole piece that holds this offset, or the offset twice if none does."""
    return next(((start, end) for start, (end, _) in whole.items() if start < place < end), (place, place))


def _fit_span(span: Span, text: str, whole: Mapping[int, tuple[int, str]]) -> Span | None:
    """Return emphasis or a link without the spaces at its edges, and around any code that it touches."""
    inner = text[span.start : span.end]
    is_link = span.kind == "link" and safe_url(span.target) not in ("", inner)
    if any(span.start < end and start < span.end and piece[0] != "`" for start, (end, piece) in whole.items()):
        is_link = False  # a link cannot hold another
    if not inner.strip() or not (is_link or span.kind in _EMPHASIS):
        return None
    start, end = span.start + len(inner) - len(inner.lstrip()), span.start + len(inner.rstrip())
    return span.model_copy(
        update={"start": _find_piece_edges(start, whole)[0], "end": _find_piece_edges(end, whole)[1]}
    )


def _join_overlapping(spans: list[Span]) -> list[Span]:
    """Merge overlapping spans of one kind, since Markdown cannot nest bold in bold or a link in a link."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.kind, span.start)):
        if joined and joined[-1].kind == span.kind and span.start < joined[-1].end:
            joined[-1] = joined[-1].model_copy(update={"end": max(span.end, joined[-1].end)})
        else:
            joined.append(span)
    return joined


def _assemble(text: str, whole: Mapping[int, tuple[int, str]], spans: list[Span], marks: Mapping[int, str]) -> str:
    placed: dict[int, str] = {}
    for place, mark in sorted(marks.items()):  # a footnote cannot stand inside a link or code
        place = next((span.end for span in spans if span.kind == "link" and span.start < place < span.end), place)
        place = _find_piece_edges(place, whole)[1]
        placed[place] = placed.get(place, "") + mark
    edges = {edge for span in spans for edge in (span.start, span.end)}
    edges |= {edge for start, (end, _) in whole.items() for edge in (start, end)}
    cuts = sorted({0, len(text), *edges, *placed})
    markdown, opened = "", list[Span]()
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        wanted = sorted((span for span in spans if span.start <= start < span.end), key=lambda span: -span.end)
        while any(span not in wanted for span in opened):
            span = opened.pop()
            markdown += _EMPHASIS.get(span.kind) or f"]({safe_url(span.target)})"
        markdown += placed.pop(start, "")
        for span in wanted:
            if span not in opened:
                opened.append(span)
                markdown = _append(markdown, _EMPHASIS.get(span.kind, "["))
        piece = whole[start][1] if start in whole else _escape_piece(markdown, text[start:end], bool(edges or marks))
        markdown = _append(markdown, piece)
    return markdown


def _append(markdown: str, more: str) -> str:
    """Join two pieces of Markdown, escaping a sign that would turn a link into an embed, or a footnote into a link."""
    if more.startswith("[") and markdown.endswith("!"):
        return f"{markdown[:-1]}\\!{more}"
    return f"{markdown}\\{more}" if more.startswith("(") and markdown.endswith("]") else markdown + more


def _escape_piece(before: str, text: str, is_beside_markup: bool) -> str:
    first, *rest = re.split(r"\s*\n\s*", re.sub(r"[^\S\n]+", " ", text))
    is_mid_line = before and not before.endswith("\n")
    # The full stop stands in for what goes before, so that a leading space is left as it is.
    escaped = "\n".join(
        [escape(f".{first}")[1:] if is_mid_line else escape_line(first.lstrip()), *map(escape_line, rest)]
    )
    if is_beside_markup:
        escaped = _OPEN_BRACKET.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], escaped)
    return re.sub(r"\^\Z", r"\\^", escaped)
