"""Each predictor's odds ratio, alone and adjusted for the others."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Variable
from ..errors import Refusal
from ..formatting import number
from ..i18n import _
from ..model.fitting import Fit, fit, profiles_of
from ..model.inference import ChiSquare, LogOdds, has_inference, joint_test, log_odds, variance_inflation
from ..model.model import Model
from ..progress import checkpoint, subtask
from ..workflow.recipe import Recipe
from ..workflow.workflow import Workflow
from .contributions import value_text
from .surface import varying


@dataclass(frozen=True)
class Contrast:
    """One row of the table: the odds at `to` against the odds at `start`."""

    start: float
    to: float
    multivariable: LogOdds
    univariable: LogOdds | None
    vif: float


@dataclass(frozen=True)
class Effect:
    variable: Variable
    step: float | None  # set where the effect is a straight line, so that only the difference matters
    contrasts: tuple[Contrast, ...]
    interacts: bool  # then the odds ratio holds with the other predictors at their typical values
    overall: ChiSquare | None  # that the predictor plays no part, where it has several terms
    non_linearity: ChiSquare | None

    def describe(self, contrast: Contrast) -> str:
        if self.step is not None:
            return _("per {step}").format(step=f"{number(self.step)} {self.variable.unit}".strip())
        to, start = (value_text(self.variable, value) for value in (contrast.to, contrast.start))
        return _("{value} vs {reference}").format(value=to, reference=start)


def effects(full: Fit, steps: Mapping[str, float] | None = None) -> list[Effect]:
    """`steps` gives, by name, the rise in a number that its odds ratio is for. A curve compares its quartiles."""
    model = full.model
    model.require_converged()
    inflation, found = variance_inflation(model), []
    for position, variable in enumerate(model.variables):
        checkpoint(position / len(model.variables))
        terms = [term for term in model.design.terms if any(factor.variable == position for factor in term)]
        curved = [term for term in terms if any(factor.variable == position and factor.curved for factor in term)]
        step, pairs = _compared(model, position, bool(curved), (steps or {}).get(variable.name))
        with subtask():
            alone = _univariable(full, position)
            contrasts = []
            for start, to in pairs:
                own = [term for term in terms if len(term) == 1 and (not variable.levels or term[0].index == to)]
                vif = inflation.get(own[0], math.nan) if len(own) == 1 else math.nan
                adjusted = _log_odds(full, position, start, to) if own else LogOdds(math.nan)
                crude = _log_odds(alone, 0, start, to) if alone else None
                contrasts.append(Contrast(start, to, adjusted, crude, vif))
        overall = joint_test(model, terms) if len(terms) > 1 else None
        interacts = any(len(term) > 1 for term in terms)
        found.append(Effect(variable, step, tuple(contrasts), interacts, overall, joint_test(model, curved)))
    return found


def usual_step(model: Model, position: int) -> float:
    """One unit, unless the number's whole range is less than that: then a power of ten within it."""
    extent = float(model.training_range.high[position] - model.training_range.low[position])
    return 1 if extent >= 1 else 10.0 ** math.floor(math.log10(extent / 2))


def _compared(
    model: Model, position: int, curved: bool, step: float | None
) -> tuple[float | None, list[tuple[float, float]]]:
    training_range, levels = model.training_range, model.variables[position].levels
    if levels:
        return None, [(0, level) for level in range(1, len(levels))]
    if step is not None and not 0 < step < math.inf:
        raise Refusal(_("The step for an odds ratio must be above zero."))
    if not curved and (step or not training_range.two_valued[position]):
        start, rise = float(training_range.typical[position]), step or usual_step(model, position)
        return rise, [(start, start + rise)]
    low, high = float(training_range.lower_quartile[position]), float(training_range.upper_quartile[position])
    return None, [
        (low, high) if low < high else (float(training_range.low[position]), float(training_range.high[position]))
    ]


def _univariable(full: Fit, position: int) -> Fit | None:
    """On the same patients, with no penalty but Firth's, and with the predictor's spline if it has one."""
    recipe = full.model.recipe
    alone = replace(
        Recipe(splines=recipe.splines, knots=recipe.knots), penalty="firth" if recipe.penalty == "firth" else "none"
    )
    try:
        return fit(full.cohort.with_predictors([position]), Workflow(alone), profiles=False)
    except Refusal:
        return None


def _log_odds(found: Fit, position: int, start: float, to: float) -> LogOdds:
    model = found.model
    ends = model.design.encode(
        varying(model.variables, model.training_range.typical, {position: np.array([start, to])})
    )
    contrast: Floats = ends[:, 1] - ends[:, 0]
    if model.training.method != "firth" or found.cohort.clustered or not has_inference(model) or not contrast.any():
        return log_odds(model, contrast)
    # Where the contrast is a multiple of one coefficient, the fit has already profiled it.
    for row, profile in zip(model.design.to_own_units()[1], model.training.profiles, strict=False):
        multiple = float(contrast @ row / (row @ row))
        if np.abs(contrast - multiple * row).max() < 1e-9 * np.abs(contrast).max():
            return log_odds(model, row, profile, multiple)
    return log_odds(model, contrast, profiles_of(found.estimate, model.covariance, contrast[None])[0])
