import pytest
from PySide6.QtCore import Qt

from gui.dialogs.held_values import HeldValuesDialog
from gui.dialogs.patient import PatientDialog
from gui.pages.train.canvas import Canvas
from tests.gui.driving import DATA, click, dialog, go_to, named, open_trained, pick, settle, type_into, words

EXAMS = DATA / "two-exams.txt"


@pytest.fixture
def descending(qtbot, window, session):
    """Gradient descent on raw terms, which takes far longer than any test waits."""
    window.documents.open(EXAMS)
    settle(qtbot, session)
    click(qtbot, window, "Solver details")
    pick(qtbot, named(window, "Solver"), "Gradient descent")
    qtbot.keyClick(named(window, "Standardise predictors"), Qt.Key.Key_Space)
    type_into(qtbot, named(window, "Most steps"), "100000000")
    click(qtbot, window, "Train")
    qtbot.waitUntil(lambda: session.playback.streamed)
    qtbot.waitUntil(named(window, "Stop").isEnabled)
    return window


def test_the_boundary_moves_while_training_and_stop_ends_it(qtbot, descending, session):
    canvas = descending.findChild(Canvas)
    qtbot.waitUntil(lambda: canvas.fitted is not None)
    first = canvas.fitted.theta[0]
    qtbot.waitUntil(lambda: canvas.fitted.theta[0] < first)
    click(qtbot, descending, "Stop")
    settle(qtbot, session)
    assert "Stopped before converging" in words(descending)
    assert session.model is None and canvas.fitted is not None


def test_an_unfinished_fit_offers_to_finish(qtbot, descending, session):
    click(qtbot, descending, "Stop")
    click(qtbot, descending, "New patient")
    form = dialog(qtbot, PatientDialog)
    assert "has not converged" in words(form) and form.form is None
    click(qtbot, form, "Finish training")
    settle(qtbot, session)
    assert named(form, "Exam 1").isEnabled() and "Converged" in words(descending)


def test_opening_another_file_while_training(qtbot, descending, session):
    session.mark_saved(session.project, EXAMS)
    descending.documents.open(DATA / "curved-boundary.csv")
    settle(qtbot, session)
    assert session.name == "curved-boundary.csv"
    assert session.fit is None and descending.findChild(Canvas).fitted is None


def test_closing_while_training(qtbot, descending, session):
    session.mark_saved(session.project, EXAMS)
    assert descending.close()
    qtbot.waitUntil(lambda: session.tasks.idle)


def test_too_large_a_step_is_explained(qtbot, descending, session):
    type_into(qtbot, named(descending, "Most steps"), "300")
    type_into(qtbot, named(descending, "Step size α"), "10")
    settle(qtbot, session)
    assert "α is too large" in words(descending) and "nan" not in words(descending).lower()
    assert "Diverged" in words(descending) and named(descending, "Cost at each step").y_axis.labelText.endswith(
        "scale)"
    )


def test_a_setting_that_is_not_a_number_changes_nothing(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    click(qtbot, window, "Shape and penalty")
    field = named(window, "Value of λ")
    type_into(qtbot, field, "1O")
    assert field.text() == "" and "1O" in field.accessibleDescription()
    assert session.spec.workflow.recipe.strength is None
    type_into(qtbot, field, "2,5")
    settle(qtbot, session)
    assert session.fit.model.training.strength == 2.5 and "Ridge" in words(window)


def test_degree_refits_live(qtbot, window, session):
    open_trained(qtbot, session, DATA / "curved-boundary.csv")
    click(qtbot, window, "Shape and penalty")
    straight = session.confusion.accuracy.value
    qtbot.keyClick(named(window, "Degree"), Qt.Key.Key_Right)
    assert session.fit is None
    qtbot.waitUntil(lambda: "by cross-validation" in words(window))
    assert len(session.fit.model.theta) == 6 and session.confusion.accuracy.value > straight + 0.1


def test_replay_and_earlier_runs(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    click(qtbot, window, "Solver details")
    pick(qtbot, named(window, "Solver"), "Quasi-Newton (BFGS)")
    settle(qtbot, session)
    assert [text for _key, text in named(window, "Cost at each step").key.entries] == ["1 Newton", "2 BFGS"]
    scrubber, canvas = named(window, "Step on show"), window.findChild(Canvas)
    qtbot.keyClick(scrubber, Qt.Key.Key_Home)
    assert "Step 0: 0.69315" in words(window) and not canvas.fitted.theta.any()
    qtbot.keyClick(scrubber, Qt.Key.Key_Right)
    assert "boundary at step 1" in words(window)
    click(qtbot, window, "Replay the training")
    settle(qtbot, session)
    assert canvas.fitted.model is session.model


def test_any_pair_with_the_others_held(qtbot, window, session):
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    canvas = go_to(qtbot, window, "train", "boundary").canvas
    pick(qtbot, named(window, "Vertical axis"), "Smoking")
    settle(qtbot, session)
    assert canvas.plot.y_axis.labelText == "Smoking" and "Diabetes = No" in words(window)
    click(qtbot, window, "Other values…")
    held = dialog(qtbot, HeldValuesDialog)
    click(qtbot, named(held, "Diabetes"), "Yes")
    click(qtbot, held, "Apply")
    settle(qtbot, session)
    assert "Diabetes = Yes" in words(window)


def test_tabbing_into_a_number_replaces_it_even_when_a_fit_ends_meanwhile(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    window.activateWindow()
    click(qtbot, window, "Solver details")
    click(qtbot, window, "Plain descent")
    settle(qtbot, session)
    type_into(qtbot, named(window, "Step size α"), "0.0002", then=Qt.Key.Key_Tab)
    settle(qtbot, session)
    steps = named(window, "Most steps")
    assert steps.hasFocus() and steps.text() == "1500"
    qtbot.keyClicks(steps, "3000")
    qtbot.keyClick(steps, Qt.Key.Key_F5)  # with no Enter
    settle(qtbot, session)
    assert session.fit.model.training.iterations == 3000


def test_a_converged_fit_is_not_taken_for_a_good_one(qtbot, window, session):
    open_trained(qtbot, session, DATA / "curved-boundary.csv")
    training, diseased = window.workspace.page("train").training, session.cohort.diseased
    ((grade, heading, text),) = training.notices.messages
    assert grade == "poor" and "chance" in heading and "Converged" in text
    assert f": {max(diseased.mean(), 1 - diseased.mean()):.1%}" in words(training)


def test_the_sigmoid_and_the_formula_follow_the_penalty(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    sigmoid = go_to(qtbot, window, "train", "sigmoid")
    assert "J(θ) = " in words(sigmoid) and "λ" not in words(sigmoid)
    click(qtbot, window, "Shape and penalty")
    pick(qtbot, named(window, "Penalty"), "Ridge")
    settle(qtbot, session)
    assert "(λ/2m)" in words(sigmoid)
