from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support.files import pdf, pdf_line, pdf_lines, pdf_picture
from tools.reading import read_bytes


def read(data, name="file.pdf", **settings):
    return read_bytes(data, f"/library/{name}", None, Settings(**settings))


def framed(number, body):
    return pdf_line("Journal of Clay", 760, size=9) + body + pdf_line(number, 40, x=300)


REPORT = pdf(
    framed(
        1,
        pdf_line("Firing Long Kilns", 720, size=22)
        + pdf_line("Method", 680, size=15)
        + pdf_lines(
            "The wood-fired kiln was heated until its tempera-",
            "ture was even along the shelves, as in any wood-",
            "fired kiln.",
            "Cooling took three days, and on the last of them the",
            y=650,
        ),
    ),
    framed(2, pdf_lines("door was opened by the potters. Nothing had cracked.") + pdf_line("• Keep a log.", 670)),
    framed(3, pdf_line("Results", 700, size=15) + pdf_lines("Every pot was sound.", y=670)),
    title="Microsoft Word - draft3.doc",
)


def test_a_pdf_gives_whole_paragraphs_with_pages_and_headings():
    document = read(REPORT)
    assert document.title == "Firing Long Kilns"
    assert [(passage.page, passage.headings, passage.text) for passage in document.passages] == [
        (
            1,
            ("Method",),
            "The wood-fired kiln was heated until its temperature was even along the shelves, "
            "as in any wood-fired kiln.",
        ),
        (1, ("Method",), "Cooling took three days, and on the last of them the door was opened by the potters."),
        (2, ("Method",), "Nothing had cracked."),
        (2, ("Method",), "Keep a log."),
        (3, ("Results",), "Every pot was sound."),
    ]
    assert document.passage(4).kind == "item"


def test_bookmarks_name_headings_that_are_set_like_the_text():
    page = pdf_line("2.1 A first firing", 700) + pdf_lines("The kiln was heated slowly over one whole night.", y=670)
    (passage,) = read(pdf(page, bookmarks=[("A first firing", 0)])).passages
    assert passage.headings == ("2.1 A first firing",)


def test_an_exponent_stays_an_exponent():
    page = "BT /F1 11 Tf 72 700 Td (The kiln held 10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 11 Tf 0 Ts ( beads.) Tj ET"
    assert read(pdf(page)).passage(1).text == "The kiln held 10⁶ beads."


def test_the_ligatures_of_texs_bitmap_fonts_are_spelt_out():
    line = pdf_line(r"The \034rst model has no e\033ect.", 700).replace("/F1", "/Bitmap")
    assert read(pdf(line)).passages[0].text == "The first model has no effect."


def test_the_cells_of_a_table_stay_apart():
    rows = [("Cone six", "1222", "mid"), ("Cone ten", "1285", "high")]
    page = "".join(
        pdf_line(cell, 700 - 13 * y, 72 + 90 * x) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )
    assert [(passage.kind, passage.text) for passage in read(pdf(page)).passages] == [
        ("row", " | ".join(row)) for row in rows
    ]


def grid(rows):
    return "".join(
        pdf_line(cell, 700 - 13 * y, 72 + 90 * x) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell
    )


def test_an_empty_cell_shifts_no_column_and_the_header_holds_on_the_next_page():
    header = ("Cone", "Celsius", "Range")
    pages = grid([header, ("Six", "", "mid")]), grid([("Ten", "1285", "high"), ("Four", "1186", "low")])
    passages = read(pdf(*pages)).passages
    assert [passage.text for passage in passages[1:3]] == ["Six | | mid", "Ten | 1285 | high"]
    assert {passage.columns for passage in passages} == {header}


@pytest.mark.parametrize("gutter", [245, 320])
def test_two_columns_drawn_line_by_line_are_read_one_after_the_other(gutter):
    left = ["The kiln was heated slowly over", "one whole night, and then it was", "left to cool for three more days."]
    right = ["The glaze was mixed from ashes", "and clay, and it was sieved twice", "before any pot was dipped in it."]
    page = "".join(
        pdf_line(a, 700 - 13 * y) + pdf_line(b, 700 - 13 * y, gutter)
        for y, (a, b) in enumerate(zip(left, right, strict=True))
    )
    assert [passage.text for passage in read(pdf(page)).passages] == [" ".join(left), " ".join(right)]


def test_a_listing_keeps_its_lines_and_indents():
    code = pdf_line("if cold:", 670) + pdf_line("heat\\(1,  2\\)", 657, 72 + 4 * 6.6)
    page = pdf_lines("The kiln is started by this short program.") + code.replace("/F1", "/F2")
    passage = read(pdf(page)).passage(2)
    assert (passage.kind, passage.text) == ("code", "if cold:\n    heat(1,  2)")


def test_a_broken_page_costs_only_that_page():
    pages = (pdf_lines(f"Firing number {number} went well.") for number in ("one", "two", "three"))
    document = read(pdf(*pages).replace(b"[6 0 R 8 0 R", b"[6 0 R 99 0 R"))
    assert [passage.page for passage in document.passages] == [1, 3]
    assert document.omissions == ("page 2 is damaged",)


def test_a_scan_names_the_extra_that_reads_it(monkeypatch):
    monkeypatch.setattr("tools.reading.pdf.pages.has_ocr", lambda: False)
    monkeypatch.setattr("tools.reading.files.has_ocr", lambda: False)
    monkeypatch.setattr("tools.reading.files.run_isolated", lambda limits, function, *given: function(*given))
    for name, data in (("a.pdf", pdf(pdf_picture())), ("a.png", b"\x89PNG")):
        with pytest.raises(UnreadableError, match="`ocr` extra"):
            read(data, name)
    (omission,) = read(pdf(pdf_lines("A typed cover."), pdf_picture())).omissions
    assert omission.startswith("page 2 is only a picture") and "`ocr` extra" in omission


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(8) as pool:
        assert {document.hash for document in pool.map(read, [REPORT] * 32)} == {read(REPORT).hash}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf(pdf_lines("Secret words."), locked=True), "password"),
        (pdf("0 0 100 100 re f"), "no text"),
        (b"%PDF-1.4 and no more", "not a sound PDF"),
    ],
    ids=["locked", "blank", "broken"],
)
def test_each_unreadable_pdf_has_a_reason(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data)


@given(damage=st.lists(st.tuples(st.integers(0, len(REPORT) - 1), st.integers(0, 255)), max_size=4))
def test_a_damaged_pdf_gives_passages_or_a_reason(damage):
    data = bytearray(REPORT)
    for place, byte in damage:
        data[place] = byte
    with suppress(UnreadableError):
        assert all(passage.text.strip() for passage in read(bytes(data)).passages)
