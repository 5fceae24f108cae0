"""Units of measure in running text. pint knows what each measures and its size; this says which words are units."""

import re
import sys
import threading
from functools import cache, lru_cache
from pickle import UnpicklingError
from typing import TYPE_CHECKING, Any, NamedTuple

from platformdirs import user_cache_path

from domain.text import STOP_WORDS, digest
from tools.caching import make_once

if TYPE_CHECKING:
    from pint import UnitRegistry

# What prose means by these, where physics means something else or nothing.
_IN_PROSE = {
    **{"C": "degC", "F": "degF", "centigrade": "degC", "kilo": "kilogram", "kilos": "kilogram"},
    **{"pct": "percent", "%": "percent", "$": "dollar", "€": "euro", "£": "GBP", "p": "pence", "¥": "yen"},
}
_CURRENCIES = (
    *("dollar = [dollars] = USD", "euro = [euros] = EUR", "yen = [yen] = JPY"),
    *("GBP = [sterling]", "pence = GBP / 100"),
)
_NO_UNITS = STOP_WORDS | {"pm", "degree", "degrees"}  # a time of day; and degrees of what?
_PREFIXED = ("bar", "bit", "calorie", "gram", "mole")  # as in mbar and kcal
_DATA = re.compile(r"([kmgtp])(i?)(b)(ps)?", re.IGNORECASE)
_WORD = r"(?:[^\W\d]+[23]?\b|[%$€£¥])"
_PHRASE = re.compile(
    rf"[ -]?(?:(?:°|degrees?) ?(?=[CFK]|celsius|centigrade|fahrenheit))?(?P<first>{_WORD})(?:[ -](?P<second>{_WORD}))?"
)
_RATE = re.compile(rf"(?:/| (?:per|an?|each) )({_WORD})")
_LETTERED = re.compile(r" [A-Z]-[a-z]{3}")
_POWERS = {"square": 2, "sq": 2, "cubic": 3}
_loading = threading.Lock()


class Unit(NamedTuple):
    name: str  # as pint reads it; a rate is "meter/second"
    dimension: str
    size: float  # in the dimension's base unit
    offset: float  # where its zero lies, for a temperature
    binary_size: float  # a kilobyte is 1,000 bytes to some writers and 1,024 to others


def registry() -> "UnitRegistry[Any]":
    """Return this process's one registry. Quantities of two registries could not be compared."""
    with _loading:
        return _load_registry()


@cache
def _load_registry() -> "UnitRegistry[Any]":
    import pint  # imported late: many runs meet no unit

    # Parsing pint's definitions takes a quarter of a second, so it is done once. Pint's own writes are not atomic.
    folder = user_cache_path("sourcebook") / "units" / digest(pint.__version__, pint.__file__, sys.version)
    units: UnitRegistry[Any]
    try:
        make_once(folder, lambda target: pint.UnitRegistry(cache_folder=target))
        units = pint.UnitRegistry(cache_folder=folder)
    except (OSError, EOFError, UnpicklingError):  # the cache is read-only or damaged
        units = pint.UnitRegistry()
    for definition in _CURRENCIES:
        units.define(definition)
    return units


@lru_cache(maxsize=20_000)
def find_unit_name(word: str) -> str:
    """Return pint's name for the unit that the word spells, or "" if it spells none. Case counts: mW is not MW."""
    if data := _DATA.fullmatch(word):  # in "Mb" the small b means bits; who writes "mb" or "Kb" means bytes
        bits = data[3] == "b" and (data[4] or data[1] in "MGTP")
        prefix = data[1].upper() + "i" if data[2] else data[1].upper().replace("K", "kilo")
        return find_unit_name(prefix + ("bit" if bits else "byte")) + ("/second" if data[4] else "")
    if word[-1:] in ("2", "3"):
        return f"{root}**{word[-1]}" if (root := find_unit_name(word[:-1])) else ""
    if word.casefold() in _NO_UNITS and word != "A":
        return ""
    if word in _IN_PROSE:
        return str(registry().get_name(_IN_PROSE[word]))
    for prefix, name, _ in registry().parse_unit_name(word):
        # Many short words can be read as a prefix and a symbol: "pins" as pico-inches.
        if word.startswith(prefix) or len(word) <= 2 or not word.islower() or name in _PREFIXED:
            return str(prefix + name)
    return _find_miscased_unit(word)


def _find_miscased_unit(word: str) -> str:
    """Return pint's name for a unit that is written in the wrong case, such as "Kg" or "kwh", or "" if it is none."""
    if word.casefold() in ("celsius", "fahrenheit"):
        return find_unit_name(word.casefold())
    if not 2 <= len(word) <= 3 or word[0] not in "kK" or not word.isascii():
        return ""
    readings = (found for exact in (True, False) for found in registry().parse_unit_name("k" + word[1:], exact))
    return next((str(prefix + name) for prefix, name, _ in readings if prefix), "")


def unit_at(text: str, start: int) -> tuple[str, Unit | None, int]:
    """Return the word at `start`, the unit that begins with it if any does, and where that ends."""
    if not (found := _PHRASE.match(text, start)):
        return "", None, start
    word, second = found["first"], found["second"] or ""
    if _LETTERED.match(text, start):  # one B-tree is not one byte
        return second, None, start
    name, end = _find_compound_unit(word, second), found.end()
    if not name:
        name, end = find_unit_name(word), found.end("first")
    if name and (rate := _RATE.match(text, end)) and (per := find_unit_name(rate[1])):
        name, end = f"{name}/{per}", rate.end()
    return word, measure_unit(name) if name else None, end


def _find_compound_unit(first: str, second: str) -> str:
    if (first, second) == ("per", "cent"):
        return "percent"
    if first in _POWERS:
        return f"{name}**{_POWERS[first]}" if (name := find_unit_name(second)) else ""
    return find_unit_name(f"{first}_{second}") if second else ""  # kilowatt hours, nautical miles


@lru_cache(maxsize=1024)
def measure_unit(name: str) -> Unit:
    from pint import PintError

    try:
        zero, one = (registry().Quantity(value, name).to_base_units() for value in (0.0, 1.0))
    except (PintError, ArithmeticError):  # a rate of decibels, say, can only be compared with itself
        return Unit(name, name, 1, 0, 1)
    size = float(one.magnitude - zero.magnitude)
    thousands = next((n for n, prefix in enumerate(("kilo", "mega", "giga", "tera", "peta"), 1) if prefix in name), 0)
    binary_size = size * 1.024**thousands if "byte" in name else size
    return Unit(name, str(one.units), size, float(zero.magnitude), binary_size)
