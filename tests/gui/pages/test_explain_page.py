import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from sklearn.metrics import roc_auc_score

from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
from gui.pages.explain.page import ExplainPage
from gui.plots.export import as_image
from gui.plots.figure import Figure
from gui.theme import LIGHT
from gui.widgets.readout import ReadoutView
from tests.gui.driving import click, named, open_section, pick, settle, type_into, words
from tests.gui.tabs import CLINIC, EXAMS, cells, painted, painted_at, place_of, show_tab


def section(qtbot, session, name, path=CLINIC, **recipe):
    page = show_tab(qtbot, session, ExplainPage, path, **recipe)
    page.resize(1280, 600)
    open_section(qtbot, page, name)
    settle(qtbot, session)
    return page, page.content(name)


def tick(qtbot, chooser, text):
    chooser.popup.popup(chooser.mapToGlobal(chooser.rect().bottomLeft()))
    chooser.list.setCurrentItem(chooser.list.findItems(text, Qt.MatchFlag.MatchExactly)[0])
    qtbot.keyClick(chooser.list, Qt.Key.Key_Space)
    chooser.popup.hide()


def test_the_regression_table_by_side_and_on_the_clipboard(qtbot, session):
    _page, panel = section(qtbot, session, "regression", EXAMS)
    click(qtbot, panel.regression, "Copy the table")
    upper, header, first, *_rest = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert (upper[1], upper[6], header[8]) == ("Univariable", "Multivariable", "Wald χ²")
    pick(qtbot, named(panel, "Show"), "Multivariable logistic regression")
    settle(qtbot, session)
    assert list(panel.regression.readout.rows[0][1:]) == first[6:]
    click(qtbot, panel, "Coefficients")
    assert float(panel.coefficients.readout.rows[1][1]) == pytest.approx(float(first[6]), abs=1e-3)


def test_a_curve_follows_its_reference_and_range(qtbot, session):
    _page, panel = section(qtbot, session, "curves", splines=("CRP (mg/L)",))
    plot = panel.odds.plot
    assert plot.x_axis.labelText == "CRP (mg/L)"
    type_into(qtbot, named(panel, "Reference value"), "7")
    settle(qtbot, session)
    assert painted_at(plot, place_of(plot, 7, 0), LIGHT.text)
    central = plot.view.viewRange()[0][1]
    qtbot.keyClick(named(panel, "Whole range"), Qt.Key.Key_Space)
    settle(qtbot, session)
    assert central < np.nanmax(session.cohort.columns[4]) <= plot.view.viewRange()[0][1]
    pick(qtbot, named(panel, "Predictor"), "Smoking")
    settle(qtbot, session)
    assert not panel.odds.isVisible() and painted(panel.risk.plot.grab().toImage(), LIGHT.accent).sum() > 200


def test_selection_and_lambda_show_only_when_there_are_any(qtbot, session):
    page = show_tab(qtbot, session, ExplainPage, EXAMS)
    assert not page.isTabVisible(page.ids.index("selection"))
    for changes, figures, tables, text in (
        ({"recipe": Recipe(penalty="lasso")}, 2, 0, "lambda.1se"),
        ({"recipe": Recipe(penalty="lasso", strength=2)}, 0, 0, "λ was set by hand"),
        ({"recipe": Recipe(), "selection": Selection(("univariable", "lasso-1se"))}, 2, 2, "flatter"),
    ):
        session.change(**changes)
        open_section(qtbot, page, "selection")
        settle(qtbot, session)
        panel = page.content("selection")
        stages = [view for view in panel.findChildren(ReadoutView) if view.isVisible() and view is not panel.inclusion]
        assert (sum(each.isVisible() for each in panel.findChildren(Figure)), len(stages)) == (figures, tables)
        assert text in words(panel)


def test_markers_can_be_chosen(qtbot, session):
    _page, panel = section(qtbot, session, "markers")
    auc = roc_auc_score(session.cohort.diseased, session.cohort.columns[0])
    assert cells(panel.table)["Age (years)"][1].startswith(f"{auc:.3f}")
    tick(qtbot, panel.chooser, "Age (years)")
    settle(qtbot, session)
    assert "Age (years)" not in cells(panel.table) and "BMI" in session.spec.markers
    for shortcut, count in (("All columns", 9), ("The predictors", 0)):
        panel.chooser.popup.popup(panel.pos())
        click(qtbot, panel.chooser.popup, shortcut)
        panel.chooser.popup.hide()
        settle(qtbot, session)
        assert len(session.spec.markers) == count and "Age (years)" in cells(panel.table)


def test_subgroups_need_two_choices(qtbot, session):
    _page, panel = section(qtbot, session, "subgroups")
    assert "Choose an exposure" in words(panel) and named(panel, "Subgroups by").findText("Patient ID") < 0
    for exposure, shown in (("BMI", True), ("Sex", False)):
        pick(qtbot, named(panel, "Exposure"), exposure)
        settle(qtbot, session)
        pick(qtbot, named(panel, "Subgroups by"), "Sex")
        settle(qtbot, session)
        assert panel.forest.isVisible() == panel.table.isVisible() == shown
        assert ("not the column of subgroups" in words(panel)) != shown


RANDOM = np.random.default_rng(3)
X, NOISE = RANDOM.normal(size=(2, 200)).round(3)
OUTCOME = RANDOM.logistic(size=200) < X
AWKWARD = {
    "one two-valued predictor": ({"A": (X > 0) * 5}, OUTCOME, {}),
    "separation": ({"A": X, "B": NOISE}, X + NOISE > 0, {}),
    "nothing left by the lasso": ({"A": X, "B": NOISE}, OUTCOME, {"penalty": "lasso", "strength": 1e5}),
    "the first dropped by the lasso": ({"B": NOISE, "A": X}, OUTCOME, {"penalty": "lasso", "strength": 20}),
    "extreme units": ({"A": X * 1e-7, "B": NOISE * 1e6 + 1e9}, OUTCOME, {}),
    "a polynomial": ({"A": X}, OUTCOME, {"degree": 6}),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_every_section_draws_an_awkward_model(qtbot, session, tmp_path, case):
    columns, diseased, recipe = AWKWARD[case]
    pd.DataFrame(columns | {"Disease": diseased.astype(int)}).to_csv(tmp_path / "case.csv", index=False)
    page, drawn = show_tab(qtbot, session, ExplainPage, tmp_path / "case.csv", **recipe), 0
    for name in ("odds", "regression", "curves", "selection", "markers", "nomogram"):
        panel = page.show_section(name)
        settle(qtbot, session)
        assert "nan" not in words(panel).split()
        for figure in (figure for figure in panel.findChildren(Figure) if figure.isVisible()):
            for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):
                qtbot.keyClick(figure.plot, key)
            as_image(figure.drawing, (620, figure.plot.height()), 96)
            assert np.isfinite(figure.plot.view.viewRange()).all()
            drawn += 1
    assert drawn >= 3
