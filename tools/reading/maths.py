"""Formulas on one line, so that ten to the sixth never reads as 106, nor a half as 12."""

import re
from collections.abc import Callable

from domain.text import squeeze
from tools.reading.archives import get_attribute
from tools.reading.content import format_subscript, format_superscript
from tools.reading.elements import Element, get_local_name

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")


def add_brackets(text: str) -> str:
    """Return the text in brackets, unless it is a single number or name, or is in brackets already."""
    return text if re.fullmatch(r"[\d.]*|[^\W\d_]+|.|\([^()]*\)", text) else f"({text})"


def format_fraction(above: str, below: str) -> str:
    return f"{add_brackets(above)}/{add_brackets(below)}"


def format_scripts(base: str, below: str = "", above: str = "") -> str:
    low, high = (text if re.fullmatch(r"[-−+\d]*", text) else add_brackets(text) for text in (below, above))
    high = "^" + high if high.startswith("(") else format_superscript(high)
    return (add_brackets(base) if "/" in base else base) + format_subscript(low) + high


def format_root(radicand: str, degree: str = "") -> str:
    return f"{format_superscript(degree)}√{add_brackets(radicand)}"


def join_parts(parts: list[str]) -> str:
    """Join the parts of a formula, with a space between numbers that must stay apart, as in 2 1/2."""
    text = ""
    for part in parts:
        text += " " + part if text[-1:].isdigit() and part[:1].isdecimal() and "/" in part + text[-3:] else part
    return text


def format_mathml(element: Element) -> str:
    name = get_local_name(element)
    if name in _UNSEEN:
        return ""
    parts = [format_mathml(child) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    forms: dict[str, Callable[[], str]] = {
        "mfrac": lambda: format_fraction(first, second),
        "msup": lambda: format_scripts(first, above=second),
        "mover": lambda: format_scripts(first, above=second),
        "msub": lambda: format_scripts(first, second),
        "munder": lambda: format_scripts(first, second),
        "msubsup": lambda: format_scripts(first, second, third),
        "munderover": lambda: format_scripts(first, second, third),
        "msqrt": lambda: format_root(join_parts(parts)),
        "mroot": lambda: format_root(first, second),
        "mfenced": lambda: element.get("open", "(") + ", ".join(parts) + element.get("close", ")"),
        "mtable": lambda: "[" + "; ".join(parts) + "]",
        "mtr": lambda: ", ".join(parts),
        "mspace": lambda: " ",
    }
    if name in forms:
        return forms[name]()
    own = _INVISIBLE_OPERATORS.sub(" ", squeeze(element.text or ""))
    return f" {own} " if name == "mtext" else own + join_parts(parts)


def format_office_math(element: Element) -> str:
    """Return a formula in Office's markup (OMML) as one line of text."""
    name = get_local_name(element)
    parts = [format_office_math(child) for child in element]
    named = {get_local_name(child): text for child, text in zip(element, parts, strict=True)}
    base, below, above = (named.get(key, "") for key in ("e", "sub", "sup"))

    def read_sign(key: str, usual: str) -> str:
        stated = element.find(f"*/{{*}}{key}")
        return usual if stated is None else get_attribute(stated, "val")

    forms: dict[str, Callable[[], str]] = {
        "t": lambda: element.text or "",
        "f": lambda: format_fraction(named.get("num", ""), named.get("den", "")),
        **dict.fromkeys(("sSup", "sSub", "sSubSup"), lambda: format_scripts(base, below, above)),
        "rad": lambda: format_root(base, named.get("deg", "")),
        "nary": lambda: f"{format_scripts(read_sign('chr', '∫'), below, above)} {base}",
        "d": lambda: read_sign("begChr", "(") + ", ".join(filter(None, parts)) + read_sign("endChr", ")"),
        "func": lambda: f"{named.get('fName', '')} {base}",
        "limLow": lambda: format_scripts(base, named.get("lim", "")),
        "mr": lambda: ", ".join(parts) + "; ",
    }
    return forms[name]() if name in forms else join_parts(parts)
