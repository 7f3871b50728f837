import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from engine.formatting import risk
from engine.model.prediction import predict
from gui.pages.explain.nomogram import NomogramPanel
from gui.plots.export import as_svg
from gui.theme import LIGHT
from tests.gui.driving import click, named, settle, words
from tests.gui.tabs import EXAMS, drag, painted_at, show_tab

AGE, CRP, SMOKING = 0, 4, 6


@pytest.fixture
def tab(qtbot, session):
    return show_tab(qtbot, session, NomogramPanel, splines=("CRP (mg/L)",))


def assert_agrees_with_the_form(tab, model):
    """Also as read by eye: each marker stands under its points on the top scale."""
    chart, field = tab.chart, tab.chart.field
    probability = predict(model, chart.reading.values).probability
    read_off = [100 * (chart.marker(at).x() - field.left()) / field.width() for at in range(len(model.variables))]
    assert tab.risk.text() == risk(probability)
    assert chart.scales.nomogram.risk(sum(chart.reading.points)) == pytest.approx(probability)
    assert read_off == pytest.approx(chart.reading.points, abs=0.05)


def test_markers_can_be_dragged_on_lines_categories_and_curves(qtbot, tab, session):
    chart, plot, model = tab.chart, tab.figure.plot, session.model
    assert "For a typical patient" in words(tab)
    start = chart.marker(AGE)
    drag(qtbot, plot, start, start + QPointF(900, 60))
    assert chart.reading.values[AGE] == chart.scales.nomogram.axes[AGE].high < model.training_range.high[AGE]
    assert painted_at(plot, chart.marker(AGE), LIGHT.accent)
    drag(qtbot, plot, chart.marker(SMOKING), QPointF(chart.field.right(), chart.marker(SMOKING).y()))
    assert model.variables[SMOKING].levels[int(chart.reading.values[SMOKING])] == "Still smokes"
    assert len(chart.lanes[CRP]) > 1
    drag(qtbot, plot, chart.marker(CRP), QPointF(chart.field.left(), chart.marker(CRP).y() + 60))
    assert chart.reading.values[CRP] == pytest.approx(chart.scales.nomogram.axes[CRP].high, abs=0.2)
    assert_agrees_with_the_form(tab, model)
    assert "Changed from a typical patient" in words(tab)
    click(qtbot, tab, "Reset markers")
    assert chart.reading.values == tuple(model.training_range.typical)


def test_the_whole_range_is_one_click_away(qtbot, tab, session):
    qtbot.keyClick(named(tab, "Whole range"), Qt.Key.Key_Space)
    settle(qtbot, session)
    assert tab.chart.scales.nomogram.axes[CRP].high == session.model.training_range.high[CRP]


def test_a_click_on_a_name_changes_no_value(qtbot, tab, session):
    name = QPointF(30, tab.chart.marker(AGE).y())
    drag(qtbot, tab.figure.plot, name, name)
    assert (tab.chart.active, tab.chart.reading.values) == (AGE, tuple(session.model.training_range.typical))


def test_keys_choose_and_move_markers(qtbot, tab, session):
    expected = session.model.training_range.typical.copy()
    expected[[AGE, SMOKING]] = expected[AGE] + 9, 2
    keys = Qt.Key
    for key in (keys.Key_PageUp, keys.Key_Left, *[keys.Key_Down] * SMOKING, *[keys.Key_Right] * 4):
        qtbot.keyClick(tab.figure.plot, key)
    assert np.allclose(tab.chart.reading.values, expected)
    assert tab.figure.plot.accessibleDescription() == "Smoking: Still smokes"
    assert_agrees_with_the_form(tab, session.model)


def test_it_starts_from_the_patient_who_stays_out_of_the_picture(qtbot, tab, session):
    model = session.model
    values = [123.0, *model.training_range.typical[1:].tolist()]
    session.mark_patient({variable.name: value for variable, value in zip(model.variables, values, strict=True)})
    settle(qtbot, session)
    assert tab.risk.text() == risk(predict(model, values).probability)
    assert "For the patient you entered" in words(tab)
    assert "outside the training range" in words(tab)
    assert tab.chart.marker(AGE).x() <= tab.chart.field.right() + 1e-6
    assert tab.figure.export_button.isEnabled()
    assert b">123<" not in as_svg(tab.figure.drawing, (700, 600))


def test_cross_terms_give_contributions_instead(qtbot, session):
    tab = show_tab(qtbot, session, NomogramPanel, EXAMS, degree=2, strength=1)
    assert "cross terms" in words(tab)
    assert tab.contributions.isVisible()
    assert not tab.figure.isVisible()
