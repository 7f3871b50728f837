"""Synthetic cohorts: correlated predictors on unequal scales, and an outcome y from a true logistic model."""

import os
import secrets

import numpy as np
import pandas as pd
from scipy.special import expit

KINDS = ("plain", "rare outcome", "sorted by outcome", "rare categories", "heavy tails")
SEED = int(os.environ.get("BENCH_SEED") or secrets.randbits(32))  # new in each run, unless one is being repeated

_run = np.random.default_rng(SEED)


def cohort(rows: int, width: int, kind: str = "plain", seed: int | None = None) -> pd.DataFrame:
    """Fresh each time, unless a seed is given."""
    random = _run if seed is None else np.random.default_rng(seed)
    shared, logits, columns = random.normal(size=rows), np.zeros(rows), {}
    for position, scale in enumerate(np.geomspace(0.1, 100, width)):
        own = random.standard_t(3, rows) if kind == "heavy tails" else random.normal(size=rows)
        score = 0.8 * own + 0.6 * shared
        logits += score * random.uniform(0.5, 2) * (-1) ** position / np.sqrt(width)
        columns[f"x{position}"] = (score + 2) * scale
    if kind == "rare outcome":
        logits -= 3.5 if rows < 10_000 else 5.5
    diseased = random.random(rows) < expit(logits)
    if kind == "rare categories":
        for name in list(columns)[-3:]:
            # Both outcomes occur in each, so that a maximum-likelihood answer exists for the peers to find.
            members = [
                random.choice(np.flatnonzero(diseased == y), count + rows // 5000) for y, count in ((0, 7), (1, 3))
            ]
            columns[name] = np.isin(np.arange(rows), np.concatenate(members)).astype(float)
    frame = pd.DataFrame({**columns, "y": diseased.astype(int)}, copy=False)
    return frame.sort_values("y", ignore_index=True) if kind == "sorted by outcome" else frame


def sparse_cohort(rows: int, width: int) -> pd.DataFrame:
    """Only the first ten predictors matter, and they matter much."""
    frame = cohort(rows, width)
    signal = frame.iloc[:, :10]
    logits = ((signal - signal.mean()) / signal.std()).to_numpy() @ np.resize([1, -1], 10)
    frame["y"] = (_run.random(rows) < expit(logits)).astype(int)
    return frame


def with_eventless_level(rows: int, levels: int) -> pd.DataFrame:
    """Three numbers and a category, in one of whose levels nobody has the outcome."""
    frame, level = cohort(rows, 3), _run.integers(levels, size=rows)
    rarest = np.bincount(level).argmin()
    return frame.assign(ward=[f"w{code:03}" for code in level], y=frame.y * (level != rarest))


def with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    """The chance of a gap depends on the first predictor and on the outcome."""
    chance = expit(-1.75 + 0.5 * (frame.x0 - frame.x0.mean()) / frame.x0.std() + 0.6 * frame.y)
    gaps = np.random.default_rng(SEED).random(frame.shape) < chance.to_numpy()[:, None]
    gaps[:, [0, -1]] = False
    return frame.mask(gaps)


def study(rows: int, width: int, levels: int, separation: bool, gaps: bool) -> pd.DataFrame:
    """Numbers, a treatment, and a category that is the last of the predictors. The first few numbers have the gaps."""
    frame = cohort(rows, width - 2)
    if gaps:
        frame[["x1", "x2", "x3"]] = with_gaps(frame)[["x1", "x2", "x3"]]
    # Dealt in turn within each outcome, so that no level lacks one by chance.
    level = frame.groupby("y").cumcount() % levels
    if separation:
        level = level.mask((level == levels - 1) & (frame.y == 1), 0)
    frame.insert(width - 2, "treated", _run.integers(2, size=rows))
    frame.insert(width - 1, "ward", [f"w{code:03}" for code in level])
    return frame


def rings(rows: int = 118) -> pd.DataFrame:
    """Two scores with a closed boundary."""
    first, second = _run.uniform(-1, 1, (2, rows))
    diseased = np.hypot(first, second) < _run.normal(0.75, 0.18, rows)
    return pd.DataFrame({"x0": first, "x1": second, "y": diseased.astype(int)})
