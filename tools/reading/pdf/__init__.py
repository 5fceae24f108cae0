"""PDF files: paragraphs and table rows with their pages, under headings from the bookmarks or the type sizes."""

from domain.errors import UnreadableError
from tools.reading.content import Content, Raw
from tools.reading.formats import describe_missing_ocr
from tools.reading.papers import describe_pdf
from tools.reading.pdf.pages import read_pages
from tools.reading.pdf.structure import build_content

_BLOCKS_A_PAGE = 20


def read(raw: Raw) -> Content:
    found = read_pages(raw.data, raw.max_blocks // _BLOCKS_A_PAGE)
    content = build_content(found.pages, found.bookmarks, found.metadata.get("Title", ""), found.labels)
    if not content.blocks and (found.scanned or found.damaged):
        raise UnreadableError(
            f"it is a scan, and {describe_missing_ocr()}" if found.scanned else "it is not a sound PDF"
        )
    for numbers, reason in (
        (found.damaged, "damaged"),
        (found.scanned, f"only a picture, and {describe_missing_ocr()}"),
    ):
        if numbers:
            pages = ", ".join(map(str, numbers[:5])) + (", …" if len(numbers) > 5 else "")
            content.omissions.append(f"pages {pages} are {reason}" if numbers[1:] else f"page {pages} is {reason}")
    first = [line.text for page in found.pages[:1] for line in page]
    content.paper = describe_pdf(raw.data, found.metadata, first, content.title)
    return content
