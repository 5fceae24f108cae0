"""Office files that hold what people put in them beside plain text."""

from datetime import date
from io import BytesIO

from tests.support.formats import saved

_SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(kind, data=""):
    marks = [
        f'<w:r><w:fldChar w:fldCharType="{mark}">{held}</w:fldChar></w:r>'
        for mark, held in (("begin", data), ("end", ""))
    ]
    return f"{marks[0]}<w:r><w:instrText> {kind} </w:instrText></w:r>{marks[1]}"


def clause(text, depth, listed=50):
    return f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{listed}"/></w:numPr></w:pPr>{run(text)}'


def word(*paragraphs):
    """It has the styles Gone, Power and Aside, lists 50 and 51 (which starts again), and footnote 2."""
    from docx import Document
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml

    document = Document()
    document.styles.add_style("Gone", 1).font.double_strike = True
    document.styles.add_style("Power", 2).font.superscript = True
    document.styles.add_style("Aside", 2).font.hidden = True
    forms = enumerate([("decimal", "%1.", 4), ("decimal", "%1.%2", 1), ("lowerRoman", "(%3)", 1)])
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text, start) in forms
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {_SPACES} w:abstractNumId="50">{levels}</w:abstractNum>'))
    for key, more in ((50, ""), (51, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>')):
        numbering.append(parse_xml(f'<w:num {_SPACES} w:numId="{key}"><w:abstractNumId w:val="50"/>{more}</w:num>'))
    note = (
        f'<w:footnotes {_SPACES}><w:footnote w:id="2"><w:p>{run("Not for children.")}</w:p></w:footnote></w:footnotes>'
    )
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    document.part.relate_to(Part(PackURI("/word/footnotes.xml"), kind, note.encode(), document.part.package), relation)
    for paragraph in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {_SPACES}>{paragraph}</w:p>"))
    return saved(document)


def workbook():
    from openpyxl import Workbook
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont
    from openpyxl.styles import Font

    book = Workbook()
    sheet = book.active
    area = CellRichText("Area m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    for row in (
        ["Kiln", "Cost", "Loss", area, "Built"],
        ["Anagama", 777, 0.255, -1234.5, date(2024, 3, 1)],
        ["Sold", 777, 0.5, 1, date(2024, 3, 1)],
        [],
        ["Raku", 777, 0.1, 3, date(2024, 3, 2)],
        [],
        ["Fuel", None, 2023, 2024],
        ["Wood", None, 8, 6],
        [None, None, 9, 7],
    ):
        sheet.append(row)
    for number in (2, 3, 5):
        sheet[f"C{number}"].number_format, sheet[f"E{number}"].number_format = "0%", "d mmm yyyy"
    sheet["D2"].number_format, sheet["D5"].font = "#,##0.00;(#,##0.00)", Font(strike=True)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    sheet.merge_cells("A8:A9")
    return saved(book)


def deck():
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE
    from pptx.oxml.xmlchemy import OxmlElement

    slides = Presentation(BytesIO(saved(Presentation())))
    slide = slides.slides.add_slide(slides.slide_layouts[4])
    for shape, text in zip(slide.placeholders, ("Fuels", "Wood", "Cheap\nSlow", "Gas", "Dear\nQuick"), strict=True):
        shape.text = text
    for paragraph in slide.placeholders[4].text_frame.paragraphs:
        paragraph._p.get_or_add_pPr().append(number := OxmlElement("a:buAutoNum"))
        number.set("type", "alphaLcParenR")
    hidden = slides.slides.add_slide(slides.slide_layouts[5])
    hidden.shapes.title.text = "Old prices"
    hidden.element.set("show", "0")
    slide = slides.slides.add_slide(slides.slide_layouts[5])
    slide.shapes.title.text = "Losses"
    data = CategoryChartData(number_format="0%")
    data.categories = ["May"]
    data.add_series("Mugs", [0.12])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 2_000_000, 3_000_000, 2_000_000, data)
    return saved(slides)


def pie(counts, code):
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    slides, data = Presentation(), CategoryChartData()
    data.categories = list(counts)
    data.add_series("Accounts", counts.values())
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    labels = shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 3_000_000, 2_000_000, data).chart.series[0].data_labels
    labels.show_percentage = True
    if code:
        labels.number_format = code
    return saved(slides)
