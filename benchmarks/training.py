"""One fit, beside the fastest library that gets the same probabilities to 1e-6 from the same DataFrame."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from engine import api
from engine.arrays import Floats

from .cohorts import KINDS, cohort
from .harness import OURS, Row, against_fastest, race

AGREEMENT = 1e-6
SIZES = ((1000, 10, 2, KINDS), (100_000, 20, 3, KINDS), (1_000_000, 20, 5, KINDS[:2]), (50_000, 200, 2, KINDS[:2]))


def rows() -> Iterator[Row]:
    for count, width, goal, kinds in SIZES:
        for kind in kinds:
            frame, work = cohort(count, width, kind), f"Train {count:,}×{width}, {kind}"
            yield against_fastest(work, _agreeing_times(frame, work), goal)


def _agreeing_times(frame: pd.DataFrame, work: str) -> dict[str, float]:
    def run(peer: Callable[[pd.DataFrame, pd.Series], Floats]) -> Floats:
        return peer(frame.drop(columns="y"), frame.y)

    peers = {"newton-cholesky": _newton, "scaled lbfgs": _lbfgs, "statsmodels": _statsmodels, "glum": _glum}
    times, results = race(
        {OURS: lambda: api.train(frame, outcome="y")} | {name: partial(run, peer) for name, peer in peers.items()}
    )
    results[OURS] = results[OURS].coefficients.estimate.to_numpy()
    x = frame.drop(columns="y").to_numpy()
    risks = {name: expit(theta[0] + x @ theta[1:]) for name, theta in results.items()}
    agreeing = {name: times[name] for name in times if np.abs(risks[name] - risks[OURS]).max() < AGREEMENT}
    if "statsmodels" not in agreeing:
        raise AssertionError(f"{work}: the probabilities differ from statsmodels'")
    return agreeing


def _newton(x: pd.DataFrame, y: pd.Series) -> Floats:
    peer = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-8).fit(x, y)
    return np.append(peer.intercept_, peer.coef_)


def _lbfgs(x: pd.DataFrame, y: pd.Series) -> Floats:
    scaler = StandardScaler()
    peer = LogisticRegression(alpha=0, tol=1e-8, max_iter=1000).fit(scaler.fit_transform(x), y)
    slopes = peer.coef_[0] / scaler.scale_
    return np.append(peer.intercept_ - slopes @ scaler.mean_, slopes)


def _statsmodels(x: pd.DataFrame, y: pd.Series) -> Floats:
    return sm.Logit(y, sm.add_constant(x)).fit(disp=False).params.to_numpy()


def _glum(x: pd.DataFrame, y: pd.Series) -> Floats:
    peer = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-7).fit(x, y)
    return np.append(peer.intercept_, peer.coef_)
