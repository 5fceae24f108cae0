"""The text of a Word paragraph as it is shown: its styles, automatic number, symbols, fields and note marks."""

import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from domain.source import UNREADABLE
from tools.reading.activex import read_control
from tools.reading.archives import get_attribute, parse_part
from tools.reading.elements import Element, get_local_name
from tools.reading.maths import format_office_math
from tools.reading.numbering import Counter, Level, format_count, prefix_label, read_bullet
from tools.reading.runs import TICKED, UNTICKED, Look, Run, classify_rise, decode_symbols, join_runs

_LONGEST_SCRIPT = 4
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FORMS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01", "none": ""}
_OFF = ("0", "false", "off")


class Style(NamedTuple):
    name: str = ""  # built-in names are English in every language's Word
    level: int | None = None  # in the outline
    list_id: str = ""
    depth: int = 0  # in the list
    look: Look = Look()


class Note(NamedTuple):
    label: str
    body: Element


def get_value(element: Element | None, path: str = ".") -> str:
    return get_attribute(None if element is None else element.find(path), "val")


class TextReader:
    """Reads a document's paragraphs. Give it each once and in order, since it counts list items and notes."""

    def __init__(self, archive: zipfile.ZipFile, body: Element, related: dict[str, str]) -> None:
        self._archive, self._related = archive, related
        self.notes: list[Note] = []  # those that have been referred to; the caller takes them from here
        styles, numbering = parse_part(archive, "word/styles.xml"), parse_part(archive, "word/numbering.xml")
        self._definitions = {get_attribute(each, "styleId"): each for each in styles.iterfind("{*}style")}
        self._styles = {key: self._resolve_style(key) for key in self._definitions}
        self._schemes = {get_attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
        self._lists = {get_attribute(each, "numId"): each for each in numbering.iterfind("{*}num")}
        self._levels: dict[str, dict[int, Level]] = {}
        self._counters: dict[str, Counter] = {}
        self._begun: set[tuple[str, int]] = set()
        self._note_bodies: dict[tuple[str, str], Element] = {}
        self._note_forms = {"footnote": "1", "endnote": "i"}
        self._note_counts = dict.fromkeys(self._note_forms, 0)
        for kind in self._note_counts:
            notes = accept_changes(parse_part(archive, f"word/{kind}s.xml"))
            self._note_bodies |= {(kind, get_attribute(each, "id")): each for each in notes}
            if form := get_value(body, f".//{{*}}{kind}Pr/{{*}}numFmt"):
                self._note_forms[kind] = _FORMS.get(form, "1")

    def get_style(self, paragraph: Element) -> Style:
        return _apply_properties(self._styles.get(get_value(paragraph, "{*}pPr/{*}pStyle"), Style()), paragraph)

    def read(self, paragraph: Element) -> str:
        style = self.get_style(paragraph)
        text = join_runs(self._iter_runs(paragraph, style.look))
        is_hidden = not text.strip() and _apply_look(style.look, paragraph.find("{*}pPr/{*}rPr")).hidden
        return text if is_hidden else prefix_label(self._count_item(style), text)

    def _resolve_style(self, key: str, depth: int = 0) -> Style:
        if (element := self._definitions.get(key)) is None or depth > 10:
            return Style()
        style = self._resolve_style(get_value(element, "{*}basedOn"), depth + 1)
        name = get_value(element, "{*}name").lower()
        heading = re.fullmatch(r"heading (\d)", name)
        style = style._replace(name=name, level=int(heading[1]) - 1 if heading else style.level)
        return _apply_properties(style._replace(look=_apply_look(style.look, element.find("{*}rPr"))), element)

    def _count_item(self, style: Style) -> str:
        if (listed := self._lists.get(style.list_id)) is None:
            return ""
        key = get_value(listed, "{*}abstractNumId")
        if linked := self._styles.get(get_value(self._schemes.get(key), "{*}numStyleLink")):
            key = get_value(self._lists.get(linked.list_id), "{*}abstractNumId")
        if style.list_id not in self._levels:
            rules = [*self._schemes.get(key, listed).iter("{*}lvl"), *listed.iter("{*}lvl")]
            self._levels[style.list_id] = {int(get_attribute(each, "ilvl") or 0): _read_level(each) for each in rules}
        # Lists of one scheme count on from each other, unless one says where it starts.
        starts = {get_attribute(each, "ilvl"): get_value(each, "{*}startOverride") for each in listed}
        start = "" if (style.list_id, style.depth) in self._begun else starts.get(str(style.depth))
        self._begun.add((style.list_id, style.depth))
        counter = self._counters.setdefault(key, Counter())
        return counter.label_item(self._levels[style.list_id], style.depth, int(start) if start else None)

    def _iter_runs(self, paragraph: Element, base: Look) -> Iterator[Run]:
        fields: list[bool] = []  # for each open field, whether its instruction has ended and its result begun
        for run in paragraph.iter("{*}r", "{*}oMath"):
            if next(run.iterancestors("{*}p", "{*}oMath")) is not paragraph:
                continue
            if get_local_name(run) == "oMath":
                yield Run(format_office_math(run) + (" " if get_local_name(run.getparent()) == "oMathPara" else ""))
                continue
            look = self._find_look(run, base)
            for part in () if look.hidden else run:
                if get_local_name(part) == "t" and all(fields):
                    yield Run(part.text or "", look)
                elif all(fields) and (sign := self._read_sign(part)):
                    yield Run(sign, look._replace(font="", script="" if sign[0] == "[" else look.script))
                if mark := get_attribute(part, "fldCharType"):
                    fields = {"begin": [*fields, False], "separate": [*fields[:-1], True]}.get(mark, fields[:-1])

    def _find_look(self, run: Element, look: Look) -> Look:
        if (properties := run.find("{*}rPr")) is None:
            return look
        if named := self._styles.get(get_value(properties, "{*}rStyle")):
            look = look._replace(**{name: value for name, value in named.look._asdict().items() if value})
        rise = re.match(r"-?\d+", get_value(properties, "{*}position"))
        if rise and len(run.findtext("{*}t") or "") <= _LONGEST_SCRIPT:  # moved by hand
            look = look._replace(script=classify_rise(int(rise[0])) or look.script)
        return _apply_look(look, properties)

    def _read_sign(self, part: Element) -> str:
        """Return what a part of a run shows, other than its text."""
        name = get_local_name(part)
        if name == "sym":
            return decode_symbols(chr(int(get_attribute(part, "char") or "FFFD", 16)), get_attribute(part, "font"))
        if name == "fldChar":
            return _read_form_field(part)
        if name in ("object", "pict") and (control := part.find("{*}control")) is not None:
            return read_control(self._archive, self._related.get(get_attribute(control, "id"), ""))
        if name == "object":  # a formula of the old editor is stored as a picture
            return UNREADABLE if get_attribute(part.find("{*}OLEObject"), "ProgID").startswith("Equation") else ""
        kind = name.removesuffix("Reference")
        if (body := self._note_bodies.pop((kind, get_attribute(part, "id")), None)) is None:
            return _SIGNS.get(name, "")
        if get_attribute(part, "customMarkFollows") not in ("", *_OFF):
            self.notes.append(Note("", body))
            return ""
        self._note_counts[kind] += 1
        self.notes.append(Note(format_count(self._note_counts[kind], self._note_forms[kind]), body))
        return f"[{self.notes[-1].label}]"


def accept_changes(root: Element) -> Element:
    """Remove tracked deletions, the second copy of each text box, and reading aids above characters, in place."""
    gone = [mark.getparent().getparent() for mark in root.iterfind(".//{*}trPr/{*}del")]
    for mark in (*root.iterfind(".//{*}pPr/{*}rPr/{*}del"), *root.iterfind(".//{*}pPr/{*}rPr/{*}moveFrom")):
        paragraph = mark.getparent().getparent().getparent()
        gone += [paragraph] if paragraph.find("{*}r") is None and paragraph.find("{*}ins") is None else []
    for element in dict.fromkeys((*gone, *root.iter("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt"))):
        element.getparent().remove(element)
    return root


def _apply_properties(style: Style, element: Element) -> Style:
    """Return the style with the element's own outline level and list applied."""
    paths = ("outlineLvl", "numPr/{*}numId", "numPr/{*}ilvl")
    level, list_id, depth = (get_value(element, f"{{*}}pPr/{{*}}{path}") for path in paths)
    if level.isdecimal():  # level 9 means body text, and list 0 means no list
        style = style._replace(level=int(level) if int(level) < 9 else None)
    if list_id:
        style = style._replace(list_id="" if list_id == "0" else list_id)
    return style._replace(depth=min(int(depth), 8)) if depth.isdecimal() else style


def _apply_look(look: Look, properties: Element | None) -> Look:
    stated = {} if properties is None else {get_local_name(each): each for each in properties}
    if lines := [get_value(stated[name]) not in _OFF for name in ("strike", "dstrike") if name in stated]:
        look = look._replace(struck=any(lines))
    if "vanish" in stated:
        look = look._replace(hidden=get_value(stated["vanish"]) not in _OFF)
    if "vertAlign" in stated:
        rise = {"superscript": 1, "subscript": -1}.get(get_value(stated["vertAlign"]), 0)
        look = look._replace(script=classify_rise(rise))
    return look._replace(font=get_attribute(stated.get("rFonts"), "ascii") or look.font)


def _read_level(rule: Element) -> Level:
    form, pattern = get_value(rule, "{*}numFmt"), get_value(rule, "{*}lvlText")
    if form == "bullet":
        return Level(read_bullet(pattern, get_attribute(rule.find("{*}rPr/{*}rFonts"), "ascii")), "")
    start, restarts = int(get_value(rule, "{*}start") or 0), get_value(rule, "{*}lvlRestart") != "0"
    return Level(pattern, _FORMS.get(form, "1"), start, restarts, rule.find("{*}isLgl") is not None)


def _read_form_field(field: Element) -> str:
    """Return what a check box or a drop-down list shows. Other fields store their result as text."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked") if box.find("{*}checked") is not None else box.find("{*}default")
        return UNTICKED if state is None or get_value(state) in _OFF else TICKED
    if (listed := field.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(get_value(listed, "{*}result") or get_value(listed, "{*}default") or 0)
        return "".join(map(get_value, listed.findall("{*}listEntry")[chosen : chosen + 1]))
    return ""
