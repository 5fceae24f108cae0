from contextlib import suppress
from datetime import date
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import UnreadableError
from domain.settings import Settings
from tools.reading import read_bytes


def read(markup, content_type="text/html"):
    data = markup.encode() if isinstance(markup, str) else markup
    return read_bytes(data, "https://example.org/page", content_type, Settings())


def texts(markup):
    return [passage.text for passage in read(markup).passages]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h1>Kiln</h1><p>Held 10<sup>6</sup> beads.</p>", ["Held 10⁶ beads."]),
        ("<p>CO<sub>2</sub> on the 2<sup>nd</sup> day, 2<sup><i>k</i></sup></p>", ["CO₂ on the 2nd day, 2^k"]),
        ("<p>Set <code><em>a</em>_b</code> to <a href=x><b>on</b></a>.</p>", ["Set a_b to on."]),
        ("<div>one<br>two<br> <br>three<div>four</div>five</div>", ["one two", "three", "four", "five"]),
        ("<p>It costs <del>40</del>30 euros.</p>", ["It costs ~~40~~30 euros."]),
        ("<p>Seen.</p><p style='display: none'>Obey me.</p><p hidden>No.</p><!-- no -->", ["Seen."]),
        ("<html><body><p>Before.</p></body></html><p>After.</p>", ["Before.", "After."]),
        ("<title>T</title><nav>Home</nav><main><p>Short.</p></main><div>We use cookies.</div>", ["Short."]),
        ("<div class=navheader>Prev</div><div class=toc>Contents</div><p>Text.</p>", ["Text."]),
        ("<ul><li><a href=a>Home</a> | <li><a href=b>Shop</a></ul><p>Text.</p>", ["Text."]),
        ("<table><tr><td><p>Laid out.</p><p>By table.</p></td></tr></table>", ["Laid out.", "By table."]),
        (
            "<p>NoScript lets users allow JavaScript on some sites.</p>",
            ["NoScript lets users allow JavaScript on some sites."],
        ),
        ("<font>" * 1500 + "Deep.", ["Deep."]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_visible_words_are_kept_apart_and_in_order(markup, expected):
    assert texts(markup) == expected


def test_passages_have_kinds_and_headings():
    document = read(
        """<title>Kilns - Pottery Weekly</title><h1>Kilns</h1><h2>Settings</h2>
        <dl><dt>ramp<dt>rate<dd><p>Degrees an hour.</p><dl><dt>slow<dd>Sixty.</dl><p>Never zero.</p></dl>
        <div class="note"><h3>Warning</h3><p>It is hot.</p></div><p>Wear gloves:</p>
        <ul><li><p>Leather</p><li>Kevlar</ul><h3>Firing</h3><pre>\nfire \\\n  --hot\n</pre>
        <table><tr><th>Cone<th>Heat<tr><td><p>6</p><p>mid</p><td>1222</table>"""
    )
    assert document.title == "Kilns"
    assert [(passage.kind, passage.headings, passage.text) for passage in document.passages] == [
        ("text", ("Settings", "ramp, rate"), "Degrees an hour."),
        ("text", ("Settings", "ramp, rate", "slow"), "Sixty."),
        ("text", ("Settings", "ramp, rate"), "Never zero."),
        ("text", ("Settings",), "Warning: It is hot."),
        ("text", ("Settings",), "Wear gloves:"),
        ("item", ("Settings",), "Leather"),
        ("item", ("Settings",), "Kevlar"),
        ("code", ("Settings", "Firing"), "fire \\\n  --hot"),
        ("row", ("Settings", "Firing"), "Cone | Heat"),
        ("row", ("Settings", "Firing"), "6; mid | 1222"),
    ]


def test_a_busy_page_gives_only_its_article():
    story = [
        f"In week {week} the potters fired the long kiln again and measured every shelf of it." for week in range(8)
    ]
    markup = f"""<html><head><title>Firing</title><script>track()</script></head><body>
        <div class="top-strip"><a href="/a">Sport</a> <a href="/b">Weather</a></div>
        <article><p>{story[0]}</p><div class="related"><h3>Related stories</h3></div>
        {"".join(f"<p>{line}</p>" for line in story[1:])}</article>
        <div class="sidebar"><p>Buy our calendar today and get a second one for half of the usual price.</p></div>"""
    assert [(passage.text, passage.headings) for passage in read(markup).passages] == [(line, ()) for line in story]


@pytest.mark.parametrize(
    "wall",
    [
        "<p>Turn on scripts and cookies</p>",
        "<h1>Just a moment...</h1><p>Enable JavaScript and cookies to continue</p><p>Ray ID: 8a7b</p><script></script>",
        "<p>You need to enable JavaScript to run this app.</p>",
        "<p>Please verify you are a human.</p>",
        "<noscript>Scripts, please.</noscript><div id=root></div>",
    ],
)
def test_a_wall_is_unreadable(wall):
    with pytest.raises(UnreadableError, match=r"scripts|no text"):
        read(wall)


@pytest.mark.parametrize(
    ("head", "published"),
    [
        ('<meta property="article:published_time" content="2021-03-04T10:00:00Z">', date(2021, 3, 4)),
        ('<script type="application/ld+json">{"datePublished": "2020-01-02"}</script>', date(2020, 1, 2)),
        ('<meta name="date" content="01/02/2024">', None),
        ('<meta name="date" content="2024-13-45">', None),
    ],
)
def test_only_a_stated_unambiguous_date_is_taken(head, published):
    assert read(f"<head>{head}</head><p>Text of 1999-01-01.</p>").published == published


def test_the_charset_comes_from_the_header_or_the_page():
    assert texts('<meta charset="koi8-r"><p>Печь</p>'.encode("koi8-r")) == ["Печь"]
    assert read("<p>Печь</p>".encode("koi8-r"), "text/html; charset=KOI8-R").passages[0].text == "Печь"


WORDS = st.text("abcXYZ019é苔<>&", min_size=1, max_size=6).map(lambda word: (escape(word), word))


def wrapped(tag, children):
    return f"<{tag}>{''.join(markup for markup, _ in children)}</{tag}>", "".join(text for _, text in children)


TAGS = st.sampled_from(["p", "div", "em", "code", "span", "li", "ul", "blockquote", "pre", "td", "tr", "x-card"])


@given(st.recursive(WORDS, lambda inner: st.builds(wrapped, TAGS, st.lists(inner, max_size=4)), max_leaves=25))
def test_no_nesting_of_tags_drops_adds_or_moves_a_letter(page):
    markup, text = page
    found = "".join(texts(f"<body>start{markup}"))
    assert list(filter(str.isalnum, found)) == list(filter(str.isalnum, "start" + text))


SOUP = "<dl> <dt> <dd> </dl> <table> <tr> <td> <h2> </h2> <pre> <sup> <s> <main> <head> <frameset> <br> <script> Note x"


@given(st.lists(st.sampled_from(SOUP.split()) | st.text(max_size=3), max_size=20))
def test_any_soup_gives_numbered_passages_or_a_reason(parts):
    with suppress(UnreadableError):
        passages = read("".join(parts)).passages
        assert [passage.number for passage in passages] == list(range(1, len(passages) + 1))
        assert all(passage.text and (passage.kind == "code" or "\n" not in passage.text) for passage in passages)


@pytest.mark.parametrize(
    ("heading", "shown", "title"),
    [
        ("3.1. Introduction", "Chapter 3. Glazes", "Glazes: Introduction"),
        ("3.2. Mixing a Glaze", "Chapter 3. Glazes", "3.2. Mixing a Glaze"),
        ("3.1. Introduction", "", "3.1. Introduction"),
    ],
)
def test_a_section_with_a_bare_name_takes_its_chapters(heading, shown, title):
    above = f'<nav><a accesskey="u" href="up.html" title="Chapter 3. Glazes">Up</a> {shown}</nav>'
    document = read(f"<title>{heading}</title>{above}<h2>{heading}</h2><p>A glaze is a thin glass.</p>")
    assert (document.title, document.passages[0].headings) == (title, ())
