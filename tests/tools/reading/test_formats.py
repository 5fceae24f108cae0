"""Slides, workbooks, books, tables, mail, transcripts, reST, notebooks and code."""

import sys

import pytest

from domain.settings import Settings
from tests.support import formats
from tests.support.files import pdf, pdf_lines
from tools.reading import read_bytes, source_code
from tools.reading.content import Raw


def read(name, data):
    return read_bytes(data.encode() if isinstance(data, str) else data, f"/library/{name}", None, Settings())


@pytest.fixture(scope="module")
def files():
    return formats.mixed_folder()


SENDER, QUOTER = "from Supplier, 2024-03-01", "quoted by Supplier, 2024-03-01"
EXPECTED = {
    "plans.pptx": [
        ("slide 1", "Studio plans"),
        ("slide 2", "The new pottery wheel costs 940 euros."),
        ("slide 2, notes", "Ask for a discount."),
        ("slide 3", "Bowl | 18", "Ware", "Price"),
        ("slide 3", "May | 12", "", "Mugs"),
    ],
    "stock.xlsx": [
        ("Stock, row 1", "Clay in store"),
        ("Stock, row 4", "Porcelain | 0.3 | 2024-03-01", "Clay", "Kilograms", "Counted"),
        ("Stock, row 5", "Terracotta | | never", "Clay", "Kilograms", "Counted"),
    ],
    "glazes.epub": [
        ("Whites", "Tin makes a glaze opaque."),
        ("Greens", "Celadon glaze owes its green colour to iron oxide."),
    ],
    "sieves.odt": [("", "The finest sieve has 10⁴ holes."), ("", "sift\n  --fine"), ("", "| Slip", "Mesh", "Use")],
    "fair.odp": [("slide 2", "The craft fair opens on the ninth of June.")],
    "oxides.tsv": [("row 2", "Cobalt | deep blue, strong", "Oxide", "Colour")],
    "delivery.eml": [
        (SENDER, "From: Supplier <orders@example.org>"),
        (SENDER, "The feldspar delivery arrives on Thursday at noon."),
        (QUOTER, "Is it Monday?"),
    ],
    "wedging.srt": [("00:01:02", "Wedging removes air bubbles from the lump."), ("01:00:00", "42")],
    "raku.vtt": [("00:02:03", "Host: Raku ware cools in sawdust & smoke.")],
    "burners.rst": [
        ("", "Light the propane burner with kiln.ignite first:"),
        ("", "ignite  --low\n  --slow"),
        ("", "wait 5"),
        ("", "Opens the valve."),
    ],
    "trials.ipynb": [
        ("cell 1", "Stoneware shrinks by twelve percent."),
        ("cell 2", "if wet:\n    print(shrinkage)"),
        ("cell 2, output", "0.12"),
    ],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_gives_its_text_with_places_and_headers(files, name):
    passages = read(name, files[name]).passages
    assert [(each.place, each.text, *each.columns) for each in passages if not each.is_header] == EXPECTED[name]


@pytest.mark.parametrize(
    ("data", "row"),
    [
        (b'Cone,Heat,Use\r\n6,"1,5",\r\n', 2),
        (b"Cones in store\n\nCone;Heat;Use\n6;1,5\n", 4),
        (b"sep=|\nCone|Heat|Use\n6|1,5|\n", 2),
        (b'Cone, Heat, Use,,\n6, "1,5",,,\n', 2),
        ("Cone\tHeat\tUse\n6\t1,5\t".encode("utf-16"), 2),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data, row):
    last = read("a.csv", data).passages[-1]
    assert (last.text, last.columns, last.place) == ("6 | 1,5 |", ("Cone", "Heat", "Use"), f"row {row}")


def test_a_header_of_two_rows_names_each_column_in_full():
    last = read("a.csv", "Ware,2023,,2024,\n,Made,Sold,Made,Sold\nMugs,5,4,7,6").passages[-1]
    assert last.columns == ("Ware", "2023 Made", "2023 Sold", "2024 Made", "2024 Sold")


def test_a_first_row_of_data_is_no_header():
    assert [passage.columns for passage in read("a.csv", "Six,1222\nTen,1285").passages] == [(), ()]


def test_a_mailbox_keeps_messages_apart_and_earlier_words_marked():
    last = read("a.mbox", formats.mbox(formats.eml("One", "Hello.\n\nFrom now on, pay."), formats.eml("Two"))).passages[
        -1
    ]
    assert (last.place, last.headings) == (f"message 2, {QUOTER}", ("Two", "Quoted from an earlier message"))


def test_attachments_are_read_or_accounted_for():
    document = read("a.eml", formats.eml(**{"bill.pdf": pdf(pdf_lines("Pay 40 euros.")), "old.xlsx": b"PK"}))
    assert (document.passages[-1].text, document.passages[-1].place) == ("Pay 40 euros.", "attachment bill.pdf, p. 1")
    assert "old.xlsx was skipped, as it is not a sound workbook" in document.omissions[0]


def test_an_attached_note_keeps_its_mark_and_its_comments():
    notes = {"diary.txt": b"I owe Marlowe. #private", "jot.txt": b"Pay 40 euros. %%To Marlowe.%%"}
    document = read("a.eml", formats.eml(**notes))
    assert document.passages[-1].text == "Pay 40 euros." and "Marlowe" not in str(document.passages)


def test_a_book_raises_text_by_its_style_sheet():
    book = formats.epub('<p>10<span class="up">6</span></p>', **{"book/a.css": ".up { vertical-align: super }"})
    assert read("a.epub", book).passages[-1].text == "10⁶"


def test_rolling_captions_say_each_line_once():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\nwe fire\n\n00:02.000 --> 00:03.000\nwe fire\nat dawn\n"
    assert [passage.text for passage in read("a.vtt", text).passages] == ["we fire at dawn"]


def test_restructured_text_cannot_pull_in_another_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    text = f"Text.\n\n.. include:: {other}\n\n.. csv-table::\n   :file: {other}\n"
    assert [passage.text for passage in read("a.rst", text).passages] == ["Text."]


def test_code_is_its_own_lines_under_its_definitions():
    passages, lines = read("a.py", formats.PYTHON).passages, formats.PYTHON.split("\n")
    assert [(each.headings, each.place, each.text) for each in passages] == [
        ((), "line 1", lines[0]),
        (("Pyrometer",), "lines 4-5", "\n".join(lines[3:5])),
        (("Pyrometer", "drift"), "lines 7-10", "\n".join(lines[6:10])),
    ]


@pytest.mark.parametrize(
    ("name", "code", "outline"),
    [
        ("a.js", "export const fire = () => {\n  go()\n}", ("fire",)),
        ("a.ts", "class Kiln {\n  fire(): void { go() }\n}", ("Kiln", "fire")),
        ("a.tsx", "export function Kiln() { return <b/> }", ("Kiln",)),
        ("a.go", "package a\nfunc (k *Kiln) Fire() {}", ("Fire",)),
        ("a.rs", "impl Kiln {\n  #[inline]\n  fn fire() {}\n}", ("Kiln", "fire")),
        ("a.java", "class Kiln {\n  void fire() {}\n}", ("Kiln", "fire")),
        ("a.c", "static char *fire(int a) { return 0; }", ("fire",)),
        ("a.cpp", "namespace a {\nvoid Kiln::fire() {}\n}", ("Kiln::fire",)),
        ("a.cs", "class Kiln {\n  void Fire() {}\n}", ("Kiln", "Fire")),
        ("a.rb", "class Kiln\n  def fire; end end", ("Kiln", "fire")),
        ("a.php", "<?php\nfunction fire() {}", ("fire",)),
        ("Makefile", "fire:\n\tgo", ()),
    ],
)
def test_each_language_has_its_outline(name, code, outline):
    assert read(name, code).passages[-1].headings == outline


def test_without_tree_sitter_a_source_file_is_plain_code(monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    (block,) = source_code.read(Raw(formats.PYTHON.encode(), "a.py", None, 10**6, "too large")).blocks
    assert (block.text, block.kind, block.headings) == (formats.PYTHON.rstrip(), "code", ())


def test_a_long_file_is_cut_and_no_line_is_lost_or_misnumbered():
    lines = [f"echo {number}" if number % 25 else "" for number in range(1, 200)]
    passages = read("a.sh", "\r\n".join(lines)).passages
    for passage in passages:
        first, last = map(int, passage.place.removeprefix("lines ").split("-"))
        assert passage.text == "\n".join(lines[first - 1 : last]) and last - first < 60
    assert "\n".join(passage.text for passage in passages).split() == " ".join(lines).split()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_a_scan_is_read_and_marked_as_ocr(kind):
    from io import BytesIO

    import pypdfium2

    lines = ("The kiln reached 1,240 degrees after nine hours, and it was then left to", "cool for two days.")
    pypdfium2.PdfDocument(pdf(pdf_lines(*lines)))[0].render(scale=2).to_pil().save(scan := BytesIO(), kind)
    (passage,) = read(f"scan.{kind}", scan.getvalue()).passages
    assert (passage.text, passage.ocr, passage.page) == (" ".join(lines), True, 1 if kind == "pdf" else None)
