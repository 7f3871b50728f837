import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.design.matrix import pilot_sample
from engine.design.terms import plan_terms, term_name
from engine.errors import Refusal
from engine.model.fitting import fit
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic, clinic_cohort, cohort_of, column, draw, from_r, logit_fit


def names(cohort, degree=1, splines=(), interactions=()):
    return [term_name(term, cohort.variables) for term in plan_terms(cohort, degree, splines, interactions)[0]]


def assert_same_fit(model, terms, diseased):
    expected = logit_fit(np.column_stack(terms), diseased)
    assert_allclose(column(model), expected.params, rtol=1e-6)
    assert_allclose(column(model, "se"), expected.bse, rtol=1e-5)


def test_only_numbers_with_three_or_more_values_get_powers():
    assert names(clinic_cohort(), degree=2) == [
        *["Intercept", "age", "marker", "smoker", "stage: II", "stage: III"],
        *["age²", "age × marker", "marker²"],
    ]


def test_two_exams_at_degree_six_give_the_textbooks_28_terms():
    assert len(names(cohort_of(*draw(50, 2)), degree=6)) == 28


def test_polynomial_coefficients_are_in_own_units():
    a, m, y = (clinic()[name] for name in ("age", "marker", "y"))
    model = fit(clinic_cohort("age", "marker"), Workflow(Recipe(degree=3, penalty="none"))).model
    assert_same_fit(model, [a, m, a**2, a * m, m**2, a**3, a**2 * m, a * m**2, m**3], y)


def test_interaction_coefficients_are_in_own_units():
    data = clinic()
    two, three = data.stage == "II", data.stage == "III"
    model = fit(clinic_cohort(), Workflow(Recipe(interactions=(("stage", "age"), ("marker", "smoker"))))).model
    products = [data.age * two, data.age * three, data.marker * data.smoker]
    assert_same_fit(model, [data.age, data.marker, data.smoker, two, three, *products], data.y)


def test_spline_matches_rms():
    model = fit(clinic_cohort("age", "marker"), Workflow(Recipe(splines=("age",)))).model
    assert_allclose(column(model), from_r()["rms"]["spline"], rtol=1e-6)
    assert_allclose(column(model, "se"), from_r()["rms"]["spline_se"], rtol=1e-5)


def test_spline_in_an_interaction_spans_patsys_natural_spline():
    import statsmodels.formula.api as smf

    found = fit(clinic_cohort("age", "marker"), Workflow(Recipe(splines=("age",), interactions=(("age", "marker"),))))
    low, second, third, high = found.model.design.knots[0]
    basis = f"cr(age, knots=[{second}, {third}], lower_bound={low}, upper_bound={high})"
    expected = smf.logit(f"y ~ 0 + {basis} + {basis}:marker", clinic()).fit(disp=False)
    assert_allclose(found.logits(), expected.fittedvalues, atol=1e-7)


@pytest.mark.parametrize("name", ["stage", "smoker"])
def test_spline_needs_a_continuous_predictor(name):
    with pytest.raises(Refusal, match=name):
        names(clinic_cohort(), splines=(name,))


def test_too_many_terms_are_refused_before_they_are_listed():
    with pytest.raises(Refusal, match="1,947,791 terms"):
        names(cohort_of(*draw(20, 30)), degree=6)


@pytest.mark.parametrize("rows", [200, 40_000])
@pytest.mark.parametrize("recipe", [Recipe(), Recipe(degree=2, strength=1)])
def test_constant_and_collinear_columns_are_named_and_change_nothing(rows, recipe):
    x, y = draw(rows, 2)
    clean = {"a": x[:, 0], "b": x[:, 1]}
    model = fit(cohort_of({"flat": np.full(rows, 0.1), **clean, "sum": x @ [3, 0.1] + 7}, y), Workflow(recipe)).model
    assert (model.training.constant, model.training.collinear) == (("flat",), ("sum",))
    assert_allclose(column(model), column(fit(cohort_of(clean, y), Workflow(recipe)).model))


def test_a_column_that_varies_only_outside_the_pilot_sample_is_kept():
    x, y = draw(40_000, 2)
    unsampled = np.setdiff1d(np.arange(len(y)), pilot_sample(y == 1, 4)[0])[:20]
    x = np.column_stack([x, np.isin(np.arange(len(y)), unsampled)])
    assert_same_fit(fit(cohort_of(x, y), Workflow(Recipe())).model, [x], y)


def test_highly_correlated_columns_are_kept():
    x, y = draw(300, 2)
    x[:, 1] = x[:, 0] + 1e-6 * x[:, 1]
    assert_same_fit(fit(cohort_of(x, y), Workflow(Recipe())).model, [x], y)


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe(degree=4),
        Recipe(degree=2, penalty="lasso"),
        Recipe(penalty="firth"),
        Recipe(splines=("age",), interactions=(("age", "marker"),), strength=3),
    ],
)
def test_units_never_change_a_prediction(recipe):
    data = clinic()
    other = pd.DataFrame({"age": data.age * 1000 + 1e11, "marker": data.marker * -1e-9})
    expected = fit(clinic_cohort("age", "marker"), Workflow(recipe)).logits()
    assert_allclose(fit(cohort_of(other, data.y), Workflow(recipe)).logits(), expected, atol=1e-6)
