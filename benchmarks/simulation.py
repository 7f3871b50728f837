"""python -m benchmarks.simulation checks, on seeded cohorts with a known truth, that the statistics are honest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine import api
from engine.arrays import Floats

SEED = 1
SLOPES = np.array([1, -0.7, 0.5, 0.3, 0, 0])
INTERCEPT = -1


def draw(rows: int, slopes: Floats, random: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
    """Patients with correlated predictors, and their true risks."""
    x = 0.8 * random.normal(size=(rows, len(slopes))) + 0.6 * random.normal(size=(rows, 1))
    risk = expit(INTERCEPT + x @ slopes)
    return pd.DataFrame(x).add_prefix("x").assign(y=(random.random(rows) < risk).astype(int)), risk


def mean_and_error(values: list[float], decimals: int) -> str:
    return f"{np.mean(values):z.{decimals}f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.{decimals}f}"


def coverage(rows: int, cohorts: int = 1000, **options: Any) -> str:
    """How often a new patient's interval holds their true risk."""
    random, shares = np.random.default_rng(SEED), []
    for _cohort in range(cohorts):
        model = api.train(draw(rows, SLOPES, random)[0], outcome="y", **options)
        patients, truth = draw(200, SLOPES, random)
        found = model.predict(patients)
        shares.append(100 * ((found.low <= truth) & (truth <= found.high)).mean())
    return f"{mean_and_error(shares, 1)}%"


def on_noise(cohorts: int = 100, **options: Any) -> str:
    """With no true effect, an honest AUC is 0.5."""
    random = np.random.default_rng(SEED)
    results = [api.validate(draw(100, np.zeros(20), random)[0], outcome="y", **options) for _cohort in range(cohorts)]
    apparent, validated = ([getattr(result, side).auc for result in results] for side in ("apparent", "validated"))
    return f"{mean_and_error(validated, 3)} (apparent {np.mean(apparent):.3f})"


def corrected_auc(rows: int, cohorts: int = 400) -> str:
    """The bootstrap's AUC against the same model's AUC on 20,000 new patients."""
    random, errors, covered = np.random.default_rng(SEED), [], []
    population = draw(20_000, SLOPES, random)[0]
    for _cohort in range(cohorts):
        result = api.validate(draw(rows, SLOPES, random)[0], outcome="y", bootstrap=200)
        truth = roc_auc_score(population.y, result.model.predict(population).probability)
        errors.append(result.validated.auc - truth)
        covered.append(100.0 * (result.validated.auc_low <= truth <= result.validated.auc_high))
    return f"error {mean_and_error(errors, 3)}; coverage {mean_and_error(covered, 1)}%"


def results() -> Iterator[tuple[str, str]]:
    for rows in (100, 500):
        yield f"Patient intervals, maximum likelihood, {rows} patients", coverage(rows)
    yield "Patient intervals, Firth, 100 patients", coverage(100, 400, penalty="firth")
    for penalty in ("ridge", "lasso"):
        for rows in (100, 500):
            yield f"Patient intervals, {penalty} with λ tuned, {rows} patients", coverage(rows, 400, penalty=penalty)
    for penalty in ("ridge", "lasso"):
        yield f"AUC on noise, 10-fold, {penalty} with λ tuned", on_noise(penalty=penalty, folds=10, repeats=1)
    yield "AUC on noise, bootstrap, maximum likelihood", on_noise(bootstrap=200)
    for rows in (100, 500):
        yield f"Bootstrap AUC against new patients, {rows} patients", corrected_auc(rows)


if __name__ == "__main__":
    print("| Check | Result ± standard error |", "|---|---|", sep="\n")
    for check, result in results():
        print(f"| {check} | {result} |", flush=True)
