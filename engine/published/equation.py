"""A printed equation, read as an intercept and terms with their coefficients."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import Refusal
from ..formulas.interpreter import interpret, numbers
from ..formulas.parsing import parse
from ..formulas.syntax import (
    COMPARISONS,
    PRECEDENCE,
    Call,
    FormulaError,
    Node,
    Number,
    names_in,
    substitute,
    unparse,
)
from ..i18n import _
from ..table.names import name_key
from ..table.numbers import format_number
from .notation import Notes, as_formula, plain_signs

Term = tuple[float, Node]  # a coefficient, and what it multiplies

# Left sides, without spaces, hyphens or capitals.
_LOGIT = re.compile(
    r"logit(?![(\[]?1).*|(?:ln|log)\(?odds.*|(?:ln|log)[(\[]p/[(\[]?1p[)\]]+|lp|linearpredictor|[线線]性[预預][测測][值子]"
)
_PROBABILITY = re.compile(r"(?:p|pr|prob|probability|risk|predicted(?:probability|risk)|.{0,4}[概機]率p?)(?:\(.*\))?")
_SIDES = re.compile(r"((?:[^=()<>!]|\((?:[^()]|\([^()]*\))*\))+?)=(?!=)(.*)", re.DOTALL)
_DEFINITION = re.compile(r"(?:[,;\n。]|\bwhere\b|其中|式中)[\s,:]*([A-Za-z]+)\s*=(?=\s*-?\s*\(?[0-9.]+\s*[-+*])")


@dataclass(frozen=True)
class Equation:
    intercept: float
    terms: tuple[Term, ...]
    notes: Notes

    def __post_init__(self) -> None:
        if not any(coefficient for coefficient, _node in self.terms):
            raise Refusal(_("The model has no predictor."))
        seen: set[Node] = set()
        for _coefficient, node in self.terms:
            if node in seen:
                raise Refusal(_("“{term}” is given twice.").format(term=unparse(node)))
            seen.add(node)
        spellings: dict[str, str] = {}
        for name in self.names:
            if (first := spellings.setdefault(name_key(name), name)) != name:
                raise Refusal(
                    _("“{first}” and “{second}” look like one name. Spell them alike.").format(first=first, second=name)
                )

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for _coefficient, node in self.terms for name in names_in(node)))

    @property
    def text(self) -> str:
        """The logit, as a formula."""
        terms = (
            f"{'-' if coefficient < 0 else '+'} {unparse(Call('*', (Number(abs(coefficient)), node)))}"
            for coefficient, node in self.terms
        )
        return " ".join([format_number(self.intercept), *terms])


def read_equation(printed: str) -> Equation:
    notes = Notes()
    summands = list(_summands(_logit(plain_signs(printed).strip().rstrip(".。;"), notes), 1))
    constants = [sign * _constant(node) for sign, node in summands if not names_in(node)]
    terms = tuple(_term(sign, node) for sign, node in summands if names_in(node))
    if len(constants) > 1:
        message = _("Only the intercept may stand alone, but these numbers multiply nothing: {numbers}.")
        raise Refusal(message.format(numbers=", ".join(map(format_number, constants))))
    if not constants:
        raise Refusal(no_intercept())
    return Equation(constants[0], terms, notes)


def no_intercept() -> str:
    return _("The intercept (constant) is missing, and no risk can be worked out without it. If it is zero, write 0.")


def read_expression(printed: str, notes: Notes) -> Node:
    try:
        return parse(as_formula(printed, notes)).tree
    except FormulaError as fault:
        start, end = fault.span
        near = fault.formula[max(start - 15, 0) : end + 15][:80].strip()
        raise Refusal(_("Near “{text}”: {problem}").format(text=near, problem=fault.problem)) from None


def _logit(text: str, notes: Notes) -> Node:
    sides = _SIDES.fullmatch(text)
    if not sides or re.search(r"[*+]|^\s*-?\s*[0-9.]", sides[1]):
        tree = read_expression(_with_exp(text), notes)
        return _inside_logistic(tree) or tree
    left, right = re.sub(r"[\s-]", "", sides[1]).casefold(), sides[2]
    if _LOGIT.fullmatch(left):
        return _logit(right.strip(), notes)  # it may go on: logit(P) = ln[P/(1-P)] = …
    if _PROBABILITY.fullmatch(left):
        right, *definition = _DEFINITION.split(right, maxsplit=1)
        right = _with_exp(right.rstrip(" ,;\n"))
        if definition:
            right = re.sub(rf"\be\^?(-?{definition[0]})\b", r"exp(\1)", right)  # a superscript is lost in pasting
        if inside := _inside_logistic(read_expression(right, notes)):
            if not definition:
                return inside
            symbol, meaning = definition[0].lower(), read_expression(definition[1], notes)
            if [name.lower() for name in names_in(inside)] == [symbol]:
                return substitute(inside, lambda _name: meaning)
    message = _("“{left} =” does not say that the sum is the log odds. If it is, begin with “logit =”.")
    raise Refusal(message.format(left=sides[1].strip()))


def _with_exp(text: str) -> str:
    text = re.sub(r"\be\s*\^\s*(-?\s*[A-Za-z]+)\b", r"exp(\1)", text)
    text = re.sub(r"\be\s*\^\s*(?=[(\[])", "exp", text)
    return re.sub(r"\be\s*\^\s*-\s*(?=[(\[])", "1/exp", text)


def _inside_logistic(node: Node) -> Node | None:
    """The x of 1 / (1 + exp(-x)) or of exp(x) / (1 + exp(x))."""
    match node:
        case Call("/", (top, Call("+", (Number(1), odds) | (odds, Number(1))))):
            match odds:
                case Call("exp", (power,)) if top == odds:
                    return power
                case Call("exp", (power,)) if top == Number(1):
                    return Call("negate", (power,))
                case Call("/", (Number(1), Call("exp", (power,)))) if top == Number(1):
                    return power
    return None


def _summands(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    match node:
        case Call("+" | "-" as operator, (left, right)):
            yield from _summands(left, sign)
            yield from _summands(right, sign if operator == "+" else -sign)
        case Call("negate", (inner,)):
            yield from _summands(inner, -sign)
        case _:
            yield sign, node


def _term(sign: int, node: Node) -> Term:
    coefficient, rest = _factored(node)
    operator = node.function if isinstance(node, Call) else ""
    if operator in COMPARISONS or PRECEDENCE.get(operator, 9) < PRECEDENCE["="]:
        raise Refusal(_("Put each test in its own brackets after its coefficient, as in 0.9 × (age ≥ 65)."))
    if rest == node and operator not in ("/", "if"):
        raise Refusal(_("“{term}” has no coefficient. If it is 1, write 1 × {term}.").format(term=unparse(node)))
    return sign * coefficient, rest


def _factored(node: Node) -> Term:
    """A product's numbers, and the rest of it."""
    match node:
        case Call("*", (number, rest)) if not names_in(number):
            coefficient, rest = _factored(rest)
            return _constant(number) * coefficient, rest
        case Call("*", (rest, number)) if not names_in(number):
            return _factored(Call("*", (number, rest)))
        case Call("*" | "/" as operator, (left, right)) if names_in(left):
            coefficient, rest = _factored(left)
            return coefficient, Call(operator, (rest, right))
    return 1, node


def _constant(node: Node) -> float:
    if not math.isfinite(value := float(numbers(interpret(node, {}, 1))[0])):
        raise Refusal(_("“{text}” is not a number.").format(text=unparse(node)))
    return value
