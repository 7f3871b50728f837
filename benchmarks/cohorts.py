"""Synthetic cohorts: correlated predictors on unequal scales, and an outcome y from a true logistic model."""

import numpy as np
import pandas as pd
from scipy.special import expit

KINDS = ("plain", "rare outcome", "sorted by outcome", "rare categories", "heavy tails")


def cohort(rows: int, width: int, kind: str = "plain", seed: int | None = None) -> pd.DataFrame:
    """Fresh each time, unless a seed is given."""
    random = np.random.default_rng(seed)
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


def rings(rows: int = 118) -> pd.DataFrame:
    """Two scores with a closed boundary."""
    random = np.random.default_rng()
    first, second = random.uniform(-1, 1, (2, rows))
    diseased = np.hypot(first, second) < random.normal(0.75, 0.18, rows)
    return pd.DataFrame({"x0": first, "x1": second, "y": diseased.astype(int)})
