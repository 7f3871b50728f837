"""Fitting a model to a cohort."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..design.terms import plan_terms
from ..errors import Refusal
from ..i18n import _
from ..parallel import sharing_threads
from ..progress import checkpoint
from ..ranking import Ranking
from ..solvers.firth import penalised_ratio
from ..solvers.objective import sigmoid
from ..solvers.profiles import SeveralPeaks, profiles
from ..solvers.steps import positive_inverse
from ..workflow.cutoff import CutoffRule
from ..workflow.estimation import Estimate
from ..workflow.expansion import refusing_overflow
from ..workflow.folds import patients_of
from ..workflow.recipe import Recipe
from ..workflow.trace import Trace
from ..workflow.workflow import Lessons, Workflow
from .inference import Z
from .model import Model, Profile, Separation, Training
from .training_range import describe_range

# While one standard error moves no patient's logit by this much, the likelihood is as good as quadratic.
NEARLY_QUADRATIC = 0.1
MOST_INFLATION = 1e13  # of a variance by the other terms; beyond it fewer than three digits survive rounding


@dataclass(frozen=True, eq=False)
class Fit:
    """A model together with the patients it came from."""

    model: Model
    candidates: Cohort  # what the workflow was given
    lessons: Lessons

    @property
    def workflow(self) -> Workflow:
        return self.model.training.workflow

    @property
    def cohort(self) -> Cohort:
        """With just the predictors that the model uses."""
        return self.lessons.expansion.cohort

    @property
    def estimate(self) -> Estimate:
        return self.lessons.estimate

    def logits(self) -> Floats:
        return self.estimate.objective.matrix.times(self.model.theta)


@sharing_threads()
def fit(candidates: Cohort, workflow: Workflow, trace: Trace | None = None, profiles: bool = True) -> Fit:
    """`profiles=False` skips Firth's slow profile intervals, for a caller that will not read them."""
    with refusing_overflow(candidates):
        training_range = describe_range(candidates)  # first, since it refuses values that would spoil the fit
    lessons, recipe = workflow.learn(candidates, trace), workflow.recipe
    cohort, estimate = lessons.expansion.cohort, lessons.estimate
    if len(cohort.variables) < len(candidates.variables):
        training_range = describe_range(cohort)
    objective, rows = estimate.objective, len(cohort)

    cost, information = float(estimate.solution.cost[0]), estimate.solution.hessian[0] * rows
    if estimate.method == "firth":
        cost = float(objective.evaluate(estimate.theta[None]).cost[0])
        information = np.asarray(objective.evaluate(estimate.solution.theta, curvature=True).hessian)[0] * rows
    slopes = estimate.theta[1:]
    penalty = objective.ridge / 2 * float(slopes @ slopes) + objective.lasso * float(np.abs(slopes).sum())
    covariance = _covariance(information, objective.ridge or min(objective.lasso**2 / 2, 1), estimate.converged)
    freedom = float((covariance * information).sum()) if objective.ridge else 1 + int(np.count_nonzero(slopes))
    if cohort.clustered and estimate.converged:
        covariance = _cluster_robust(covariance, estimate, cohort)
    if trace:
        trace.finish(estimate.solution.iterations, cost, estimate.theta)

    training = Training(
        workflow=workflow,
        method=estimate.method,
        strength=objective.ridge or objective.lasso,
        converged=estimate.converged,
        iterations=estimate.solution.iterations,
        cost=cost,
        rows=rows,
        events=cohort.events,
        exclusions=replace(cohort.exclusions, flow=()),  # a rule may name a patient
        log_likelihood=penalty - rows * cost,
        freedom=freedom if recipe.penalised else len(estimate.theta),
        patients=cohort.patient_count,
        candidate_terms=_candidate_terms(candidates, recipe) if lessons.stages else len(slopes),
        constant=lessons.expansion.constant,
        collinear=lessons.expansion.collinear,
        separation=Separation(estimate.separation, _lone_causes(cohort)) if estimate.separation else None,
        safe_alpha=estimate.safe_alpha,
        ending=estimate.ending,
        several_peaks=estimate.several_peaks,
    )
    if (
        estimate.method == "firth"
        and estimate.converged
        and profiles
        and not (estimate.several_peaks or cohort.clustered)
    ):
        training = _with_profiles(training, estimate, covariance)
    model = Model(
        cohort.outcome, cohort.variables, training, estimate.design, estimate.theta, covariance, training_range
    )
    objective.matrix.rest()
    return with_cutoff(Fit(model, candidates, lessons), workflow.cutoff)


def with_cutoff(fitted: Fit, rule: CutoffRule) -> Fit:
    """The workflow's last step. Validated figures belong to the old cut-off, so the model loses them."""
    cohort, training = fitted.cohort, fitted.model.training
    if rule.needs_risks:
        cutoff = float(rule.learn(Ranking(fitted.logits()[None], cohort.diseased))[0])
    else:
        cutoff = rule.for_prevalence(training.events / training.rows)
    training = replace(training, workflow=replace(training.workflow, cutoff=rule))
    model = replace(fitted.model, origin=training, cutoff=cutoff, cutoff_rule=rule, track_record=None)
    return replace(fitted, model=model)


def profiles_of(estimate: Estimate, covariance: Floats, contrasts: Floats) -> list[Profile | None]:
    """Firth's interval for each contrast·θ, or None where Wald's is the same for all practical purposes."""
    try:
        return _profiles(estimate, covariance, contrasts)
    except SeveralPeaks:
        return [Profile(None, None, None)] * len(contrasts)


def _with_profiles(training: Training, estimate: Estimate, covariance: Floats) -> Training:
    try:
        limits = _profiles(estimate, covariance, estimate.design.to_own_units()[1][1:])
        ratio = penalised_ratio(estimate.objective, estimate.solution)
    except SeveralPeaks:
        return replace(training, several_peaks=True)
    return replace(training, profiles=(None, *limits), penalised_ratio=ratio)


def _profiles(estimate: Estimate, covariance: Floats, contrasts: Floats) -> list[Profile | None]:
    matrix, spreads = estimate.objective.matrix, contrasts @ covariance
    one_error = spreads / np.sqrt(np.vecdot(contrasts, spreads))[:, None]
    reach = np.max([np.abs(one_error @ matrix.block(rows)).max(axis=1) for rows in matrix.blocks], axis=0)
    curved = reach >= NEARLY_QUADRATIC
    limits = iter(profiles(estimate.objective, estimate.solution, contrasts[curved], Z).tolist())
    return [
        Profile(*(value if math.isfinite(value) else None for value in next(limits))) if needed else None
        for needed in curved
    ]


def _candidate_terms(candidates: Cohort, recipe: Recipe) -> int:
    return len(plan_terms(candidates, recipe.degree, recipe.splines, recipe.interactions, recipe.knots)[0]) - 1


def _cluster_robust(covariance: Floats, estimate: Estimate, cohort: Cohort) -> Floats:
    """The sandwich estimate over patients, with the usual correction for having few of them.

    A penalty's share of the covariance is a prior's, which repeated rows do not affect.
    """
    matrix, patient_of = estimate.objective.matrix, patients_of(cohort)[0]
    risks, count = sigmoid(matrix.times(estimate.theta)), int(patient_of.max()) + 1
    scores, information = np.zeros((count, matrix.width)), np.zeros_like(covariance)
    for rows in matrix.blocks:
        checkpoint()
        block = matrix.block(rows)
        np.add.at(scores, patient_of[rows], (block * (risks[rows] - cohort.diseased[rows])).T)
        information += (block * (risks[rows] * (1 - risks[rows]))) @ block.T
    if count <= matrix.width:
        message = _("{terms:,} terms cannot be estimated from {rows:,} patients, however many rows each has.")
        raise Refusal(message.format(terms=matrix.width - 1, rows=count))
    spread = scores.T @ scores * count / (count - matrix.width)
    robust = covariance + covariance @ (spread - information) @ covariance
    # Separated patients leave almost no residual, which would pass for certainty.
    return robust if estimate.method != "firth" else covariance * len(cohort) / count


def _covariance(information: Floats, prior_precision: float, converged: bool) -> Floats:
    """The inverse information, with a penalty counted as a prior. Short of the optimum it means nothing."""
    if not converged:
        return np.full_like(information, np.nan)
    precision = information + prior_precision * np.diag(np.minimum(np.arange(len(information)), 1))
    scale = np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    with suppress(np.linalg.LinAlgError):
        inflation = positive_inverse(precision / scale)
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
