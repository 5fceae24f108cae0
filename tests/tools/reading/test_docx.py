from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support.files import docx, word_paragraph
from tools.reading import read_bytes


def read(data, name, **settings):
    return read_bytes(data, f"/library/{name}", None, Settings(**settings))


MEMO = docx(
    word_paragraph("Kiln memo", "Titel"),
    word_paragraph("Firing 1", "Verz1"),
    word_paragraph("Firing", "berschrift1"),
    """<w:p><w:r><w:t xml:space="preserve">It </w:t></w:r><w:del><w:r><w:t>lost</w:t></w:r></w:del>
    <w:ins><w:r><w:t>held 10</w:t></w:r></w:ins><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>
    <w:hyperlink><w:r><w:tab/><w:t>beads.</w:t></w:r></w:hyperlink><w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>
    </w:p>""",
    word_paragraph("Wood ash", "Liste"),
    word_paragraph("fire", "Code"),
    word_paragraph("cool", "Code"),
    f"<w:tbl><w:tr><w:tc>{word_paragraph('6')}</w:tc><w:tc>{word_paragraph('1222')}</w:tc></w:tr></w:tbl>",
)


def test_a_word_document_reads_as_with_its_changes_accepted():
    document = read(MEMO, "a.docx")
    assert document.title == "Kiln memo"
    assert {passage.headings for passage in document.passages} == {("Firing",)}
    assert [(passage.kind, passage.text) for passage in document.passages] == [
        ("text", "It held 10⁶ beads."),
        ("item", "Wood ash"),
        ("code", "fire\ncool"),
        ("row", "6 | 1222"),
    ]


def test_a_word_table_keeps_its_header_and_merged_cells():
    def row(*cells):
        return (
            "<w:tr>"
            + "".join(f"<w:tc><w:tcPr>{how}</w:tcPr>{word_paragraph(text)}</w:tc>" for text, how in cells)
            + "</w:tr>"
        )

    rows = (
        row(("Clay", ""), ("Cone", ""), ("Use", "")),
        row(("Red", '<w:vMerge w:val="restart"/><w:gridSpan w:val="2"/>'), ("Tiles", "")),
        row(("", "<w:vMerge/>"), ("4", ""), ("Pots", "")),
    )
    passages = read(docx(f"<w:tbl>{''.join(rows)}</w:tbl>"), "a.docx").passages
    assert [passage.text for passage in passages[1:]] == ["Red | ← | Tiles", "〃 | 4 | Pots"]
    assert {passage.columns for passage in passages} == {("Clay", "Cone", "Use")}


def test_a_word_formula_keeps_its_meaning():
    one, two = (f"<m:r><m:t>{digit}</m:t></m:r>" for digit in "12")
    formula = f"<m:f><m:num>{one}</m:num><m:den><m:sSup><m:e>{two}</m:e><m:sup>{two}</m:sup></m:sSup></m:den></m:f>"
    body = f'<w:p><w:r><w:t>Add </w:t></w:r><m:oMath xmlns:m="urn:m">{formula}</m:oMath></w:p>'
    assert read(docx(body), "a.docx").passage(1).text == "Add 1/(2²)"


def test_a_word_document_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    prologue = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    assert read(docx(word_paragraph("Text&other;"), prologue=prologue), "a.docx").passage(1).text == "Text"


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("locked.docx", b"\xd0\xcf\x11\xe0 and so on", "password"),
        ("broken.docx", MEMO[:300], "not a sound Word"),
        ("swollen.docx", docx(word_paragraph("a" * 2_000_000)), "over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_unreadable_document_has_a_reason(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data, name, max_document_mb=1)


@given(damage=st.lists(st.tuples(st.integers(0, 4000), st.integers(0, 255)), max_size=4))
def test_a_damaged_document_gives_passages_or_a_reason(damage):
    data = bytearray(MEMO)
    for place, byte in damage:
        data[place % len(data)] = byte
    with suppress(UnreadableError):
        assert all(passage.text.strip() for passage in read(bytes(data), "a.docx").passages)
