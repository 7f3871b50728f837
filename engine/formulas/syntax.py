"""The syntax tree of a formula, and its two written forms: text and JSON."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from ..errors import Refusal
from ..i18n import _
from ..table.numbers import format_number
from .dates import format_date

Span = tuple[int, int]  # of characters, from 0, without its end


@dataclass(frozen=True)
class _Located:
    span: Span = field(default=(0, 0), compare=False, kw_only=True)


@dataclass(frozen=True)
class Number(_Located):
    value: float


@dataclass(frozen=True)
class Date(_Located):
    value: float  # days since 1970-01-01


@dataclass(frozen=True)
class Text(_Located):
    value: str


@dataclass(frozen=True)
class Name(_Located):
    name: str


@dataclass(frozen=True)
class Call(_Located):
    """A function or an operator. A minus sign before one operand is "negate"."""

    function: str
    arguments: tuple[Node, ...]

    @cached_property
    def depth(self) -> int:
        return 1 + max([argument.depth for argument in self.arguments if isinstance(argument, Call)], default=0)


Node = Number | Date | Text | Name | Call

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
KEYWORDS = ("and", "or", "not")
# How tightly each operator binds.
PRECEDENCE = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
PRECEDENCE |= {"negate": 7, "^": 8}
BARE_NAME = r"[^\W\d][\w.]*"
_TIGHTEST = 9
_LONGEST_QUOTE = 200


class FormulaError(Refusal):
    """A fault at `span` of `formula`. An editor that marks the place shows `problem` alone."""

    def __init__(self, problem: str, formula: str, span: Span) -> None:
        quoted = formula if len(formula) <= _LONGEST_QUOTE else formula[:_LONGEST_QUOTE] + "…"
        super().__init__(
            _("In “{formula}”, at character {position}: {problem}").format(
                formula=quoted, position=span[0] + 1, problem=problem
            )
        )
        self.problem, self.formula, self.span = problem, formula, span


@dataclass(frozen=True)
class Formula:
    text: str
    tree: Node

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns it reads, in order of appearance."""
        return tuple(names_in(self.tree))

    def place_of(self, name: str) -> Name:
        return next(node for node in walk(self.tree) if isinstance(node, Name) and node.name == name)

    def error(self, node: Node, problem: str) -> FormulaError:
        return FormulaError(problem, self.text, node.span)


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Name)))


def walk(tree: Node) -> Iterator[Node]:
    """Every node, a call before its arguments."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Call):
            waiting.extend(reversed(node.arguments))


def substitute(node: Node, replacement: Callable[[Name], Node]) -> Node:
    """The tree with each name replaced."""
    if isinstance(node, Call):
        return replace(node, arguments=tuple([substitute(argument, replacement) for argument in node.arguments]))
    return replacement(node) if isinstance(node, Name) else node


def quote_name(name: str) -> str:
    if re.fullmatch(BARE_NAME, name) and name.lower() not in KEYWORDS and not re.search("[\uff00-\uff5f]", name):
        return name
    return "[" + name.replace("]", "]]") + "]"


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def unparse(node: Node) -> str:
    """Text that parses back to the same tree, with no more parentheses than that takes."""
    match node:
        case Number(value):
            return format_number(value)
        case Date(value):
            return quote_text(format_date(value))
        case Text(value):
            return quote_text(value)
        case Name(name):
            return quote_name(name)
    function, arguments = node.function, node.arguments
    if function not in PRECEDENCE:
        return f"{function}({', '.join(map(unparse, arguments))})"
    own = PRECEDENCE[function]
    if function in ("not", "negate"):
        return ("not " if function == "not" else "-") + _operand(arguments[0], own)
    if function == "^":
        return f"{_operand(arguments[0], own + 1)}^{_operand(arguments[1], PRECEDENCE['negate'])}"
    left = _operand(arguments[0], own + (function in COMPARISONS))
    return f"{left} {function} {_operand(arguments[1], own + 1)}"


def _operand(node: Node, least: int) -> str:
    binding = PRECEDENCE.get(node.function, _TIGHTEST) if isinstance(node, Call) else _TIGHTEST
    if isinstance(node, Number) and node.value < 0:
        binding = PRECEDENCE["negate"]
    return unparse(node) if binding >= least else f"({unparse(node)})"


def band_names(cut: Call) -> tuple[str, ...]:
    """The categories of `cut(x, 35, 50)`, the same in every language: <35, 35–<50 and ≥50."""
    edges = [unparse(edge) for edge in cut.arguments[1:]]
    between = [f"{low}–<{high}" for low, high in pairwise(edges)]
    return (f"<{edges[0]}", *between, f"≥{edges[-1]}")


def as_json(node: Node) -> Any:
    """The tree as formulas.js reads it: a number, a text, {"name": …} or {"call": …, "arguments": […]}."""
    if isinstance(node, Name):
        return {"name": node.name}
    if not isinstance(node, Call):
        return node.value
    bands = {"bands": list(band_names(node))} if node.function == "cut" else {}
    return {"call": node.function, "arguments": [as_json(argument) for argument in node.arguments], **bands}
