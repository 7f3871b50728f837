"""From a formula's text to its syntax tree, by precedence climbing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from math import isfinite, isnan
from typing import Literal

from ..errors import Refusal
from ..i18n import _
from ..table.numbers import NARROW
from .dates import parse_date, readings
from .functions import FUNCTIONS
from .syntax import (
    BARE_NAME,
    COMPARISONS,
    KEYWORDS,
    PRECEDENCE,
    Call,
    Date,
    Formula,
    FormulaError,
    Name,
    Node,
    Number,
    Span,
    Text,
)

MAX_LENGTH = 4000
MAX_NESTING = 40
MAX_DEPTH = 150  # of the tree, in which a sum is as deep as it has terms

# One character for one, so that positions hold.
_NARROW = NARROW | str.maketrans("。、×÷", ".,*/")
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "**": "^"}
_SPELLINGS |= {"&": "and", "&&": "and", "|": "or", "||": "or"}
_CLOSING = dict(zip("[［【'\"‘“＇＂", "]］】'\"’”＇＂", strict=True))
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<word>{BARE_NAME})"
    r"|(?P<symbol>[=!<>]=|<>|\*\*|&&?|\|\|?|[-+*/^(),=<>≠≤≦≥≧])"
)


@dataclass(frozen=True)
class _Token:
    kind: Literal["number", "word", "name", "text", "symbol", "end"]
    text: str
    span: Span


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        problem = _("A formula may have at most {limit:,} characters.").format(limit=MAX_LENGTH)
        raise FormulaError(problem, text, (MAX_LENGTH, len(text)))
    return Formula(text, _Parser(text).whole())


def _tokens(text: str) -> Iterator[_Token]:
    narrow, start = text.translate(_NARROW), 0
    while start < len(text):
        if narrow[start].isspace():
            start += 1
            continue
        token = _enclosed(text, start) if text[start] in _CLOSING else _plain(text, narrow, start)
        yield token
        start = token.span[1]
    yield _Token("end", "", (len(text), len(text)))


def _enclosed(text: str, start: int) -> _Token:
    """A name in brackets or a text in quotes. Inside it, the closing mark is written twice."""
    closing = _CLOSING[text[start]]
    mark = re.escape(closing)
    match = re.compile(f"((?:[^{mark}]|{mark}{mark})*+){mark}").match(text, start + 1)
    if not match:
        raise FormulaError(_("The closing {mark} is missing.").format(mark=closing), text, (start, len(text)))
    kind: Literal["name", "text"] = "name" if closing in "]］】" else "text"
    return _Token(kind, match[1].replace(closing * 2, closing), (start, match.end()))


def _plain(text: str, narrow: str, start: int) -> _Token:
    match = _TOKEN.match(narrow, start)
    if not match:
        problem = _("“{text}” is not understood. Put a column's name in [square brackets] if it has such signs.")
        raise FormulaError(problem.format(text=text[start]), text, (start, start + 1))
    if match["symbol"] or match[0].lower() in KEYWORDS:
        return _Token("symbol", _SPELLINGS.get(match[0], match[0].lower()), match.span())
    return _Token("number" if match["number"] else "word", match[0], match.span())


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_tokens(text))[::-1]
        self.nesting = 0

    def whole(self) -> Node:
        tree = self.expression()
        if self.tokens[-1].kind != "end":
            raise self.unexpected(self.tokens[-1])
        return tree

    def expression(self, least: int = 0) -> Node:
        """An operand, and the operators after it that bind at least as tightly as `least`."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.error(_("The formula is nested too deeply."), self.tokens[-1].span)
        left, compared = self.operand(least), False
        while (token := self.tokens[-1]).kind == "symbol" and token.text != "not":
            binding = PRECEDENCE.get(token.text, -1)
            if binding < least:
                break
            if compared and token.text in COMPARISONS:
                raise self.error(_("Join two comparisons with “and”, as in x >= 18 and x < 65."), token.span)
            compared = token.text in COMPARISONS
            self.tokens.pop()
            right = self.expression(PRECEDENCE["negate"] if token.text == "^" else binding + 1)
            left = self.call(token.text, [left, right], (left.span[0], right.span[1]))
        self.nesting -= 1
        return left

    def operand(self, least: int) -> Node:
        token = self.tokens.pop()
        match token.kind, token.text:
            case "number", _text:
                return self.number(token)
            case "text", _text:
                return self.quoted(token)
            case "word", _text if self.take("("):
                return self.function(token)
            case "word" | "name", name:
                return Name(name, span=token.span)
            case "symbol", "(":
                inner = self.expression()
                return replace(inner, span=self.close(token))
            case "symbol", "-" | "+":
                return self.signed(token)
            case "symbol", "not" if least <= PRECEDENCE["not"]:
                test = self.expression(PRECEDENCE["not"])
                return self.call("not", [test], (token.span[0], test.span[1]))
            case "end", _text:
                raise self.error(_("The formula is unfinished."), token.span)
        raise self.error(_("A number or a column is needed before “{text}”.").format(text=token.text), token.span)

    def number(self, token: _Token) -> Number:
        if re.match("0[0-9]", token.text):  # it is part of 1,000 or of 2020-01-31
            problem = _("Write numbers without separators or leading zeros, and dates in quotes: '2020-01-31'.")
            raise self.error(problem, token.span)
        if not isfinite(float(token.text)):
            raise self.error(_("This number is too large."), token.span)
        return Number(float(token.text), span=token.span)

    def quoted(self, token: _Token) -> Text | Date:
        if token.text.strip().isdigit() or all(map(isnan, readings(token.text))):
            return Text(token.text, span=token.span)
        try:
            return Date(parse_date(token.text), span=token.span)
        except Refusal as refusal:
            raise self.error(str(refusal), token.span) from None

    def signed(self, sign: _Token) -> Node:
        operand = self.expression(PRECEDENCE["negate"])
        span = (sign.span[0], operand.span[1])
        if sign.text == "+":
            return operand
        return (
            Number(-operand.value, span=span) if isinstance(operand, Number) else self.call("negate", [operand], span)
        )

    def function(self, word: _Token) -> Call:
        name = word.text.lower()
        if name not in FUNCTIONS:
            raise self.error(_unknown_function(word.text), word.span)
        arguments = [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        span, function = self.close(word), FUNCTIONS[name]
        surplus = len(arguments) - function.arguments
        if surplus < 0 or (surplus and not function.takes_more):
            raise self.error(_("Write it like this: {example}").format(example=function.example), span)
        if name == "cut":
            self.check_edges(arguments[1:])
        if name == "part" and arguments[1] not in [Number(position) for position in range(1, 10)]:
            raise self.error(_("Write it like this: {example}").format(example=function.example), arguments[1].span)
        return self.call(name, arguments, span)

    def check_edges(self, edges: list[Node]) -> None:
        previous = float("-inf")
        for edge in edges:
            if not isinstance(edge, Number) or edge.value <= previous:
                raise self.error(_("The ends of the bands must be numbers, from the smallest up."), edge.span)
            previous = edge.value

    def call(self, function: str, arguments: list[Node], span: Span) -> Call:
        node = Call(function, tuple(arguments), span=span)
        if node.depth > MAX_DEPTH:
            raise self.error(_("The formula has too many steps."), span)
        return node

    def take(self, symbol: str) -> _Token | None:
        token = self.tokens[-1]
        return self.tokens.pop() if (token.kind, token.text) == ("symbol", symbol) else None

    def close(self, opening: _Token) -> Span:
        if closing := self.take(")"):
            return opening.span[0], closing.span[1]
        if self.tokens[-1].kind == "end":
            raise self.error(_("The closing {mark} is missing.").format(mark=")"), (opening.span[0], len(self.text)))
        raise self.unexpected(self.tokens[-1])

    def unexpected(self, token: _Token) -> FormulaError:
        if token.kind == "symbol":
            problem = _("“{text}” does not belong here.")
        else:
            problem = _("An operator is missing before “{text}”. A name with spaces goes in [square brackets].")
        return self.error(problem.format(text=token.text), token.span)

    def error(self, problem: str, span: Span) -> FormulaError:
        return FormulaError(problem, self.text, span)


def _unknown_function(name: str) -> str:
    # To R and SAS, log is the natural logarithm. To Excel it has base 10.
    similar = ["ln", "log10"] if name.lower() in ("log", "lg") else get_close_matches(name.lower(), FUNCTIONS, 1)
    if similar:
        return _("There is no function “{name}”. Did you mean: {names}?").format(name=name, names=", ".join(similar))
    return _("There is no function “{name}”. The functions are: {names}.").format(name=name, names=", ".join(FUNCTIONS))
