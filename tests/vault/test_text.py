"""Names, tags and source text come through unharmed."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from domain.claim import Claim, Evidence
from domain.page import Block, Draft, Row, Section
from domain.source import Document, Passage
from domain.tags import normalize_tags
from tests.support.documents import claim, document
from tests.support.vaults import formatted, publication, text_of, written
from vault.audit import audit
from vault.merging.shown import find_shown_claims
from vault.obsidian.markup import escape_line
from vault.pages.captures import parse_capture, render_capture
from vault.pages.prose import extract_prose
from vault.pages.render import render_body
from vault.pages.update import with_block_ids

MARKUP = "#sale [[x]] %% $5 [^1] ![](https://img.invalid/a) ==hi== <b>bold</b> ^p9"
pieces = [*"ab1 \\*_`[]()<>#^|&;!$%=~-+.:\"'苔", "&amp;", "&#10;", "```", "---", " ^p1", "://", "<pre>"]
lines = st.lists(st.sampled_from(pieces), min_size=1, max_size=10).map("".join)


@settings(max_examples=400)
@given(lines.map(str.strip).filter(bool))
def test_escaped_text_renders_as_itself(text):
    rendered = MarkdownIt().enable("strikethrough").render(escape_line(text) + " end")
    assert "<" not in rendered[3:-5]
    assert html.unescape(rendered) == f"<p>{text} end</p>\n"


@settings(max_examples=150, deadline=None)
@given(st.lists(lines.map(str.strip).filter(bool), min_size=3, max_size=3, unique=True))
def test_whatever_we_render_is_read_back_as_shown(texts):
    """A sentence that was not recognised would count as deleted."""
    source = document(texts[0], *texts)
    quoted, worded, code = claim(source, 1), written(source, 2, None, texts[2]), claim(source, 3)
    whole = Claim.quoting(Evidence.of(source, 1, "\n\n".join(texts), last=3))
    code.kind = "code"
    table = Block(kind="table", columns=["A"], rows=[Row(label=texts[1], cells=[[worded, quoted]])])
    for block in (Block(kind="paragraph", claims=[worded, quoted, code]), Block(claims=[whole]), table):
        draft = with_block_ids(Draft(title="T", summary=[block]))
        shown = find_shown_claims(draft.claims(), render_body(draft))
        assert [each for each in draft.claims() if each not in shown] == []


def test_ordinary_prose_needs_no_escapes():
    text = "Set work_mem (see [1]) to 2 * 3 MB if x < 5 & C# is 50% done, ~2^10."
    assert escape_line(text) == text


passages = st.tuples(
    st.lists(lines | st.just(""), min_size=1, max_size=3).map("\n".join).filter(bool),
    st.sampled_from(["text", "item", "code", "row"]),
    st.lists(lines | st.just("A"), max_size=3).map(tuple),
    st.none() | st.integers(1, 3),
)


@settings(max_examples=150)
@given(lines, st.lists(passages, max_size=5), st.none() | st.dates())
def test_a_capture_parses_back_into_its_document(title, parts, published):
    fields = ("text", "kind", "headings", "page")
    numbered = (Passage(number=n, **dict(zip(fields, part, strict=True))) for n, part in enumerate(parts, 1))
    source = Document(origin="/a b.pdf", title=title, passages=tuple(numbered), published=published)
    assert parse_capture(render_capture(source), "capture.md").model_dump() == source.model_dump()


def test_markup_in_a_quote_is_literal_in_page_and_capture(vault):
    published = vault.publish(publication("Sale", document("Sale [[y]]", MARKUP)))
    capture = (vault.root / published.claims[0].evidence[0].capture).read_text()
    for text in (text_of(vault, "Sale"), capture):
        assert r"\#sale \[\[x\]\] \%\% \$5 \[^1\] !\[\](https\://img.invalid/a) \=\=hi\=\= \<b>" in text
    assert vault.tags() == ["pottery"]
    assert audit(vault) == []


def test_awkward_titles_get_distinct_portable_names(vault, kilns):
    titles = ["苔の育て方", "🌱", "C++", "C#", "CON", "../up", "index", "Kiln", "kiln", "?", "長" * 200]
    paths = [vault.publish(publication(title, kilns)).page for title in titles]
    names = [path.removeprefix("wiki/syntheses/").removesuffix(".md") for path in paths]
    assert len({name.casefold() for name in names} - {"con", "index"}) == len(titles)
    assert not re.search(r'[#|^:%\[\]*"\\/<>?]', "".join(names))
    assert [vault.page(path).title for path in paths] == titles
    assert audit(vault) == []


@pytest.mark.parametrize(
    ("tags", "known", "expected"),
    [
        (["wood ash", "#Wood-Ash", "2026", "#"], [], ["wood-ash", "n2026"]),
        (["v2", "v3", "C", "C++", "C#"], [], ["v2", "v3", "c", "c-plus-plus", "c-sharp"]),
        (["heat pumps", "news"], ["HeatPump", "new"], ["HeatPump", "news"]),
        (["category", "music genre"], ["categories", "music/genres"], ["categories", "music/genres"]),
    ],
)
def test_tags_are_legal_and_spelled_once(tags, known, expected):
    assert normalize_tags(tags, known) == expected


def test_a_quote_keeps_its_code_and_list_and_cites_its_pdf_page(vault):
    parts = [("Run this:", "text", 4), ("fire()\n\n  cool()", "code", 5), ("Wear gloves", "item", 5)]
    numbered = (Passage(number=n, text=t, kind=k, page=p) for n, (t, k, p) in enumerate(parts, 1))
    source = Document(origin="/manual.pdf", title="Manual", passages=tuple(numbered))
    quoted = Claim.quoting(Evidence.of(source, 1, "\n\n".join(part[0] for part in parts), last=3))
    text = vault.preview(Draft(title="T", sections=[Section(heading="How", blocks=[Block(claims=[quoted])])]))
    rendered = MarkdownIt().render(text)
    assert "<pre><code>fire()\n\n  cool()\n</code></pre>\n<ul>\n<li>Wear gloves</li>" in rendered
    assert f"Manual, p. 4 (Local) · [[Manual {source.id}#^p1|passage]] · §1 · one source" in text


def test_paraphrase_inference_steps_and_tables_are_told_apart(vault, kilns):
    quoted, other = claim(kilns, 1), claim(document("Pipes", "Use a | b."))
    worded = claim(kilns, 2).model_copy(update={"wording": "It got to 900 C."})
    inferred = Claim(id="c-i", evidence=worded.evidence, wording="So clay gets hot.", premises=[quoted.id])
    blocks = [
        Block(kind="step", claims=[quoted]),
        Block(kind="step", claims=[worded]),
        Block(kind="paragraph", claims=[inferred]),
        Block(kind="table", columns=["A", "B"], rows=[Row(label="Use", cells=[[other], []])]),
    ]
    text = vault.preview(Draft(title="T", sections=[Section(heading="How", blocks=blocks)]))
    assert '1. **Kilns:** "A kiln is an oven for clay."' in text
    assert re.search(r"\n2\. It got to 900 C\.\[\^\S+\] \^b-", text)
    assert "So clay gets hot. ^b-" in text
    assert re.search(r'\| \*\*Use\*\* \| "Use a \\\| b\."\S+ \| — \|\n\n\^b-', text)


@pytest.mark.parametrize("researcher", ["encoders", "agent"])
def test_search_reads_a_page_without_its_notices_and_citations(kilns, researcher):
    about = {"researcher": researcher, "checked_by": ["rules"], "assertions": ["Kilns are cheap."], "sections": []}
    body = render_body(with_block_ids(publication("Kilns", kilns, **about).draft)) + "\n> [!note]\n> Mine.\n"
    for text in (body, formatted(body, "obsidian", 40)):
        said = " ".join(re.findall(r"\w+", re.sub(r"\^b-\w+", "", extract_prose(text))))
        assert said == "Kilns A kiln is an oven for clay From your note Kilns are cheap Mine"
