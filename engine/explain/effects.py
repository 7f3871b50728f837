"""Each predictor's odds ratio, alone and adjusted for the others."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Variable
from ..cohort.gaps import gaps_of
from ..errors import Refusal
from ..formatting import number
from ..i18n import _
from ..model.fitting import Fit, fit_subset, profiles_of
from ..model.inference import ChiSquare, LogOdds, has_inference, joint_test, log_odds, variance_inflation
from ..model.training_range import TrainingRange, describe_range
from ..progress import checkpoint, subtask
from ..workflow.copies import redundant_numbers
from ..workflow.recipe import Recipe
from .contributions import value_text
from .crude import level_odds
from .surface import Surface

UNKNOWN = LogOdds(math.nan)


@dataclass(frozen=True)
class Stratum:
    """An odds ratio among patients with one value of a predictor that it interacts with."""

    partner: Variable
    value: float
    odds: LogOdds

    @property
    def text(self) -> str:
        return f"{self.partner.title} = {value_text(self.partner, self.value)}"


@dataclass(frozen=True)
class Contrast:
    """One row of the table: the odds at `to` against the odds at `start`."""

    start: float
    to: float
    multivariable: LogOdds = UNKNOWN  # with the other predictors at their typical values
    univariable: LogOdds | None = None
    vif: float = math.nan
    within: tuple[Stratum, ...] = ()


@dataclass(frozen=True)
class Effect:
    variable: Variable
    step: float | None  # set where the effect is a straight line, so that only the difference matters
    contrasts: tuple[Contrast, ...]
    firth_alone: bool = False  # the univariable figures are Firth's
    in_model: bool = False
    partners: int = 0  # the predictors that it interacts with
    overall: ChiSquare | None = None  # that the predictor plays no part, where it has several terms
    non_linearity: ChiSquare | None = None

    @property
    def at_typical(self) -> bool:
        """Whether its odds ratios hold only with some other predictor at its typical value."""
        return self.partners > bool(self.contrasts and self.contrasts[0].within)

    def describe(self, contrast: Contrast) -> str:
        if self.step is not None:
            return _("per {step}").format(step=f"{number(self.step)} {self.variable.unit}".strip())
        to, start = (value_text(self.variable, value) for value in (contrast.to, contrast.start))
        return _("{value} vs {reference}").format(value=to, reference=start)


def effects(full: Fit, steps: Mapping[str, float] | None = None) -> list[Effect]:
    """`steps` gives, by name, the rise in a number that its odds ratio is for. A curve compares its quartiles."""
    full.model.require_converged()
    odds, result = OddsRatios(full), []
    for position in range(len(full.model.variables)):
        checkpoint(position / len(full.model.variables))
        with subtask():
            result.append(_with_univariable(odds.effect(position, steps or {}), full, position))
    return result


def dropped_effects(full: Fit, steps: Mapping[str, float]) -> dict[int, Effect]:
    """The univariable odds ratios of the candidates that are not in the model, by their positions among them."""
    candidates, workflow, redundant = full.candidates, full.workflow, redundant_numbers(full.candidates)
    useful = [position for position in range(len(candidates.variables)) if position not in redundant]
    dropped = [place for place, position in enumerate(useful) if position not in full.lessons.positions]
    if not dropped:
        return {}
    # The fit keeps only its own predictors' imputations. The same seed gives every candidate's again.
    completions = workflow.gaps.learn(candidates.with_predictors(useful), workflow.recipe).with_predictors(dropped)
    source, result = replace(full, lessons=replace(full.lessons, completions=completions)), {}
    ranges = describe_range(completions[0])
    for position, variable in enumerate(completions.observed.variables):
        checkpoint(position / len(dropped))
        if ranges.low[position] < ranges.high[position]:
            curved = variable.name in workflow.recipe.splines
            with subtask():
                effect = _compared(variable, ranges, position, curved, steps.get(variable.name))
                result[useful[dropped[position]]] = _with_univariable(effect, source, position)
    return result


def usual_step(ranges: TrainingRange, position: int) -> float:
    """One unit, unless the number's whole range is less than that: then a power of ten within it."""
    extent = float(ranges.high[position] - ranges.low[position])
    return 1 if extent >= 1 else 10.0 ** math.floor(math.log10(extent / 2))


class OddsRatios:
    """Of one fit."""

    def __init__(self, fitted: Fit) -> None:
        self.fit, self.model, self.surface = fitted, fitted.model, Surface(fitted.model)
        self._inflation = variance_inflation(self.model)

    def effect(self, position: int, steps: Mapping[str, float]) -> Effect:
        """Without its univariable figures."""
        model, surface, variable = self.model, self.surface, self.model.variables[position]
        terms = [model.design.terms[row] for row in surface.rows[position]]
        curved = [model.design.terms[row] for row in surface.curved_rows(position)]
        effect = _compared(variable, model.training_range, position, bool(curved), steps.get(variable.name))
        strata = [
            [Stratum(model.variables[partner], value, odds) for odds in self._within(position, effect, partner, value)]
            for partner in surface.partners(position)
            for value in self._strata(position, partner)
        ]
        alone = [term for term in terms if len(term) == 1]
        own = {term[0].index: term for term in alone} if variable.levels or len(alone) == 1 else {}
        contrasts = []
        for row, (contrast, odds) in enumerate(zip(effect.contrasts, self.between(position, effect), strict=True)):
            term = own.get(int(contrast.to) if variable.levels else 1)
            if term or not variable.levels:  # a level that repeats another predictor has no term
                vif = self._inflation.get(term or (), math.nan)
                contrast = replace(contrast, multivariable=odds, vif=vif)
                contrast = replace(contrast, within=tuple(stratum[row] for stratum in strata))
            contrasts.append(contrast)
        return replace(
            effect,
            contrasts=tuple(contrasts),
            in_model=True,
            partners=len(surface.partners(position)),
            overall=joint_test(model, terms) if len(terms) > 1 else None,
            non_linearity=joint_test(model, curved),
        )

    def between(self, position: int, effect: Effect, others: Mapping[int, float] | None = None) -> list[LogOdds]:
        """For each of the effect's contrasts."""
        model, values = self.model, np.array([contrast.to for contrast in effect.contrasts], dtype=float)
        contrasts = self.surface.contrasts(position, effect.contrasts[0].start, values, others)
        by_wald = self.fit.cohort.clustered or model.training.pooling or not has_inference(model)
        if by_wald or model.training.method != "firth":
            return [log_odds(model, contrast) for contrast in contrasts]
        odds = [self._already_profiled(contrast) for contrast in contrasts]
        if rest := [row for row, each in enumerate(odds) if each is None]:
            profiles = profiles_of(self.fit.estimate, model.require_covariance(), contrasts[rest])
            for row, profile in zip(rest, profiles, strict=True):
                odds[row] = log_odds(model, contrasts[row], profile)
        return [each or UNKNOWN for each in odds]

    @cached_property
    def _coefficients(self) -> Floats:
        return self.model.design.to_own_units()[1]

    def _already_profiled(self, contrast: Floats) -> LogOdds | None:
        """The fit has profiled each coefficient, and so each multiple of one."""
        if not contrast.any():
            return UNKNOWN
        for row in np.flatnonzero(contrast) if self.model.training.profiles else ():
            coefficient = self._coefficients[row]
            multiple = float(contrast @ coefficient / (coefficient @ coefficient))
            if np.abs(contrast - multiple * coefficient).max() < 1e-9 * np.abs(contrast).max():
                return log_odds(self.model, coefficient, self.model.training.profiles[row], multiple)
        return None

    def _strata(self, position: int, partner: int) -> list[float]:
        """A partner's levels, or a number's quartiles. The cross terms of a polynomial have none."""
        variables, ranges = self.model.variables, self.model.training_range
        if {variables[position].name, variables[partner].name} not in map(set, self.model.recipe.interactions):
            return []
        if levels := variables[partner].levels:
            return list(range(len(levels)))
        if ranges.two_valued[partner]:
            return [float(ranges.low[partner]), float(ranges.high[partner])]
        return sorted({float(at[partner]) for at in (ranges.lower_quartile, ranges.typical, ranges.upper_quartile)})

    def _within(self, position: int, effect: Effect, partner: int, value: float) -> list[LogOdds]:
        """Where a level holds no patients to compare, the model would repeat another level's odds ratio."""
        odds, columns = self.between(position, effect, {partner: value}), self.fit.cohort.columns
        if not (self.model.variables[partner].levels or self.model.training_range.two_valued[partner]):
            return odds
        return where_comparable(effect, odds, columns[position][columns[partner] == value])


def where_comparable(effect: Effect, odds: list[LogOdds], column: Values) -> list[LogOdds]:
    """The effect's odds ratios, less those that compare values which `column` does not hold."""
    seen = np.unique(column[~gaps_of(column)])
    if not effect.variable.levels:
        return odds if len(seen) > 1 else [UNKNOWN]
    pairs = zip(effect.contrasts, odds, strict=True)
    return [each if contrast.start in seen and contrast.to in seen else UNKNOWN for contrast, each in pairs]


def _compared(variable: Variable, ranges: TrainingRange, position: int, curved: bool, step: float | None) -> Effect:
    """Which values are compared, with no figures yet."""
    if variable.levels:
        return Effect(variable, None, tuple(Contrast(0, level) for level in range(1, len(variable.levels))))
    if step is not None and not 0 < step < math.inf:
        raise Refusal(_("The step for an odds ratio must be above zero."))
    if not curved and (step or not ranges.two_valued[position]):
        start, rise = float(ranges.typical[position]), step or usual_step(ranges, position)
        return Effect(variable, rise, (Contrast(start, start + rise),))
    low, high = float(ranges.lower_quartile[position]), float(ranges.upper_quartile[position])
    if low == high:
        low, high = float(ranges.low[position]), float(ranges.high[position])
    return Effect(variable, None, (Contrast(low, high),))


def _with_univariable(effect: Effect, full: Fit, position: int) -> Effect:
    """On the same patients, with no penalty but Firth's, and with the predictor's spline if it has one."""
    recipe, cohort = full.model.recipe, full.completions.observed
    firth = recipe.penalty == "firth"
    if effect.variable.levels and not cohort.clustered and cohort.columns[position].min() >= 0:
        odds, firth = level_odds(cohort.columns[position], cohort.diseased, len(effect.variable.levels), firth)
    else:
        plain = Recipe(splines=recipe.splines, knots=recipe.knots, penalty="firth" if firth else "none")
        try:
            alone = fit_subset(full, [position], plain)
        except Refusal:
            return effect
        odds, firth = OddsRatios(alone).between(0, effect), alone.model.training.method == "firth"
    contrasts = (replace(contrast, univariable=each) for contrast, each in zip(effect.contrasts, odds, strict=True))
    return replace(effect, contrasts=tuple(contrasts), firth_alone=firth)
