"""Open, train, score a patient: through real clicks and keys, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from engine.evaluation.scheme import Scheme
from engine.reading.opening import read_table
from engine.spec import Spec
from gui.dialogs.patient import PatientDialog
from gui.pages.train.canvas import Canvas
from gui.theme import LIGHT
from tests.gui.driving import DATA, click, dialog, give_path, named, open_trained, settle, type_into, words

EXAMS = DATA / "two-exams.txt"
ROWS = np.loadtxt(EXAMS, delimiter=",")
REFERENCE = sm.GLM(ROWS[:, 2], sm.add_constant(ROWS[:, :2]), family=sm.families.Binomial()).fit()


def place(canvas, x, y):
    return canvas.plot.mapFromScene(canvas.plot.view.mapViewToScene(QPointF(x, y)))


def colours_near(canvas, x, y, reach=1):
    image, at = canvas.plot.grab().toImage(), place(canvas, x, y)
    steps = range(-reach, reach + 1)
    return [image.pixelColor(at.x() + across, at.y() + down) for across in steps for down in steps]


def boundary_at(x, risk=0.5):
    intercept, first, second = REFERENCE.params
    return x, (np.log(risk / (1 - risk)) - intercept - first * x) / second


def has_line(canvas, x, y):
    return min(colour.lightness() for colour in colours_near(canvas, x, y)) < 70


def test_open_train_and_score(qtbot, window, session):
    click(qtbot, window, "Open a file…")
    give_path(qtbot, EXAMS)
    settle(qtbot, session)
    assert window.windowTitle().startswith("two-exams.txt")
    canvas = window.findChild(Canvas)
    assert not has_line(canvas, *boundary_at(60))
    for outcome, colour in enumerate((LIGHT.healthy, LIGHT.disease)):
        x, y, _outcome = ROWS[ROWS[:, 2] == outcome][0]
        assert QColor(colour) in colours_near(canvas, x, y)

    click(qtbot, window, "Train")
    settle(qtbot, session)
    assert "Converged in" in words(window)
    assert f"Cost {-REFERENCE.llf / len(ROWS):.5f}" in words(window)
    assert all(has_line(canvas, *boundary_at(x)) for x in (55, 60, 70))
    (left, right), (bottom, top) = canvas.ranges
    low, high = colours_near(canvas, left + 1, bottom + 1)[0], colours_near(canvas, right - 1, top - 1)[0]
    assert low.blue() > low.red() + 10 and high.red() > high.blue() + 10

    click(qtbot, window, "New patient")
    form = dialog(qtbot, PatientDialog)
    assert named(form, "Exam 1").text() == "" and "%" not in words(form)
    type_into(qtbot, named(form, "Exam 1"), "60")
    type_into(qtbot, named(form, "Exam 2"), "70")
    expected = REFERENCE.get_prediction([1, 60, 70]).summary_frame().iloc[0]
    assert f"\n{expected['mean']:.1%}\n" in words(form)
    assert f"{expected['mean_ci_lower']:.1%} to {expected['mean_ci_upper']:.1%}" in words(form)
    assert "clinical judgement" in words(form)
    settle(qtbot, session)
    assert QColor(LIGHT.accent) in colours_near(canvas, 60, 70)


@pytest.fixture
def canvas(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    return window.findChild(Canvas)


def test_the_cutoff_moves_the_boundary(qtbot, window, session, canvas):
    for _press in range(3):
        qtbot.keyClick(named(window, "Cut-off"), Qt.Key.Key_PageUp)
    settle(qtbot, session)
    assert has_line(canvas, *boundary_at(60, 0.8)) and not has_line(canvas, *boundary_at(60))
    called = REFERENCE.fittedvalues >= 0.8
    assert f"{(called == ROWS[:, 2]).mean():.1%}\nTraining accuracy" in words(window)


def test_pointing_gives_the_risk(qtbot, window, canvas):
    for point in ((30, 30), (60, 70)):
        qtbot.mouseMove(window.windowHandle(), canvas.plot.mapTo(window, place(canvas, *point)))
    (line,) = (line for line in words(window).splitlines() if line.startswith("Exam 1 = "))
    x, y, shown = (float(part.split()[-1].rstrip("%")) for part in line.split(", "))
    assert (x, y) == pytest.approx((60, 70), abs=0.5)
    assert shown == pytest.approx(100 * REFERENCE.predict([1, x, y])[0], abs=0.051)


def test_selection_is_linked_to_the_plot(qtbot, session, canvas):
    qtbot.mouseClick(canvas.plot.viewport(), Qt.MouseButton.LeftButton, pos=place(canvas, *ROWS[7, :2]))
    assert session.selection.tolist() == [7]
    farthest = int(ROWS[:, :2].sum(axis=1).argmax())

    def ringed():
        return min(colour.lightness() for colour in colours_near(canvas, *ROWS[farthest, :2], reach=10)) < 60

    assert not ringed()
    session.select(np.array([farthest]))
    qtbot.waitUntil(ringed)


def test_keys_zoom_and_the_button_resets(qtbot, window, canvas):
    whole = canvas.ranges
    qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    assert np.ptp(canvas.ranges[0]) == pytest.approx(0.8 * np.ptp(whole[0]))
    click(qtbot, window, "Reset the zoom")
    assert np.allclose(canvas.ranges, whole)


def test_a_large_cohort_is_a_density_until_zoomed(qtbot, window, session, tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=(30_000, 2))
    path = tmp_path / "large.csv"
    np.savetxt(path, np.column_stack([values, values[:, 0] + random.logistic(size=30_000) > 0]), "%.4f", ",")
    session.open_table(read_table(path), path, Spec(scheme=Scheme("folds", folds=2, repeats=1)), trained=True)
    settle(qtbot, session)
    canvas = window.findChild(Canvas)
    dense = colours_near(canvas, 1.5, 0, reach=4)
    assert np.mean([colour.red() - colour.blue() for colour in dense]) > 50
    canvas.plot.view.setRange(xRange=values[5, 0] + [-0.05, 0.05], yRange=values[5, 1] + [-0.05, 0.05])
    settle(qtbot, session)
    settle(qtbot, session)
    qtbot.mouseClick(canvas.plot.viewport(), Qt.MouseButton.LeftButton, pos=place(canvas, *values[5]))
    assert session.selection.tolist() == [5]


def test_one_predictor_draws_its_risk_curve(qtbot, window, session, tmp_path):
    path = tmp_path / "one.csv"
    np.savetxt(path, ROWS[:, [0, 2]], "%g", ",", header='Age<65 & "x",y', comments="")
    open_trained(qtbot, session, path)
    canvas = window.findChild(Canvas)
    alone = sm.Logit(ROWS[:, 2], sm.add_constant(ROWS[:, 0])).fit(disp=False)
    assert all(has_line(canvas, x, alone.predict([1, x])[0]) for x in (50, 60, 70))
    assert canvas.plot.x_axis.label.toPlainText() == 'Age<65 & "x"'
