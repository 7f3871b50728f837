"""Fitting a model to a cohort."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..cohort.gaps import gaps_of, measured, roughly_filled
from ..design.terms import plan_terms
from ..parallel import sharing_threads
from ..progress import checkpoint
from ..ranking import Ranking
from ..solvers.firth import penalised_ratio
from ..solvers.profiles import SeveralPeaks, profiles
from ..workflow.cutoff import CutoffRule
from ..workflow.draws import logits_despite_gaps
from ..workflow.estimation import Estimate
from ..workflow.expansion import refusing_overflow
from ..workflow.imputation import Completions
from ..workflow.pooling import Pooling
from ..workflow.recipe import Recipe
from ..workflow.trace import Trace
from ..workflow.workflow import Lessons, Workflow
from .inference import Z
from .model import Model, Profile, Separation, Training
from .training_range import TrainingRange, describe_range
from .uncertainty import uncertainty_of

# While one standard error moves no patient's logit by this much, the likelihood is as good as quadratic.
NEARLY_QUADRATIC = 0.1
SLOW_PROFILES = 5e8  # patients × terms³: about half a second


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
        """With just the predictors that the model uses, and with their gaps."""
        return self.completions.observed

    @property
    def completions(self) -> Completions:
        return self.lessons.completions

    @property
    def estimate(self) -> Estimate:
        return self.lessons.estimate

    @property
    def with_joint(self) -> Model:
        """The model, able to score a patient who lacks a value. That is worked out only when it is asked for."""
        return self.model if self.model.joint else replace(self.model, joint=self.completions.joint)

    def logits(self) -> Floats:
        """A patient who lacks a value is scored as at the bedside, since imputed values know the outcome."""
        return (
            self._logits_despite_gaps
            if self.estimate.pooled
            else self.estimate.objective.matrix.times(self.model.theta)
        )

    @cached_property
    def _logits_despite_gaps(self) -> Floats:
        return logits_despite_gaps(self.model.design, self.model.theta, self.model.joint, self.cohort.columns)


@sharing_threads()
def fit(candidates: Cohort, workflow: Workflow, trace: Trace | None = None, profiles: bool = True) -> Fit:
    """`profiles=False` leaves Firth's slow intervals to `with_profiles`. Until then its coefficients have Wald's."""
    training_range = _range_of(roughly_filled(candidates))  # first, since it refuses values that would spoil the fit
    lessons = workflow.learn(candidates, trace)
    unchanged = lessons.expansion.cohort is candidates
    fitted = _assemble(candidates, workflow, lessons, training_range if unchanged else None)
    if trace:
        trace.finish(fitted.model.training.iterations, fitted.model.training.cost, fitted.model.theta)
    return with_profiles(fitted) if profiles else fitted


def fit_subset(full: Fit, positions: list[int], recipe: Recipe) -> Fit:
    """Another model, on some of this one's predictors, in the same patients and with the same imputed values."""
    completions = full.completions.with_predictors(positions)
    cohort, workflow = completions.observed, Workflow(recipe)
    if not any(gaps_of(column).any() for column in cohort.columns):
        return fit(replace(cohort, incomplete=None), workflow, profiles=False)
    return _assemble(cohort, workflow, workflow.learn_from(completions), None)


def _range_of(cohort: Cohort) -> TrainingRange:
    with refusing_overflow(cohort):
        return describe_range(cohort)


def _assemble(candidates: Cohort, workflow: Workflow, lessons: Lessons, training_range: TrainingRange | None) -> Fit:
    cohort, estimate, recipe = lessons.expansion.cohort, lessons.estimate, workflow.recipe
    objective, rows, slopes = estimate.objective, len(cohort), estimate.theta[1:]
    uncertainty = uncertainty_of(lessons, recipe.standardize)
    cost, covariance, pooling = uncertainty.cost, uncertainty.covariance, None
    penalty = objective.ridge / 2 * float(slopes @ slopes) + objective.lasso * float(np.abs(slopes).sum())
    if uncertainty.between is not None and candidates.incomplete is not None:
        pooling = Pooling(len(lessons.estimates), int(candidates.incomplete.sum()), uncertainty.between)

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
        freedom=uncertainty.freedom if recipe.penalised else len(estimate.theta),
        patients=cohort.patient_count,
        candidate_terms=_candidate_terms(roughly_filled(candidates), recipe) if lessons.stages else len(slopes),
        constant=lessons.expansion.constant,
        collinear=lessons.expansion.collinear,
        separation=Separation(estimate.separation, _lone_causes(lessons.completions.observed))
        if estimate.separation
        else None,
        safe_alpha=estimate.safe_alpha,
        ending=estimate.ending,
        several_peaks=estimate.several_peaks,
        penalised_ratio=None if cohort.clustered else uncertainty.penalised_ratio,
        pooling=pooling,
    )
    model = Model(
        cohort.outcome,
        cohort.variables,
        training,
        estimate.design,
        estimate.theta,
        covariance,
        training_range or _range_of(cohort),
        joint=lessons.completions.learnt,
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
    """Firth's interval for each contrast·θ, or None where Wald's is the same for all practical purposes.

    Pooled coefficients have no one likelihood to profile, so they always have Wald's.
    """
    if estimate.pooled:
        return [None] * len(contrasts)
    try:
        return _profiles(estimate, covariance, contrasts)
    except SeveralPeaks:
        return [Profile(None, None, None)] * len(contrasts)


def with_profiles(fitted: Fit) -> Fit:
    """With Firth's intervals and test, if it has any."""
    if not _has_profiles(fitted):
        return fitted
    model, estimate = fitted.model, fitted.estimate
    try:
        with sharing_threads(), estimate.objective.matrix.awake():
            limits = _profiles(estimate, model.require_covariance(), estimate.design.to_own_units()[1][1:])
        ratio = penalised_ratio(estimate.objective, estimate.solution)
        training = replace(model.training, profiles=(None, *limits), penalised_ratio=ratio)
    except SeveralPeaks:
        training = replace(model.training, several_peaks=True)
    return replace(fitted, model=replace(model, origin=training))


def slow_to_profile(fitted: Fit) -> bool:
    return _has_profiles(fitted) and len(fitted.cohort) * len(fitted.model.theta) ** 3 > SLOW_PROFILES


def _has_profiles(fitted: Fit) -> bool:
    estimate = fitted.estimate
    has_one_peak = estimate.method == "firth" and estimate.converged and not estimate.several_peaks
    return has_one_peak and not (fitted.cohort.clustered or estimate.pooled)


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


def _lone_causes(cohort: Cohort) -> tuple[str, ...]:
    causes = []
    for position, variable in enumerate(cohort.variables):
        checkpoint()
        known = measured(cohort.with_predictors([position]), [0])
        cases, controls = known.columns[0][known.diseased], known.columns[0][~known.diseased]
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
