"""Works out a formula for many rows at once. resources/templates/formulas.js does the same for one."""

import re
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from ..arrays import Flags, Floats, Values
from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from ..table.cells import Coded, paced, per_row
from ..table.numbers import NARROW, read_number
from ..table.vocabulary import fold
from .dates import years_between
from .parsing import parse
from .syntax import COMPARISONS, Call, Formula, Name, Node, Text, band_names

# Numbers and dates, or texts. A constant has one element, which numpy repeats.
Operand = Floats | Coded

ROUNDING = 1e-12
_PART = re.compile(r"\s*([+-]?[0-9.,]*[0-9])[^0-9]*")  # a number, and perhaps its unit

_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": lambda base, power: np.where(np.isnan(base + power), np.nan, base**power),  # to numpy, NaN^0 is 1
    "negate": np.negative,
    "ln": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": lambda x: np.floor(x) + (_order(x, np.floor(x) + 1) == 0),
    "logit": lambda p: np.log(p / (1 - p)),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "days": lambda start, end: end - start,
    "years": years_between,
    "not": lambda test: 1 - _truth(test),
    "and": lambda left, right: np.where((left == 0) | (right == 0), 0.0, _truth(left) * _truth(right)),
    "or": lambda left, right: np.where((left == 1) | (right == 1), 1.0, _truth(left) + _truth(right)),
}
_HOLDS_FOR = {"=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}


def evaluate(formula: Formula | str, values: Mapping[str, Values]) -> Values:
    """Numbers and dates are floats, with NaN for a gap. Texts and categories are objects, with None for a gap."""
    formula = parse(formula) if isinstance(formula, str) else formula
    if lacking := [name for name in formula.names if name not in values]:
        raise Refusal(_("The formula needs a value for “{name}”.").format(name=lacking[0]))
    operands = {name: _operand(np.asarray(values[name])) for name in formula.names}
    result = interpret(formula.tree, operands, max(map(len, values.values()), default=1))
    return as_objects(result) if isinstance(result, Coded) else result


def _operand(values: Values) -> Operand:
    return Coded.of(text or "" for text in values.tolist()) if values.dtype.kind in "OU" else values.astype(float)


def as_objects(texts: Coded) -> Values:
    return per_row(texts.texts, texts.codes, None, object)


def interpret(tree: Node, operands: Mapping[str, Operand], rows: int) -> Operand:
    with np.errstate(all="ignore"):
        result = _value(tree, operands)
    if len(result) == rows:
        return result
    return result.take(np.zeros(rows, np.intp)) if isinstance(result, Coded) else np.full(rows, result[0])


def gaps(operand: Operand) -> Flags:
    return operand.empty() if isinstance(operand, Coded) else np.isnan(operand)


def numbers(operand: Operand) -> Floats:
    return operand.as_numbers.values if isinstance(operand, Coded) else operand


def differ(one: Operand, other: Operand) -> Flags:
    """Two gaps are alike."""
    return np.asarray((_compare("=", one, other) != 1) & ~(gaps(one) & gaps(other)))


def _value(node: Node, operands: Mapping[str, Operand]) -> Operand:
    if isinstance(node, Name):
        return operands[node.name]
    if isinstance(node, Text):
        return Coded.of([node.value.strip()])
    if not isinstance(node, Call):
        return np.array([node.value], float)
    checkpoint()
    return _apply(node, [_value(argument, operands) for argument in node.arguments])


def _apply(call: Call, arguments: list[Operand]) -> Operand:
    match call.function:
        case "if":
            return _choose(numbers(arguments[0]), arguments[1], arguments[2])
        case "missing":
            return gaps(arguments[0]).astype(float)
        case "cut":
            values, *edges = map(numbers, arguments)
            bands = sum(_order(values, edge) >= 0 for edge in edges)
            return Coded(np.where(np.isnan(values), -1, bands).astype(np.int32), band_names(call))
        case "part":
            return _part(arguments[0], int(numbers(arguments[1])[0]))
        case function if function in COMPARISONS:
            return _compare(function, *arguments)
    result = _ARITHMETIC[call.function](*map(numbers, arguments))
    return np.where(np.isfinite(result), result, np.nan)


def _truth(values: Floats) -> Floats:
    return np.where((values == 0) | (values == 1), values, np.nan)


def _order(left: Floats, right: Floats) -> Floats:
    """-1, 0 or 1. Fractions that differ only by binary rounding are equal, so that 1.4 - 1.1 >= 0.3 is true."""
    difference = left - right
    close = np.abs(difference) <= ROUNDING * np.abs(right)
    return np.where(close & (np.abs(difference) < 0.5), 0.0, np.sign(difference))


def _compare(comparison: str, left: Operand, right: Operand) -> Floats:
    if isinstance(left, Coded) and isinstance(right, Coded) and comparison in ("=", "!="):
        known: dict[str, int] = {}

        def identities(side: Coded) -> Floats:
            ids = [known.setdefault(fold(text), len(known)) for text in paced(side.texts)]
            return per_row(ids, side.codes, np.nan, float)

        left, right = identities(left), identities(right)
    order = _order(numbers(left), numbers(right))
    return np.where(np.isnan(order), np.nan, np.isin(order, _HOLDS_FOR[comparison]))


def _choose(test: Floats, yes: Operand, no: Operand) -> Operand:
    if not (isinstance(yes, Coded) and isinstance(no, Coded)):
        return np.where(test == 1, numbers(yes), np.where(test == 0, numbers(no), np.nan))
    shifted = np.where(no.codes < 0, -1, no.codes.astype(np.int32) + len(yes.texts))
    return Coded(
        np.where(test == 1, yes.codes, np.where(test == 0, shifted, -1)).astype(np.int32), yes.texts + no.texts
    )


def _part(operand: Operand, position: int) -> Floats:
    if not isinstance(operand, Coded):
        return operand if position == 1 else np.full(len(operand), np.nan)

    def read(text: str) -> float | None:
        parts = text.translate(NARROW).split("/")
        match = _PART.fullmatch(parts[position - 1]) if position <= len(parts) else None
        return read_number(match[1]) if match else None

    return per_row(np.array([read(text) for text in paced(operand.texts)], float), operand.codes, np.nan, float)
