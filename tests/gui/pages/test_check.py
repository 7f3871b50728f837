from threading import Event

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea
from scipy.special import expit
from sklearn.metrics import recall_score, roc_auc_score, roc_curve

import engine.analysis
from engine.cohort.sets import with_random_set
from engine.evaluation.scheme import Scheme
from engine.spec import Spec
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from gui.pages.check.page import CheckPage
from gui.plots.figure import Figure
from gui.theme import LIGHT
from tests.gui.driving import click, go_to, named, open_section, open_trained, pick, settle, type_into, words
from tests.gui.tabs import EXAMS, cells, drag, painted, painted_at, place_of, show_tab


@pytest.fixture
def page(qtbot, session):
    page = show_tab(qtbot, session, CheckPage)
    page.resize(1280, 600)
    return page


def section(qtbot, page, name):
    content = open_section(qtbot, page, name)
    settle(qtbot, content.session)
    qtbot.waitUntil(lambda: all(tile.figure for tile in getattr(content, "tiles", {}).values()))
    qtbot.wait(10)
    return content


@pytest.fixture
def tab(qtbot, page):
    return section(qtbot, page, "cutoff")


@pytest.fixture
def figures(qtbot, page):
    return section(qtbot, page, "figures")


def synthetic_page(qtbot, session, tmp_path, rows, width, logit):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, width))
    frame = pd.DataFrame(x).add_prefix("x").assign(y=(random.random(rows) < expit(logit(x.T))).astype(int))
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    page = show_tab(qtbot, session, CheckPage, tmp_path / "cohort.csv")
    page.resize(1280, 600)
    return page


def sensitivity(session):
    return recall_score(session.cohort.diseased, session.risks >= session.model.cutoff)


def test_the_verdict_fits_one_screen_and_every_tile_is_drawn(qtbot, page):
    verdict = section(qtbot, page, "verdict")
    assert verdict.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    for tile in verdict.tiles.values():
        assert tile.answer.messages[0][0] in ("good", "caution", "poor") and tile.text.text()
        assert painted(tile.figure.plot.grab().toImage(), LIGHT.surface).mean() < 0.97
        assert 0.9 < tile.figure.plot.view.height() / tile.figure.plot.view.width() < 1.02
    assert "ROC curve · Optimism-corrected" in words(page)


@pytest.mark.parametrize("case", ["two-valued", "separated", "empty lasso", "three cases", "one case"])
def test_every_section_draws_a_model_that_leaves_little_to_draw(qtbot, session, tmp_path, case):
    x, noise = np.random.default_rng(3).normal(size=(2, 120)).round(3)
    predictor, diseased, recipe = {
        "two-valued": ((x > 0) * 5, x > noise, {}),
        "separated": (x, x > 0, {}),
        "empty lasso": (x, x > noise, {"penalty": "lasso", "strength": 1e5}),
        "three cases": (x, np.arange(120) < 3, {}),
        "one case": (x, np.arange(120) < 1, {}),
    }[case]
    pd.DataFrame({"A": predictor, "Disease": diseased * 1}).to_csv(tmp_path / "case.csv", index=False)
    page = show_tab(qtbot, session, CheckPage, tmp_path / "case.csv", **recipe)
    session.change(scheme=None)
    for name, plots in (("verdict", 4), ("figures", 0), ("curves", 3), ("cutoff", 1)):
        figures = section(qtbot, page, name).findChildren(Figure)
        assert len(figures) == plots and "nan" not in words(page).split()
        assert all(figure.drawing and np.isfinite(figure.plot.view.viewRange()).all() for figure in figures)
    before = session.model.cutoff
    qtbot.keyClick(figures[0].plot, Qt.Key.Key_Left)
    settle(qtbot, session)
    assert session.model.cutoff > before


def test_one_click_goes_between_cross_validation_and_the_bootstrap(qtbot, session):
    page = show_tab(qtbot, session, CheckPage, EXAMS)
    click(qtbot, page, "Use cross-validation")
    settle(qtbot, session)
    assert "ROC curve · Cross-validated" in words(page) and session.validation.resamples == 100
    click(qtbot, page, "Use the optimism bootstrap")
    settle(qtbot, session)
    assert "1,000 resamples" in words(page)


def test_details_lead_to_their_sections(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    for name, target in (
        ("ROC curve", "curves"),
        ("Calibration", "curves"),
        ("Sample size", "figures"),
        ("Calls", "cutoff"),
    ):
        click(qtbot, go_to(qtbot, window, "check", "verdict"), f"Details: {name}")
        assert window.workspace.page("check").current == target


def test_advice_to_bend_gives_the_predictor_a_spline(qtbot, session, tmp_path):
    page = synthetic_page(qtbot, session, tmp_path, 800, 2, lambda x: x[0] + 0.7 * x[1] ** 2 - 1)
    assert "An effect is curved" in words(page)
    click(qtbot, page, "Let x1 bend")
    settle(qtbot, session)
    assert session.model.recipe.splines == ("x1",) and "An effect is curved" not in words(page)


def test_advice_to_shrink_gives_a_ridge_penalty(qtbot, session, tmp_path):
    page = synthetic_page(qtbot, session, tmp_path, 120, 14, lambda x: x[0])
    click(qtbot, page, "Shrink")
    settle(qtbot, session)
    assert session.model.training.method == "ridge"
    assert not any(
        tile.advice.isVisible() for tile in page.content("verdict").tiles.values() if tile.advice.text() == "Shrink"
    )


def test_advice_on_the_cutoff_finds_the_missed_cases(qtbot, session, tmp_path):
    page = synthetic_page(qtbot, session, tmp_path, 1000, 2, lambda x: x[0] - 2)
    session.change(cutoff=CutoffRule("fixed", 0.5))
    settle(qtbot, session)
    assert "Misses most cases" in words(page) and f"of {session.cohort.events} cases" in words(page)
    click(qtbot, page, f"Use {session.cohort.diseased.mean():.0%}")
    settle(qtbot, session)
    assert sensitivity(session) > 0.6 and "Finds most cases" in words(page)


def test_with_a_validation_set_both_sets_are_shown(qtbot, page, session):
    session.open_table(
        with_random_set(session.table, 0.3, 1),
        None,
        Spec(holdout="Set", scheme=Scheme("folds", folds=3, repeats=1)),
        trained=True,
    )
    settle(qtbot, session)
    curves = section(qtbot, page, "curves")
    for figure in (curves.roc, curves.calibration, curves.decision):
        names = [text.partition(":")[0] for _key, text in figure.plot.key.entries]
        assert names[:2] == ["Validation set", "Development set"]
    plot, calls = section(qtbot, page, "cutoff").figure.plot, session.confusion
    assert painted_at(plot, place_of(plot, 1 - calls.specificity.value, calls.sensitivity.value), LIGHT.text)
    external = session.analysis.on_validation_set
    assert cells(section(qtbot, page, "figures").table)["AUC"][2].startswith(
        f"{roc_auc_score(external.cohort.diseased, external.logits):.3f}"
    )


def test_apparent_and_validated_figures_stand_side_by_side(figures, session):
    apparent, validated = cells(figures.table)["AUC"]
    assert apparent.startswith(f"{roc_auc_score(session.cohort.diseased, session.risks):.3f}")
    assert float(validated[:5]) < float(apparent[:5])
    assert "optimism bootstrap, 20 resamples" in words(figures)
    assert f"{session.validation.best_evidence.groups.hosmer_lemeshow.statistic:.2f}" in words(figures)


def test_dragging_the_dot_moves_the_cutoff_and_its_table(qtbot, tab, session):
    plot, roc = tab.figure.plot, session.validation.best_evidence.roc
    first, target = np.abs(roc.cutoffs - session.model.cutoff).argmin(), np.abs(roc.sensitivity - 0.93).argmin()
    start, end = (place_of(plot, 1 - roc.specificity[at], roc.sensitivity[at]) for at in (first, target))
    assert painted_at(plot, start, LIGHT.text)
    drag(qtbot, plot, start, end)
    settle(qtbot, session)
    assert sensitivity(session) == pytest.approx(0.93, abs=0.03)
    assert cells(tab.table)["Sensitivity"][0].startswith(f"{sensitivity(session):.1%}")
    assert painted_at(plot, end, LIGHT.text)
    assert not painted_at(plot, start, LIGHT.text)
    assert float(named(tab, "Positive from a risk of (%)").text()) == pytest.approx(100 * session.model.cutoff)


def test_keys_move_the_cutoff_and_stop_at_the_ends(qtbot, tab, session):
    plot = tab.figure.plot
    plot.setFocus()
    qtbot.waitUntil(plot.hasFocus)
    assert painted(plot.grab().toImage(), LIGHT.accent)[0].mean() > 0.9
    before = session.model.cutoff
    qtbot.keyClick(plot, Qt.Key.Key_PageUp)
    lowered = session.model.cutoff
    qtbot.keyClick(plot, Qt.Key.Key_Left)
    assert lowered < session.model.cutoff < before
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


def test_schemes_and_the_held_out_table(qtbot, page, figures, session):
    tab = figures
    pick(qtbot, named(tab, "Validation scheme"), "Single split")
    settle(qtbot, session)
    type_into(qtbot, named(tab, "Held out (%)"), "30")
    type_into(qtbot, named(tab, "Seed"), "1234567")
    settle(qtbot, session)
    assert session.validation.scheme == Scheme("holdout", resamples=20, share=0.3, seed=1234567)
    counts = np.array(list(cells(section(qtbot, page, "cutoff").counts).values()), dtype=int)
    assert counts.sum() == pytest.approx(0.3 * len(session.cohort), abs=1)
    assert f"Accuracy is {counts.trace() / counts.sum():.0%}; calling everyone" in words(page)

    section(qtbot, page, "figures")
    pick(qtbot, named(tab, "Validation scheme"), "Repeated k-fold")
    settle(qtbot, session)
    type_into(qtbot, named(tab, "Folds"), "400")
    settle(qtbot, session)
    assert "needs at least 400 patients" in words(tab)
    assert len(cells(tab.table)["Brier score"]) == 1


def test_apparent_figures_stand_alone_until_a_cancelled_validation_is_run_again(qtbot, figures, session, monkeypatch):
    tab = figures
    release, validate = Event(), engine.analysis.validate
    monkeypatch.setattr(
        engine.analysis, "validate", lambda *given, **more: release.wait(20) and validate(*given, **more)
    )
    session.change(recipe=Recipe(penalty="ridge", strength=5))
    qtbot.waitUntil(lambda: "Validation is running" in words(tab) and tab.table.isVisible())
    assert len(cells(tab.table)["Brier score"]) == 1
    session.tasks.cancel("validate")
    release.set()
    settle(qtbot, session)
    assert "Validation was cancelled." in words(tab)
    click(qtbot, tab, "Validate again")
    settle(qtbot, session)
    assert len(cells(tab.table)["Brier score"]) == 2


def test_r_squared_is_editable_and_an_impossible_one_does_no_harm(qtbot, page, figures, session):
    tab = figures
    field = named(tab, "Assumed Cox-Snell R²")
    for text in ("0.3", "0.9"):
        type_into(qtbot, field, text)
        settle(qtbot, session)
        assert "Cox-Snell R²: 0.300" in words(tab)
        assert session.spec.r_squared == 0.3
    session.change(r_squared=0.9)
    settle(qtbot, session)
    assert "is used instead." in words(tab)
    assert "Riley's criteria ask for" in words(section(qtbot, page, "verdict"))


def test_an_unconverged_model_shows_no_figures(qtbot, tab, session):
    session.change(recipe=Recipe(solver="gd", iterations=2))
    settle(qtbot, session)
    assert words(tab).startswith("Training has not converged")
    assert not tab.table.isVisible()
