"""The lines of text in a picture. RapidOCR is an extra, and brings its own models."""

from dataclasses import replace
from functools import cache
from statistics import median
from typing import Any

from PIL.Image import Image

from tools.reading.isolation import restart_clock
from tools.reading.pdf.printed import Line, Piece, Style
from tools.telemetry import disable_telemetry

_BODY_SIZE = 11.0  # a picture has no scale, so its usual line is taken for this many points


@cache
def _load_engine() -> Any:
    disable_telemetry()
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def recognise_lines(picture: Image, page: int) -> list[Line]:
    """Run OCR on a picture and return its lines of text, from top to bottom."""
    restart_clock()
    found = _load_engine()(picture.convert("RGB"))
    boxes = [
        (text.strip(), box)
        for text, box in zip(found.txts or (), found.boxes if found.txts else (), strict=True)
        if text.strip()
    ]
    if not boxes:
        return []
    usual = median(float(box[3][1] - box[0][1]) for _, box in boxes)
    scale = 1.2 * _BODY_SIZE / max(usual, 1)
    lines: list[Line] = []
    for text, corners in sorted(boxes, key=lambda pair: pair[1][:, 1].mean()):
        piece = Piece(text, float(corners[0][0]) * scale, float(corners[1][0]) * scale)
        middle, height = -float(corners[:, 1].mean()) * scale, float(corners[3][1] - corners[0][1]) / usual
        if lines and lines[-1].baseline - middle < _BODY_SIZE / 2:
            lines[-1] = replace(lines[-1], pieces=sorted([*lines[-1].pieces, piece], key=lambda piece: piece.left))
        else:  # heights vary with the letters, so only a much taller line counts as larger type
            lines.append(Line([piece], page, middle, _BODY_SIZE * (1.5 if height > 1.4 else 1), Style(ocr=True)))
    return lines
