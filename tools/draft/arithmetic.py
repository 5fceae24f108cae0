"""Works out an expression with units, percentages and dates. Python's parser reads it, and nothing ever runs it."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta

from domain.errors import InputError
from tools.verify.dates import Date, split_dates
from tools.verify.quantities import Quantity, find_quantities, normalise
from tools.verify.units import find_unit_name, registry

MAX_LENGTH, _LARGEST, _LARGEST_POWER = 200, 1e30, 1000
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "–": "-"})
_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_ROUNDING = {"ceil": math.ceil, "floor": math.floor, "round": round, "abs": abs}
_MATHS = {"sqrt": math.sqrt, "exp": math.exp, "ln": math.log, "log": math.log, "log2": math.log2, "log10": math.log10}
_FUNCTIONS = ("min", "max", *_ROUNDING, *_MATHS)
_SCIENTIFIC = re.compile(r"\b\d+(?:\.\d+)?e-?\d\d?\b")
_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_COUNTED = re.compile(r"(?<=[_)])(?: +(?!x\b|of\b)[^\W\d_][\w-]*\b(?!\())+(?:/[^\W\d_]+\b)?")  # as in "28 crowns/head"
_HOW = (
    "Write it with numbers, units, dates (2030-01-31), + - * / ^, brackets, min, max, ceil, floor, sqrt, exp and log."
)
_ANY_DAY = datetime(1900, 1, 1)  # on which a time of day is placed

Value = Any  # a pint quantity, or a datetime


@dataclass(frozen=True)
class Worked:
    value: Value
    operands: list[Quantity | Date]


def work_out(expression: str) -> Worked:
    """Return the expression's value and operands. Raise `InputError` if it is malformed or unbounded."""
    from pint import PintError

    if len(expression) > MAX_LENGTH:
        raise InputError(f"It is over {MAX_LENGTH} characters. Work it out in several steps.")
    formula, operands = _name_operands(expression)
    try:
        tree = ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise InputError(f"It cannot be read. {_HOW}") from None
    try:
        value = _evaluate(tree, {name: _value_of(operand) for name, operand in operands.items()})
    except ZeroDivisionError:
        raise InputError("It divides by zero.") from None
    except OverflowError:
        raise InputError("Its value is too large to check.") from None
    except (PintError, TypeError, AttributeError):
        raise InputError("Its units do not fit together. Give each operand its unit, or none of them.") from None
    except ValueError:
        raise InputError("It names a day or time that does not exist, or has no real value.") from None
    return Worked(value, list(operands.values()))


def _name_operands(expression: str) -> tuple[str, dict[str, Quantity | Date]]:
    """Return the expression with a name in place of each date and quantity, which are read as in any sentence."""
    operands: dict[str, Quantity | Date] = {}

    def name(operand: Quantity | Date) -> str:
        operands[key := "_" + "a" * len(operands) + "z_"] = operand
        return key

    text = normalise(expression).translate(_SIGNS)
    for date in (date for date in split_dates(text)[0] if date.day and date.year):
        text = text.replace(date.text, name(date), 1)
    if _ISO_DAY.search(text):
        raise InputError("It names a day that does not exist.")
    text = _SCIENTIFIC.sub(lambda number: f"{Decimal(number[0]):f}", text)
    # With spaces around it, a minus or a power is no part of a number.
    text = re.sub(r"\*\*|\^", " ** ", text).replace("-", " - ")
    text = re.sub(r"\b(min|max)\(", r"\1_(", text)
    for start, end, quantity in reversed(find_quantities(text)):
        text = text[:start] + name(quantity) + text[end:]
    return re.sub(r"\b(?:x|of)\b", "*", _COUNTED.sub("", text)).replace("_(", "("), operands


def _value_of(operand: Quantity | Date) -> Value:
    if isinstance(operand, Date):
        return datetime(operand.year or 0, operand.month, operand.day or 0)
    if operand.dimension == "label":
        return datetime.combine(_ANY_DAY, datetime.strptime(operand.text, "%H:%M").time())
    return registry().Quantity(operand.written, operand.unit)


def _evaluate(node: ast.expr, values: dict[str, Value]) -> Value:
    match node:
        case ast.Name(id=name) if name in values:
            return values[name]
        case ast.Name(id=name) if find_unit_name(name):  # the hour of "28 / hour"
            return registry().Quantity(1.0, find_unit_name(name))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(operand, values)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _bounded(_combine(op, _evaluate(left, values), _evaluate(right, values)))
        case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]) if name in _FUNCTIONS:
            return _bounded(_call(name, [_evaluate(argument, values) for argument in arguments]))
    raise InputError(f"It cannot be read. {_HOW}")


def _combine(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(left, datetime) and isinstance(op, ast.Add | ast.Sub):
        if isinstance(right, datetime):
            return registry().Quantity(_OPERATORS[type(op)](left, right) / timedelta(days=1), "day")
        return _OPERATORS[type(op)](left, _calendar_time(right))
    if isinstance(op, ast.Pow):
        left, right = left.to_reduced_units(), right.to("").magnitude
        if abs(right) > _LARGEST_POWER:
            raise OverflowError
    elif isinstance(op, ast.Add | ast.Sub):
        if str(right.units) == "percent" and str(left.units) != "percent" and left.magnitude != 1:
            right = left * right.to("").magnitude  # "200 + 10%" is 220, as on a calculator
        elif left.unitless != right.unitless and not (left.dimensionless and right.dimensionless):
            left, right = (registry().Quantity(each.magnitude, left.units * right.units) for each in (left, right))
    value = _OPERATORS[type(op)](left, right)
    is_ratio = isinstance(op, ast.Mult | ast.Div | ast.Pow) and "percent" in str(value.units)
    return _without_percent(value) if is_ratio else value


def _without_percent(value: Value) -> Value:
    power = dict(value.unit_items())["percent"]
    return value.to(value.units / registry().Unit("percent") ** power)


def _calendar_time(span: Value) -> relativedelta:
    """Return a span of time to add to a date. Whole months and years follow the calendar."""
    if str(span.units) in ("month", "year") and (months := span.to("month").magnitude) == round(months):
        return relativedelta(months=round(months))
    return relativedelta(seconds=round(span.to("second").magnitude))


def _call(name: str, arguments: list[Value]) -> Value:
    if name in ("min", "max"):
        return min(arguments) if name == "min" else max(arguments)
    [value] = arguments
    if name in _MATHS:
        return registry().Quantity(_MATHS[name](value.to("").magnitude), "")
    value = value.to_reduced_units()
    return registry().Quantity(float(_ROUNDING[name](value.magnitude)), value.units)  # type: ignore[operator]


def _bounded(value: Value) -> Value:
    if isinstance(value, datetime):
        return value
    if isinstance(value.magnitude, complex):
        raise ValueError
    if not abs(value.magnitude) < _LARGEST:
        raise OverflowError
    return value
