"""Office files and mail read as a person sees them."""

import struct
from email.message import EmailMessage

import pytest

from domain.errors import UnreadableError
from domain.settings import Settings
from tests.support import formats
from tests.support.office import clause, deck, field, pie, run, word, workbook
from tools.reading.content import Raw
from tools.reading.documents import build_document
from tools.reading.formats import detect_format, extract
from tools.reading.number_formats import format_number


def read(name, data):
    raw = Raw(data.encode() if isinstance(data, str) else data, name, None, 10**7, Settings().too_large)
    return build_document(extract(detect_format(raw, ""), raw), f"/library/{name}", name)


def texts(name, data):
    return [passage.text for passage in read(name, data).passages]


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


BOX = "<w:ffData><w:checkBox><w:sizeAuto/><w:default w:val='1'/>{}</w:checkBox></w:ffData>"
ENTRIES = "<w:listEntry w:val='safe'/><w:listEntry w:val='unsafe'/>"
CHOICE = f"<w:ffData><w:ddList><w:result w:val='1'/>{ENTRIES}</w:ddList></w:ffData>"
POWER = '<w:rStyle w:val="Power"/>'
WORD = {
    '<w:pPr><w:pStyle w:val="Gone"/></w:pPr>' + run("Fires are ") + run("allowed."): "~~Fires are allowed.~~",
    run("It is ") + run("not ", '<w:rStyle w:val="Aside"/>') + run("dry."): "It is dry.",
    run("10") + run("-0", POWER) + run(".5", POWER) + run(" and 10") + run("7", POWER): "10^-0.5 and 10⁷",
    run("5 ") + run("m", '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>') + run("g"): "5 μg",
    run("At ") + '<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>' + run("18"): "At −18",
    run("Add ") + '<w:r><w:sym w:font="Runes" w:char="F041"/></w:r>' + run("4"): "Add �4",
    field("FORMCHECKBOX", BOX.format("<w:checked w:val='0'/>")) + run(" Tested"): "☐ Tested",
    field("FORMCHECKBOX", BOX.format("")) + run(" Greased"): "☒ Greased",
    run("It is ") + field("FORMDROPDOWN", CHOICE): "It is unsafe",
    f"<m:oMath><m:f><m:num>{math(1)}</m:num><m:den>{math(2)}</m:den></m:f>{math('m')}</m:oMath>": "1/2 m",
    f"<m:oMath><m:bar><m:barPr><m:pos m:val='top'/></m:barPr><m:e>{math('x')}</m:e></m:bar></m:oMath>": "x\u0304",
    clause("Rent", 0): "4. Rent",
    clause("Due", 1): "4.1 Due",
    clause("monthly", 2): "(i) monthly",
    clause("in cash", 2): "(ii) in cash",
    clause("Notice", 0): "5. Notice",
    clause("Written", 1): "5.1 Written",
    clause("Annex", 0, listed=51): "1. Annex",
}
NOTED = run("Take 40") + '<w:r><w:footnoteReference w:id="2"/></w:r>'


def test_a_word_document_reads_as_it_is_shown():
    assert texts("a.docx", word(NOTED, *WORD)) == ["Take 40[1]", "[1] Not for children.", *WORD.values()]


def test_a_form_of_activex_controls_shows_its_values():
    def control(kind, value, caption=b""):
        lengths = struct.pack("<II", len(value) | 1 << 31, len(caption) | 1 << 31)
        return kind, struct.pack("<IQ", 0, 3 << 22) + lengths + value + bytes(-len(value) % 4) + caption

    def link(key, target):
        return f'<Relationship Id="{key}" Target="{target}"/>'

    controls = dict(
        enumerate([control(40, b"0", b"Tested"), control(40, b"1", b"Oiled"), control(10, b"14.6"), (40, b"")])
    )
    body = "".join(f'<p><r><object><control id="{key}"/></object></r></p>' for key in controls)
    links = "".join(link(key, f"{key}.xml") for key in controls)
    parts = {"word/document.xml": f"<d>{body}</d>", "word/_rels/document.xml.rels": f"<r>{links}</r>"}
    for key, (kind, data) in controls.items():
        parts[f"word/{key}.xml"], parts[f"word/{key}.bin"] = f'<ocx classid="{{8BD21D{kind}" id="b"/>', data
        parts[f"word/_rels/{key}.xml.rels"] = f"<r>{link('b', f'{key}.bin')}</r>"
    assert texts("a.docx", formats.zipped(parts)) == ["☐ Tested", "☒ Oiled", "14.6", "�"]


def test_an_opendocument_text_reads_as_it_is_shown():
    styles = """<s><style name="Gone"><text-properties text-line-through-style="solid"/></style>
    <style name="P1" parent-style-name="Gone"/><style name="T2"><text-properties display="none"/></style>
    <list-style name="L"><n level="1" num-format="1" num-suffix="." start-value="4"/>
    <n level="2" num-format="a" display-levels="2"/></list-style></s>"""
    body = """<p style-name="P1">Fires are allowed.</p><p>It is <span style-name="T2">not </span>dry.<note>
    <note-citation>1</note-citation><note-body><p>In May.</p></note-body></note></p>
    <list style-name="L"><list-item><p>Rent</p><list><list-item><p>Due</p></list-item></list></list-item></list>
    <forms><form><checkbox id="c" label="Tested"/></form></forms><p><control control="c"/></p>
    <list style-name="L" continue-numbering="true"><list-item><p>Notice</p></list-item></list>"""
    expected = ["~~Fires are allowed.~~", "It is dry.[1]", "[1] In May.", "4. Rent", "4.a Due", "☐ Tested", "5. Notice"]
    assert texts("a.odt", formats.odf(body, **{"styles.xml": styles})) == expected


def test_a_workbook_reads_as_it_is_shown():
    document = read("a.xlsx", workbook())
    kilns, fuels = ("Kiln", "Loss", "Area m²", "Built"), ("Fuel", "2023", "2024")
    assert [(each.place, each.text, each.columns) for each in document.passages if not each.is_header] == [
        ("Sheet, row 2", "Anagama | 26% | (1,234.50) | 1 Mar 2024", kilns),
        ("Sheet, row 5", "Raku | 10% | ~~3~~ | 2 Mar 2024", kilns),
        ("Sheet, row 8", "Wood | 8 | 6", fuels),
        ("Sheet, row 9", "〃 | 9 | 7", fuels),
    ]
    assert document.omissions == ("sheet Sheet has hidden rows or columns",)


def test_an_opendocument_workbook_reads_as_it_is_shown():
    def row(*cells, more=""):
        return f"<table-row {more}>{''.join(f'<table-cell><p>{each}</p></table-cell>' for each in cells)}</table-row>"

    rows = row("Kiln", "Cost", "Loss") + row("Old", 1, 2, more='visibility="filter"') + row("Raku", 777, "25 %")
    body = (
        f'<spreadsheet><table name="A"><table-column/><table-column visibility="collapse"/>{rows}</table></spreadsheet>'
    )
    assert texts("a.ods", formats.odf(body)) == ["Kiln | Loss", "Raku | 25 %"]


def test_a_formula_without_its_result_is_not_an_empty_cell():
    document = read("a.xlsx", formats.xlsx({"B5": "=1+1"}))
    assert document.passages[-1].text == "Terracotta | � | never" and "without results" in document.omissions[0]


def test_a_note_below_a_table_and_a_labelled_value_have_no_header():
    passages = read("a.csv", "Clay,Kg,Bin\nRed,4,1\n\nCounted in May\n\nWeight,5 kg\nHeight,2 m").passages
    assert [(each.text, each.columns) for each in passages[2:]] == [
        ("Counted in May", ()),
        ("Weight | 5 kg", ()),
        ("Height | 2 m", ()),
    ]


def test_tables_side_by_side_keep_their_own_headers():
    passages = read("a.csv", "Clay,Kg,,Glaze,Litres\nRed,4,,Tin,9\nBuff,5,,,").passages
    rows = [(each.text, each.columns[1]) for each in passages if not each.is_header]
    assert rows == [("Red | 4", "Kg"), ("Buff | 5", "Kg"), ("Tin | 9", "Litres")]


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 1 / 3, "0.3333333333"),
        ("General", 123456789012, "123456789012"),
        ("General", -0.00001, "-0.00001"),
        ('General" m"', 3.5, "3.5 m"),
        ("0.00", 2.675, "2.68"),
        ("0.0", -0.01, "0.0"),
        ("#.##", 0.5, ".5"),
        ("0.0%", -0.0625, "-6.3%"),
        ("0.0\\ \\°C", -18, "-18.0 °C"),
        ("#,##0.00 [$€-407];[RED]-#,##0.00 [$€-407]", -1234.5, "-1,234.50 €"),
        ("[$$-409]#,##0", -1234567, "-$1,234,567"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', -12.3, "$(12.30)"),
        ('0;-0;"-"', 0, "-"),
        ("0.0;[Red]0.0", -2, "-2.0"),
        ('0.0,,"M"', 12345678, "12.3M"),
        ("000-00-0000", 23456789, "023-45-6789"),
        ("0.00E+00", 0.000099999, "1.00E-04"),
        ("##0.0E+0", 12345678, "12.3E+6"),
        ("# ?/?", -1.5, "-1 1/2"),
        ("# ??/16", 0.3125, "5/16"),
        ("[<1]0.00;[>100]0;0.0", 150, "150"),
        (";;;", 3, ""),
        ("[h]:mm", 1.5, "36:00"),
        ("mm:ss.0", 0.00123, "01:46.3"),
        ("dddd, mm/dd/yy h:mm AM/PM", 45000.75, "Wednesday, 03/15/23 6:00 PM"),
    ],
)
def test_a_number_is_shown_in_its_format(code, value, shown):
    assert format_number(value, code) == shown


def test_slides_read_by_column_with_their_numbers_and_formats():
    document = read("a.pptx", deck())
    shown = [each.text for each in document.passages if not each.is_header]
    assert shown == ["Wood", "Cheap", "Slow", "Gas", "a) Dear", "b) Quick", "May | 12%"]
    assert document.omissions == ("slide 2 is hidden",)


EARLIER = ["From: Quarry <desk@example.org>", "Sent: Monday, March 11, 2024", "To: Harbour", "Subject: Gravel"]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", "\n".join(["We offer 18.", "", "-----Original Message-----", *EARLIER, "", "It costs 26."])),
        ("plain", "\n".join(["We offer 18.", "", *EARLIER, "", "It costs 26."])),
        ("plain", "On Monday, Quarry wrote:\n> It costs 26.\n\nWe offer 18."),
        ("html", f"<p>We offer 18.</p><hr><div>{'<br>'.join(EARLIER).replace('<d', '&lt;d')}</div><p>It costs 26.</p>"),
    ],
)
def test_an_earlier_message_is_not_the_senders_word(kind, body):
    message = EmailMessage()
    message["From"] = "Harbour <office@example.org>"
    message.set_content(body, kind)
    places = {each.text: each.place for each in read("a.eml", message.as_bytes()).passages}
    assert (places["We offer 18."], places["It costs 26."]) == ("from Harbour", "quoted by Harbour")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "- [ ] Tested\n- [x] Greased"),
        ("a.html", "<p><input type=checkbox> Tested<p><input type=checkbox checked> Greased"),
    ],
)
def test_an_empty_box_is_no_fact(name, text):
    assert texts(name, text) == ["☐ Tested", "☒ Greased"]


def test_a_site_generators_tags_are_not_text():
    text = (
        '## Fire {% icon "flame" %}<button class="copy">Copy</button>\n\n{% note %}\nGo slowly.\n{% endnote %}\n\n'
        '{{< tip >}}Write `{% raw %}`.{{< /tip >}}\n\n<Tabs group="a">\n\nWait.\n\n</Tabs>\n\n```\n{% if hot %}\n```'
    )
    passages = read("a.md", text).passages
    assert [each.text for each in passages] == ["Go slowly.", "Write {% raw %}.", "Wait.", "{% if hot %}"]
    assert passages[0].headings == ("Fire",)


@pytest.mark.parametrize(
    "head",
    [
        '<script id="anubis_challenge" type="application/json">{}</script>',
        '<link href="/_fs-ch-1T1wm/assets/styles.css" rel="stylesheet">',
        '<meta http-equiv="refresh" content="5"><p>Wait while we are checking your browser.',
    ],
)
def test_a_check_for_robots_is_refused_however_much_it_explains(head):
    explanation = "<p>" + "The owner of this site guards it against programs that copy pages. " * 12
    assert texts("a.html", explanation)
    with pytest.raises(UnreadableError, match="check for robots"):
        read("a.html", head + explanation)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.odt", "{}"),
        ("a.ods", "<spreadsheet><table><table-row><table-cell>{}</table-cell></table-row></table></spreadsheet>"),
        ("a.odp", "<presentation><page><frame>{}</frame></page></presentation>"),
    ],
)
def test_opendocument_may_state_only_the_type_of_a_strike(name, body):
    styles = """<s><style name="Gone"><text-properties text-line-through-type="single"/></style>
    <style name="Back" parent-style-name="Gone"><text-properties text-line-through-style="none"/></style></s>"""
    words = '<p><span style-name="Gone">failed</span> <span style-name="Back">passed</span></p>'
    assert texts(name, formats.odf(body.format(words), **{"styles.xml": styles})) == ["~~failed~~ passed"]


def test_figures_that_tabs_part_do_not_read_as_one():
    lines = [("Parking", "2", "150"), ("3", "400"), ("1.", "Rent")]
    expected = ["Parking | 2 | 150", "3 | 400", "1. Rent"]
    assert texts("a.docx", word(*("<w:r><w:tab/></w:r>".join(map(run, line)) for line in lines))) == expected
    assert texts("a.odt", formats.odf("".join(f"<p>{'<tab/>'.join(line)}</p>" for line in lines))) == expected


def test_a_sign_alone_on_its_line_is_kept_and_a_rule_is_not():
    assert texts("a.docx", word(run("Passed"), run("✓"), run("* * *"), run("☐ ☒"))) == ["Passed", "✓", "☐ ☒"]


@pytest.mark.parametrize(("name", "body"), [("a.odt", "{}"), ("a.ods", "<spreadsheet>{}</spreadsheet>")])
def test_a_cell_across_two_columns_is_marked_in_the_second(name, body):
    def cells(*words):
        return "".join(f"<table-cell><p>{each}</p></table-cell>" for each in words)

    wide = '<table-cell number-columns-spanned="2"><p>10</p></table-cell><covered-table-cell/>'
    rows = (cells("Group", "Day", "Night"), cells("Child") + wide, cells("Infant", "5", ""))
    table = "<table>" + "".join(f"<table-row>{row}</table-row>" for row in rows) + "</table>"
    assert texts(name, formats.odf(body.format(table)))[1:] == ["Child | 10 | ←", "Infant | 5 |"]


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        ([("Home", "2024", "2025"), ("Garage", "", "£11")], "Garage | | £11"),
        ([("A long label", "4", "5"), ("Rent", "", "6", "7")], "Rent | 6 | 7"),
        ([("", "1.", "Rent"), ("", "2.", "Rates")], "2. Rates"),
    ],
)
def test_tabs_leave_a_cell_empty_only_where_the_lines_have_as_many(lines, last):
    assert texts("a.docx", word(*("<w:r><w:tab/></w:r>".join(map(run, line)) for line in lines)))[-1] == last
    assert texts("a.odt", formats.odf("".join(f"<p>{'<tab/>'.join(line)}</p>" for line in lines)))[-1] == last


@pytest.mark.parametrize(("code", "row"), [("", "Shops | 120 (67%)"), ("0.0%", "Shops | 120 (66.7%)")])
def test_a_pie_gives_the_shares_that_it_shows(code, row):
    assert row in texts("a.pptx", pie({"Shops": 120, "Clinics": 60}, code))
