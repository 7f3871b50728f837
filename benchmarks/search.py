"""Choosing λ over 10 folds and 30 values, beside libraries given the same terms, folds and values.

The peers are timed at their own looser default tolerances. Agreement is checked on one tight fit at the chosen λ.
"""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor, GeneralizedLinearRegressorCV
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import PolynomialFeatures, scale

from engine import api
from engine.solvers.folds import stratified_folds
from engine.solvers.path import FOLDS, Penalty
from engine.workflow.recipe import DEFAULT_SEED

from .cohorts import cohort, rings
from .harness import OURS, Row, against_fastest, race
from .training import AGREEMENT

SOLVERS = {"ridge": ("lbfgs", "newton-cholesky", "newton-cg"), "lasso": ("saga", "liblinear")}


def rows() -> Iterator[Row]:
    for penalty, goal in (("ridge", 5), ("lasso", 2)):
        yield _row(rings(), 6, penalty, f"λ search, {penalty}, 118 rows at degree 6", goal)
        yield _row(cohort(5000, 30), 1, penalty, f"λ search, {penalty}, 5,000×30", goal)


def _row(frame: pd.DataFrame, degree: int, penalty: Penalty, work: str, goal: float) -> Row:
    ours = partial(api.train, frame, outcome="y", degree=degree, penalty=penalty)
    model, y, l1_ratio = ours(), frame.y.to_numpy(), float(penalty == "lasso")
    x = scale(PolynomialFeatures(degree, include_bias=False).fit_transform(scale(frame.drop(columns="y"))))
    strengths = model.analysis.fit.estimate.search.strengths
    folds = PredefinedSplit(stratified_folds(y == 1, FOLDS, np.random.default_rng(DEFAULT_SEED)))

    shared = {"alphas": strengths, "cv": folds, "l1_ratios": [l1_ratio], "scoring": "neg_log_loss"}
    peers = {solver: LogisticRegressionCV(solver=solver, **shared) for solver in SOLVERS[penalty]}
    if penalty == "lasso":
        peers["glum"] = GeneralizedLinearRegressorCV(family="binomial", l1_ratio=1, alphas=strengths / len(y), cv=folds)
    exact = GeneralizedLinearRegressor(
        family="binomial", l1_ratio=l1_ratio, alpha=model.training.strength / len(y), gradient_tol=1e-11, max_iter=1000
    )
    with warnings.catch_warnings(action="ignore"):
        times, _results = race({OURS: ours} | {name: partial(peer.fit, x, y) for name, peer in peers.items()})
        expected = exact.fit(x, y).predict(x)
    np.testing.assert_allclose(model.predict(frame).probability, expected, rtol=0, atol=AGREEMENT)
    return against_fastest(work, times, goal)
