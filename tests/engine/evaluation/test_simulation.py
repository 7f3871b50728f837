"""A short seeded run of benchmarks/simulation.py."""

import numpy as np
import pytest

from benchmarks.simulation import Summary
from benchmarks.simulation_cohorts import Scenario, trials
from engine.evaluation.scheme import Scheme

TWO_ROUNDS = Scheme("folds", repeats=2)


@pytest.mark.parametrize(
    "scenario", [Scenario(100, 10, 0.5, 0.5), Scenario(200, 5, 0.3, 0.78)], ids=["noise", "signal"]
)
def test_the_validated_auc_is_unbiased_and_its_interval_covers(scenario):
    summary = Summary(trials(scenario, 120, scheme=TWO_ROUNDS))
    assert abs(summary.bias) < 0.015
    assert 0.9 <= summary.coverage < 1


def test_small_cohorts_are_not_believed_and_large_sound_ones_are():
    small, large = (trials(Scenario(rows, 6, 0.3, 0.8), 30, scheme=TWO_ROUNDS) for rows in (120, 1200))
    assert not any(trial.believed or trial.enough for trial in small)
    assert np.mean([trial.believed and trial.enough and trial.sound for trial in large]) > 0.8


def test_a_u_shaped_effect_is_named_and_not_believed():
    results = trials(Scenario(500, 6, 0.3, 0.75, bend=0.5), 30, scheme=TWO_ROUNDS)
    assert np.mean([trial.curved[:1] == ("x0",) for trial in results]) >= 0.9
    assert not any(trial.believed for trial in results)
