import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import logit

from engine import api
from engine.cohort.cohort import Outcome, Variable
from engine.cohort.inputs import Input, Span
from engine.errors import Refusal
from engine.explain import effects as effects_module
from engine.explain.crude import level_odds
from engine.explain.curves import Axis, curve
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from engine.explain.odds_tables import coding_table, regression_table
from engine.explain.readouts import INDENT
from engine.formatting import steady_ratios
from engine.model.assembly import published_model
from engine.model.fitting import fit
from engine.model.inference import coefficients
from engine.model.origin import Publication
from engine.model.prediction import predict
from engine.study.regression import candidate_effects
from engine.study.selection import penalty_path, stage_tables
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic, clinic_cohort, separated_clinic


def noisy():
    return clinic().assign(noise=np.random.default_rng(1).normal(size=300))


def test_the_table_matches_statsmodels_and_keeps_dropped_candidates():
    frame = noisy()
    trained = api.train(frame, outcome="y", select="backward")
    table = regression_table(trained.model, candidate_effects.of(trained.analysis))
    rows = {row[0]: row[1:] for row in table.rows}
    final = " + ".join(variable.name for variable in trained.model.variables)
    for label, formula, term, side in (
        ("noise, per 1", "noise", "noise", slice(4)),
        (f"{INDENT}III", "stage", "stage[T.III]", slice(4)),
        (f"{INDENT}III", final, "stage[T.III]", slice(5, 9)),
        ("Intercept", final, "Intercept", slice(5, 9)),
    ):
        peer = smf.logit(f"y ~ {formula}", frame).fit(disp=0)
        expected = peer.params[term], peer.bse[term], peer.tvalues[term] ** 2, peer.pvalues[term]
        assert_allclose([float(cell.lstrip("<")) for cell in rows[label][side]], expected, atol=1e-3)
    assert rows["noise, per 1"][5:] == ("",) * 5 and rows[f"{INDENT}I"][4::5] == ("Reference", "Reference")
    assert "flatter" in table.note and table.headings[0][6] == "Multivariable"
    assert len({len(row[1].split(".")[1]) for row in table.rows if row[1]}) == 1


def test_a_dropped_candidate_with_gaps_has_the_odds_ratio_it_has_in_the_full_model():
    frame = noisy()
    frame.loc[:40, "noise"] = np.nan
    selected, whole = (api.train(frame, outcome="y", **options).analysis for options in ({"select": "backward"}, {}))
    dropped = candidate_effects.of(selected)[-1]
    alone, expected = (effect.contrasts[0].univariable for effect in (dropped, whole.effects[-1]))
    assert not dropped.in_model and (alone.estimate, alone.se) == pytest.approx((expected.estimate, expected.se))


def test_each_level_of_an_interaction_has_its_odds_ratio():
    frame = clinic()
    age = api.train(frame, predictors="age,stage", interaction="age:stage").analysis.effects[0]
    peer = smf.logit("y ~ stage + stage:age", frame).fit(disp=0)
    limits = [(stratum.odds.low, stratum.odds.high) for stratum in age.contrasts[0].within]
    assert_allclose(limits, np.exp(peer.conf_int()[3:]), rtol=1e-6)


def test_a_categorys_closed_form_is_firths_fit():
    cohort = separated_clinic().with_predictors([3])
    odds, firth = level_odds(cohort.columns[0], cohort.diseased, 3, firth=False)
    expected = list(coefficients(fit(cohort, Workflow(Recipe())).model).values())[1:]
    assert firth
    assert_allclose(*([list(vars(each).values())[:5] for each in side] for side in (odds, expected)), rtol=1e-3)


def test_firths_coefficients_are_not_profiled_again(monkeypatch):
    fitted = fit(separated_clinic(), Workflow(Recipe()))
    monkeypatch.setattr(effects_module, "profiles_of", None)
    odds = effects_module.OddsRatios(fitted)
    assert all(odds.effect(position, {"age": 10}).contrasts[0].multivariable.low > 0 for position in range(4))


def test_a_column_of_ratios_keeps_its_decimals_and_never_shows_zero():
    style = steady_ratios([(1.004, 1.001, 1.007), (12.5, 3, 50)])
    assert [style(value) for value in (1.004, 12.5, 1e-9)] == ["1.004", "12.500", "<0.001"]


def test_the_coding_table():
    model = api.train(clinic(), reference="stage=II", spline="age").model
    rows = {
        row[0]: row[2] for row in coding_table(model.outcome, model.variables, ["age"], clinic_cohort().columns).rows
    }
    assert (rows["y"], rows["smoker"]) == ("y = 1; otherwise 0", "1 vs 0")
    assert rows["stage"].startswith("Reference: II;") and rows["age"] == "Restricted cubic spline"


def test_backward_steps_show_the_change_in_aic():
    frame = noisy()
    (table,) = stage_tables(api.train(frame, outcome="y", select="backward").analysis.fit)
    full, less = (smf.logit(f"y ~ age + marker + smoker + stage{more}", frame).fit(disp=0) for more in (" + noise", ""))
    assert (table.rows[0][0], table.rows[0][-1], table.rows[-1][-1]) == ("1. noise", "Dropped", "Kept")
    assert float(table.rows[0][4]) == pytest.approx(less.aic - full.aic, abs=0.006)


def test_the_largest_lambda_is_glmnets():
    frame = clinic()
    path = penalty_path(api.train(frame, predictors="age,marker", penalty="lasso").analysis.fit)
    # R: glmnet(cbind(age, marker), y, family = "binomial")$lambda[1]
    assert np.exp(path.log_lambdas[0]) == pytest.approx(0.1443861, rel=1e-5)


def test_a_splines_curve_matches_statsmodels():
    fitted = fit(clinic_cohort("age", "marker"), Workflow(Recipe(splines=("age",))))
    shown, design = curve(fitted, 0, reference=50), fitted.model.design
    terms = pd.DataFrame(design.expand(fitted.cohort.columns).T[:, 1:], columns=list("abcd"))
    peer = smf.logit("y ~ a + b + c + d", terms.assign(y=clinic().y)).fit(disp=0)
    ends = design.expand([np.array([50, shown.axis.high]), np.zeros(2)])
    test = peer.t_test(ends[:, 1] - ends[:, 0])
    assert_allclose(np.log(shown.ratios[:, -1]), [test.effect[0], *test.conf_int()[0]], rtol=1e-5)
    assert shown.non_linearity.p == pytest.approx(peer.wald_test("b = 0, c = 0", scalar=True).pvalue, rel=1e-4)


def test_a_wild_value_takes_no_axis_but_a_rare_grade_stays():
    frame = clinic().assign(grade=np.resize([1.0, 2, 3], 300))
    frame.loc[0, ["marker", "grade"]] = 400, 5
    fitted = api.train(frame, predictors="marker,grade", outcome="y", as_is="all").analysis.fit
    for cohort in (fitted.cohort, None):
        marker, grade = nomogram(fitted.model, cohort).axes.values()
        assert marker.high < 20 and marker.trimmed and grade == Axis(1, 5, whole=True)
    assert nomogram(fitted.model, fitted.cohort, central=False).axes[0].high == 400


def test_what_the_lasso_zeroes_has_no_axis():
    model = api.train(noisy(), outcome="y", penalty="lasso", lambda_=15).model
    assert 4 in model.idle and set(nomogram(model).axes) == set(range(5)) - model.idle


def published(span):
    inputs = [Input("crp", span=span), Input("sex", ("F", "M"), kind="category")]
    summands = [(Variable("ln crp", formula="ln(crp)"), 0.8), (Variable("sex", ("F", "M")), [0, 0.5])]
    return published_model(Outcome("y", ("1",), ("0",)), inputs, -3, summands, Publication("-3 + 0.8 * ln(crp)"))


def test_a_published_model_has_a_nomogram_and_an_equation():
    model = published(Span(1, 100))
    chart, patient = nomogram(model), [np.log(20), 1]
    assert (chart.axes[0].low, chart.axes[0].high) == pytest.approx((0, np.log(100)))
    total = sum(chart.points(position, np.array([value]))[0] for position, value in enumerate(patient))
    assert logit(chart.risk(total)) == pytest.approx(logit(predict(model, patient).probability))
    assert "ln crp = ln(crp)" in equation(published(None)).notes
    with pytest.raises(Refusal, match="range for: crp"):
        nomogram(published(None))
