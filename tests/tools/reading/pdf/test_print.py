"""What a person sees on a page is what is read: signs, tables, forms and page numbers."""

import pytest

from tests.support.files import pdf, pdf_line, pdf_lines
from tools.lookup.replies import Excerpt, _format_passages
from tools.lookup.sections import find_passages
from tools.reading.content import Raw
from tools.reading.documents import build_document
from tools.reading.pdf import read as read_pdf

PROSE = "The kiln was heated slowly over one whole night and"


def read(*pages, **options):
    return build_document(read_pdf(Raw(pdf(*pages, **options), "a.pdf", None, 10**7, "")), "/a.pdf", "a")


def texts(*pages, **options):
    return [passage.text for passage in read(*pages, **options).passages]


def shown(operators):
    return f"BT /F1 11 Tf 72 700 Td {operators} ET\n"


def rule(x, y, to_x, to_y):
    return f"0.4 w {x} {y} m {to_x} {to_y} l S\n"


def cells(*rows, step=14):
    return "".join(
        pdf_line(cell, 700 - step * y, 72 + 90 * x) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell
    )


def box(xs, ys):
    return "".join(rule(x, ys[0], x, ys[-1]) for x in xs) + "".join(rule(xs[0], y, xs[-1], y) for y in ys)


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        ("(It held 10) Tj /F1 10 Tf 4 Ts (7) Tj", "It held 10⁷"),
        ("(It held 2) Tj /F1 7 Tf 4 Ts (N) Tj", "It held 2^N"),
        ("(It held 10) Tj /F1 7 Tf 4 Ts (-1.5) Tj", "It held 10^(-1.5)"),
        ("(It held 2) Tj /F1 7 Tf 4 Ts (2) Tj /F1 5 Tf 7 Ts (3) Tj", "It held 2^(2³)"),
        ("(Pure H) Tj /F1 7 Tf -2 Ts (2) Tj /F1 11 Tf 0 Ts (O) Tj", "Pure H₂O"),
        (r"(Keep at ) Tj /Maths 11 Tf (\000) Tj /F1 11 Tf (18 or ) Tj /Maths 11 Tf (\024) Tj", "Keep at −18 or ≤"),
        ("(So a ) Tj /Maths 11 Tf (6) Tj /F1 11 Tf (= b) Tj", "So a ≠ b"),
        ("(The slope f) Tj /Maths 7 Tf 4 Ts (0) Tj", "The slope f′"),
        (r"/Bitmap 11 Tf (The \014rst \015ood of 10{12 May) Tj", "The first flood of 10–12 May"),
        (r"(It wears 3 ) Tj /Bitmap 11 Tf (\026) Tj /F1 11 Tf (m) Tj", "It wears 3 �m"),
        ("(Each chun) Tj 3 Tc (kr) Tj -3 0 Td ET BT /F1 11 Tf 0 Tc 136.3 700 Td (eplica) Tj", "Each chunk replica"),
    ],
)
def test_no_sign_is_lost_or_changed(operators, text):
    assert texts(shown(operators)) == [text]


def test_a_fraction_is_not_its_digits_in_a_row():
    half = pdf_line("1", 704.5, 104, 7) + rule(104, 702.8, 108, 702.8) + pdf_line("2", 696, 104, 7)
    assert texts(pdf_line("Add 2", 700) + half + pdf_line("cups.", 700, 112)) == ["Add 2 1/2 cups."]


def test_struck_words_are_marked_and_underlined_ones_are_not():
    assert texts(pdf_line("Pay 40 30 now.", 700) + rule(94, 703, 106.2, 703) + rule(109, 698.5, 122, 698.5)) == [
        "Pay ~~40~~ 30 now."
    ]


def test_a_drop_capital_opens_its_word():
    assert texts(pdf_line("T", 687, size=30) + pdf_line("he kiln was cold.", 700, 92)) == ["The kiln was cold."]


def test_rules_part_cells_that_stand_close_and_keep_a_wrapped_cell_in_its_row():
    page = pdf_line("Tree Use", 700) + pdf_line("Oak", 684) + pdf_line("Lock gates,", 684, 98)
    page += pdf_line("Never Rails", 671, 98) + pdf_line("Ash", 655) + pdf_line("Oars", 655, 98)
    assert texts(page + box([70, 95.8, 170], [712, 696, 667, 651])) == [
        "Tree | Use",
        "Oak | Lock gates, Never Rails",
        "Ash | Oars",
    ]


def test_a_heading_over_two_columns_names_both():
    groups = pdf_line("Summer", 714, 198) + pdf_line("Winter", 714, 382)
    table = cells(("Well", "Low", "High", "Low", "High"), ("Abbey", "11", "14", "6", "8"), ("Mill", "2", "5", "1", "9"))
    columns = read(groups + table).passages[-1].columns
    assert columns == ("Well", "Summer Low", "Summer High", "Winter Low", "Winter High")


def test_a_flush_left_heading_also_names_the_column_that_has_none_above_it():
    table = cells(("Group", "Dose in mg"), ("", "Day", "Night"), ("Adult", "50", "25"), ("Child", "10", "5"))
    assert read(table).passages[-1].columns == ("Group", "Dose in mg Day", "Dose in mg Night")


def test_a_cell_that_spans_rows_is_in_the_first_of_them():
    table = cells(("Site", "Month", "Rain"), ("", "May", "4"), ("North", "June", "5"), ("", "July", "6"))
    table += box([70, 160, 250, 340], [711, 697, 655]) + rule(160, 683, 340, 683) + rule(160, 669, 340, 669)
    assert texts(table)[1:] == ["North | May | 4", "〃 | June | 5", "〃 | July | 6"]


def test_a_table_that_is_turned_is_read_beside_upright_text():
    table = cells(("Lock", "Rise", "Gates"), ("Alder", "2.1", "2"), ("Sea", "5.8", "6"))
    assert texts(pdf_lines(PROSE, "left to cool.") + f"q 0 1 -1 0 900 100 cm {table} Q")[1:] == [
        "Lock | Rise | Gates",
        "Alder | 2.1 | 2",
        "Sea | 5.8 | 6",
    ]


def test_a_caption_under_its_table_comes_before_it_and_heads_no_section():
    caption = pdf_line("Table 1: Locks", 650).replace("/F1", "/Bold")
    document = read(cells(("Lock", "Rise"), ("Alder", "2.1"), ("Sea", "5.8")) + caption + pdf_line(PROSE, 600))
    assert [passage.text for passage in document.passages[:2]] == ["Table 1: Locks", "Lock | Rise"]
    assert not any(passage.headings for passage in document.passages)


def test_a_sentence_goes_on_past_a_footnote_and_a_chart():
    first = pdf_lines(PROSE, PROSE.lower()) + pdf_line("1 Of fir wood.", 90, size=8)
    chart = "".join(pdf_line(tick, 600 + 2 * tick, size=8) for tick in (0, 20, 40, 60))
    second = chart + pdf_line("Figure 1: Heat by the hour.", 570) + pdf_line("then left to cool.", 520)
    assert texts(first, second) == [
        f"{PROSE} {PROSE.lower()} then left to cool.",
        "1 Of fir wood.",
        "Figure 1: Heat by the hour.",
    ]


def test_a_form_is_read_as_it_was_filled_in():
    fields = (
        "/FT /Tx /T (a) /V (Grey Petrel) /Rect [120 696 220 712]",
        "/FT /Btn /T (b) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >> /Rect [58 658 70 670]",
        "/FT /Btn /T (c) /V /Off /AS /Off /Rect [58 618 70 630]",
        "/FT /Tx /T (d) /V (unseen) /F 2 /Rect [200 618 300 630]",
    )
    widgets = " ".join(f"<< /Type /Annot /Subtype /Widget {field} >>" for field in fields)
    page = pdf_line("Vessel:", 700) + pdf_line("Needs power", 660) + pdf_line("Carries fuel", 620)
    assert texts(page, catalogue="/AcroForm << /Fields [] >>", page_entries=f"/Annots [{widgets}]") == [
        "Vessel: Grey Petrel",
        "☒ Needs power",
        "☐ Carries fuel",
    ]


def test_a_page_is_cited_and_found_by_the_number_that_it_prints():
    words = ("Clay", "Glaze", "Fire")
    document = read(*(pdf_line(f"{word} came next.", 700) + pdf_line(n, 40) for n, word in enumerate(words, 211)))
    assert [(passage.page, passage.location) for passage in document.passages] == [
        (1, "p. 211"),
        (2, "p. 212"),
        (3, "p. 213"),
    ]
    assert [passage.text for passage in find_passages(document, "p. 212")] == ["Glaze came next."]


def test_a_page_that_prints_no_number_is_cited_by_its_label():
    document = read(pdf_line("A preface.", 700), catalogue="/PageLabels << /Nums [0 << /S /r /St 4 >>] >>")
    assert document.passage(1).location == "p. iv"


def test_last_lines_that_differ_only_in_a_figure_are_no_running_foot():
    pages = (
        pdf_line(f"{word} fired.", 700) + pdf_line(f"Total: {n} kg", 90)
        for word, n in zip("ABC", (7, 40, 12), strict=True)
    )
    assert "Total: 40 kg" in " ".join(texts(*pages))


def test_prices_after_dots_are_no_table_of_contents():
    def dotted(*numbers):
        return pdf_lines(*(f"Part {name} . . . . . . . . {n}" for name, n in zip("ABCD", numbers, strict=True)))

    found = texts(dotted(2, 3, 3, 4), dotted(450, 120, 90, 300), pdf_line("Clay.", 700), pdf_line("Fire.", 600))
    assert found == ["Part A … 450", "Part B … 120", "Part C … 90", "Part D … 300", "Clay.", "Fire."]


def test_a_failure_in_layout_costs_a_page_only_its_layout(monkeypatch):
    monkeypatch.setattr("tools.reading.pdf.pages.arrange_lines", lambda lines, rules: [][0])
    assert texts(cells(("Lock", "Rise"), ("Alder", "2.1"))) == ["Lock Rise Alder 2.1"]


@pytest.mark.parametrize(
    ("words", "signs", "text"),
    [
        ("[( Agreed ) -600 ( Pregnant)]", "-6.6 0 Td [(+) -3724 (?)]", "+ Agreed ? Pregnant"),
        ("[(Give 5 ) -600 (g daily)]", "34.2 0 Td [(u)]", "Give 5 ug daily"),
    ],
)
def test_signs_of_another_font_that_are_drawn_last_stand_in_their_gaps(words, signs, text):
    assert texts(shown(f"{words} TJ /F2 11 Tf {signs} TJ")) == [text]


def test_a_tick_that_is_printed_on_a_box_ticks_it():
    def sign(code, x, y):
        return pdf_line(code, y, x).replace("/F1", "/Signs")

    page = sign(r"\003", 72, 700) + pdf_line("Swims", 700, 82) + sign(r"\003", 72, 686) + pdf_line("Dives", 686, 82)
    assert texts(page + sign("X", 72.5, 700) + sign("X", 72, 600)) == ["☑ Swims", "□ Dives", "✓"]


def test_figures_far_apart_on_a_line_do_not_read_as_one():
    assert texts(cells(("Parking", "2", "150"))) == ["Parking | 2 | 150"]


def test_a_list_starts_its_own_passage_after_a_line_without_a_full_stop():
    found = texts(pdf_lines("The drift was 0", "1. 40 cells built", "2. 3 failed"))
    assert found == ["The drift was 0", "1. 40 cells built", "2. 3 failed"]


def test_a_small_table_without_rules_keeps_its_empty_cells():
    table = cells(("Group", "Day", "Night"), ("Adult", "50", "25"), ("Child", "10", ""), ("Infant", "", "5"))
    found = texts(table + pdf_lines("1.Weigh.", "2.Dose.", y=644))
    assert found[2:] == ["Child | 10 |", "Infant | | 5", "1.Weigh.", "2.Dose."]


def test_stacked_scripts_stay_in_their_line():
    above = pdf_line("+10", 704.5, 119, 7) + pdf_line(".4", 704.5, 131, 7).replace("/F1", "/Bold")
    page = pdf_line("It lost 3.1", 700) + above + pdf_line("-0.2", 697, 119, 7) + pdf_line("tons.", 700, 141)
    assert texts(page) == ["It lost 3.1^(+10.4)_(-0.2) tons."]
    assert texts(shown("(Some SO) Tj /F1 7 Tf 4 Ts (2-) Tj -2 Ts [890 (4)] TJ")) == ["Some SO₄²⁻"]


def test_a_matrix_is_read_row_by_row():
    opening, closing = (pdf_line(code, 714, x).replace("/F1", "/Large") for code, x in ((r"\022", 96), (r"\023", 140)))
    inner = pdf_line("1", 706, 106) + pdf_line("-2", 706, 128) + pdf_line("-3", 694, 103) + pdf_line("4", 694, 131)
    assert texts(pdf_line("M =", 700) + opening + inner + closing) == ["M = (1, -2; -3, 4)"]


def test_numbered_equations_are_no_table():
    page = cells(("", "", "x = 2a", "", "(1)"), ("Next, the sum",), ("", "", "y = 3b", "", "(2)"), step=22)
    assert " ".join(texts(page)) == "x = 2a (1) Next, the sum y = 3b (2)"


def test_a_header_with_an_empty_corner_stays_with_the_rows_far_under_it():
    header = cells(("", "2024", "2023"), ("", "$000", "$000"))
    rows = cells((), (), ("Sales", "812", "947"), ("Costs", "104", "866"), step=20)
    assert read(header + rows).passages[-1].columns == ("", "2024 $000", "2023 $000")


TABLE = (("Part", "Least", "Most"), ("Fuse", "2", "5"), ("Coil", "1", "9"))


def test_what_stands_above_a_tables_heading_is_not_its_header():
    page = pdf_line("Made by Orme", 740) + pdf_line("Sold by Pike", 740, 252) + pdf_line("Limits", 720, size=14)
    assert read(page + cells(*TABLE)).passages[-1].columns == TABLE[0]


def test_a_formula_well_above_a_table_is_not_its_header():
    page = pdf_line("x = 2a", 738, 110) + pdf_line("if a > 0", 738, 200) + pdf_line("x = 3b", 752, 110)
    assert read(page + pdf_line("if a < 0", 752, 200) + cells(*TABLE)).passages[-1].columns == TABLE[0]


def test_lists_side_by_side_are_no_table():
    items = (("5 V in", 700, 72), ("2 A out", 686, 72), ("No rain", 700, 300), ("No frost", 686, 300))
    assert texts("".join(pdf_line(rf"\225 {text}", y, x) for text, y, x in items)) == [text for text, _, _ in items]


@pytest.mark.parametrize(
    ("figure", "x", "walls", "row"),
    [
        ("7", 162, [(160, 655), (250, 669)], "Case | 7 | ←"),
        ("7", 162, [(158, 655), (160, 655)], "Case | 7 |"),
        ("1,000,000-2,000,000", 168, [], "Case | 1,000,000-2,000,000 | ←"),
        ("7", 217, [], "Case 7"),
    ],
)
def test_a_figure_across_two_columns_is_not_given_to_one(figure, x, walls, row):
    rules = "".join(rule(at, 711, at, end) for at, end in walls) + box([70, 340], [711, 697, 683, 669, 655])
    assert texts(cells(*TABLE, ("Case",)) + pdf_line(figure, 658, x) + (rules if walls else ""))[-1] == row


def test_cases_are_read_one_by_one():
    brace = pdf_line(r"\032", 718, 92).replace("/F1", "/Large")
    rows = (("0", 707, 102), ("if c < 25", 707, 135), ("1.5", 692, 102), ("if c > 25", 692, 135), ("(4)", 700, 400))
    page = pdf_line("f =", 700) + brace + "".join(pdf_line(*row) for row in rows)
    assert texts(page) == ["f = {0, if c < 25; 1.5, if c > 25} (4)"]


def test_a_number_in_a_ball_opens_an_item():
    items = ((1, "3 of 48 failed", 700), (2, "Fade is slow", 684))
    page = "".join(pdf_line(n, y + 1.6, size=6) + pdf_line(text, y, 84) for n, text, y in items)
    assert texts(page) == ["1. 3 of 48 failed", "2. Fade is slow"]


def test_a_currency_sign_at_the_left_of_its_cell_goes_with_that_cells_amount():
    page = cells(("Line", "Plan", "Spent"))
    for name, y in (("Pay", 686), ("Books", 672)):
        page += pdf_line(name, y) + pdf_line("$", y, 140) + pdf_line("410", y, 170)
        page += pdf_line("$", y, 197) + pdf_line("425", y, 260)
    assert texts(page)[-1] == "Books | $ 410 | $ 425"


def test_large_figures_keep_the_labels_under_them():
    figures = pdf_line("1,240", 700, size=40) + pdf_line("8%", 700, 300, 40)
    labels = pdf_lines("staff", "in all", y=675) + pdf_line("less fuel", 675, 300)
    assert texts(figures + labels) == ["1,240 staff in all", "8% less fuel"]


def test_an_axis_needs_no_caption_but_a_column_of_figures_is_none():
    axis = "".join(pdf_line(tick, 500 + 40 * tick) for tick in range(4))
    values = pdf_line("2.5", 605, 120) + pdf_line("2.9", 620, 150)
    assert texts(pdf_line("May June", 480, 120) + axis + values) == ["May June", "2.5", "2.9"]
    assert " ".join(texts(pdf_lines("10", "20", "30"))) == "10 20 30"


def test_a_table_without_a_header_is_not_shown_under_the_one_before():
    later = "".join(pdf_line(cell, y, x) for y in (500, 486) for cell, x in (("Lamp", 72), ("30", 300)))
    rows = read(cells(*TABLE) + later).passages
    fields = {"ref": "a-1", "source": "a.pdf", "title": "", "section": ""}
    shown = [Excerpt(text=row.text, kind=row.kind, columns=list(row.columns), **fields) for row in rows]
    assert "Coil | 1 | 9\nColumns: not named\n" in "\n".join(_format_passages(shown, str))
