import numpy as np
import pytest
import statsmodels.api as sm

from engine.workflow.recipe import Recipe
from gui.pages.explain.effects import EffectsPanel
from gui.theme import LIGHT
from tests.gui.driving import click, named, pick, settle, type_into, words
from tests.gui.tabs import EXAMS, cells, painted, show_tab


def test_odds_ratios_follow_the_step(qtbot, session):
    tab = show_tab(qtbot, session, EffectsPanel, EXAMS)
    cohort, second = session.cohort, session.cohort.variables[1].title
    adjusted, alone = (
        sm.Logit(cohort.diseased, sm.add_constant(np.column_stack(columns))).fit(disp=0).params[-1]
        for columns in (cohort.columns, cohort.columns[1:])
    )
    pick(qtbot, named(tab, "Predictor whose step is set"), second)
    for text, step in (("10", 10), ("-2", 10), ("", 1)):
        type_into(qtbot, named(tab, "Step"), text)
        settle(qtbot, session)
        shown = dict(zip(tab.odds.readout.header[1:], cells(tab.odds)[second], strict=True))
        assert shown["Change"] == f"per {step}"
        for heading, slope in (("Multivariable OR (95% CI)", adjusted), ("Univariable OR (95% CI)", alone)):
            assert float(shown[heading].split()[0]) == pytest.approx(np.exp(step * slope), abs=0.006)
    click(qtbot, tab, "Coefficients")
    assert float(cells(tab.coefficients)[second][0]) == pytest.approx(adjusted, rel=1e-5)


def test_splines_get_a_test_and_a_curve_but_no_step(qtbot, session):
    tab = show_tab(qtbot, session, EffectsPanel, splines=("BMI",))
    assert cells(tab.joint)["BMI"][1].startswith("χ²(2)")
    assert named(tab, "Predictor whose step is set").findText("BMI") < 0
    for name, axis in (("BMI", tab.curve.plot.x_axis), ("Smoking", tab.curve.plot.y_axis)):
        pick(qtbot, named(tab, "Predictor of the risk curve"), name)
        assert axis.labelText == name
        assert painted(tab.curve.plot.grab().toImage(), LIGHT.accent).sum() > 200


def test_penalty_plots_appear_only_for_a_searched_lambda(qtbot, session):
    tab = show_tab(qtbot, session, EffectsPanel, EXAMS)
    for recipe, plotted in ((Recipe(penalty="lasso"), True), (Recipe(penalty="lasso", strength=2), False)):
        session.change(recipe=recipe)
        settle(qtbot, session)
        assert tab.path.isVisible() == tab.search.isVisible() == plotted
        assert ("λ was set by hand" in words(tab)) != plotted


def test_old_odds_ratios_go_at_once_and_a_cancelled_run_can_be_repeated(qtbot, session):
    tab = show_tab(qtbot, session, EffectsPanel, EXAMS)
    session.change(steps=((session.cohort.variables[0].name, 5),))
    tab.refresh()
    assert not tab.odds.isVisible()
    assert not tab.forest.isVisible()
    session.tasks.cancel("effects")
    settle(qtbot, session)
    click(qtbot, tab, "Try again")
    settle(qtbot, session)
    assert tab.odds.readout.rows[0][1] == "per 5"
