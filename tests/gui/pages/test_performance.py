from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.metrics import recall_score, roc_auc_score, roc_curve

import engine.analysis
from engine.evaluation.scheme import Scheme
from engine.workflow.recipe import Recipe
from gui.pages.check.performance import PerformancePanel
from gui.theme import LIGHT
from tests.gui.driving import click, named, pick, settle, type_into, words
from tests.gui.tabs import cells, drag, painted, painted_at, place_of, show_tab


@pytest.fixture
def tab(qtbot, session):
    return show_tab(qtbot, session, PerformancePanel)


def sensitivity(session):
    return recall_score(session.cohort.diseased, session.risks >= session.model.cutoff)


def test_verdict_comes_with_apparent_and_validated_figures(tab, session):
    apparent, validated = cells(tab.table)["AUC (95% CI)"]
    assert apparent.startswith(f"{roc_auc_score(session.cohort.diseased, session.risks):.3f}")
    assert float(validated[:5]) < float(apparent[:5])
    for text in ("Separates patients", "What to try next", "20 resamples; 0 failed", "Hosmer-Lemeshow", "left out"):
        assert text in words(tab)


def test_dragging_the_dot_moves_the_cutoff_and_its_table(qtbot, tab, session):
    plot, before = tab.cutoff.figure.plot, session.confusion
    alarms, found, _cutoffs = roc_curve(session.cohort.diseased, session.risks)
    target = np.searchsorted(found, 0.85)
    start = place_of(plot, 1 - before.specificity.value, before.sensitivity.value)
    end = place_of(plot, alarms[target], found[target])
    assert painted_at(plot, start, LIGHT.text)
    drag(qtbot, plot, start, end)
    settle(qtbot, session)
    assert sensitivity(session) == pytest.approx(found[target], abs=0.015)
    assert cells(tab.cutoff.table)["Sensitivity"][0].startswith(f"{sensitivity(session):.1%}")
    assert painted_at(plot, end, LIGHT.text)
    assert not painted_at(plot, start, LIGHT.text)
    assert float(named(tab, "Positive from a risk of (%)").text()) == pytest.approx(100 * session.model.cutoff)


def test_keys_move_the_cutoff_and_stop_at_the_ends(qtbot, tab, session):
    plot = tab.cutoff.figure.plot
    plot.setFocus()
    qtbot.waitUntil(plot.hasFocus)
    assert painted(plot.grab().toImage(), LIGHT.accent)[0].mean() > 0.9
    qtbot.keyClick(plot, Qt.Key.Key_PageUp)
    lowered = session.model.cutoff
    qtbot.keyClick(plot, Qt.Key.Key_Left)
    assert lowered < session.model.cutoff < 0.5
    for _press in range(70):
        qtbot.keyClick(plot, Qt.Key.Key_PageDown)
    settle(qtbot, session)
    assert sensitivity(session) == 0
    assert session.model.cutoff < 1


def test_cutoff_by_youden_by_sensitivity_and_by_typing(qtbot, tab, session):
    alarms, found, _cutoffs = roc_curve(session.cohort.diseased, session.risks)
    pick(qtbot, named(tab, "How the cut-off is set"), "Youden's index")
    settle(qtbot, session)
    assert sensitivity(session) == pytest.approx(found[np.argmax(found - alarms)])
    pick(qtbot, named(tab, "How the cut-off is set"), "Target sensitivity")
    settle(qtbot, session)
    type_into(qtbot, named(tab, "Sensitivity (%)"), "95")
    settle(qtbot, session)
    assert 0.95 <= sensitivity(session) < 0.96
    pick(qtbot, named(tab, "How the cut-off is set"), "A stated risk")
    settle(qtbot, session)
    for text in ("30", "140"):
        type_into(qtbot, named(tab, "Positive from a risk of (%)"), text)
        assert session.model.cutoff == 0.3


def test_schemes_and_the_held_out_table(qtbot, tab, session):
    click(qtbot, tab, "How it is validated")
    pick(qtbot, named(tab, "Validation scheme"), "Hold-out split")
    settle(qtbot, session)
    type_into(qtbot, named(tab, "Held out (%)"), "30")
    type_into(qtbot, named(tab, "Seed"), "1234567")
    settle(qtbot, session)
    assert session.validation.scheme == Scheme("holdout", resamples=20, share=0.3, seed=1234567)
    counts = np.array(list(cells(tab.cutoff.held_out).values()), dtype=int)
    assert counts.sum() == pytest.approx(0.3 * len(session.cohort), abs=1)
    assert f"Test accuracy: {counts.trace() / counts.sum():.1%}" in words(tab)

    pick(qtbot, named(tab, "Validation scheme"), "Repeated k-fold")
    settle(qtbot, session)
    type_into(qtbot, named(tab, "Folds"), "400")
    settle(qtbot, session)
    assert "needs at least 400 patients" in words(tab)
    assert "Test accuracy" not in words(tab)
    assert len(cells(tab.table)["Brier score"]) == 1


def test_apparent_figures_stand_alone_until_a_cancelled_validation_is_run_again(qtbot, tab, session, monkeypatch):
    release, validate = Event(), engine.analysis.validate
    monkeypatch.setattr(engine.analysis, "validate", lambda *given: release.wait(20) and validate(*given))
    session.change(recipe=Recipe(penalty="ridge", strength=5))
    qtbot.waitUntil(lambda: "Validation is running" in words(tab) and tab.table.isVisible())
    assert len(cells(tab.table)["Brier score"]) == 1
    assert not tab.verdict.isVisible()
    session.tasks.cancel("validate")
    release.set()
    settle(qtbot, session)
    assert "Validation was cancelled." in words(tab)
    click(qtbot, tab, "Validate again")
    settle(qtbot, session)
    assert len(cells(tab.table)["Brier score"]) == 2


def test_r_squared_is_editable_and_an_impossible_one_does_no_harm(qtbot, tab, session):
    field = named(tab, "Assumed Cox-Snell R²")
    for text in ("0.3", "0.9"):
        type_into(qtbot, field, text)
        settle(qtbot, session)
        assert "Enough patients" in words(tab)
        assert session.spec.r_squared == 0.3
    session.change(r_squared=0.9)
    settle(qtbot, session)
    assert "0.106 is used instead." in words(tab)
    assert tab.verdict.isVisible()


def test_an_unconverged_model_shows_no_figures(qtbot, tab, session):
    session.change(recipe=Recipe(solver="gd", iterations=2))
    settle(qtbot, session)
    assert words(tab).startswith("Training has not converged")
    assert not tab.table.isVisible()
