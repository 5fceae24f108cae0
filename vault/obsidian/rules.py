"""What Obsidian adds to Markdown, as markdown-it rules: wikilinks, tags, highlights, callouts and block ids."""

import html
import re
from typing import get_args
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from domain.claim import Confidence
from domain.obsidian import BLOCK_ID, CALLOUT, HIGHLIGHT, TAG, WIKILINK
from vault.merging.parts import MARKS

_FINAL_ID = re.compile(rf"(?:^|\s){BLOCK_ID.pattern}\Z")
_CALLOUT_TITLE = re.compile(rf"{CALLOUT.pattern}[ \t]*(.*)\n?")
_SENTENCE_MARK = re.compile(r"\[\ufdd1([\w-]*)\]")
_ENDS = ("footnote_ref", "sentence_end")
_ADDRESS = re.compile(r"://(?:[^\s<>\"()\[\]]|\([^\s()]*\))+(?<![.,;:!?*_'])")
# Pages keep the grade that earlier releases put after each statement until they are next written.
_GRADE = re.compile(rf"({'|'.join(get_args(Confidence))})(?:, paraphrased|(?:, inferred)? from)?")


def obsidian_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("paragraph", "pre", _parse_pre, {"alt": ["paragraph"]})
    for rule in (_parse_sentence_end, _parse_wikilink, _parse_tag, _parse_highlight, _parse_address):
        parser.inline.ruler.before("link", rule.__name__, rule)
    parser.core.ruler.before("inline", "callouts", _mark_callouts)
    parser.core.ruler.before("inline", "anchors", _add_anchors)
    parser.core.ruler.push("statements", _mark_statements)


def sentence_mark(name: str) -> str:
    """Return an invisible marker that ends a statement as a footnote does. It is for rendering, and never stored."""
    return f"[\ufdd1{name}]"


def element_id(anchor: str) -> str:
    """Return the HTML id for a heading or `^block`, prefixed so that it cannot clash with the interface's ids."""
    if anchor.startswith("^"):
        return f"block-{anchor[1:]}"
    return "h-" + "-".join(re.findall(r"\w+", anchor.casefold()))


def fragment(anchor: str) -> str:
    """Return the URL fragment (`#…`) that leads to a heading or a `^block`, or "" if there is no anchor."""
    return "#" + quote(element_id(anchor)) if anchor else ""


def _parse_pre(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse a one-line `<pre>` element as a code block. The vault writes code that holds link syntax this way."""
    found = re.fullmatch(r"<pre>([^<]*)</pre>", state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]])
    if found and not silent:
        state.push("code_block", "code", 0).content = html.unescape(found[1])
        state.line = line + 1
    return bool(found)


def _parse_sentence_end(state: StateInline, silent: bool) -> bool:
    if not (found := _SENTENCE_MARK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("sentence_end", "", 0).meta["label"] = found[1]
    state.pos = found.end()
    return True


def _parse_wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        target, anchor, label = (part.strip() for part in found.groups(""))
        token = state.push("wikilink", "a", 0)
        token.content = label or " › ".join(filter(None, (target, anchor)))
        token.meta = {"target": target.removesuffix(".md"), "anchor": anchor}
    state.pos = found.end()
    return True


def _parse_tag(state: StateInline, silent: bool) -> bool:
    if state.linkLevel or not (found := TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hashtag", "a", 0).content = found[1]
    state.pos = found.end()
    return True


def _parse_highlight(state: StateInline, silent: bool) -> bool:
    if silent or not (found := HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    end = state.posMax
    state.pos, state.posMax = found.span(1)
    state.push("mark_open", "mark", 1)
    state.md.inline.tokenize(state)
    state.push("mark_close", "mark", -1)
    state.pos, state.posMax = found.end(), end
    return True


def _parse_address(state: StateInline, silent: bool) -> bool:
    """Parse a bare web address as a link. It is called at the colon, when the scheme is already pending as text."""
    found = None if silent or state.linkLevel else _ADDRESS.match(state.src, state.pos, state.posMax)
    if not found or not (scheme := re.search(r"\bhttps?\Z", state.pending[-6:])):
        return False
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrSet("href", scheme[0] + found[0])
    state.push("text", "", 0).content = scheme[0] + found[0]
    state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _mark_callouts(state: StateCore) -> None:
    tokens = state.tokens
    for at in reversed(range(len(tokens) - 2)):
        opens = (tokens[at].type, tokens[at + 1].type) == ("blockquote_open", "paragraph_open")
        if not opens or not (found := _CALLOUT_TITLE.match(tokens[at + 2].content)):
            continue
        tokens[at].attrSet("class", f"callout callout-{found[1].lower()}")
        rest = tokens[at + 2].content = tokens[at + 2].content[found.end() :]
        tokens[at + 1 : at + (1 if rest else 4)] = [
            Token("paragraph_open", "p", 1, attrs={"class": "callout-title"}, block=True),
            Token("inline", "", 0, content=found[2] or found[1].capitalize(), children=[]),
            Token("paragraph_close", "p", -1, block=True),
        ]


def _add_anchors(state: StateCore) -> None:
    """Give headings and blocks their ids. An id on a line of its own names the block before it."""
    if state.inlineMode:
        return
    tokens, opened = state.tokens, list[Token]()
    previous = None
    for at, token in enumerate(tokens):
        if token.nesting == 1:
            opened.append(token)
        elif token.nesting == -1:
            previous = opened.pop()
        elif token.type != "inline":
            previous = token
        elif opened[-1].type == "heading_open":
            opened[-1].attrSet("id", element_id(token.content.lstrip("^")))
        elif opened[-1].type == "paragraph_open" and (found := _FINAL_ID.search(token.content)):
            token.content = token.content[: found.start()]
            owner = tokens[at - 2] if at > 1 and tokens[at - 2].type == "list_item_open" else opened[-1]
            if not token.content and previous:
                owner = previous
                tokens[at - 1].hidden = tokens[at + 1].hidden = True
            owner.attrSet("id", element_id(f"^{found[1]}"))
            owner.meta["block"] = found[1]


def _mark_statements(state: StateCore) -> None:
    """Record each citation's block id, and add the classes by which the stylesheet shows statements and grades."""
    blocks = [""]
    for token in state.tokens:
        if token.nesting == 1:
            blocks.append(token.meta.get("block", blocks[-1]))
        elif token.nesting == -1:
            blocks.pop()
        elif token.children:
            for child, following in zip(token.children, [*token.children[1:], token], strict=True):
                if child.type in _ENDS:
                    child.meta["block"] = blocks[-1]
                elif child.type == "em_open" and blocks[-1] and (grades := _parse_grades(following.content)):
                    child.attrSet("class", " ".join(["grade", *(f"grade-{grade}" for grade in grades)]))
            _mark_labels(token.children)
            token.children = _wrap_statements(token.children)


def _mark_labels(children: list[Token]) -> None:
    """Give the class `source` to a bold source name in front of a quotation, to tell it from a writer's emphasis."""
    children = [child for child in children if child.type != "text" or child.content]
    for opening, name, closing, text in zip(children, children[1:], children[2:], children[3:], strict=False):
        is_bold = (opening.type, closing.type) == ("strong_open", "strong_close")
        if is_bold and name.content.endswith(":") and text.content.startswith(' "'):
            opening.attrSet("class", "source")


def _parse_grades(text: str) -> list[str]:
    if MARKS.fullmatch(text):
        return text.strip("()").split(", ")
    return [old[1]] if (old := _GRADE.fullmatch(text)) else []


def _wrap_statements(children: list[Token]) -> list[Token]:
    """Return the tokens with a `statement` span around each stretch of text that ends in citations."""
    done: list[Token] = []
    start = depth = 0
    for child, following in zip(children, [*children[1:], None], strict=True):
        done.append(child)
        depth += child.nesting
        if depth:
            continue
        is_grade = child.type == "em_close" and done[-3].attrs.get("class")
        is_task_box = child.type == "html_inline"  # it is disabled, and would swallow a click on its statement
        if is_task_box or (is_grade and not any(token.content.strip() for token in done[start:-3])):
            start = len(done)
        elif child.type in _ENDS and not (following and following.type in _ENDS):
            done.insert(start, Token("statement_open", "span", 1, attrs={"class": "statement"}))
            done.append(Token("statement_close", "span", -1))
            start = len(done)
    return done
