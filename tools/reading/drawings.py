"""The text boxes, tables, charts and SmartArt of Office files. Word, Excel and PowerPoint share their markup."""

import re
import zipfile
from collections.abc import Iterator
from itertools import groupby

from domain.source import UNREADABLE
from tools.reading.archives import get_attribute, parse_part
from tools.reading.content import Block
from tools.reading.elements import Element, get_local_name
from tools.reading.grids import read_table
from tools.reading.maths import format_office_math
from tools.reading.number_formats import format_number
from tools.reading.numbering import Counter, Level, prefix_label, read_bullet
from tools.reading.runs import Look, Run, classify_rise, decode_symbols, join_lines, join_runs, mark_tabs
from tools.reading.tables import DITTO, Cell

_FIXED_WIDTH = ("courier", "consolas", "mono", "menlo")
_FORMS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_NUMBER = re.compile(r"-?\d*\.?\d+([eE][-+]?\d+)?")
_PIES = ("pieChart", "pie3DChart", "ofPieChart", "doughnutChart")
_TRUE = ("1", "true")


def read_graphics(element: Element, archive: zipfile.ZipFile, related: dict[str, str]) -> Iterator[Block]:
    """Yield the blocks of the charts and SmartArt that the element refers to. `related` is from `list_related`."""
    for reference in element.iter("{*}chart", "{*}relIds"):
        if get_local_name(reference) == "chart":
            yield from _read_chart(parse_part(archive, related.get(get_attribute(reference, "id"), "")))
        else:
            yield from _read_diagram(parse_part(archive, related.get(get_attribute(reference, "dm"), "")))
    if any(each.get("progId", "").startswith("Equation") for each in element.iter("{*}oleObj")):
        yield Block(UNREADABLE)  # a formula of the old editor is stored as a picture


def read_drawn_table(table: Element) -> Iterator[Block]:
    rows = [[cell for cell in row.iterfind("{*}tc") if cell.get("hMerge") not in _TRUE] for row in table.iter("{*}tr")]
    return read_table([list(map(_read_cell, row)) for row in rows])


def _read_cell(cell: Element) -> Cell:
    text = join_lines(line for block in read_paragraphs(cell) for line in block.text.split("\n"))
    return Cell(DITTO if cell.get("vMerge") in _TRUE else text, int(cell.get("gridSpan", 1)))


def read_paragraphs(shape: Element, is_list: bool = False) -> list[Block]:
    paragraphs = list(shape.iter("{*}p"))
    fonts = [font.get("typeface", "").lower() for font in shape.iterfind(".//{*}r/{*}rPr/{*}latin")]
    if fonts and sum(any(name in font for name in _FIXED_WIDTH) for font in fonts) == len(shape.findall(".//{*}r")):
        return [Block("\n".join(map(_read_text, paragraphs)), "code")]
    blocks, counter = [], Counter()
    for paragraph in paragraphs:
        if (text := _read_text(paragraph)).strip():
            label = _count_item(paragraph, counter)
            is_item = is_list or label or paragraph.find("{*}pPr/{*}buChar") is not None
            blocks.append(Block(prefix_label(label, text), "item" if is_item else "text"))
    return mark_tabs(blocks)


def _count_item(paragraph: Element, counter: Counter) -> str:
    depth = min(int(get_attribute(paragraph.find("{*}pPr"), "lvl") or 0), 8)
    if (rule := paragraph.find("{*}pPr/{*}buAutoNum")) is None:
        counter.end_level(depth)
        bullet, font = paragraph.find("{*}pPr/{*}buChar"), paragraph.find("{*}pPr/{*}buFont")
        return read_bullet(get_attribute(bullet, "char"), get_attribute(font, "typeface"))
    kind = rule.get("type", "")
    pattern = next((each for ending, each in _PATTERNS.items() if kind.endswith(ending)), "{}").format(f"%{depth + 1}")
    return counter.label_item({depth: Level(pattern, _FORMS.get(kind[:7], "1"), int(rule.get("startAt", 1)))}, depth)


def _read_text(paragraph: Element) -> str:
    return join_runs(map(_read_run, paragraph))


def _read_run(run: Element) -> Run:
    if get_local_name(run) in ("br", "m"):
        return Run(format_office_math(run) or "\n")
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None:
        return Run(text)
    symbols = get_attribute(style.find("{*}sym"), "typeface")  # the font of only these characters
    text = re.sub("[\uf000-\uf0ff]+", lambda found: decode_symbols(found[0], symbols), text) if symbols else text
    script = classify_rise(float(style.get("baseline", "0").rstrip("%")))
    font = get_attribute(style.find("{*}latin"), "typeface")
    return Run(text, Look(style.get("strike", "noStrike") != "noStrike", script=script, font=font))


def _read_chart(chart: Element) -> Iterator[Block]:
    """Yield the titles of a chart and its axes, and its data as table rows."""
    for title in chart.iter("{*}title"):
        yield from read_paragraphs(title) or [Block(title.findtext(".//{*}v") or "")]
    for labels, group in groupby(chart.iter("{*}ser"), lambda series: _read_points(series, "cat", "xVal")):
        columns = [(series.findtext("{*}tx//{*}v") or "", _read_points(series, "val", "yVal")) for series in group]
        keys = sorted({*labels, *(key for _, values in columns for key in values)})
        rows = [[labels.get(key, ""), *(values.get(key, "") for _, values in columns)] for key in keys]
        cells = [list(map(Cell, row)) for row in (["", *(name for name, _ in columns)], *rows)]
        yield from read_table(cells, {0}) if rows else ()


def _read_points(series: Element, *names: str) -> dict[int, str]:
    points: dict[int, str] = {}
    shown = series.find("{*}dLbls/{*}numFmt[@sourceLinked='0']") if "val" in names else None
    label_code, shares = get_attribute(shown, "formatCode"), _list_shares(series) if "val" in names else {}
    share_code, label_code = (label_code, "") if shares and "%" in label_code else ("0%", label_code)
    for point in (point for name in names for point in series.iterfind(f"{{*}}{name}//{{*}}pt")):
        text, cache = point.findtext("{*}v") or "", point.getparent()
        if get_local_name(cache).startswith("num") and _NUMBER.fullmatch(text):
            code = label_code or point.get("formatCode") or cache.findtext("{*}formatCode")
            text = format_number(float(text), code or "")
            if point in shares and (share := format_number(shares[point], share_code)) != text:
                text += f" ({share})"
        index = int(point.get("idx", 0))
        points[index] = f"{text} {points.get(index, '')}".strip()  # outer categories come last
    return points


def _list_shares(series: Element) -> dict[Element, float]:
    """Return each point's share of the whole, if the series is a pie that is labelled with them."""
    flag = series.find("{*}dLbls/{*}showPercent")
    flag = series.getparent().find("{*}dLbls/{*}showPercent") if flag is None else flag
    if flag is None or flag.get("val", "1") not in _TRUE or get_local_name(series.getparent()) not in _PIES:
        return {}
    texts = {point: point.findtext("{*}v") or "" for point in series.iterfind("{*}val//{*}pt")}
    sizes = {point: abs(float(text)) for point, text in texts.items() if _NUMBER.fullmatch(text)}
    whole = sum(sizes.values())
    return {point: size / whole for point, size in sizes.items() if whole}


def _read_diagram(model: Element) -> Iterator[Block]:
    """Yield the text of SmartArt, each box before those that belong to it."""
    points = {point.get("modelId"): point for point in model.iter("{*}pt")}
    children: dict[str, list[str]] = {}
    for link in sorted(model.iter("{*}cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            children.setdefault(link.get("srcId"), []).append(link.get("destId"))
    waiting = sorted(points, key=lambda key: points[key].get("type") != "doc")[::-1]
    while waiting:
        if (point := points.pop(key := waiting.pop(), None)) is not None:
            yield from read_paragraphs(point, is_list=True)
            waiting += reversed(children.get(key, []))
