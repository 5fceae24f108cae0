"""Scans and photographs of text."""

from io import BytesIO

from PIL import Image, ImageOps, ImageSequence

from domain.errors import UnreadableError
from tools.reading.content import Content, Raw
from tools.reading.formats import describe_missing_ocr, has_ocr
from tools.reading.pdf.layout import arrange_lines
from tools.reading.pdf.ocr import recognise_lines
from tools.reading.pdf.printed import Rules
from tools.reading.pdf.structure import build_content


def read(raw: Raw) -> Content:
    if not has_ocr():
        raise UnreadableError(describe_missing_ocr())
    with Image.open(BytesIO(raw.data)) as image:
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]  # a fax has pages
        pages = [
            arrange_lines(recognise_lines(_flatten_on_white(frame), number), Rules([], []))
            for number, frame in enumerate(frames, 1)
        ]
    content = build_content(pages, [], "", {})
    if len(pages) == 1:
        content.blocks = [block._replace(page=None) for block in content.blocks]
    return content


def _flatten_on_white(image: Image.Image) -> Image.Image:
    """Return the image turned upright, with white behind whatever is transparent."""
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
