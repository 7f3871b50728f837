"""Names, texts, numbers and formulas as R code. All of it is ASCII, and no user's text can become code."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import count

from ..formulas.syntax import COMPARISONS, Call, Name, Node, Number

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"}
_RESERVED |= {"Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
_FUNCTIONS = {"ln": "log", "logit": "qlogis", "min": "pmin", "max": "pmax", "if": "ifelse", "missing": "is.na"}
_FUNCTIONS |= {name: name for name in ("log10", "log2", "exp", "sqrt", "abs")}
_OPERATORS = {"=": "==", "and": "&", "or": "|"} | {sign: sign for sign in (*"+-*/^", *COMPARISONS[1:])}


def identifiers(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A column keeps its name if R can use it; the others become x1, x2 and so on."""
    names, unusable = list(names), _RESERVED.union(taken)
    spare = (name for number in count(1) if (name := f"x{number}") not in names)
    return {name: name if _NAME.fullmatch(name) and name not in unusable else next(spare) for name in names}


def text(value: str) -> str:
    def letter(character: str) -> str:
        if " " <= character <= "~" and character not in '"\\':
            return character
        code = ord(character)
        return "?" if not code or 0xD800 <= code <= 0xDFFF else f"\\U{{{code:x}}}"

    return '"' + "".join(map(letter, value[:200])) + '"'


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0") if math.isfinite(value) else "NA"


def vector(items: Iterable[str]) -> str:
    return f"c({', '.join(items)})"


def numbers(values: Iterable[float]) -> str:
    return vector(map(number, values))


def formula(node: Node, columns: Mapping[str, str]) -> str | None:
    """None unless it is arithmetic, tests and bands of `columns`. Bands are numbered from 0."""
    if isinstance(node, Number):
        return number(node.value) if node.value >= 0 else f"({number(node.value)})"
    if isinstance(node, Name):
        return columns.get(node.name)
    if not isinstance(node, Call):
        return None
    parts = [part for argument in node.arguments if (part := formula(argument, columns))]
    if len(parts) < len(node.arguments):
        return None
    match node.function:
        case "negate" | "not":
            return f"({'-' if node.function == 'negate' else '!'}{parts[0]})"
        case "floor":
            return f"floor(signif({parts[0]}, 12))"
        case "cut":
            return f"findInterval(signif({parts[0]}, 12), {vector(parts[1:])})"
        case sign if sign in COMPARISONS:  # as in the interpreter, binary rounding decides no comparison
            return f"(signif({parts[0]}, 12) {_OPERATORS[sign]} signif({parts[1]}, 12))"
        case sign if sign in _OPERATORS:
            return f"({parts[0]} {_OPERATORS[sign]} {parts[1]})"
    return f"{_FUNCTIONS[node.function]}({', '.join(parts)})" if node.function in _FUNCTIONS else None
