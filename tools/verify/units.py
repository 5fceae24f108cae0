"""Units of measure: what each one measures, and its size in that dimension's base unit."""

import re

# A spelling with a capital is matched exactly, any other in any case. A plural -s is understood.
_SPELLINGS: dict[str, dict[str, float]] = {
    "time": {
        "ns nanosecond": 1e-9,
        "μs microsecond": 1e-6,
        "ms millisecond": 1e-3,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86400,
        "week": 604800,
        "month": 2629800,
        "yr year": 31557600,
        "decade": 315576000,
    },
    "length": {
        "nm nanometre nanometer": 1e-9,
        "mm millimetre millimeter": 1e-3,
        "cm centimetre centimeter": 0.01,
        "m metre meter": 1,
        "km kilometre kilometer": 1000,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
    },
    "speed": {"km/h kph": 1, "mph": 1.609344, "m/s": 3.6, "knot": 1.852},
    "area": {"m2": 1, "km2": 1e6, "ha hectare": 1e4, "acre": 4046.856},
    "volume": {"ml millilitre milliliter": 1e-3, "l litre liter": 1, "gallon": 3.785412, "m3": 1000},
    "mass": {
        "μg mcg microgram": 1e-6,
        "mg milligram": 1e-3,
        "g gram": 1,
        "kg kilo kilogram": 1000,
        "ton tonne": 1e6,
        "oz ounce": 28.349523,
        "lb pound": 453.59237,
    },
    "data": {
        "bit": 0.125,
        "byte": 1,
        "kb kib kilobyte": 2**10,
        "mb mib megabyte": 2**20,
        "gb gib gigabyte": 2**30,
        "tb tib terabyte": 2**40,
        "pb pib petabyte": 2**50,
    },
    "power": {"mW milliwatt": 1e-3, "W watt": 1, "kw kilowatt": 1e3, "MW megawatt": 1e6, "gw gigawatt": 1e9},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9, "twh": 1e12},
    "frequency": {"hz hertz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "voltage": {"V volt": 1, "kv kilovolt": 1e3},
    "temperature": {"C °c celsius centigrade": 1, "F °f fahrenheit": 5 / 9},
    "share": {"% percent pct": 1},
    "dollars": {"$ usd dollar": 1},
    "euros": {"€ eur euro": 1},
    "sterling": {"£ gbp": 1},
    "yen": {"¥ jpy yen": 1},
}
_UNITS = {
    spelling: (dimension, size)
    for dimension, sizes in _SPELLINGS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_FOLLOWING = re.compile(
    r"[ -]?(?:(?:°|degrees?) ?(?=[CF]|celsius|centigrade|fahrenheit))?(%|per cent|km/h|m/s|°?\w+|[$€£¥])"
)


def unit_at(text: str, start: int) -> tuple[str, str, int]:
    """The word at `start`, its spelling in the table ("" if it is no unit), and where it ends."""
    if not (found := _FOLLOWING.match(text, start)):
        return "", "", start
    word = found.group(1).replace("per cent", "percent")
    return word, spelling(word), found.end()


def spelling(word: str) -> str:
    forms = (word, word.casefold(), word.casefold().removesuffix("s") if len(word) > 2 else "")
    return next((form for form in forms if form in _UNITS), "")


def in_base_unit(value: float, unit: str) -> tuple[str, float, float]:
    """The dimension, the converted value, and the size of the unit."""
    dimension, size = _UNITS[unit]
    fahrenheit = dimension == "temperature" and size != 1
    return dimension, (value - 32 * fahrenheit) * size, size
