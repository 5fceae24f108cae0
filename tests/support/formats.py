"""A small file of each format, written by the libraries that people use. Each holds one fact that no other does."""

import json
import zipfile
from datetime import date
from email.message import EmailMessage
from io import BytesIO

from tests.support.files import docx, pdf, pdf_lines, word_paragraph


def saved(document):
    document.save(data := BytesIO())
    return data.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def pptx():
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Studio plans"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Wheels", "The new pottery wheel costs 940 euros."
    slide.notes_slide.notes_text_frame.text = "Ask for a discount."
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales"
    data = CategoryChartData()
    data.categories = ["May"]
    data.add_series("Mugs", [12])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 4_000_000, 3_000_000, 2_000_000, data)
    table = slide.shapes.add_table(2, 2, 0, 2_000_000, 3_000_000, 900_000).table
    for cell, text in zip(table.iter_cells(), ("Ware", "Price", "Bowl", "18"), strict=True):
        cell.text = text
    return saved(deck)


def xlsx(cells=None):
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    sheet.title = "Stock"
    rows = (["Clay in store"], [], ["Clay", "Kilograms", "Counted"], ["Porcelain", 0.1 + 0.2, date(2024, 3, 1)])
    for row in (*rows, ["Terracotta", None, "never"]):
        sheet.append(row)
    for place, value in (cells or {}).items():
        sheet[place] = value
    return saved(book)


def epub(text="<p>Celadon glaze owes its green colour to iron oxide.</p>", **more):
    names = ("nav", "two", "one")
    items = "".join(f'<item id="{n}" href="{n}.xhtml" properties="{"nav" * (n == "nav")}"/>' for n in names)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
            "book/all.opf": f"<package><metadata><title>The Glaze Book</title></metadata><manifest>{items}</manifest>"
            '<spine><itemref idref="nav"/><itemref idref="one"/><itemref idref="two"/></spine></package>',
            "book/nav.xhtml": "<html><body><p>Contents</p></body></html>",
            "book/two.xhtml": f"<html><head><title/></head><body><h1>Greens</h1>{text}</body></html>",
            "book/one.xhtml": "<html><body><h1>Whites</h1><p>Tin makes a glaze opaque.</p></body></html>",
        }
        | more
    )


def odf(body, **more):
    spaces = " ".join(
        f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "table", "style", "draw", "presentation")
    )
    raised = '<style:style style:name="T1"><style:text-properties style:text-position="super 58%"/></style:style>'
    return zipped({"content.xml": f"<office:d {spaces}>{raised}<office:body>{body}</office:body></office:d>"} | more)


def eml(subject="Delivery", text="The feldspar delivery arrives on Thursday at noon.\n\n> Is it Monday?", **attached):
    message = EmailMessage()
    message["From"], message["Subject"] = "Supplier <orders@example.org>", subject
    message["Date"] = "Fri, 01 Mar 2024 09:00:00 +0000"
    message.set_content(text, cte="quoted-printable")
    for name, data in attached.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def mbox(*messages):
    return b"".join(b"From orders@example.org Fri Mar  1 09:00:00 2024\n" + message + b"\n" for message in messages)


def notebook():
    output = {"output_type": "stream", "text": ["0.12\n"]}
    cells = [
        {"cell_type": "markdown", "source": ["# Trials\n", "## Drying\n", "Stoneware shrinks by twelve percent."]},
        {"cell_type": "code", "source": "if wet:\n    print(shrinkage)", "outputs": [output]},
    ]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


ODT = """<office:text><text:h text:outline-level="2">Sieves</text:h>
<text:p>The finest sieve has 10<text:span text:style-name="T1">4</text:span> holes.</text:p>
<text:p text:style-name="Preformatted_20_Text">sift</text:p><text:p
text:style-name="Preformatted_20_Text"><text:s text:c="2"/>--fine</text:p>
<table:table><table:table-row><table:table-cell><text:p>Mesh</text:p></table:table-cell>
<table:table-cell><text:p>Use</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell/><table:table-cell><text:p>Slip</text:p></table:table-cell></table:table-row>
</table:table></office:text>"""
ODP = """<office:presentation><draw:page/><draw:page><draw:frame presentation:class="title"><text:p>Fair</text:p>
</draw:frame><draw:frame><text:p>The craft fair opens on the ninth of June.</text:p></draw:frame></draw:page>
</office:presentation>"""
SRT = """1
00:01:02,000 --> 00:01:04,000
<i>Wedging removes air bubbles</i>

2
00:01:04,000 --> 00:01:06,000
from the lump.

3
01:00:00,000 --> 01:00:02,000
42
"""
VTT = """WEBVTT

NOTE not said

opening
02:03.000 --> 02:05.000 align:start
<v Host>Raku ware cools in sawdust &amp; smoke.

NOTE nor this
"""
RST = """Burners
=======

Light the propane burner with :func:`~kiln.ignite` first::

    ignite  --low
      --slow

.. code-block:: sh
   :caption: Then

   wait 5

.. function:: ignite(level)

   Opens the valve.

.. include:: /etc/hostname
"""
PYTHON = '''import time


class Pyrometer:
    """Reads the heat."""

    # The thermocouple drifts by two degrees a year.
    @property
    def drift(self):
        return  2
'''


def mixed_folder():
    return {
        "plans.pptx": pptx(),
        "stock.xlsx": xlsx(),
        "glazes.epub": epub(),
        "sieves.odt": odf(ODT),
        "fair.odp": odf(ODP),
        "cones.csv": b'Cone,Celsius,Note\nCone six,1222,"soft, then hard"\nCone ten,,high\n',
        "oxides.tsv": b"Oxide\tColour\nCobalt\tdeep blue, strong\n",
        "delivery.eml": eml(),
        "orders.mbox": mbox(eml("Hello", "Thank you."), eml("Shelves", "The cordierite shelves are sold out.")),
        "wedging.srt": SRT.encode(),
        "raku.vtt": VTT.encode(),
        "burners.rst": RST.encode(),
        "trials.ipynb": notebook(),
        "pyrometer.py": PYTHON.encode(),
        "rent.docx": docx(word_paragraph("The workshop rent is 600 euros a month.")),
        "masks.pdf": pdf(pdf_lines("A dust mask protects the lungs against silica.")),
    }
