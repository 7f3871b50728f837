"""Whatever the cohort, each step gives sound numbers or a refusal: no warning, no other exception."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from engine import api
from engine.errors import Refusal
from engine.evaluation.external import at_prevalence, evaluate, recalibrated
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.scheme import Scheme
from engine.evaluation.validation import validate
from engine.evaluation.verdict import external_verdict, validation_findings, verdict, with_track_record
from engine.explain.contributions import contributions
from engine.explain.effects import effects
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from engine.model.findings import fit_findings
from engine.model.fitting import fit, with_cutoff
from engine.model.inference import coefficients, fit_statistics
from engine.model.prediction import predict, risks
from engine.saving.model_file import load_model, save_model
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from engine.workflow.trace import Trace
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of

pytestmark = pytest.mark.filterwarnings("error")

COLUMNS = [
    lambda random, n: random.normal(size=n),
    lambda random, n: random.normal(size=n) + 1e9,
    lambda random, n: random.normal(size=n) * 1e-12,
    lambda random, n: random.normal(size=n) * 10.0 ** random.choice([12, 40, 200]),
    lambda random, n: np.append(random.normal(size=n - 1), 10.0 ** random.integers(2, 9)),
    lambda random, n: random.standard_cauchy(n) ** 2,
    lambda random, n: random.integers(3, size=n),
    lambda random, n: random.random(n) < 0.1,
    lambda random, n: random.choice(list("abc"), n, p=[0.7, 0.25, 0.05]),
    lambda random, n: np.full(n, 0.1),
]
RECIPES = [
    {},
    {},
    {"penalty": "firth"},
    {"penalty": "ridge"},
    {"penalty": "lasso"},
    {"penalty": "lasso", "strength": 0.01},
    {"degree": 2, "penalty": "none"},
    {"degree": 4, "strength": 1},
    {"degree": 3, "strength": 1, "standardize": False},
    {"penalty": "lasso", "strength": 1, "standardize": False},
    {"splines": ("x0",)},
    {"interactions": (("x0", "x1"),)},
    {"solver": "gd", "iterations": 50, "standardize": False},
    {"solver": "gd", "iterations": 50, "alpha": 1e6},
    {"solver": "bfgs", "iterations": 50, "standardize": False},
    {"solver": "tnc", "iterations": 50},
    {"iterations": 1},
]


def awkward(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([2, 3, 5, 8, 20, 60])
    columns = {f"x{j}": COLUMNS[random.integers(len(COLUMNS))](random, rows) for j in range(random.integers(1, 4))}
    diseased = random.random(rows) < random.choice([0, 0.3, 0.5])
    if random.random() < 0.3:
        diseased = columns["x0"].argsort().argsort() + random.normal(size=rows) > rows / 2
    diseased[:2] = (diseased[1], not diseased[1]) if len(set(diseased)) == 1 else diseased[:2]
    return cohort_of(columns, diseased), Workflow(Recipe(**RECIPES[seed % len(RECIPES)]))


def fair_causes(cohort, workflow):
    """The refusals that this cohort has earned. An ordinary one has earned none."""
    numbers = [np.abs(values) for values in cohort.columns if values.dtype.kind == "f"]
    wild = any(values.max() > 1e5 * np.median(values) > 0 for values in numbers)
    causes = {
        "No predictor varies": all(np.ptp(values) == 0 for values in cohort.columns),
        "cannot be estimated from": len(cohort) <= 8,
        "at least two patients": min(cohort.events, len(cohort) - cohort.events) < 2,
        "too large to compute": any(values.max() > 1e11 for values in numbers),
        "millions of times": wild,
        "nearly dependent": wild or not workflow.recipe.standardize,
        "spline": len(set(cohort.columns[0])) <= 3,
    }
    return [cause for cause, earned in causes.items() if earned]


@pytest.mark.parametrize("seed", range(170))
def test_every_step_answers_or_refuses(seed, tmp_path):
    try:
        found = fit(*awkward(seed), Trace())
    except Refusal as refusal:
        assert any(cause in str(refusal) for cause in fair_causes(*awkward(seed)))
        return
    model = found.model
    assert np.isfinite([*model.theta, model.training.cost]).all()
    assert coefficients(model) and fit_statistics(model) and "nan" not in equation(model).text
    if not model.training.converged:
        assert "not_converged" in [finding.code for finding in fit_findings(model)]
        with pytest.raises(Refusal):
            predict(model, model.training_range.typical)
        return

    scored = risks(model, found.cohort.columns)
    assert ((scored.low <= scored.probability) & (scored.probability <= scored.high)).all()
    # With an intercept that no penalty touches, every method matches the prevalence.
    assert scored.probability.mean() == pytest.approx(found.cohort.diseased.mean(), abs=1e-4)
    assert len(effects(found)) == len(contributions(model, model.training_range.high))
    with suppress(Refusal):
        assert nomogram(model).most_points > 99.9

    found = with_cutoff(found, CutoffRule("youden"))
    scheme = Scheme(("bootstrap", "folds", "holdout")[seed % 3], resamples=10, folds=2, repeats=2)
    with suppress(Refusal):
        validation, size = validate(found, scheme), sample_size_for(model)
        assert 0 <= validation.validated.auc <= 1 and 0 <= validation.validated.brier <= 1
        assert verdict(model, validation, size) and validation_findings(model, validation, size)
        model = with_track_record(model, validation)

    external = evaluate(model, found.cohort)
    assert external_verdict(external)
    with suppress(Refusal):
        model = at_prevalence(recalibrated(external), 0.01)
    save_model(model, tmp_path / "model.ldmodel")
    assert (load_model(tmp_path / "model.ldmodel").theta == model.theta).all()


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_lambda_is_chosen_although_an_unscaled_product_is_always_zero(penalty):
    random = np.random.default_rng(0)
    dose, first_drug = 1 + random.random(80), random.random(80) < 0.5
    frame = pd.DataFrame({"a": dose * first_drug, "b": dose * ~first_drug, "y": random.random(80) < dose / 3})
    model = api.train(frame, degree=2, standardize=False, penalty=penalty, as_is="all").model
    assert model.training.converged and 0 < model.training.strength < np.inf
