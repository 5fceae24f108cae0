"""PDF and Word files, built in a line or two."""

import zipfile
from io import BytesIO

# A font whose glyphs are all one box, with a name that says nothing.
_BITMAP = (
    "/Type /Font /Subtype /Type3 /FontMatrix [.001 0 0 .001 0 0] /FontBBox [0 0 500 700] /FirstChar 0 /LastChar 127 "
    f"/Widths [{'500 ' * 128}] /CharProcs << /odd 9000 0 R >> /Encoding << /Differences [0 {'/odd ' * 128}] >>"
)
_GLYPH = "9000 0 obj\n<< /Length 20 >>\nstream\n500 0 0 0 500 700 d1\nendstream\nendobj\n"


def pdf_line(text, y, x=72, size=11):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf_lines(*texts, y=700):
    return "".join(pdf_line(text, y - 13 * index) for index, text in enumerate(texts))


def pdf(*pages, title="", bookmarks=(), locked=False, catalogue="", page_entries=""):
    """Each page is a content stream; each bookmark is a title and the index of its page."""
    first_mark = 6 + 2 * len(pages)
    kids = " ".join(f"{6 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {f'/Outlines << /First {first_mark} 0 R >>' if bookmarks else ''} "
        f"{catalogue} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title ({title}) >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>",
    ]
    for stream in pages:
        fonts = "/F1 3 0 R /F2 << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
        fonts += " /Bold << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>"
        fonts += (
            f" /Bitmap << {_BITMAP} >> /Maths << {_BITMAP} /BaseFont /CMSY10 >>"
            if "/Bitmap" in stream or "/Maths" in stream
            else ""
        )
        for name, font in (("/Signs", "/MSAM10"), ("/Large", "/CMEX10")):
            fonts += f" {name} << {_BITMAP} /BaseFont {font} >>" if name in stream else ""
        resources = f"/MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> >> {page_entries}"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    for index, (name, page) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + index} 0 R" if index < len(bookmarks) else ""
        objects.append(f"<< /Title ({name}) /Dest [{6 + 2 * page} 0 R /Fit] {following} >>")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    trailer = f"trailer\n<< /Root 1 0 R /Info 4 0 R {'/Encrypt 5 0 R /ID [<00> <00>]' if locked else ''} >>"
    return f"%PDF-1.4\n{body}{_GLYPH}{trailer}\n%%EOF".encode("cp1252")


def word_paragraph(text, style=None):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(*body, prologue=""):
    """Its style ids are those of a German Word."""
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    names = {"Titel": "Title", "berschrift1": "heading 1", "Liste": "List Bullet", "Code": "Code", "Verz1": "toc 1"}
    styles = "".join(f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>' for key, name in names.items())
    document = f"{prologue}<w:document {namespace}><w:body>{''.join(body)}</w:body></w:document>"
    with zipfile.ZipFile(saved := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("word/document.xml"), document, zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("word/styles.xml"), f"<w:styles {namespace}>{styles}</w:styles>")
    return saved.getvalue()


def pdf_picture():
    """A page that one picture fills, as a scan's does."""
    return "612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI"
