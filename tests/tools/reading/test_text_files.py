import os
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import UnreadableError
from domain.settings import Settings
from tools.reading import read_bytes, read_file

NOTE = """---
title: Café kilns
published: 2024-03-01
---
## Firing

The **kiln** reached [900 °C](https://example.org)
by [[Noon hour|noon]]. %%private%% ^block-1

> [!warning]
> It is ==hot==.

- [x] Wood ash

| Cone | Heat |
| --- | --- |
| 6 | 10<sup>3</sup> |

```sh
fire [[now]]
```
"""


def read(text, name="note.md"):
    return read_bytes(text.encode(), f"/library/{name}", None, Settings())


def shape(document):
    return [(passage.kind, passage.text) for passage in document.passages]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_markdown_becomes_plain_text_however_it_was_saved(tmp_path, encoding, ending):
    path = tmp_path / "Note.MD"
    path.write_bytes(NOTE.replace("\n", ending).encode(encoding))
    document = read_file(path, Settings())
    assert (document.origin, document.title, document.published) == (str(path), "Café kilns", date(2024, 3, 1))
    assert {passage.headings for passage in document.passages} == {("Firing",)}
    assert shape(document) == [
        ("text", "The kiln reached 900 °C by Noon hour (noon)."),
        ("text", "Warning: It is hot."),
        ("item", "☒ Wood ash"),
        ("row", "Cone | Heat"),
        ("row", "6 | 10³"),
        ("code", "fire [[now]]"),
    ]


@pytest.mark.parametrize(
    "text",
    ["A List<String> holds <The Palace> if a <b and c> d.", "1905. The kiln was built.", "{{ 7*7 }} costs $5 #sale"],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert [passage.text for passage in read(text).passages] == [text]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Kilns\n\nText.", "Kilns"),
        ("Text.", "note"),
        ("---\ntitle: [broken\n---\nText.", "note"),
        ("---\n---\nText.", "note"),
        ("---\n---\n---\ntitle: Kilns\n---\nText.", "Kilns"),
        ("---\nid: 7\n---\n\n---\ntitle: 1.10\ntags: [a]\n---\nText.", "1.10"),
    ],
)
def test_the_title_is_the_heading_or_the_name_of_the_file(text, title):
    document = read(text)
    assert (document.title, shape(document), document.passages[0].headings) == (title, [("text", "Text.")], ())


def test_headings_that_differ_from_the_title_only_in_signs_are_kept():
    assert read("# C\n\n## C++\n\nText.").passages[0].headings == ("C++",)


def test_plain_text_has_paragraphs_headings_and_lists():
    document = read("Kilns\n=====\n\nGlazes\n------\nA *wrapped*\nline.\n- Wood\n  ash\n2. Feldspar\n", "a.txt")
    assert (document.title, document.passages[0].headings) == ("Kilns", ("Glazes",))
    assert shape(document) == [("text", "A *wrapped* line."), ("item", "Wood ash"), ("item", "2. Feldspar")]


@pytest.mark.parametrize("unit", ["The kiln is hot. ", "no full stop here "])
def test_an_endless_paragraph_is_cut_and_nothing_is_lost(unit):
    passages = read(unit * 2000, "a.txt").passages
    assert max(len(passage.text) for passage in passages) <= 4000
    assert " ".join(passage.text for passage in passages) == (unit * 2000).strip()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "cannot be opened"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("# Only a title"), "no text"),
        (lambda path: path.write_bytes(bytes(range(256))), "not text"),
        (os.mkfifo, "not a regular file"),
        (lambda path: (path.touch(), os.truncate(path, 50_000_001)), "over 50 MB; raise SOURCEBOOK_MAX_DOCUMENT_MB"),
    ],
)
def test_each_unreadable_file_has_a_reason(tmp_path, make, reason):
    make(tmp_path / "a.md")
    with pytest.raises(UnreadableError, match=reason):
        read_file(tmp_path / "a.md", Settings())


def test_a_media_type_that_is_not_a_document_is_refused():
    with pytest.raises(UnreadableError, match="video/mp4"):
        read_bytes(b"words", "https://example.org/a.txt", "video/mp4", Settings())


SUFFIXES = [".md", ".txt", ".html", ".rst", ".csv", ".eml", ".vtt", ".py", ".ipynb"]
MARKUP = st.sampled_from(
    ["---\n", "a: ", "[", "]", "{", "&a ", "*a", "# ", "\n", "```", "> ", "- ", "|", "<b>", "%%", "? "]
)


@given(st.lists(MARKUP | st.text(max_size=4), max_size=20), st.sampled_from(SUFFIXES), st.booleans())
def test_any_text_gives_quotable_passages_or_a_reason(parts, suffix, as_properties):
    text = "".join(parts)
    with suppress(UnreadableError):
        document = read(f"---\ntitle: {text}\n---\nText." if as_properties else text, "a" + suffix)
        assert document.title
        assert all(document.holds(passage.text, passage.number) for passage in document.passages)


def test_a_command_between_rules_is_code_and_no_heading():
    text = b"Firing\n------\n\nStart it:\n\n--------\n$ kiln start\n--------\n\nIt then warms up."
    passages = read_bytes(text, "/kiln.txt", None, Settings()).passages
    assert [(each.kind, each.text, each.headings) for each in passages[1:]] == [
        ("code", "$ kiln start", ()),
        ("text", "It then warms up.", ()),
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Run this:\n\n{}\n\nThen wait.", "    for pot in kiln:\n        fire(pot)\n\n    cut -d\\  -f3"),
        ("Run this:\n{}\n\nThen wait.", "\tmake  all"),
        ("Run this:\n\n```sh\n{}\n```\nThen wait.", "fire\n\ncool"),
        ("Run this:\n\n----\n{}\n----\n\nThen wait.", "fire\n  cool"),
        ("Run this:\n\n{}\n\nThen wait.", "Cone    Heat   Use\nSix     1222   Mugs"),
    ],
)
def test_code_and_tables_in_plain_text_keep_their_layout(text, code):
    assert shape(read(text.format(code), "a.txt")) == [("text", "Run this:"), ("code", code), ("text", "Then wait.")]


def test_indented_prose_is_not_code():
    document = read("Terms:\n\n    A kiln is an oven\n    for clay.\n", "a.txt")
    assert shape(document)[1] == ("text", "A kiln is an oven for clay.")
