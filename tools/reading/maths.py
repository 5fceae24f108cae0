"""Formulas on one line, so that ten to the sixth never reads as 106, nor a half as 12."""

import re
import unicodedata
from collections.abc import Callable

from domain.text import squeeze
from tools.reading.archives import get_attribute
from tools.reading.content import format_subscript, format_superscript
from tools.reading.elements import Element, get_local_name

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none")
_ACCENTS = dict(zip("¯‾―_^ˆ~˜˙¨→", "\u0304\u0304\u0304\u0304\u0302\u0302\u0303\u0303\u0307\u0308\u20d7", strict=True))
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
    return f"{format_superscript(degree)}√{f'({radicand})' if radicand[1:].isalpha() else add_brackets(radicand)}"


def join_parts(parts: list[str]) -> str:
    """Join the parts of a formula, with a space between numbers that must stay apart, as in 2 1/2."""
    text, last = "", ""
    for part in filter(None, parts):
        is_mixed = text[-1:].isdigit() and part[0].isdecimal() and "/" in part + text[-3:]
        would_fuse = re.search(r"[/^_√][\w.]+$", last) and part[0].isalnum()  # half of m is not one over 2m
        text, last = text + (" " + part if is_mixed or would_fuse else part), part
    return text


def add_accent(base: str, sign: str) -> str:
    """Return the base with a bar, hat, dot or arrow over it, or else with the sign as its upper limit."""
    mark = sign if sign[:1] and unicodedata.combining(sign[0]) else _ACCENTS.get(sign)
    return (base if len(base) == 1 else f"({base})") + mark if mark else format_scripts(base, above=sign)


def _stack(above: str, below: str) -> str:
    """Return two parts that stand over each other with no bar. In brackets, that is a binomial coefficient."""
    return f"{add_brackets(above)} choose {add_brackets(below)}"


def format_mathml(element: Element) -> str:
    name = get_local_name(element)
    if name in _UNSEEN:
        return ""
    parts = [format_mathml(child) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    is_barless = re.fullmatch(r"0+(\.0*)?[a-z]*", element.get("linethickness", ""))
    forms: dict[str, Callable[[], str]] = {
        "mfrac": lambda: (_stack if is_barless else format_fraction)(first, second),
        "msup": lambda: format_scripts(first, above=second),
        "mover": lambda: add_accent(first, second),
        "msub": lambda: format_scripts(first, second),
        "munder": lambda: format_scripts(first, second),
        "msubsup": lambda: format_scripts(first, second, third),
        "munderover": lambda: format_scripts(first, second, third),
        "msqrt": lambda: format_root(join_parts(parts)),
        "mroot": lambda: format_root(first, second),
        "menclose": lambda: _enclose(join_parts(parts), element.get("notation", "")),
        "mfenced": lambda: element.get("open", "(") + ", ".join(parts) + element.get("close", ")"),
        "mmultiscripts": lambda: _format_multiscripts(parts, list(map(get_local_name, element))),
        "mtable": lambda: "[" + "; ".join(parts) + "]",
        "mtr": lambda: ", ".join(parts),
        "mspace": lambda: " ",
    }
    if name in forms:
        return forms[name]()
    own = _INVISIBLE_OPERATORS.sub(" ", squeeze(element.text or ""))
    return f" {own} " if name == "mtext" else own + join_parts(parts)


def _enclose(text: str, notation: str) -> str:
    return f"~~{text}~~" if "strike" in notation else add_accent(text, "¯") if notation == "top" else text


def _format_multiscripts(parts: list[str], names: list[str]) -> str:
    """Return a base with the scripts after it and before it, such as an isotope's."""
    split = names.index("mprescripts") if "mprescripts" in names else len(names)
    after, before = parts[1:split], parts[split + 1 :]
    scripted = format_scripts("".join(parts[:1]), "".join(after[::2]), "".join(after[1::2]))
    return format_scripts("", "".join(before[::2]), "".join(before[1::2])) + scripted


def format_office_math(element: Element) -> str:
    """Return a formula in Office's markup (OMML) as one line of text."""
    name = get_local_name(element)
    parts = [format_office_math(child) for child in element]
    named = {get_local_name(child): text for child, text in zip(element, parts, strict=True)}
    base, below, above = (named.get(key, "") for key in ("e", "sub", "sup"))

    def read_sign(key: str, usual: str) -> str:
        stated = element.find(f"{{*}}{name}Pr/{{*}}{key}")
        return usual if stated is None else get_attribute(stated, "val")

    forms: dict[str, Callable[[], str]] = {
        "t": lambda: element.text or "",
        "f": lambda: (_stack if read_sign("type", "") == "noBar" else format_fraction)(named["num"], named["den"]),
        "sPre": lambda: format_scripts("", below, above) + base,
        "acc": lambda: add_accent(base, read_sign("chr", "^")),
        "bar": lambda: add_accent(base, "¯" if read_sign("pos", "") == "top" else "\u0332"),
        "limUpp": lambda: add_accent(base, named.get("lim", "")),
        "eqArr": lambda: "; ".join(filter(None, parts)),
        "m": lambda: "; ".join(filter(None, parts)),
        "phant": lambda: "" if read_sign("show", "1") in ("0", "off") else base,
        **dict.fromkeys(("sSup", "sSub", "sSubSup"), lambda: format_scripts(base, below, above)),
        "rad": lambda: format_root(base, named.get("deg", "")),
        "nary": lambda: f"{format_scripts(read_sign('chr', '∫'), below, above)} {base}",
        "d": lambda: (
            read_sign("begChr", "(") + read_sign("sepChr", "|").join(filter(None, parts)) + read_sign("endChr", ")")
        ),
        "func": lambda: f"{named.get('fName', '')} {base}",
        "limLow": lambda: format_scripts(base, named.get("lim", "")),
        "mr": lambda: ", ".join(parts),
    }
    return forms[name]() if name in forms else join_parts(parts)
