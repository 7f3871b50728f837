"""Synthetic cohorts with a known truth, and how a model fitted to one really does on new patients."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from engine.arrays import Floats
from engine.cohort.cohort import Cohort, Exclusions, Outcome, Variable
from engine.errors import Refusal
from engine.evaluation.confusion import Interval
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.scheme import Scheme
from engine.evaluation.validation import validate
from engine.evaluation.verdict import verdict
from engine.model.fitting import fit
from engine.model.prediction import risks
from engine.workflow.workflow import Refit, Workflow

SEED = 2  # the verdict's thresholds were chosen on the cohorts of seed 1
POPULATION = 10_000
PATTERN = (1, -0.7, 0.5, 0.3, 0, 0)  # of the slopes, repeated


def true_auc(logits: Floats, truth: Floats) -> float:
    """Each patient counts as a case by their true risk, and as a control by the rest."""
    _values, tie = np.unique(logits, return_inverse=True)
    cases, controls = np.bincount(tie, truth), np.bincount(tie, 1 - truth)
    return float(cases @ (controls.cumsum() - controls / 2) / (cases.sum() * controls.sum()))


def true_slope(logits: Floats, truth: Floats) -> float:
    """By Newton's method from the null model, with the true risks as outcomes."""
    terms, line = np.array([np.ones(len(logits)), logits]), np.array([np.log(truth.sum() / (1 - truth).sum()), 0])
    for _step in range(8):
        fitted = expit(line @ terms)
        line += np.linalg.lstsq((terms * fitted * (1 - fitted)) @ terms.T, terms @ (truth - fitted))[0]
    return float(line[1])


@dataclass(frozen=True)
class Scenario:
    """Normal predictors that correlate by 0.36. `bend` times the square of the first is added to the logit."""

    rows: int
    width: int
    prevalence: float
    auc: float  # of the true model, before any bend
    bend: float = 0
    missing: float = 0  # the share of values that are missing, completely at random

    def predictors(self, rows: int, random: np.random.Generator) -> Floats:
        return 0.8 * random.normal(size=(self.width, rows)) + 0.6 * random.normal(size=rows)

    def risks(self, x: Floats) -> Floats:
        scale, intercept = self._line
        return np.asarray(expit(intercept + scale * self._score(x) + self.bend * (x[0] ** 2 - 1)))

    def cohort(self, x: Floats, random: np.random.Generator) -> Cohort:
        diseased = random.random(x.shape[1]) < self.risks(x)
        if not diseased.any():
            return self.cohort(x, random)
        gaps = random.random(x.shape) < self.missing
        variables = tuple(Variable(f"x{position}") for position in range(self.width))
        outcome, rows, incomplete = Outcome("y", ("1",), ("0",)), np.arange(len(diseased)), gaps.any(axis=0)
        columns = tuple(np.where(gaps, np.nan, x))
        return Cohort(
            variables, columns, outcome, diseased, rows, Exclusions(), incomplete=incomplete if gaps.any() else None
        )

    @cached_property
    def population(self) -> Floats:
        return self.predictors(POPULATION, np.random.default_rng(0))

    def _score(self, x: Floats) -> Floats:
        return np.resize(PATTERN, self.width) @ x

    @cached_property
    def _line(self) -> tuple[float, float]:
        score = self._score(self.population)

        def intercept(scale: float) -> float:
            return float(brentq(lambda shift: expit(shift + scale * score).mean() - self.prevalence, -30, 30))

        def shortfall(scale: float) -> float:
            return true_auc(score, expit(intercept(scale) + scale * score)) - self.auc

        scale = brentq(shortfall, 0, 8 / score.std(), xtol=1e-4) if self.auc > 0.5 else 0
        return scale, intercept(scale)

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([SEED, self.rows, self.width])


@dataclass(frozen=True)
class Trial:
    """What was claimed of one cohort's model, and what is true of it."""

    validated: Interval  # the AUC
    validated_slope: Interval
    believed: bool
    enough: bool
    curved: tuple[str, ...]
    separated: bool
    auc: float
    slope: float
    error: float  # the mean distance of its risks from the true ones

    @property
    def sound(self) -> bool:
        return 0.8 <= self.slope <= 1.25 and self.error <= 0.05


def trials(
    scenario: Scenario, count: int, workflow: Workflow | None = None, scheme: Scheme | None = None
) -> list[Trial]:
    """A cohort that is refused, as one with a single event is, makes no claim and is drawn again."""
    random, results = scenario.generator(), list[Trial]()
    population, truth = scenario.cohort(scenario.population, random), scenario.risks(scenario.population)
    while len(results) < count:
        try:
            full = fit(
                scenario.cohort(scenario.predictors(scenario.rows, random), random),
                workflow or Workflow(),
                profiles=False,
            )
            validation = validate(full, scheme)
        except Refusal:
            continue
        model = full.model
        grades = {each.topic: each.grade for each in verdict(model, validation, sample_size_for(model))}
        logits = Refit(full.lessons.positions, model.design, model.theta, model.joint).logits(population)
        results.append(
            Trial(
                validation.validated.estimates["auc"],
                validation.validated.estimates["slope"],
                believed=grades["calibration"] == "good",
                enough=grades["sample_size"] == "good",
                curved=tuple(curve.name for curve in validation.curved),
                separated=model.training.separation is not None,
                auc=true_auc(logits, truth),
                slope=true_slope(logits, truth),
                error=float(np.abs(expit(logits) - truth).mean()),
            )
        )
    return results


def patient_coverage(scenario: Scenario, count: int, workflow: Workflow) -> Floats:
    """Per cohort, how often a new patient's interval holds their true risk."""
    random, shares = scenario.generator(), []
    for _cohort in range(count):
        model = fit(scenario.cohort(scenario.predictors(scenario.rows, random), random), workflow, profiles=False).model
        patients = scenario.predictors(200, random)
        predicted, truth = risks(model, tuple(patients)), scenario.risks(patients)
        shares.append(((predicted.low <= truth) & (truth <= predicted.high)).mean())
    return np.array(shares)
