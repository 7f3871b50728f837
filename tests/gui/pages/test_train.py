"""The predictor list, the study's design and the classic exercise, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QStyleOptionViewItem

from engine.evaluation.scheme import Scheme
from engine.i18n import set_language
from engine.reading.opening import read_table
from engine.spec import Spec
from gui.pages.train.predictor_rows import FORCED, FORM, NAME, STEP
from gui.theme import LIGHT
from tests.engine.cohorts import chest_pain
from tests.gui.driving import answer, click, command, give_path, go_to, named, pick, settle, type_into, words
from tests.gui.tabs import CLINIC, EXAMS, painted

ROWS = np.loadtxt(EXAMS, delimiter=",")


def logit(rows):
    return sm.Logit(rows[:, 2], sm.add_constant(rows[:, :2])).fit(disp=False)


@pytest.fixture
def train(qtbot, window, session):
    def open_file(path, *presses):
        session.open_table(read_table(path), path, Spec(scheme=Scheme("folds", folds=3, repeats=1)), trained=True)
        settle(qtbot, session)
        press(qtbot, window, *presses)
        return window.workspace.page("train")

    return open_file


def press(qtbot, window, *names):
    for name in names:
        click(qtbot, window, name)
        settle(qtbot, window.session)


def click_cell(qtbot, window, title, field):
    """On its check box, if it has one."""
    view = named(window, "Predictors")
    rows = view.model()
    (line,) = (line for line in range(rows.rowCount()) if rows.index(line, NAME).data().startswith(title))
    view.scrollTo(rows.index(line, field))
    cell = view.visualRect(rows.index(line, field))
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(cell.left() + 9, cell.center().y()))
    settle(qtbot, window.session)
    return view.indexWidget(rows.index(line, field))


def names(session):
    return [variable.name for variable in session.model.variables]


def test_one_row_sets_use_shape_reference_and_step(qtbot, window, session, train):
    train(CLINIC)
    terms = len(session.model.theta)
    click_cell(qtbot, window, "BMI", NAME)
    assert len(session.model.theta) == terms - 1
    pick(qtbot, click_cell(qtbot, window, "Systolic", FORM), "Curved")
    press(qtbot, window, "Shape and penalty")
    assert len(session.model.theta) == terms + 1
    pick(qtbot, named(window, "Knots of a curve"), "3")
    press(qtbot, window, "Add")
    assert len(session.model.theta) == terms + 1 and len(session.spec.workflow.recipe.interactions) == 1
    named(window, "Interactions").setCurrentRow(0)
    qtbot.keyClick(named(window, "Interactions"), Qt.Key.Key_Space)
    settle(qtbot, session)
    assert len(session.model.theta) == terms

    pick(qtbot, click_cell(qtbot, window, "Diabetes", FORM), "vs Yes")
    settle(qtbot, session)
    assert session.model.variables[names(session).index("Diabetes")].levels == ("Yes", "No")
    type_into(qtbot, click_cell(qtbot, window, "Age", STEP), "5")
    settle(qtbot, session)
    assert session.spec.steps == (("Age (years)", 5),)
    type_into(qtbot, click_cell(qtbot, window, "Age", STEP), "-1")
    assert "above zero" in answer(qtbot, "OK") and session.spec.steps == (("Age (years)", 5),)


@pytest.mark.parametrize(("language", "level"), [("zh_CN", "从不吸烟"), ("zh_TW", "非心絞痛"), ("en", "Non-anginal")])
def test_a_reference_too_long_for_its_cell_keeps_the_level_and_has_a_tip(qtbot, window, session, language, level):
    set_language(language)
    session.open_table(chest_pain(), CLINIC)
    settle(qtbot, session)
    go_to(qtbot, window, "train")
    view, option = named(window, "Predictors"), QStyleOptionViewItem()
    cells = (view.model().index(line, FORM) for line in range(view.model().rowCount()))
    (cell,) = (cell for cell in cells if level in cell.data())
    view.initViewItemOption(option)
    option.rect = view.visualRect(cell)
    view.itemDelegateForColumn(FORM).initStyleOption(option, cell)
    assert level in option.fontMetrics.elidedText(option.text, option.textElideMode, option.rect.width() - 6)
    assert cell.data() in cell.data(Qt.ItemDataRole.ToolTipRole)


def test_search_all_and_none(qtbot, window, session, train):
    train(CLINIC)
    everything = names(session)
    press(qtbot, window, "None")
    assert session.model is None and not session.table.predictors
    type_into(qtbot, named(window, "Search the predictors"), "ldl")
    press(qtbot, window, "All")
    assert names(session) == ["LDL cholesterol (mmol/L)"]
    type_into(qtbot, named(window, "Search the predictors"), "")
    press(qtbot, window, "All")
    assert names(session) == everything  # and not the patient's number


def test_another_outcome_does_not_make_the_former_a_predictor(qtbot, window, session, train):
    train(CLINIC)
    former = session.cohort.outcome.name
    pick(qtbot, named(window, "Outcome"), "Diabetes")
    settle(qtbot, session)
    assert session.model.outcome.name == "Diabetes" and former not in names(session)
    pick(qtbot, named(window, "Outcome"), "Smoking")
    settle(qtbot, session)
    press(qtbot, window, "Answer on the Data page")
    assert window.workspace.current == "data" and "Smoking" in words(window.workspace.page("data"))


def test_selection_with_a_forced_predictor(qtbot, window, session, train):
    train(CLINIC, "Selection")
    pick(qtbot, named(window, "Select by"), "Univariable screen")
    settle(qtbot, session)
    pick(qtbot, named(window, "Then by"), "Backward elimination")
    type_into(qtbot, named(window, "Keep if p is below"), "0.001")
    settle(qtbot, session)
    assert session.fit.workflow.selection.chain == ("univariable", "backward") and "BMI" not in names(session)
    click_cell(qtbot, window, "BMI", FORCED)
    assert "BMI" in names(session) and session.fit.workflow.selection.p == 0.001


def test_imputed_values_are_never_drawn(window, session, train, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["a", "b", "y"])
    frame.loc[:11, "a"] = np.nan
    frame.to_csv(tmp_path / "gaps.csv", index=False)
    train(tmp_path / "gaps.csv")
    assert len(session.cohort) == 160
    assert "12 with imputed values" in words(window) and "for lack of a value: 12" in words(window)


def test_many_predictors_lead_with_risks_and_offer_the_two_strongest(qtbot, window, session, train, tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=(3000, 4)) * [100, 1, 0.01, 1]
    outcome = values @ [0.001, 0.8, 150, 0] + random.logistic(size=3000) > 2.8
    pd.DataFrame(values.round(5), columns=list("abcd")).assign(y=outcome * 1).to_csv(tmp_path / "a.csv", index=False)
    train(tmp_path / "a.csv")

    def orange_share(name):
        picture = named(window, name).grab().toImage()
        orange, blue = (painted(picture, colour).sum() for colour in (LIGHT.disease, LIGHT.healthy))
        return orange / (orange + blue)

    assert orange_share("Risk by outcome") == pytest.approx(outcome.mean(), abs=0.03)
    plot = go_to(qtbot, window, "train", "boundary").canvas.plot
    assert (plot.x_axis.labelText, plot.y_axis.labelText) == ("c", "b")
    assert orange_share("Decision boundary") < 2 * outcome.mean()


def test_tied_patients_are_one_larger_symbol(qtbot, window, train, tmp_path):
    np.savetxt(tmp_path / "ties.csv", np.round(ROWS / [20, 20, 1]), "%g", ",")
    canvas = train(tmp_path / "ties.csv").plots.sections.content("boundary").canvas
    spots, counts = np.unique(np.round(ROWS / [20, 20, 1]), axis=0, return_counts=True)
    drawn = canvas._patients.marks.data
    assert len(drawn) == len(spots) and (drawn["x"][0], drawn["y"][0]) == tuple(spots[counts.argmax(), :2])
    assert drawn["size"][0] > 2 * drawn["size"][-1]


def test_presets_fill_the_table_of_runs_and_overlay_them(qtbot, window, session, train):
    page = train(EXAMS, "Solver details", "Plain descent", "TNC")
    design, theta = sm.add_constant(ROWS[:, :2]), np.zeros(3)
    for _step in range(1500):
        theta -= 1e-4 * design.T @ (1 / (1 + np.exp(-design @ theta)) - ROWS[:, 2]) / len(ROWS)
    best = logit(ROWS)
    press(qtbot, window, "Copy the runs, with every coefficient")
    _header, _newton, descent, tnc = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert descent[:5] == ["2 Descent", "0.0001", "0", "1,500", f"{-best.model.loglike(theta) / len(ROWS):.5f}"]
    assert descent[5] == f"{((design @ theta >= 0) == ROWS[:, 2]).mean():.1%}"
    for run, expected in ((descent, theta), (tnc, best.params)):
        assert [float(part.strip("'")) for part in run[7].split(",")] == pytest.approx(expected, rel=1e-3)

    plots = [named(window, name) for name in ("Cost at each step", "Decision boundary")]
    assert plots[0].view.height() > 170 and plots[0].x_axis.labelText == "Steps (log scale)"
    assert all("2 Descent" in [text for _key, text in plot.key.entries] for plot in plots)
    page.runs.content.table.setCurrentCell(1, 0)
    qtbot.keyClick(page.runs.content.table, Qt.Key.Key_Space)
    settle(qtbot, session)
    assert not any("2 Descent" in [text for _key, text in plot.key.entries] for plot in plots)


def test_descent_to_a_cost_has_no_hidden_limit(qtbot, window, session, train):
    train(EXAMS, "Solver details", "Plain descent")
    type_into(qtbot, named(window, "Step size α"), "0.0005")
    type_into(qtbot, named(window, "Most steps"), "")
    type_into(qtbot, named(window, "Until cost is below"), "0.45")
    settle(qtbot, session)
    assert 0.4499 < session.fit.model.training.cost < 0.45 and "Reached the target cost" in words(window)
    click(qtbot, window, "Descent to a cost")
    assert session.spec.workflow.recipe.stop_below == 0.3 and session.spec.workflow.recipe.iterations is None


def test_the_note_on_a_safe_step_size_is_in_full_view_at_any_width(qtbot, window, session, train):
    findings = train(EXAMS, "Solver details", "Plain descent").plots.findings
    type_into(qtbot, named(window, "Step size α"), "0.01")
    for width in (1366, 1900, 1200):
        window.resize(width, window.height())
        settle(qtbot, session)
        assert "α" in words(findings)
        assert findings.visibleRegion().boundingRect().height() == findings.heightForWidth(findings.width())


def test_the_polynomial_preset(qtbot, session, train):
    train(EXAMS.with_name("curved-boundary.csv"), "Solver details", "Polynomial, BFGS")
    assert len(session.model.theta) == 28 and session.model.training.strength == 1
    assert session.confusion.accuracy.value > 0.75


def test_a_test_set_is_unseen_scored_exported_and_then_refitted(qtbot, window, session, train, tmp_path):
    train(EXAMS, "Solver details", "80/20 test")
    command(qtbot, window, "File", "Export table…")
    give_path(qtbot, tmp_path / "out.csv")
    settle(qtbot, session)
    written = pd.read_csv(tmp_path / "out.csv")
    tested = (written["Model set"] == "validation").to_numpy()
    risks = logit(ROWS[~tested]).predict(sm.add_constant(ROWS[:, :2]))
    assert tested.sum() == 32 and written["Model risk"].to_numpy() == pytest.approx(risks, abs=1e-6)
    assert (written["Model call"] == (risks >= 0.5)).all()
    right = ((risks >= 0.5) == ROWS[:, 2])[tested]
    assert f"{right.mean():.1%}\nTest accuracy (32 patients)" in words(window)
    canvas = go_to(qtbot, window, "train", "boundary").canvas
    assert sorted(canvas._crosses.data["x"]) == sorted(ROWS[tested][~right, 0])
    assert "Validation set: predicted against true" in words(go_to(qtbot, window, "train", "equation"))

    press(qtbot, window, "Validation set", "Refit on everyone")
    assert session.project.names == ["Model 1", "Model 1, on everyone"] and "Test accuracy" not in words(window)
    assert session.model.training.cost == pytest.approx(-logit(ROWS).llf / len(ROWS))


def test_every_kind_of_validation_set(qtbot, window, session, train, tmp_path):
    train(EXAMS, "Validation set")

    def hold_out(kind):
        pick(qtbot, named(window, "Hold out"), kind)
        settle(qtbot, session)

    hold_out("A random share")
    type_into(qtbot, named(window, "Random seed"), "7")
    type_into(qtbot, named(window, "Share held out, in percent"), "25")
    press(qtbot, window, "Draw the set")
    assert len(session.test_set.cohort) == 40 and session.spec.scheme.seed == 7
    hold_out("Nobody")
    assert session.test_set is None and len(session.cohort) == 160
    hold_out("As in the column “Set”")
    assert len(session.cohort) == 120

    train(EXAMS)
    hold_out("By a condition")
    named(window, "True of the validation set").setText("[Exam 1] > 65")
    press(qtbot, window, "Split")
    assert len(session.test_set.cohort) == (ROWS[:, 0] > 65).sum()

    train(EXAMS)
    np.savetxt(second := tmp_path / "second.csv", ROWS[:50] * [1.01, 1.01, 1], "%g", ",")
    hold_out("A second file…")
    give_path(qtbot, second)
    settle(qtbot, session)
    assert (len(session.cohort), len(session.test_set.cohort)) == (160, 50)
    window.documents.export_to(second)
    assert "never changes" in answer(qtbot, "OK")


def test_a_new_patient_is_marked_among_the_risks(qtbot, window, session, train):
    train(EXAMS)
    plot = go_to(qtbot, window, "train", "risks").figure.plot
    session.mark_patient({"Exam 1": 60, "Exam 2": 70})
    settle(qtbot, session)
    assert plot.plotItem.items[-1].data["x"] == pytest.approx(logit(ROWS).predict([1, 60, 70]))
