"""A points score's validated figures against the truth: `python -m benchmarks.simulation_points [COHORTS]`.

The cohorts are synthetic. The truth is how each cohort's own card and model do on new patients.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from engine import api
from engine.study.points import validated_score

SLOPES = np.array([0.8, 0.5, 0.4, 0.3, 0.2, 0, 0, 0])
NEW_PATIENTS = 20_000


def patients(rows: int, random: np.random.Generator) -> pd.DataFrame:
    scores = 0.9 * random.normal(size=(rows, len(SLOPES))) + 0.44 * random.normal(size=(rows, 1))
    outcome = random.random(rows) < expit(-1.2 + scores @ SLOPES)
    return pd.DataFrame(50 + 12 * scores).add_prefix("x").assign(y=outcome.astype(int))


def one_cohort(rows: int, seed: int) -> dict[str, float]:
    frame = patients(rows + NEW_PATIENTS, np.random.default_rng([rows, seed]))
    frame["new"] = (frame.index >= rows).astype(int)
    analysis = api.train(frame, outcome="y", holdout="new = 1", repeats=3, as_is="all").analysis
    assert analysis
    validation = validated_score(analysis).validation
    assert validation and validation.on_set
    estimate, truth = validation.internal, validation.on_set
    auc, true_auc = estimate.card.performance.estimates["auc"], truth.card.performance.auc
    return {
        "true AUC": true_auc,
        "apparent bias": validation.apparent.performance.auc - true_auc,
        "validated bias": auc.value - true_auc,
        "coverage": auc.low <= true_auc <= auc.high,
        "true change": truth.change.difference,
        "estimated change": estimate.change.difference,
        "coverage of change": estimate.change.low <= truth.change.difference <= estimate.change.high,
        "true slope": truth.card.performance.slope,
        "full model's slope": truth.full.performance.slope,
    }


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    means = {rows: pd.DataFrame([one_cohort(rows, seed) for seed in range(count)]).mean() for rows in (200, 1000)}
    print(pd.DataFrame(means).round(3))
