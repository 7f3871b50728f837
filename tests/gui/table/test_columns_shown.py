"""Which columns the table puts in view, their names, and the marks of formulas, rules and a test set."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication
from sklearn.linear_model import LogisticRegression

from engine.cohort.sets import with_condition_set
from engine.formulas.columns import derive
from engine.formulas.rules import with_rule
from engine.reading.opening import blank_table, read_table, table_from_text
from engine.spec import Spec
from gui.table.panel import TablePanel
from tests.gui.driving import DATA, settle, show_active, words

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
COHORT = """patient id,seen,name,age,ldl,died
1001,2020-01-01,Li,61,3.5,0
1002,2020-01-02,Wu,15,4.5,1
1003,2020-01-03,Ng,47,2.5,1
1004,2020-01-04,Ho,52,5.5,0
"""


@pytest.fixture
def panel(qtbot, session):
    panel = TablePanel(session)
    show_active(qtbot, panel, 332, 600)
    return panel


@pytest.fixture
def show(qtbot, session, panel):
    def show(table, **options):
        session.open_table(table, None, **options)
        settle(qtbot, session)
        panel.view.setFocus()

    return show


def headings(panel):
    model = panel.view.model()
    return [model.headerData(section, Qt.Orientation.Horizontal) for section in range(model.columnCount())]


def line(table, row):
    return [table.text(row, position) for position in range(len(table.columns))]


def click_cell(qtbot, panel, line, section):
    panel.view.scrollTo(index := panel.view.model().index(line, section))
    qtbot.mouseClick(panel.view.viewport(), LEFT, pos=panel.view.visualRect(index).center())


def press(qtbot, session, *keys):
    for key in keys:
        qtbot.keyClick(QApplication.focusWidget(), *(key if isinstance(key, tuple) else [key]))
    settle(qtbot, session)


def test_the_outcome_and_predictors_come_first_and_edits_find_their_columns(qtbot, session, panel, show):
    show(table_from_text(COHORT))
    assert headings(panel) == ["Risk", "died", "age", "ldl", "patient id", "seen", "name"]
    click_cell(qtbot, panel, 0, 2)
    press(qtbot, session, "7", Key.Key_Return)
    QApplication.clipboard().setText("0\t16\t9.5")
    click_cell(qtbot, panel, 1, 1)
    press(qtbot, session, (Key.Key_V, Qt.KeyboardModifier.ControlModifier))
    assert line(session.table, 0)[3:] == ["7", "3.5", "0"]
    assert line(session.table, 1) == ["1002", "2020-01-02", "Wu", "16", "9.5", "0"]
    press(qtbot, session, (Key.Key_Right, Qt.KeyboardModifier.ShiftModifier))
    press(qtbot, session, (Key.Key_C, Qt.KeyboardModifier.ControlModifier))
    assert QApplication.clipboard().text().split() == ["0", "16"]


def test_three_columns_need_no_scrolling(panel, show):
    show(table_from_text("First examination's score,Second examination's score,Admitted to hospital\n1.5,2,0\n3,4,1\n"))
    assert panel.view.horizontalScrollBar().maximum() == 0 and headings(panel)[-1] == "Admitted to hospital"


def test_a_header_is_renamed_in_place(qtbot, session, panel, show):
    show(table_from_text(COHORT))
    header = panel.view.headings
    point = QPoint(header.sectionViewportPosition(2) + 20, 10)
    qtbot.mouseClick(header.viewport(), LEFT, pos=point)
    qtbot.mouseDClick(header.viewport(), LEFT, pos=point)
    press(qtbot, session, *"Years", Key.Key_Return)
    assert (session.table.columns[3].name, headings(panel)[2]) == ("age", "Years")
    assert panel.view.patients.order is None and QApplication.focusWidget() is panel.view
    click_cell(qtbot, panel, 0, 3)
    rename = (Key.Key_F2, Qt.KeyboardModifier.ShiftModifier)
    press(qtbot, session, rename, "x", Key.Key_Escape)
    with qtbot.waitSignal(session.tasks.refused):
        press(qtbot, session, rename, *"years", Key.Key_Return)
    assert headings(panel)[3] == "ldl" and not header.field.isVisible()


def test_a_derived_column_is_marked_and_follows_what_is_typed(qtbot, session, panel, show):
    show(derive(table_from_text("a,b,y\n1,2,0\n3,4,1\n"), "sum", "a + b"))
    assert headings(panel)[4] == "ƒ sum"
    click_cell(qtbot, panel, 0, 4)
    press(qtbot, session, "9")
    assert "worked out as a + b" in words(panel) and not session.history.past
    click_cell(qtbot, panel, 0, 3)
    press(qtbot, session, "0", Key.Key_Tab, "5", Key.Key_Return)
    assert line(session.table, 1) == ["5", "4", "1", "9"]


def test_typing_goes_into_the_first_cell_of_a_new_table(qtbot, session, window):
    session.open_table(blank_table(), None)
    window.activateWindow()
    settle(qtbot, session)
    press(qtbot, session, "6", "0", Key.Key_Tab, "7", Key.Key_Return)
    assert line(session.table, 0) == ["60", "7", ""]


def test_a_row_says_which_rule_left_it_out(qtbot, panel, show):
    show(with_rule(table_from_text(COHORT), "age >= 18", "Adults"))
    click_cell(qtbot, panel, 1, 2)
    assert "Row 2 is left out. It does not meet the rule “Adults”." in words(panel) and "3 of 4 used" in words(panel)


def test_a_test_set_is_marked_with_predicted_beside_true(panel, show):
    table = read_table(DATA / "two-exams.txt")
    values = np.column_stack([column.measurements.values for column in table.columns])
    held = values[:, 0] > np.quantile(values[:, 0], 0.7)
    table = with_condition_set(table, f"[Exam 1] > {np.quantile(values[:, 0], 0.7)}")
    show(table, spec=Spec(holdout="Set"), trained=True)
    peer = LogisticRegression(alpha=0, tol=1e-10).fit(values[~held, :2], values[~held, 2])
    model, cutoff = panel.view.model(), panel.session.model.cutoff
    assert headings(panel)[:2] == ["Predicted", "Disease"]
    for row, risk in enumerate(peer.predict_proba(values[:, :2])[:, 1]):
        text, call = model.index(row, 0).data(), int(risk >= cutoff)
        assert model.headerData(row, Qt.Orientation.Vertical).startswith("◆") == held[row]
        assert text.endswith(f"→ {call}") and text.startswith("×") == (call != values[row, 2])
        assert float(text.lstrip("× <>").split("%")[0]) == pytest.approx(100 * risk, abs=0.11)
