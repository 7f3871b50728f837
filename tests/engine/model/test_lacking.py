import json
from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.special import expit

from engine import RESOURCES
from engine.errors import Refusal
from engine.model.fitting import fit
from engine.model.inference import Z
from engine.model.lacking import for_calculator, most_useful, risks_with_gaps
from engine.model.prediction import logits_with_errors
from engine.saving.model_file import checked, load_model, save_model
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.browser import chromium
from tests.engine.cohorts import cohort_of
from tests.engine.workflow.gapped import gapped

NAN = np.nan


def one(model, *values):
    return risks_with_gaps(model, list(np.array(values, dtype=float)[:, None]))[:, 0]


@pytest.fixture(scope="module")
def normal():
    """The logit is a + b/3 + 1.5 in ward C; a and b correlate by 0.6. Nothing is missing."""
    random = np.random.default_rng(0)
    a, own = random.normal(size=(2, 20_000))
    b, ward = 0.6 * a + 0.8 * own, random.choice(list("ABC"), 20_000, p=[0.5, 0.3, 0.2])
    diseased = random.random(20_000) < expit(a + b / 3 + 1.5 * (ward == "C"))
    return fit(cohort_of({"a": a, "b": b, "ward": ward}, diseased), Workflow()).with_joint


def test_a_missing_number_follows_its_distribution_given_the_others(normal):
    logits = 1 / 3 + np.random.default_rng(0).normal(0.6, 0.8, 100_000)
    centre, low, high = one(normal, NAN, 1, 0)
    assert expit(centre) == pytest.approx(expit(logits).mean(), abs=0.015)
    np.testing.assert_allclose([low, high], np.quantile(logits, [0.025, 0.975]), atol=0.12)


def test_a_missing_category_spans_its_levels(normal):
    centre, low, high = one(normal, 0, 0, -1)
    assert expit(centre) == pytest.approx(0.8 * 0.5 + 0.2 * expit(1.5), abs=0.015)
    np.testing.assert_allclose([low, high], [0, 1.5], atol=0.12)
    assert (one(normal, 0, 0, NAN) == [centre, low, high]).all()


def test_the_test_that_matters_most_is_named(normal):
    assert [most_useful(normal, values) for values in ([NAN, NAN, NAN], [0, NAN, NAN], [0, NAN, 1])] == [0, 2, 1]


def test_a_value_that_does_not_matter_leaves_the_usual_interval(normal):
    keep = np.array([1, 1, 0, 1, 1])
    model = replace(normal, theta=normal.theta * keep, covariance=normal.covariance * np.outer(keep, keep))
    logit, error = logits_with_errors(model, list(np.array([[1.0], [0], [2]])))[:, 0]
    np.testing.assert_allclose(one(model, 1, NAN, 2), [logit, logit - Z * error, logit + Z * error])


def test_a_patients_result_is_the_same_alone_in_a_file_and_after_saving(tmp_path):
    fitted = fit(gapped(), Workflow())
    save_model(fitted.model, tmp_path / "model.ldmodel")
    model, rows = load_model(tmp_path / "model.ldmodel"), np.flatnonzero(fitted.cohort.incomplete)
    columns = fitted.cohort.take(rows).columns
    together = risks_with_gaps(model, columns)
    np.testing.assert_allclose(together[0], fitted.logits()[rows], atol=1e-10)
    np.testing.assert_allclose(together.T[:20], [one(model, *values) for values in np.array(columns).T[:20]])
    assert not np.isin(model.joint.margins[3].values[1:-1], fitted.cohort.columns[3]).any()


def test_a_model_without_sound_figures_refuses(normal):
    with pytest.raises(Refusal, match="lacks a value"):
        one(replace(normal, joint=None), NAN, 0, 0)
    for damaged in (normal.joint.with_predictors([0, 1]), replace(normal.joint, covariance=-normal.joint.covariance)):
        with pytest.raises(ValueError, match="do not agree"):
            checked(replace(normal, joint=damaged))


def test_the_calculators_script_gives_the_engines_numbers(tmp_path):
    cohort, random = gapped(600), np.random.default_rng(0)
    more = cohort_of(
        {"score": random.poisson(1.0, 600), "ward": random.choice(list("abcdefghijklmnop"), 600)}, cohort.diseased
    )
    cohort = replace(cohort, variables=cohort.variables + more.variables, columns=cohort.columns + more.columns)
    model = fit(cohort, Workflow(Recipe(splines=("a",), interactions=(("b", "stage"),)))).model
    design, patients = model.design, np.array(cohort.columns).T[:80]
    patients[(random.random(patients.shape) < 0.3) | np.eye(8, dtype=bool)[np.arange(80) % 8]] = NAN
    patients[patients[:, 5] < 0, 5] = NAN
    numbers = {
        "variables": [
            {"centre": centre, "scale": scale, "knots": knots}
            for centre, scale, knots in zip(design.centre, design.scale, design.knots, strict=True)
        ],
        "terms": [[astuple(factor) for factor in term] for term in design.terms],
        "products": design.products,
        "termCentre": design.term_centre.tolist(),
        "termScale": design.term_scale.tolist(),
        "theta": model.theta.tolist(),
        "covariance": model.covariance.tolist(),
        "z": Z,
        "joint": for_calculator(model),
    }
    scripts = [(RESOURCES / "templates" / name).read_text(encoding="utf-8") for name in ("scoring.js", "gaps.js")]
    call = f"{json.dumps(patients.tolist()).replace('NaN', 'null')}.map((values) => withGaps(values))"
    with chromium(tmp_path) as page:
        results = page.run(";\n".join([f"const model = {json.dumps(numbers)}", *scripts, call]))
    in_page = [[result[name] for name in ("logit", "low", "high")] for result in results]
    np.testing.assert_allclose(in_page, risks_with_gaps(model, list(patients.T)).T, atol=1e-9)
    assert [result["mostUseful"] for result in results] == [most_useful(model, values) for values in patients]
