import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.design.design import Design
from engine.design.matrix import Matrix
from engine.design.terms import plan_terms
from engine.progress import Cancelled, listening
from engine.solvers import gradient_descent as module
from engine.solvers.gradient_descent import gradient_descent, safe_step
from engine.solvers.objective import Objective, signs_of
from tests.engine.cohorts import cohort_of, draw, logit_fit


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr(module, "MOST_STEPS", 300)
    monkeypatch.setattr(module, "STRETCH", 500)


def problem(rows=100, ridge=0.0):
    x, y = draw(rows, 2, strength=3)
    x = x / x.std(axis=0) + 3
    cohort = cohort_of(x, y)
    matrix = Matrix(Design.unscaled(*plan_terms(cohort, 1, (), ())), cohort.columns)
    return Objective(matrix, signs_of(cohort.diseased), ridge=ridge), -logit_fit(x, y).llf / rows


def descend(objective, alpha, most_steps=None, target=None):
    costs = []
    descent = gradient_descent(objective, alpha, most_steps, target, lambda _step, cost, _theta: costs.append(cost))
    return descent, costs


def test_a_target_is_pursued_past_the_default_limit():
    objective, lowest = problem()
    descent, costs = descend(objective, safe_step(objective), target=lowest + 0.002)
    assert descent.ending == "target" and descent.iterations == len(costs) - 1 > 2 * module.STRETCH
    assert costs[-1] < lowest + 0.002 <= costs[-2]
    assert descend(objective, safe_step(objective), 400, lowest + 0.002)[0].iterations == 400


@pytest.mark.parametrize(
    ("alpha", "above_lowest", "ending"),
    [
        (0.05, -0.01, "unreachable"),
        (1e-13, 0.01, "too slow"),
        (0.22, 1e-4, "oscillating"),
        (1e3, 1e-4, "diverged"),
        (1e300, 0.01, "diverged"),
    ],
)
def test_a_target_that_cannot_be_met_ends_the_descent_with_the_reason(alpha, above_lowest, ending):
    objective, lowest = problem()
    descent, _costs = descend(objective, alpha, target=lowest + above_lowest)
    assert descent.ending == ending and np.isfinite(descent.theta).all()


@pytest.mark.parametrize("ridge", [0, 5])
def test_small_and_large_cohorts_take_the_same_steps(ridge):
    objective, _lowest = problem(ridge=ridge)
    small, small_costs = descend(objective, 0.05)
    objective.matrix.small = False
    large, large_costs = descend(objective, 0.05)
    assert small.ending == large.ending == "limit"
    assert_allclose([*small.theta, *small_costs], [*large.theta, *large_costs], rtol=1e-11)


def test_a_long_descent_can_be_cancelled():
    objective, lowest = problem()
    steps = []

    def listener(_fraction):
        if len(steps) > 1000:
            raise Cancelled

    with listening(listener), pytest.raises(Cancelled):
        gradient_descent(objective, 1e-4, None, lowest + 0.01, lambda step, *_rest: steps.append(step))
    assert len(steps) < 1300
