"""A spreadsheet's number, as its format code shows it: 0.25 as 25%, 45352 as 1 Mar 2024.

The libraries that do this round halves down, or fail on units, fractions and conditions.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

# The formats that files name by number alone. Dates among them follow the reader's country, so they are given in
# the one order that cannot be misread.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??"},
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **{15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 22: "yyyy-mm-dd h:mm"},
    **{20: "h:mm", 21: "h:mm:ss", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    48: "##0.0E+0",
}
_TOKEN = re.compile(r'(?is)"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_TIME_CODE = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]")
_DIGITS = ("0", "#", "?")
_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)


class _Token(NamedTuple):
    code: str  # in lower case; empty for literal text
    text: str  # what it shows, if it stands for itself


def format_number(value: float, code: str = "General", from_1904: bool = False) -> str:
    """Return the number as the format code shows it. `from_1904` is the workbook's way of counting days."""
    tokens, is_signed = _choose_section(_parse(code), value)
    codes = [token.code for token in tokens]
    size = abs(Decimal(f"{value:.15g}"))
    if any(map(_TIME_CODE.fullmatch, codes)):
        try:
            text = _format_time(tokens, abs(value), from_1904)
        except OverflowError:
            return format_number(value)
    elif "general" in codes or "@" in codes:
        text = "".join(_format_general(size) if token.code in ("general", "@") else token.text for token in tokens)
    elif "/" in codes and codes.index("/") and codes[codes.index("/") - 1] in _DIGITS:
        text = _format_fraction(tokens, size)
    else:
        text = _format_decimal(tokens, size * 100 ** codes.count("%"))
    is_negative = is_signed and value < 0 and re.search("[1-9]", text)
    return "-" + text.strip() if is_negative else text.strip()


def format_text(text: str, code: str) -> str:
    """Return a cell's text as the format code shows it, which may add to it or hide it."""
    sections = _parse(code)
    if len(sections) < 4 and all(token.code != "@" for token in sections[-1]):
        return text
    return "".join(text if token.code in ("@", "general") else token.text for token in sections[-1])


@lru_cache(maxsize=512)
def _parse(code: str) -> list[list[_Token]]:
    sections: list[list[_Token]] = [[]]
    for part in _TOKEN.findall(code or "General"):
        if part == ";":
            sections.append([])
        elif part[0] in '"\\_*':  # `_` and `*` only make room
            sections[-1].append(_Token("", {'"': part.strip('"'), "\\": part[1:], "_": " "}.get(part[0], "")))
        elif part.startswith("[$"):  # a currency and its country
            sections[-1].append(_Token("", part[2:-1].partition("-")[0]))
        else:
            sections[-1].append(_Token(part.lower(), "" if part[0] == "[" else part))
    return sections


def _choose_section(sections: list[list[_Token]], value: float) -> tuple[list[_Token], bool]:
    """Return the part of the format that is for this value, and whether a minus sign must be put before it."""
    sections = [each for each in sections[:3] if all(token.code != "@" for token in each)] or _parse("General")
    usual = [(">" if len(sections) == 3 else ">=", "0"), ("<", "0")]
    stated = [next(filter(None, (_CONDITION.fullmatch(token.code) for token in each)), None) for each in sections]
    for index, (section, condition) in enumerate(zip(sections, stated, strict=True)):
        if not condition and index == len(sections) - 1:
            return section, index == 0 or any(stated) or _differs_only_in_colour(section, sections[0])
        test, limit = condition.groups() if condition else usual[index]
        if _TESTS[test](value, float(limit)):
            return section, not (test in ("<", "<=") and float(limit) <= 0) or _differs_only_in_colour(
                section, sections[0]
            )
    return _parse("General")[0], True


def _differs_only_in_colour(section: list[_Token], positive: list[_Token]) -> bool:
    """Return whether only colour would tell a negative number, which text must tell by its sign."""
    shown = ["".join(token.text for token in each).strip() for each in (section, positive)]
    return section is not positive and shown[0] == shown[1] and any(token.code[:1] == "[" for token in section)


def _round(size: Decimal, places: int) -> Decimal:
    return size.quantize(Decimal(1).scaleb(-places), context=_HALF_UP)


def _format_general(size: Decimal) -> str:
    if size and not -10 < size.adjusted() < 15:
        return f"{float(size):.6G}"
    return f"{_round(size, max(9 - size.adjusted(), 2)).normalize():f}"


def _format_decimal(tokens: list[_Token], size: Decimal) -> str:
    codes = [token.code for token in tokens]
    end = next((index for index, code in enumerate(codes) if code in ("e+", "e-")), len(codes))
    slots = [index for index in range(end) if codes[index] in _DIGITS]
    if not slots:
        return "".join(token.text for token in tokens)
    point = codes.index(".") if "." in codes[: slots[-1] + 3] else slots[-1] + 1
    whole, decimals = [index for index in slots if index < point], [index for index in slots if index > point]
    texts, is_grouped = [token.text for token in tokens], False
    for index in range(slots[0], end):
        if codes[index] == "," and codes[index - 1] in (*_DIGITS, ",", "."):
            texts[index] = ""
            if whole and index < whole[-1]:
                is_grouped = True
            else:  # a comma after the digits counts in thousands
                size /= 1000
    if end < len(codes):
        step = max(len(whole), 1)
        power = size.adjusted() // step * step if size else 0
        power += step if _round(size.scaleb(-power), len(decimals)) >= 10**step else 0
        size = size.scaleb(-power)
        texts[end] = texts[end][0] + ("-" if power < 0 else codes[end][1].strip("-"))
        _fill_digits(texts, [index for index in range(end, len(codes)) if codes[index] in _DIGITS], str(abs(power)))
    before, _, after = f"{_round(size, len(decimals)):f}".partition(".")
    for place, index in enumerate(decimals):
        texts[index] = after[place] if codes[index] == "0" or after[place:].strip("0") else ""
    if whole:
        _fill_digits(texts, whole, before.lstrip("0"), is_grouped)
    else:
        texts[point] = before.lstrip("0") + texts[point]
    if decimals and not any(texts[index] for index in decimals):
        texts[point] = texts[point].rstrip(".")
    return "".join(texts)


def _fill_digits(texts: list[str], slots: list[int], digits: str, is_grouped: bool = False) -> None:
    """Put the digits into the placeholders at `slots`, from the right. The first takes all that are left over."""
    digits = digits.zfill(len("".join(texts[index] for index in slots).lstrip("#?")))
    marked = [digit + "," if is_grouped and at and at % 3 == 0 else digit for at, digit in enumerate(digits[::-1])]
    for at, index in enumerate(reversed(slots)):
        texts[index] = "".join(reversed(marked[at : None if index == slots[0] else at + 1]))


def _format_fraction(tokens: list[_Token], size: Decimal) -> str:
    shape = "".join(token.code if len(token.code) == 1 else " " for token in tokens)
    found = re.search(r"([0#?,]+ +)?[0#?]+/(?:([1-9]\d*)|([0#?]+))", shape)
    if found is None:
        return _format_general(size)
    if found[2]:
        above, below = int(_round(size * int(found[2]), 0)), int(found[2])
    else:
        above, below = Fraction(size).limit_denominator(10 ** len(found[3]) - 1).as_integer_ratio()
    whole, above = divmod(above, below) if found[1] else (0, above)
    number = f"{whole or ''} {above}/{below}".strip() if above else str(whole)
    texts = [token.text for token in tokens]
    return "".join([*texts[: found.start()], number, *texts[found.end() :]])


def _format_time(tokens: list[_Token], days: float, from_1904: bool) -> str:
    codes = [token.code for token in tokens]
    places = codes.count("0")
    span = timedelta(seconds=round(days * 86400, places))
    # Excel counts a 29 February 1900, which never was.
    moment = (datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)) + span
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes or "a/p" in codes else moment.hour
    fields = [index for index, code in enumerate(codes) if _TIME_CODE.fullmatch(code)]
    units = ["", *(codes[index].strip("[")[0] for index in fields), ""]
    half, decimals = "AM" if moment.hour < 12 else "PM", iter(f"{moment.microsecond:06}")
    texts = [
        next(decimals, "0") if token.code == "0" else {"am/pm": half, "a/p": half[0]}.get(token.code, token.text)
        for token in tokens
    ]
    for index, before, unit, after in zip(fields, units, units[1:], units[2:], strict=False):
        width = len(codes[index].strip("[]"))
        if codes[index][0] == "[":
            texts[index] = f"{span // timedelta(seconds={'h': 3600, 'm': 60, 's': 1}[unit]):0{width}}"
        elif unit == "y" or (unit in "md" and width > 2):
            texts[index] = moment.strftime(
                {"y": ("%y", "%Y"), "m": ("%b", "%B"), "d": ("%a", "%A")}[unit][width > (2 if unit == "y" else 3)]
            )
        else:
            month_or_minute = moment.minute if before == "h" or after == "s" else moment.month
            count = {"m": month_or_minute, "d": moment.day, "h": hour, "s": moment.second}[unit]
            texts[index] = f"{count:0{min(width, 2)}}"
    return "".join(texts)
