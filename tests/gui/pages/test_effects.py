import numpy as np
import pytest
import statsmodels.api as sm

from gui.pages.explain.effects import EffectsPanel
from tests.gui.driving import click, named, pick, settle, type_into
from tests.gui.tabs import EXAMS, show_tab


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
        shown = tab.odds.readout.rows[1]
        assert shown[0] == f"{second}, per {step}"
        for cell, slope in ((shown[3], adjusted), (shown[1], alone)):
            assert float(cell.split()[0]) == pytest.approx(np.exp(step * slope), abs=0.006)


def test_a_spline_has_no_step(qtbot, session):
    tab = show_tab(qtbot, session, EffectsPanel, splines=("BMI",))
    assert [named(tab, "Predictor whose step is set").findText(name) < 0 for name in ("BMI", "Age (years)")] == [1, 0]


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
    assert tab.odds.readout.rows[0][0].endswith("per 5")
