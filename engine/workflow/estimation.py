"""The step from terms to coefficients, with the choice of λ and the fall to Firth's method under separation."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..design.design import Design
from ..design.learning import Learnt
from ..design.matrix import Matrix
from ..errors import Refusal
from ..i18n import _
from ..solvers.firth import highest_peak, nearest_peak
from ..solvers.gradient_descent import Ending, gradient_descent, safe_step
from ..solvers.newton import MOST_STEPS, Solution, newton
from ..solvers.objective import Objective, sigmoid, signs_of
from ..solvers.path import FOLDS, LambdaSearch, Penalty, penalise, search_lambda
from ..solvers.recalibration import fit_intercept
from ..solvers.scipy_methods import scipy_minimise
from ..solvers.separation import Kind, find_separation, overlap_proved
from .folds import patient_folds, patients_of
from .recipe import Method, Recipe
from .trace import Trace

# Any solver has converged when a Newton step from its answer could gain no more than this.
NEGLIGIBLE_GAIN = 1e-10


@dataclass(frozen=True, eq=False)
class Estimate:
    objective: Objective
    solution: Solution
    theta: Floats  # the solution's, with Firth's intercept corrected
    method: Method
    separation: Kind | None = None
    search: LambdaSearch | None = None
    safe_alpha: float | None = None  # given when the user's α overshot
    several_peaks: bool = False
    ending: Ending | None = None  # of gradient descent
    pooled: bool = False  # then `theta` is the mean over imputed copies, and the rest is of the first copy

    @property
    def design(self) -> Design:
        return self.objective.matrix.design

    @property
    def converged(self) -> bool:
        return bool(self.solution.converged[0])


def estimate(cohort: Cohort, learnt: Learnt, recipe: Recipe, trace: Trace | None = None) -> Estimate:
    objective = Objective(learnt.matrix, signs_of(cohort.diseased))
    if recipe.method == "firth":
        return _firth(cohort, objective, recipe.iterations, trace)
    if recipe.method == "maximum-likelihood":
        return _maximum_likelihood(cohort, learnt, objective, recipe, trace or Trace())

    penalty: Penalty = "ridge" if recipe.method == "ridge" else "lasso"
    if not recipe.standardize:
        objective, learnt = _unscaled(objective), replace(learnt, pilot=None)
    search = None if recipe.strength else search_on_patients(cohort, objective, penalty, recipe.seed)
    strength = float(search.strengths[search.best]) if search else recipe.strength or 0
    objective = penalise(objective, penalty, strength)
    if recipe.solver != "newton":
        return replace(_first_order(objective, recipe, trace or Trace()), search=search)
    if search and not recipe.iterations and (trace is None or objective.costly):
        # The search has all but finished the fit. A small one starts afresh, so that there is a curve to watch.
        (trace := trace or Trace()).start(objective.matrix.design)
        solution = newton(objective, search.thetas[[search.best]], watch=trace)
    else:
        solution = _newton(objective, learnt, recipe.iterations, trace or Trace())
    return Estimate(objective, solution, solution.theta[0], recipe.method, search=search)


def _maximum_likelihood(cohort: Cohort, learnt: Learnt, objective: Objective, recipe: Recipe, trace: Trace) -> Estimate:
    # Whatever the solver, Newton's method first settles whether there is an answer to look for.
    watched = recipe.solver == "newton" and recipe.iterations is None
    solution = _newton(objective, learnt, None, trace if watched else Trace())
    if not overlap_proved(objective.matrix, solution)[0]:
        if kind := find_separation(objective, solution):
            return replace(_firth(cohort, objective, None, trace), separation=kind)
        # An extreme outlier flattens the cost long before its minimum.
        further = newton(objective, solution.theta, tolerance=1e-22, most_steps=50)
        solution = replace(further, converged=solution.converged | further.converged, iterations=solution.iterations)
    if recipe.solver != "newton":
        return _first_order(objective if recipe.standardize else _unscaled(objective), recipe, trace)
    if not watched:
        solution = _newton(objective, learnt, recipe.iterations, trace)
    return Estimate(objective, solution, solution.theta[0], recipe.method)


def _newton(objective: Objective, learnt: Learnt, most_steps: int | None, trace: Trace) -> Solution:
    start, hessian = objective.null_model(), None
    if learnt.start is not None:
        start = learnt.start
    elif learnt.pilot:
        matrix, diseased, weights = learnt.pilot
        # A light ridge keeps the pilot finite when it has too few patients of a rare category.
        ridge = max(objective.ridge, 0.1 * float(weights.mean()))
        small = Objective(matrix, signs_of(diseased), weights[None], ridge, objective.lasso)
        pilot = newton(replace(small, ridge=0) if small.lasso else small, start, tolerance=1e-6)
        start, hessian = pilot.theta, pilot.hessian
    elif objective.costly:
        # The null model gives everybody one risk, so its Hessian follows from the search for collinear terms.
        risk = sigmoid(start[0, 0])
        hessian = risk * (1 - risk) * objective.matrix.gram()[None]
    trace.start(objective.matrix.design)
    return newton(objective, start, hessian, most_steps=most_steps or MOST_STEPS, watch=trace)


def _first_order(objective: Objective, recipe: Recipe, trace: Trace) -> Estimate:
    trace.start(objective.matrix.design)
    if recipe.solver in ("tnc", "bfgs"):
        descent = scipy_minimise(objective, recipe.solver, recipe.iterations, trace)
    else:
        alpha = recipe.alpha or safe_step(objective)
        descent = gradient_descent(objective, alpha, recipe.iterations, recipe.stop_below, trace)
    verdict = newton(objective, descent.theta[None], tolerance=NEGLIGIBLE_GAIN, most_steps=0)
    solution = replace(verdict, theta=descent.theta[None], iterations=descent.iterations)
    safe_alpha = (
        safe_step(objective) if descent.ending in ("diverged", "oscillating") and not verdict.converged[0] else None
    )
    return Estimate(objective, solution, descent.theta, recipe.method, safe_alpha=safe_alpha, ending=descent.ending)


def _firth(cohort: Cohort, objective: Objective, most_steps: int | None, trace: Trace | None) -> Estimate:
    solution, path, rivalled = highest_peak(objective)
    if most_steps and most_steps < solution.iterations:
        solution = replace(solution, theta=path[most_steps][None], converged=np.array([False]), iterations=most_steps)
    if trace:
        trace.start(objective.matrix.design)
        for iteration, step in enumerate(path[: solution.iterations]):
            trace(iteration, float(objective.evaluate(step[None]).cost[0]), step)
    return replace(_with_intercept_corrected(cohort, objective, solution), several_peaks=rivalled)


def firth_near(cohort: Cohort, matrix: Matrix, start: Floats) -> Estimate:
    """Much quicker than a fit from nothing, for a cohort much like the one whose coefficients are `start`."""
    objective = Objective(matrix, signs_of(cohort.diseased))
    return _with_intercept_corrected(cohort, objective, nearest_peak(objective, start))


def _with_intercept_corrected(cohort: Cohort, objective: Objective, solution: Solution) -> Estimate:
    theta = solution.theta[0].copy()
    if solution.converged[0]:
        theta[0] += fit_intercept(objective.matrix.times(solution.theta), cohort.diseased)[0]
    return Estimate(objective, solution, theta, "firth")


def _unscaled(objective: Objective) -> Objective:
    design = objective.matrix.design
    return replace(objective, matrix=Matrix(Design.unscaled(design.terms, design.knots), objective.matrix.columns))


def search_on_patients(cohort: Cohort, objective: Objective, penalty: Penalty, seed: int) -> LambdaSearch:
    patient_of = patients_of(cohort)[0]
    if any(np.ptp(patient_of[group]) == 0 for group in (cohort.diseased, ~cohort.diseased)):
        raise Refusal(_("Choosing λ by cross-validation needs at least two patients with each outcome. Set λ by hand."))
    return search_lambda(objective, penalty, patient_folds(cohort, FOLDS, np.random.default_rng(seed)))
