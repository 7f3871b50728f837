"""A published model as it was understood, to be read against the paper."""

import math

from ..formatting import UNDEFINED, listed, number, ratio
from ..i18n import _
from ..model.model import Model
from ..model.prediction import span_text
from .readouts import Readout

LARGEST_POWER = 700  # of e, in a float


def terms_table(model: Model) -> Readout:
    rows = [(_("Intercept"), number(model.theta[0], 6), UNDEFINED)]
    for (factor,), coefficient in zip(model.design.terms[1:], model.theta[1:].tolist(), strict=True):
        variable = model.variables[factor.variable]
        name = variable.caption
        if variable.levels:
            words = _("{name}: {level} against {reference}")
            name = words.format(name=name, level=variable.levels[factor.index], reference=variable.levels[0])
        rows.append((name, number(coefficient, 6), ratio(math.exp(min(coefficient, LARGEST_POWER)))))
    return Readout(_("As it was read"), (_("Term"), _("Coefficient"), _("Odds ratio")), tuple(rows))


def inputs_table(model: Model) -> Readout:
    rows = tuple(
        (field.caption, span_text(field, field.span) if field.span else listed(field.levels) or _("any number"))
        for field in model.inputs
    )
    return Readout(_("Inputs"), (_("Input"), _("Values")), rows, ranges_advice(model), labels=2)


def ranges_advice(model: Model) -> str:
    if all(field.span or field.levels for field in model.inputs):
        return ""
    return _("Give each number its range: without one, a slip of unit goes unnoticed and there is no nomogram.")
