"""The model written out, so that a reader can reproduce its answers."""

from dataclasses import dataclass

import numpy as np

from ..design.terms import SUPERSCRIPTS, Factor, term_name
from ..formulas.naming import titled_by
from ..i18n import _
from ..model.model import Model

EXACT_DIGITS = 10


@dataclass(frozen=True)
class Equation:
    summands: tuple[str, ...]  # the intercept, then each term behind its sign
    notes: tuple[str, ...]  # how to get the probability, and what the symbols mean

    @property
    def line(self) -> str:
        return "logit = " + " ".join(self.summands)

    @property
    def lines(self) -> list[str]:
        """For a page: a summand on each line, then the notes."""
        return [f"logit = {self.summands[0]}", *self.summands[1:], *self.notes]

    @property
    def text(self) -> str:
        return "\n".join([self.line, *self.notes])


def equation(model: Model, digits: int = EXACT_DIGITS) -> Equation:
    """Polynomials stay centred: multiplied out, their terms can cancel beyond any printed precision."""
    design, variables = model.design, model.variables
    # Values far from zero for their spread, such as years, cancel against the intercept and cost digits.
    if ranges := model.ranges:
        offset = np.abs(ranges.low) / np.maximum(ranges.high - ranges.low, 1e-300)
        digits = min(digits + int(np.log10(max(offset.max(), 1))), 17)
    centred = any(factor.kind == "power" and factor.index > 1 for term in design.terms for factor in term)
    terms, change = (design.terms, design.to_expanded()) if centred else design.to_own_units()

    def plain(value: float) -> str:
        return f"{value:z.{digits}g}".replace("-", "−")

    def signed(value: float) -> str:
        return f"{'−' if value < 0 else '+'} {plain(abs(value))}"

    def symbol(factor: Factor, centre: float) -> str:
        variable = variables[factor.variable]
        if factor.kind == "level":
            return f"[{variable.title} = {variable.levels[factor.index]}]"
        if factor.kind == "spline" or not centre:
            return term_name((factor,), variables)
        power = str(factor.index).translate(SUPERSCRIPTS) if factor.index > 1 else ""
        return f"({variable.title} {signed(-centre)}){power}"

    values = (change @ model.theta).tolist()
    summands = [plain(values[0])]
    for row, term in enumerate(terms[1:], 1):
        value, symbols = values[row], []
        for factor in term:
            scaled = centred and design.products[row]
            symbols.append(symbol(factor, design.centre[factor.variable] if scaled else 0))
            if scaled:
                value /= design.scale[factor.variable] ** (factor.index if factor.kind == "power" else 1)
        if value:
            summands.append(" × ".join([signed(value), *symbols]))

    notes = [_("probability = 1 / (1 + exp(−logit))")]
    factors = dict.fromkeys(factor for term in terms for factor in term)
    if any(factor.kind == "level" for factor in factors):
        notes.append(_("A statement in square brackets counts 1 when it is true, and 0 when it is not."))
    for factor in (pieces := [factor for factor in factors if factor.kind == "spline"]):
        knots, name = design.knots[factor.variable], variables[factor.variable].title
        own, before_last, last = knots[factor.index], knots[-2], knots[-1]
        first, second, third = (f"({name} {signed(-knot)})₊³" for knot in (own, before_last, last))
        gap = last - before_last
        notes.append(
            f"{symbol(factor, 0)} = ({first} {signed((own - last) / gap)} × {second} "
            f"{signed((before_last - own) / gap)} × {third}) / {plain((last - knots[0]) ** 2)}"
        )
    if pieces:
        notes.append(_("(x)₊ is x when x is above zero, and otherwise 0."))
    for position, variable in enumerate(variables):
        if variable.formula not in ("", variable.title) and position not in model.idle:
            notes.append(f"{variable.title} = {titled_by(variable.formula, model.inputs)}")
    return Equation(tuple(summands), tuple(notes))
