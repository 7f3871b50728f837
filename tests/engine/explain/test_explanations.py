import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from engine.errors import Refusal
from engine.explain.contributions import contributions
from engine.explain.curves import Axis, risk_curve
from engine.explain.effects import effects
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from engine.explain.surface import varying
from engine.model.fitting import fit
from engine.model.prediction import predict, risks
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic, clinic_cohort, cohort_of, column, from_r, logit_fit, separated_clinic

PATIENT = np.array([71, 4.2, 1, 2])
ADDITIVE = [Recipe(), Recipe(splines=("age", "marker")), Recipe(penalty="lasso", strength=25)]
CROSSED = [
    Recipe(degree=6),
    Recipe(degree=2, strength=1, standardize=False),
    Recipe(splines=("age",), interactions=(("age", "marker"), ("marker", "stage"))),
    Recipe(degree=2, splines=("age",), interactions=(("age", "marker"), ("smoker", "stage"))),
]


def worked_by_hand(model, **values):
    """The logit from the printed text alone."""

    def value_of(text):
        text = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", text)
        text = re.sub(r"\(([^()]*)\)₊", r"max(\1, 0)", text)
        text = re.sub("[²³⁴⁵⁶]", lambda power: f"**{'²³⁴⁵⁶'.index(power[0]) + 2}", text)
        return eval(text.translate(str.maketrans("−×′", "-*_")), values)

    printed = equation(model)
    for name, definition in (note.split(" = ") for note in printed.notes if "′ = " in note):
        values[name.replace("′", "_")] = value_of(definition)
    return value_of(printed.line.removeprefix("logit = "))


@pytest.mark.parametrize("recipe", ADDITIVE + CROSSED)
def test_equation_and_contributions_reproduce_the_prediction(recipe):
    model = fit(clinic_cohort(), Workflow(recipe)).model
    expected, parts = logit(predict(model, PATIENT).probability), contributions(model, PATIENT)
    assert worked_by_hand(model, age=71, marker=4.2, smoker=1, stage="III") == pytest.approx(expected, abs=1e-7)
    assert logit(predict(model, model.training_range.typical).probability) + parts.sum() == pytest.approx(expected)


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(degree=3), Recipe(splines=("age",))])
def test_the_equation_stays_precise_far_from_zero(recipe):
    model = fit(cohort_of({"age": clinic().age + 1e9 / 3}, clinic().y), Workflow(recipe)).model
    age = 71 + 1e9 / 3
    assert expit(worked_by_hand(model, age=age)) == pytest.approx(predict(model, [age]).probability, abs=1e-7)


def test_a_straight_lines_contribution_is_its_slope_times_the_distance_from_typical():
    model = fit(clinic_cohort("age", "marker"), Workflow(Recipe())).model
    expected = column(model)[1:] * (PATIENT[:2] - model.training_range.typical)
    assert_allclose(contributions(model, PATIENT[:2]), expected)


@pytest.mark.parametrize("recipe", ADDITIVE)
def test_nomogram_points_add_up_to_the_prediction(recipe):
    model = fit(clinic_cohort(), Workflow(recipe)).model
    chart, risk = nomogram(model), predict(model, PATIENT).probability
    total = sum(chart.points(position, np.array([value]))[0] for position, value in enumerate(PATIENT))
    assert (chart.risk(total), chart.total_for(risk)) == (pytest.approx(risk), pytest.approx(total))
    axes = [np.concatenate([stretch.points for stretch in stretches]) for stretches in chart.stretches.values()]
    assert_allclose([axis.min() for axis in axes], 0, atol=1e-9)
    assert max(axis.max() for axis in axes) == pytest.approx(100)


def test_a_curve_that_turns_is_split_into_stretches():
    x = np.linspace(-2, 2, 200)
    model = fit(
        cohort_of(x, np.random.default_rng(0).random(200) < expit(2 * x**2 - 2)), Workflow(Recipe(degree=2))
    ).model
    falling, rising = nomogram(model).stretches[0]
    assert (np.diff(falling.points) < 0).all() and (np.diff(rising.points) > 0).all()


def test_cross_terms_have_no_nomogram():
    with pytest.raises(Refusal, match="cross terms"):
        nomogram(fit(clinic_cohort(), Workflow(Recipe(degree=2))).model)


def test_odds_ratios_alone_and_adjusted_match_statsmodels():
    data = clinic()
    terms, scale = pd.get_dummies(data.drop(columns="y"), drop_first=True), np.array([[10], [1], [1], [1], [1]])
    rows = [
        row for effect in effects(fit(clinic_cohort(), Workflow(Recipe())), {"age": 10}) for row in effect.contrasts
    ]
    alone = np.vstack([logit_fit(terms.filter(regex=f"^{name}"), data.y).conf_int()[1:] for name in data.columns[:4]])
    adjusted = logit_fit(terms, data.y).conf_int()[1:]
    assert_allclose([(row.univariable.low, row.univariable.high) for row in rows], np.exp(scale * alone), rtol=1e-6)
    assert_allclose(
        [(row.multivariable.low, row.multivariable.high) for row in rows], np.exp(scale * adjusted), rtol=1e-6
    )
    assert_allclose([row.vif for row in rows], from_r()["rms"]["vif"], rtol=1e-6)


def test_spline_tests_match_rms():
    found = fit(clinic_cohort("age", "marker"), Workflow(Recipe(splines=("age",))))
    age, marker = effects(found)
    for test, key in ((age.overall, "age_overall"), (age.non_linearity, "age_nonlinear")):
        assert_allclose([test.statistic, test.freedom, test.p], from_r()["rms"][key], rtol=1e-5)
    row = age.contrasts[0]
    assert marker.non_linearity is None
    assert_allclose([row.start, row.to], clinic().age.quantile([0.25, 0.75]), atol=1)
    ends = [logit(predict(found.model, [value, 3]).probability) for value in (row.start, row.to)]
    assert row.multivariable.estimate == pytest.approx(ends[1] - ends[0])


@pytest.mark.parametrize("profiles", [True, False])
def test_firths_odds_ratios_keep_their_profile_intervals_at_any_step(profiles):
    found = effects(fit(separated_clinic(), Workflow(Recipe()), profiles=profiles), {"age": 10})
    lows = [row.multivariable.low for effect in found for row in effect.contrasts]
    assert_allclose(np.log(lows) / [10, 1, 1, 1, 1], from_r()["logistf"]["low"][1:], rtol=1e-5)


def test_curves_and_planes_agree_with_single_predictions():
    model = fit(clinic_cohort(), Workflow(Recipe(degree=2))).model
    curve, typical = risk_curve(model, 3, Axis.of(model, 3)), model.training_range.typical
    assert_allclose(curve.low, [predict(model, [*typical[:3], level]).low for level in range(3)])
    grid = risks(model, varying(model.variables, PATIENT, {1: np.tile([2.0, 3, 4], 2), 0: np.repeat([50.0, 60], 3)}))
    assert grid.probability.reshape(2, 3)[1, 0] == pytest.approx(predict(model, [60, 2, 1, 2]).probability)
