"""Fitting a model to a cohort."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..design.learning import Learnt, learn_design
from ..design.terms import Term, plan_terms, term_name
from ..errors import Refusal
from ..i18n import _
from ..parallel import sharing_threads
from ..progress import checkpoint
from ..solvers.firth import SeveralPeaks, penalised_ratio, profile
from .estimation import Estimate, estimate
from .inference import Z
from .model import Model, Profile, Separation, Training
from .recipe import Recipe
from .trace import Trace
from .training_range import describe_range

# While one standard error moves no patient's logit by this much, the likelihood is as good as quadratic.
NEARLY_QUADRATIC = 0.1
MOST_INFLATION = 1e13  # of a variance by the other terms; beyond it fewer than three digits survive rounding
LARGEST_RAW_TERM = 1e60


@dataclass(frozen=True, eq=False)
class Fit:
    """A model together with the patients it came from. `cohort` has just the predictors that the model uses."""

    model: Model
    cohort: Cohort
    estimate: Estimate

    def logits(self) -> Floats:
        return self.estimate.objective.matrix.times(self.model.theta)


@sharing_threads()
def fit(cohort: Cohort, recipe: Recipe, trace: Trace | None = None, profiles: bool = True) -> Fit:
    """`profiles=False` skips Firth's slow profile intervals, for a caller that will not read them."""
    cohort, learnt, constant, collinear = _usable(cohort, recipe)
    domain = describe_range(cohort)
    if trace:
        trace.variables = cohort.variables
    found = estimate(cohort, learnt, recipe, trace)
    objective, rows = found.objective, len(cohort)

    cost, information = float(found.solution.cost[0]), found.solution.hessian[0] * rows
    if found.method == "firth":
        cost = float(objective.evaluate(found.theta[None]).cost[0])
        information = np.asarray(objective.evaluate(found.solution.theta, curvature=True).hessian)[0] * rows
    slopes = found.theta[1:]
    penalty = objective.ridge / 2 * float(slopes @ slopes) + objective.lasso * float(np.abs(slopes).sum())
    covariance = _covariance(information, objective.ridge or min(objective.lasso**2 / 2, 1), found.converged)
    freedom = float((covariance * information).sum()) if objective.ridge else 1 + int(np.count_nonzero(slopes))
    if trace:
        trace.finish(found.solution.iterations, cost, found.theta)

    training = Training(
        method=found.method,
        strength=objective.ridge or objective.lasso,
        converged=found.converged,
        iterations=found.solution.iterations,
        cost=cost,
        rows=rows,
        events=cohort.events,
        exclusions=cohort.exclusions,
        log_likelihood=penalty - rows * cost,
        freedom=freedom if recipe.penalised else len(found.theta),
        constant=constant,
        collinear=collinear,
        separation=Separation(found.separation, _lone_causes(cohort)) if found.separation else None,
        safe_alpha=found.safe_alpha,
        several_peaks=found.several_peaks,
    )
    if found.method == "firth" and found.converged and profiles and not found.several_peaks:
        training = _with_profiles(training, found, covariance)
    model = Model(cohort.outcome, cohort.variables, recipe, training, found.design, found.theta, covariance, domain)
    objective.matrix.rest()
    return Fit(model, cohort, found)


def profile_of(found: Estimate, covariance: Floats, contrast: Floats) -> Profile | None:
    """Firth's interval for contrast·θ, or None where Wald's is the same for all practical purposes."""
    try:
        return _profile(found, covariance, contrast)
    except SeveralPeaks:
        return Profile(None, None, None)


def _with_profiles(training: Training, found: Estimate, covariance: Floats) -> Training:
    contrasts, limits = found.design.to_own_units()[1][1:], []
    try:
        for done, contrast in enumerate(contrasts):
            checkpoint(done / len(contrasts))
            limits.append(_profile(found, covariance, contrast))
        ratio = penalised_ratio(found.objective, found.solution)
    except SeveralPeaks:
        return replace(training, several_peaks=True)
    return replace(training, profiles=(None, *limits), penalised_ratio=ratio)


def _profile(found: Estimate, covariance: Floats, contrast: Floats) -> Profile | None:
    spread = covariance @ contrast
    one_error = spread / math.sqrt(contrast @ spread)
    if np.abs(found.objective.matrix.times(one_error)).max() < NEARLY_QUADRATIC:
        return None
    limits = profile(found.objective, found.solution, contrast, Z)
    return Profile(*(value if math.isfinite(value) else None for value in limits))


def _usable(cohort: Cohort, recipe: Recipe) -> tuple[Cohort, Learnt, tuple[str, ...], tuple[str, ...]]:
    """The cohort without the columns that add nothing, its design, and the names of all that was set aside."""
    if not cohort.variables:
        raise Refusal(_("No predictor varies from patient to patient, so there is nothing to learn from."))
    terms, knots = plan_terms(cohort, recipe.degree, recipe.splines, recipe.interactions)
    if len(terms) > len(cohort) and not recipe.penalised:
        raise Refusal(
            _(
                "{terms:,} terms cannot be estimated from {rows:,} patients. "
                "Choose fewer predictors, or a ridge or lasso penalty."
            ).format(terms=len(terms) - 1, rows=len(cohort))
        )
    try:
        with np.errstate(over="raise", invalid="raise"):
            if not recipe.standardize and _largest_raw_term(cohort, recipe) > LARGEST_RAW_TERM:
                raise FloatingPointError
            learnt = learn_design(cohort, terms, knots, recipe.penalised)
    except FloatingPointError:
        largest = int(np.argmax([np.abs(column).max() for column in cohort.columns]))
        message = _("“{name}” holds numbers too large to compute with.")
        raise Refusal(message.format(name=cohort.variables[largest].title)) from None

    used = {term[0].variable for term in learnt.matrix.design.terms if len(term) == 1 and not term[0].curved}
    if len(used) == len(cohort.variables):

        def names(dropped: tuple[Term, ...]) -> tuple[str, ...]:
            return tuple(term_name(term, cohort.variables) for term in dropped)

        return cohort, learnt, names(learnt.constant), names(learnt.collinear)
    copies = {term[0].variable for term in learnt.collinear if len(term) == 1 and not term[0].curved}
    unused = [(position, variable.title) for position, variable in enumerate(cohort.variables) if position not in used]
    cohort, learnt, constant, collinear = _usable(with_predictors(cohort, sorted(used)), recipe)
    constant = (*(title for position, title in unused if position not in copies), *constant)
    return cohort, learnt, constant, (*(title for position, title in unused if position in copies), *collinear)


def _largest_raw_term(cohort: Cohort, recipe: Recipe) -> float:
    return float(max(np.abs(column, dtype=float).max() for column in cohort.columns) ** max(recipe.degree, 2))


def with_predictors(cohort: Cohort, positions: list[int]) -> Cohort:
    variables = tuple(cohort.variables[position] for position in positions)
    return replace(cohort, variables=variables, columns=tuple(cohort.columns[position] for position in positions))


def _covariance(information: Floats, prior_precision: float, converged: bool) -> Floats:
    """The inverse information, with a penalty counted as a prior. Short of the optimum it means nothing."""
    if not converged:
        return np.full_like(information, np.nan)
    precision = information + prior_precision * np.diag(np.minimum(np.arange(len(information)), 1))
    scale = np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    with suppress(np.linalg.LinAlgError):
        whiten = np.linalg.inv(np.linalg.cholesky(precision / scale))
        inflation = whiten.T @ whiten
        if inflation.max() < MOST_INFLATION:
            return np.asarray(inflation / scale)
    raise Refusal(
        _(
            "The terms of this model are so nearly dependent that rounding would spoil its intervals. "
            "Choose fewer terms or a ridge penalty, keep standardising on, and check for extreme values."
        )
    )


def _lone_causes(cohort: Cohort) -> tuple[str, ...]:
    causes = []
    for variable, column in zip(cohort.variables, cohort.columns, strict=True):
        checkpoint()
        cases, controls = column[cohort.diseased], column[~cohort.diseased]
        if variable.levels:
            with_disease, without = (
                np.bincount(group, minlength=len(variable.levels)) > 0 for group in (cases, controls)
            )
            causes += [
                f"{variable.title}: {variable.levels[level]}" for level in np.flatnonzero(with_disease != without)
            ]
        elif cases.min() >= controls.max() or cases.max() <= controls.min():
            causes.append(variable.title)
    return tuple(causes)
