"""Imputation, and a ridge's intervals, against a known truth: python -m benchmarks.simulation_gaps [COHORTS]

COHORTS is the number in each scenario; the default takes a few minutes. Every cohort is synthetic.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from engine.arrays import Floats
from engine.cohort.cohort import Cohort, Exclusions, Outcome, Variable
from engine.cohort.gaps import measured, rows_with_gaps
from engine.evaluation.scheme import Scheme
from engine.evaluation.validation import validate
from engine.model.fitting import fit
from engine.model.inference import Z, coefficients
from engine.model.lacking import risks_with_gaps
from engine.model.model import Model
from engine.model.prediction import logits_with_errors
from engine.ranking import Ranking
from engine.workflow.draws import logits_despite_gaps
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow

from .cohorts import SEED

COHORTS = 250
NEW_PATIENTS = 1000
VALIDATED = 5  # one cohort in this many is validated, by one round of ten folds
VARIABLES = (
    Variable("age"),  # never missing
    Variable("a"),
    Variable("b"),
    Variable("skewed"),
    Variable("smoker"),
    Variable("stage", ("I", "II", "III")),
)
STRAIGHT = {"intercept": -1.2, "age": 0.4, "a": 0.6, "b": -0.4, "skewed": 0.3, "smoker": 0.5, "II": 0.4, "III": 0.8}


@dataclass(frozen=True)
class Scenario:
    name: str
    rows: int
    missing: float  # about this share of each predictor but age
    truth: dict[str, float]  # the coefficients, in the model's order
    recipe: Recipe

    def draw(self, rows: int, random: np.random.Generator) -> tuple[Cohort, Floats]:
        """A complete cohort, and its true logits."""
        age, a, b, skew, smoke, grade = np.sqrt(0.7) * random.normal(size=(6, rows)) + np.sqrt(0.3) * random.normal(
            size=rows
        )
        skewed, smoker, stage = np.exp(0.8 * skew), (smoke > 0.5) * 1.0, np.digitize(grade, [0, 0.85])
        terms = {"intercept": np.ones(rows), "age": age, "a": a, "b": b, "skewed": skewed, "smoker": smoker}
        terms |= {"II": stage == 1, "III": stage == 2, "a²": a * a, "a×b": a * b, "b²": b * b}
        terms |= {"age²": age * age, "age×a": age * a, "age×b": age * b}
        logits = np.array(list(self.truth.values())) @ np.array([terms[name] for name in self.truth])
        columns, diseased = (age, a, b, skewed, smoker, stage), random.random(rows) < expit(logits)
        cohort = Cohort(VARIABLES, columns, Outcome("y", ("1",), ("0",)), diseased, np.arange(rows), Exclusions())
        return cohort.with_predictors([0, 1, 2] if "a²" in self.truth else range(len(columns))), logits

    def with_gaps(self, cohort: Cohort, random: np.random.Generator, by_outcome: bool = True) -> Cohort:
        """The chance of a gap depends on age and on the outcome."""
        pull = 0.6 * cohort.columns[0] + by_outcome * 0.8 * (cohort.diseased - cohort.diseased.mean())
        chance = expit(logit(self.missing) + pull)
        chance *= self.missing / chance.mean()
        holed = (
            np.where(random.random(len(cohort)) < chance, -1 if variable.levels else np.nan, column)
            for variable, column in zip(cohort.variables[1:], cohort.columns[1:], strict=True)
        )
        columns = (cohort.columns[0], *holed)
        return replace(cohort, columns=columns, incomplete=rows_with_gaps(columns))


CURVED = {"intercept": -1.2, "age": 0.4, "a": 0.6, "b": -0.4}
SCENARIOS = (
    Scenario("500 patients, 10% missing", 500, 0.1, STRAIGHT, Recipe()),
    Scenario("500 patients, 30% missing", 500, 0.3, STRAIGHT, Recipe()),
    Scenario("150 patients, 20% missing", 150, 0.2, STRAIGHT, Recipe()),
    Scenario("2,000 patients, 30% missing", 2000, 0.3, STRAIGHT, Recipe()),
    Scenario(
        "A square and an interaction, 800 patients, 30% missing",
        800,
        0.3,
        CURVED | {"age²": 0, "age×a": 0, "age×b": 0, "a²": 0.4, "a×b": 0.5, "b²": 0},
        Recipe(degree=2, penalty="none"),
    ),
)


def covers(model: Model, truth: dict[str, float]) -> list[bool]:
    odds = coefficients(model).values()
    return [each.low <= np.exp(value) <= each.high for each, value in zip(odds, truth.values(), strict=True)]


def area(logits: Floats, cohort: Cohort) -> float:
    ranking = Ranking(logits[None], cohort.diseased)
    return float(ranking.auc(*ranking.split(None))[0])


def simulate(scenario: Scenario, cohorts: int, seed: int) -> dict[str, Floats]:
    """Per cohort: which intervals hold the truth, pooled and from complete rows; the bedside's; and the AUC's error."""
    random, workflow = np.random.default_rng(seed), Workflow(scenario.recipe)
    pooled, complete, bedside, errors = [], [], [], []
    for index in range(cohorts):
        cohort = scenario.with_gaps(scenario.draw(scenario.rows, random)[0], random)
        fitted = fit(cohort, workflow)
        model = fitted.model
        pooled.append(covers(model, scenario.truth))
        rival = fit(measured(cohort, range(len(cohort.variables))), workflow, profiles=False).model
        if len(rival.theta) == len(model.theta):
            complete.append(covers(rival, scenario.truth))

        patients, truth = scenario.draw(NEW_PATIENTS // 5, random)
        columns = scenario.with_gaps(patients, random, by_outcome=False).columns
        lacking = rows_with_gaps(columns)
        _centre, low, high = risks_with_gaps(model, [column[lacking] for column in columns])
        bedside.append(np.mean((low <= truth[lacking]) & (truth[lacking] <= high)))
        if index % VALIDATED == 0:
            patients = scenario.with_gaps(scenario.draw(NEW_PATIENTS * 3, random)[0], random)
            true_area = area(logits_despite_gaps(model.design, model.theta, model.joint, patients.columns), patients)
            errors.append(validate(fitted, Scheme("folds", repeats=1)).validated.auc - true_area)
    results = {"pooled": pooled, "complete": complete, "bedside": bedside, "auc": errors}
    return {name: np.array(values, dtype=float) for name, values in results.items()}


def ridge_coverage(rows: int, width: int, strength: float, cohorts: int, seed: int) -> float:
    """How often a new patient's interval holds their true risk. `strength` is about the true logit's SD."""
    random, shares = np.random.default_rng(seed), []
    variables, outcome = tuple(Variable(f"x{each}") for each in range(width)), Outcome("y", ("1",), ("0",))
    slopes = np.resize([1, -0.7, 0.5, 0.3, 0, 0], width)
    for _cohort in range(cohorts):
        values = 0.8 * random.normal(size=(width, rows + 200)) + 0.6 * random.normal(size=rows + 200)
        logits = strength * slopes @ values / np.hypot(0.8 * np.linalg.norm(slopes), 0.6 * slopes.sum()) - 1
        diseased = random.random(rows) < expit(logits[:rows])
        cohort = Cohort(variables, tuple(values[:, :rows]), outcome, diseased, np.arange(rows), Exclusions())
        centre, error = logits_with_errors(fit(cohort, Workflow(Recipe(penalty="ridge"))).model, list(values[:, rows:]))
        shares.append(np.mean(np.abs(centre - logits[rows:]) <= Z * error))
    return float(np.mean(shares))


def report(cohorts: int) -> Iterator[str]:
    yield f"{cohorts} cohorts each, BENCH_SEED={SEED}\n"
    yield "| Scenario | Coverage | By coefficient | Complete rows | Bedside | AUC bias |\n|---|---|---|---|---|---|"
    for scenario in SCENARIOS:
        results = simulate(scenario, cohorts, SEED)
        pooled, errors = results["pooled"].mean(axis=0), results["auc"]
        each = ", ".join(f"{name} {100 * share:.0f}" for name, share in zip(scenario.truth, pooled, strict=True))
        yield (
            f"| {scenario.name} | {pooled.mean():.1%} | {each} | {results['complete'].mean():.1%} | "
            f"{results['bedside'].mean():.1%} | {errors.mean():+.3f} ± {errors.std() / np.sqrt(len(errors)):.3f} |"
        )
    yield "\n| Ridge: patients × predictors | Logit's SD 0.5 | 1 | 2 |\n|---|---|---|---|"
    for rows, width in ((80, 6), (100, 20), (300, 12), (1000, 25)):
        shares = (f"{ridge_coverage(rows, width, strength, cohorts, SEED):.1%}" for strength in (0.5, 1, 2))
        yield f"| {rows:,} × {width} | {' | '.join(shares)} |"


if __name__ == "__main__":
    for line in report(int(sys.argv[1]) if sys.argv[1:] else COHORTS):
        print(line, flush=True)
