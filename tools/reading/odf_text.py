"""The text of an OpenDocument paragraph as it is shown: its styles, automatic number, fields and note marks."""

import re
import zipfile
from collections.abc import Iterator

from domain.errors import UnreadableError
from tools.reading.archives import get_attribute, parse_part
from tools.reading.elements import Element, get_local_name
from tools.reading.maths import format_mathml
from tools.reading.numbering import Counter, Level, prefix_label, read_bullet
from tools.reading.runs import TICKED, UNTICKED, Look, Run, classify_rise, join_runs

_SIGNS = {"tab": "\t", "line-break": "\n"}
_NOT_INLINE = frozenset({"annotation", "ruby-text", "number", "script", "desc", "image", "p", "h", "list", "table"})


class TextReader:
    """Reads a document's paragraphs. Give it each once and in order, since it counts list items."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive, self.common = archive, parse_part(archive, "styles.xml")
        root = parse_part(archive, "content.xml")
        if (body := root.find("{*}body")) is None:
            raise UnreadableError("it is not an OpenDocument file")
        self.body: Element = body
        self.notes: list[Element] = []  # those that have been referred to; the caller takes them from here
        tags = ("{*}style", "{*}list-style", "{*}font-face", "{*}outline-style")
        defined = [each for part in (self.common, root) for each in part.iter(*tags)]
        self._defined = {(get_local_name(each), get_attribute(each, "name")): each for each in defined}
        self._outline = self.common.find(".//{*}outline-style")
        self._controls = {get_attribute(each, "id"): each for each in body.iterfind(".//{*}form//*")}
        self._properties: dict[str, dict[str, str]] = {}
        self._counters: dict[object, Counter] = {}

    def get_properties(self, name: str, depth: int = 0) -> dict[str, str]:
        """Return what a style sets or inherits. `names` lists it and its ancestors, and `text-` starts a text's."""
        if name not in self._properties:
            if (style := self._defined.get(("style", name))) is None or depth > 10:
                return {"names": name}
            found = dict(self.get_properties(get_attribute(style, "parent-style-name"), depth + 1))
            found["names"] = f"{name} {found['names']}"
            for group in style:
                prefix = get_local_name(group).removesuffix("properties")
                found |= {prefix + key.rpartition("}")[2]: value for key, value in group.attrib.items()}
                if lines := {get_attribute(group, f"text-line-through-{key}") for key in ("style", "type")} - {""}:
                    found["struck"] = "false" if "none" in lines else "true"  # a file may state either alone
            self._properties[name] = found
        return self._properties[name]

    def read(self, paragraph: Element, base: Look | None = None) -> str:
        if any(get_attribute(each, "is-hidden") == "true" for each in paragraph.iter("{*}hidden-paragraph")):
            return ""
        shape = next(paragraph.iterancestors("{*}frame", "{*}custom-shape"), None)
        look = self.apply_style(base or Look(), get_attribute(shape, "style-name"))
        look = self.apply_style(look, get_attribute(paragraph, "style-name"))
        return prefix_label(self._count_item(paragraph), join_runs(self._iter_runs(paragraph, look)))

    def apply_style(self, look: Look, name: str) -> Look:
        stated = self.get_properties(name)
        if struck := stated.get("struck"):
            look = look._replace(struck=struck == "true")
        if position := stated.get("text-text-position"):
            rise = position.split()[0].rstrip("%")
            look = look._replace(script=classify_rise({"super": 1, "sub": -1}.get(rise) or float(rise)))
        face = self._defined.get(("font-face", stated.get("text-font-name", "")))
        font = get_attribute(face, "font-family") or stated.get("text-font-name") or stated.get("text-font-family")
        return look._replace(hidden=look.hidden or stated.get("text-display") == "none", font=font or look.font)

    def read_object(self, element: Element) -> Element:
        """Return the formula or chart that an `object` element holds or refers to."""
        name = get_attribute(element, "href").removeprefix("./").rstrip("/")
        return element[0] if len(element) and not name else parse_part(self.archive, name + "/content.xml")

    def _iter_runs(self, element: Element, look: Look) -> Iterator[Run]:
        yield Run(re.sub(r"\s*\n\s*", " ", element.text or ""), look)
        for child in element:
            name = get_local_name(child)
            if sign := self.read_sign(child):
                yield Run(sign, look._replace(font="", script="" if name == "note" else look.script))
            elif _is_inline_text(child):
                yield from self._iter_runs(child, self.apply_style(look, get_attribute(child, "style-name")))
            yield Run(re.sub(r"\s*\n\s*", " ", child.tail or ""), look)

    def read_sign(self, element: Element) -> str:
        """Return what an element shows that is not text: a space, a note's mark, a formula or a form's field."""
        name = get_local_name(element)
        if name == "s":
            return " " * min(int(get_attribute(element, "c") or 1), 200)
        if name == "note":
            self.notes.append(element)
            return f"[{element.findtext('{*}note-citation') or '*'}]"
        if name == "object" and get_local_name(formula := self.read_object(element)) == "math":
            return format_mathml(formula).strip()
        if name == "control" and (control := self._controls.get(get_attribute(element, "control"))) is not None:
            return _read_control(control)
        return _read_field_mark(element) if name == "fieldmark" else _SIGNS.get(name, "")

    def _count_item(self, paragraph: Element) -> str:
        item = paragraph.getparent()
        if get_local_name(item) == "list-item" and paragraph is next(item.iterchildren("{*}p", "{*}h")):
            lists = list(item.iterancestors("{*}list"))
            name = next(filter(None, (get_attribute(each, "style-name") for each in lists)), "")
            style = self._defined.get(("list-style", name), self._outline if get_local_name(paragraph) == "h" else None)
            counter, depth, start = self._find_counter(lists[-1]), len(lists) - 1, get_attribute(item, "start-value")
        elif get_local_name(paragraph) == "h" and get_attribute(paragraph, "is-list-header") != "true":
            style, counter = self._outline, self._counters.setdefault("outline", Counter())
            depth, start = (
                int(get_attribute(paragraph, "outline-level") or 1) - 1,
                get_attribute(paragraph, "start-value"),
            )
        else:
            return ""
        levels = {
            int(get_attribute(each, "level") or 1) - 1: _read_level(each) for each in (() if style is None else style)
        }
        return counter.label_item(levels, min(max(depth, 0), 8), int(start) if start else None)

    def _find_counter(self, listed: Element) -> Counter:
        """Return a list's counter, which is that of an earlier list if it continues one."""
        if listed not in self._counters:
            style = ("style", get_attribute(listed, "style-name"))
            earlier = get_attribute(listed, "continue-list") or (
                style if get_attribute(listed, "continue-numbering") == "true" else None
            )
            counter = self._counters.get(earlier) or Counter()
            self._counters |= dict.fromkeys((listed, style, get_attribute(listed, "id")), counter)
        return self._counters[listed]


def _is_inline_text(element: Element) -> bool:
    name = get_local_name(element)
    is_description = name == "title" and "svg" in element.tag  # of a picture; the other `title` is a field
    is_hidden = get_attribute(element, "display") == "none" or get_attribute(element, "is-hidden") == "true"
    return not (name in _NOT_INLINE or is_description or is_hidden)


def _read_level(rule: Element) -> Level:
    if bullet := get_attribute(rule, "bullet-char"):
        font = rule.find("{*}text-properties")
        return Level(read_bullet(bullet, get_attribute(font, "font-name") or get_attribute(font, "font-family")), "")
    level, shown = (int(get_attribute(rule, name) or 1) for name in ("level", "display-levels"))
    form, prefix, suffix = (get_attribute(rule, f"num-{name}") for name in ("format", "prefix", "suffix"))
    counts = ".".join(f"%{index}" for index in range(max(level - shown, 0) + 1, min(level, 9) + 1))
    pattern = re.sub(r"(%\d)%", r"\1", get_attribute(rule, "num-list-format")) or prefix + counts + suffix
    start, is_legal = int(get_attribute(rule, "start-value") or 1), get_attribute(rule, "is-legal") == "true"
    return Level(pattern if form else "", form.partition(",")[0], start, all_digits=is_legal)


def _read_control(control: Element) -> str:
    name = get_local_name(control)
    if name in ("checkbox", "radio"):
        is_on = (
            get_attribute(control, "current-state") == "checked" or get_attribute(control, "current-selected") == "true"
        )
        return f"{TICKED if is_on else UNTICKED} {get_attribute(control, 'label')}"
    if name in ("password", "hidden", "button"):
        return ""
    chosen = [get_attribute(each, "label") for each in control if get_attribute(each, "current-selected") == "true"]
    return ", ".join(chosen) or get_attribute(control, "current-value") or get_attribute(control, "label")


def _read_field_mark(mark: Element) -> str:
    """Return what a check box or a drop-down list shows, as LibreOffice keeps those that came from Word."""
    values = [(get_attribute(each, "name"), get_attribute(each, "value")) for each in mark]
    if get_attribute(mark, "type").endswith("CHECKBOX"):
        return TICKED if ("Checkbox_Checked", "true") in values else UNTICKED
    chosen = int(dict(values).get("Dropdown_Selected") or 0)
    return "".join([value for name, value in values if name == "Dropdown_ListEntry"][chosen : chosen + 1])
