"""Jupyter notebooks: prose, code and printed results, by cell."""

import json
from typing import Any

from domain.decoding import clean, decode
from domain.errors import UnreadableError
from tools.reading.content import Block, Content, Outline, Raw, prefix_place
from tools.reading.html import parse
from tools.reading.markdown import render_markdown
from tools.reading.source_code import split_code
from tools.reading.walk import extract_blocks


def read(raw: Raw) -> Content:
    notebook = json.loads(decode(raw.data, raw.charset))
    if not isinstance(notebook, dict) or "cells" not in notebook:
        raise UnreadableError("it is not a notebook of format 4; save it again in Jupyter")
    content, outline = Content([]), Outline()
    for number, cell in enumerate(notebook["cells"], 1):
        source = _join_text(cell.get("source", ""))
        is_prose = cell.get("cell_type") == "markdown"
        blocks = extract_blocks(render_markdown(source), outline) if is_prose else _read_code(source, outline)
        content.blocks += prefix_place(blocks, f"cell {number}")
        for output in cell.get("outputs", ()):
            content.blocks += prefix_place(_read_output(output, outline), f"cell {number}, output")
        if number == 1 and outline.open and outline.open[0][0] == 1:
            content.title = outline.path[0]
    return content


def _join_text(value: str | list[str]) -> str:
    return clean("".join(value))


def _read_code(text: str, outline: Outline) -> list[Block]:
    return [Block(code, "code", outline.path) for code, _, _ in split_code(text.split("\n"))]


def _read_output(output: dict[str, Any], outline: Outline) -> list[Block]:
    forms = output.get("data", {})
    if "<table" in (markup := _join_text(forms.get("text/html", ""))):
        return [
            block
            for table in parse(markup).xpath("//table[not(ancestor::table)]")
            for block in extract_blocks(table, outline)
        ]
    if any(form.startswith("image/") for form in forms):  # its text is only the name of the figure's class
        return []
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    return _read_code(_join_text(output.get("text") or forms.get("text/plain") or error), outline)
