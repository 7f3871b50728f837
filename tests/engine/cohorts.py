"""Synthetic cohorts for the engine's tests, built without going through a file."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.cohort.cohort import Cohort, Exclusions, Outcome, Variable
from engine.model.inference import coefficients
from engine.reading.examples import EXAMPLES
from engine.table.table import ReadOptions

RECORDED = Path(__file__).parent / "recorded"


def cohort_of(predictors, diseased):
    """From a frame, a dict of columns or a matrix. Columns of text become categories."""
    variables, columns = [], []
    for name, column in pd.DataFrame(predictors).items():
        name = name if isinstance(name, str) else f"x{name}"
        if column.dtype.kind in "fiub":
            variables.append(Variable(name))
            columns.append(column.to_numpy(float))
        else:
            category = pd.Categorical(column)
            variables.append(Variable(name, tuple(category.categories)))
            columns.append(category.codes)
    diseased = np.asarray(diseased) == 1
    outcome = Outcome("y", ("1",), ("0",))
    return Cohort(tuple(variables), tuple(columns), outcome, diseased, np.arange(len(diseased)), Exclusions())


def draw(rows, width, seed=0, strength=1.0, intercept=0.0):
    """Correlated predictors on unequal scales, and outcomes from a true logistic model."""
    random = np.random.default_rng(seed)
    scores = 0.8 * random.normal(size=(rows, width)) + 0.6 * random.normal(size=(rows, 1))
    logits = intercept + strength * scores @ np.resize([1, -0.5, 0.8], width) / np.sqrt(width)
    return (scores + 2) * np.geomspace(0.1, 100, width), (random.random(rows) < expit(logits)).astype(int)


def clinic():
    """The cohort that R's results were recorded on: age, marker, smoker (0/1), stage (a category) and y."""
    return pd.read_csv(RECORDED / "clinic.csv")


def clinic_cohort(*names):
    frame = clinic()
    return cohort_of(frame[list(names)] if names else frame.drop(columns="y"), frame.y)


def separated_clinic():
    """As in record.R: every stage III patient has the disease."""
    frame = clinic().head(40)
    return cohort_of(frame.drop(columns="y"), frame.y | (frame.stage == "III"))


def logit_fit(terms, diseased):
    """statsmodels' fit, with an intercept."""
    import statsmodels.api as sm

    matrix = np.column_stack([np.ones(len(diseased)), np.asarray(terms, dtype=float)])
    return sm.Logit(np.asarray(diseased, dtype=float), matrix).fit(disp=False, tol=1e-10, maxiter=100)


@cache
def from_r():
    return json.loads((RECORDED / "results.json").read_text())


def column(model, field="estimate"):
    """One field of every coefficient, intercept first."""
    return np.array([getattr(row, field) for row in coefficients(model).values()])


def chest_pain():
    """The example, labelled in the current language."""
    (example,) = (each for each in EXAMPLES if each.path.stem == "chest-pain-clinic")
    return example.read(ReadOptions())
