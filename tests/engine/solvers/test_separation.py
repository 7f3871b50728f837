from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linprog

from engine.model.fitting import fit
from engine.model.model import Separation
from engine.solvers import separation
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, draw, separated_clinic


def by_linear_programming(x, y):
    signed = np.column_stack([np.ones(len(y)), x]) * (2 * y - 1)[:, None]
    if linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(y)), bounds=(None, None)).status == 0:
        return "complete"
    return "quasi" if linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-6 else None


def small_cohort(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(8, 30), random.integers(1, 5)
    x = [random.integers(3, size=shape), random.random(shape) < 0.2, random.standard_cauchy(shape).round(2)][seed % 3]
    x, y = x.astype(float), (x @ random.normal(size=shape[1]) + random.normal(size=shape[0]) > 0).astype(int)
    x[:2], y[:2] = x[:2] + np.array([[0], [1]]), (0, 1)
    return x, y


def separation_of(x, y):
    return fit(cohort_of(x, y), Workflow(Recipe()), profiles=False).model.training.separation


def test_agrees_with_plain_linear_programming():
    seen = Counter()
    for seed in range(240):
        x, y = small_cohort(seed)
        found, expected = separation_of(x, y), by_linear_programming(x, y)
        assert (found and found.kind) == expected, seed
        seen[expected] += 1
    assert len(seen) == 3 and min(seen.values()) > 20


def test_adding_constraints_a_few_at_a_time_gives_the_same_answer(monkeypatch):
    monkeypatch.setattr(separation, "ROWS_PER_ROUND", 2)
    for seed in range(45):
        x, y = small_cohort(seed)
        objective = fit(cohort_of(x, y), Workflow(Recipe(strength=1))).estimate.objective
        assert separation._separable(objective, np.zeros(len(y))) == bool(by_linear_programming(x, y)), seed


def test_one_overlapping_pair_is_not_separation():
    x = np.append(np.arange(200.0), 100.001)
    assert separation_of(x, (x >= 100) & (x != 100.001)) is None


def test_the_cause_is_named():
    assert fit(separated_clinic(), Workflow(Recipe())).model.training.separation == Separation("quasi", ("stage: III",))
    x = draw(60, 2)[0]
    assert separation_of(x, x[:, 1] > 200) == Separation("complete", ("x1",))
    assert separation_of(x, 1000 * x[:, 0] > x[:, 1]) == Separation("complete", ())


@pytest.mark.parametrize("level", ["first", "last"])
@pytest.mark.parametrize(("outcomes", "separated"), [([1], True), ([0, 0, 0], True), ([0, 0, 1], False)])
def test_a_rare_category_in_a_large_cohort(level, outcomes, separated):
    x, y = draw(60_000, 1)
    ward = np.where(np.arange(len(y)) % 2, "general", "heart").astype(object)
    ward[77 : 77 + len(outcomes)], y[77 : 77 + len(outcomes)] = level, outcomes
    expected = Separation("quasi", (f"ward: {level}",)) if separated else None
    assert separation_of({"x": x[:, 0], "ward": ward}, y) == expected
