from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit
from sklearn.linear_model import LogisticRegression

from engine.reading.opening import blank_table, table_from_text
from engine.workflow.gaps import Gaps
from gui.table.panel import TablePanel
from tests.gui.driving import DATA, open_trained, settle, show_active, words

Key, Modifier = Qt.Key, Qt.KeyboardModifier
CTRL, SHIFT = Modifier.ControlModifier, Modifier.ShiftModifier
SMALL = "a,b,y\n3.14159265,10,0\n1,,1\n2,30,1\n5,,0\n4,50,0\n,60,1\n"


@pytest.fixture
def panel(qtbot, session):
    panel = TablePanel(session)
    show_active(qtbot, panel, 332, 600)
    panel.view.setFocus()
    return panel


@pytest.fixture
def small(qtbot, session, panel):
    session.open_table(table_from_text(SMALL), None)
    settle(qtbot, session)
    return panel


def shown(panel, section):
    model = panel.view.model()
    return [model.index(line, section).data() for line in range(model.rowCount() - 1)]


def stored(session, column):
    return session.table.columns[column].cells.all_texts()


def click_cell(qtbot, panel, line, section, modifier=Modifier.NoModifier):
    centre = panel.view.visualRect(panel.view.model().index(line, section)).center()
    qtbot.mouseClick(panel.view.viewport(), Qt.MouseButton.LeftButton, modifier, centre)


def click_heading(qtbot, session, panel, section):
    header = panel.view.horizontalHeader()
    point = header.rect().center()
    point.setX(header.sectionViewportPosition(section) + 20)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=point)
    settle(qtbot, session)


def keys(qtbot, text):
    for letter in text:
        qtbot.keyClick(QApplication.focusWidget(), {"\t": Key.Key_Tab, "\n": Key.Key_Return}.get(letter, letter))
        QApplication.processEvents()


def press(qtbot, session, key, modifier=Modifier.NoModifier):
    qtbot.keyClick(QApplication.focusWidget(), key, modifier)
    settle(qtbot, session)


def test_risks_and_misclassified_rows_agree_with_scikit_learn(qtbot, session, panel):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    data = np.loadtxt(DATA / "two-exams.txt", delimiter=",")
    risks = LogisticRegression(alpha=1e-12, tol=1e-10).fit(data[:, :2], data[:, 2]).predict_proba(data[:, :2])[:, 1]
    texts = shown(panel, 0)
    assert [float(text.strip("× <>%")) for text in texts] == pytest.approx(100 * risks, abs=0.11)
    assert [text.startswith("×") for text in texts] == list((risks >= 0.5) != data[:, 2])
    assert panel.view.horizontalScrollBar().maximum() == 0

    click_heading(qtbot, session, panel, 0)
    assert list(panel.view.patients.order) == list(risks.argsort())


def test_left_out_rows_are_counted_and_explained(qtbot, session, small):
    session.change(gaps=Gaps("drop"))
    settle(qtbot, session)
    assert shown(small, 0) == ["", "no value", "", "no value", "", "no value"]
    click_cell(qtbot, small, 1, 1)
    for expected in ("3 of 6 used", "“b” costs the most rows (2)", "Row 2 is left out. No value for b."):
        assert expected in words(small)


def test_a_long_decimal_is_shown_short_and_edited_in_full(qtbot, session, small):
    assert shown(small, 1)[0] == "3.142"
    click_cell(qtbot, small, 0, 1)
    keys(qtbot, "\n")
    assert small.view.findChild(QLineEdit).text() == "3.14159265"
    keys(qtbot, "\n")
    settle(qtbot, session)
    assert not session.history.past


def test_typing_into_a_blank_table_adds_rows(qtbot, session, panel):
    session.open_table(blank_table(), None)
    keys(qtbot, "34.5\t78\t0\t61\t70\t1\n45\t50\t1\n")
    settle(qtbot, session)
    assert [stored(session, column) for column in range(3)] == [
        ["34.5", "61", "45"],
        ["78", "70", "50"],
        ["0", "1", "1"],
    ]
    assert panel.view.model().rowCount() == 4


def test_a_stray_cell_is_highlighted_and_named(qtbot, session, small):
    click_cell(qtbot, small, 2, 2)
    keys(qtbot, "3O\n")
    settle(qtbot, session)
    click_cell(qtbot, small, 2, 2)
    assert "“3O” is not a number" in words(small)
    assert small.view.model().index(2, 2).data(Qt.ItemDataRole.FontRole).bold()


def test_sorting_cycles_and_edits_meet_the_rows_on_screen(qtbot, session, small):
    click_heading(qtbot, session, small, 1)
    assert shown(small, 1) == ["1", "2", "3.142", "4", "5", ""]
    click_heading(qtbot, session, small, 1)
    assert shown(small, 1) == ["5", "4", "3.142", "2", "1", ""]
    click_cell(qtbot, small, 0, 2)
    QApplication.clipboard().setText("7\n8\n")
    press(qtbot, session, Key.Key_V, CTRL)
    assert stored(session, 1) == ["10", "", "30", "7", "8", "60"]
    click_cell(qtbot, small, 0, 1)
    click_cell(qtbot, small, 2, 2, SHIFT)
    press(qtbot, session, Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "5\t7\n4\t8\n3.14159265\t10\n"
    press(qtbot, session, Key.Key_Delete, CTRL)
    assert stored(session, 0) == ["1", "2", ""]
    assert shown(small, 1) == ["2", "1", ""]
    click_heading(qtbot, session, small, 1)
    assert shown(small, 1) == ["1", "2", ""]


def test_selection_is_linked_both_ways(qtbot, session, small):
    click_cell(qtbot, small, 0, 1)
    press(qtbot, session, Key.Key_Down, SHIFT)
    click_cell(qtbot, small, 4, 1, CTRL)
    assert list(session.selection) == [0, 1, 4]
    press(qtbot, session, Key.Key_A, CTRL)
    assert list(session.selection) == list(range(6))
    session.select(np.array([2]))
    assert small.view.currentIndex().row() == 2
    press(qtbot, session, Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "2\t30\t1\n"


def test_clear_exclude_include_and_insert(qtbot, session, small):
    click_cell(qtbot, small, 0, 2)
    press(qtbot, session, Key.Key_K, CTRL)
    assert shown(small, 0)[0] == "excluded"
    press(qtbot, session, Key.Key_K, CTRL | SHIFT)
    assert not len(session.table.excluded)
    press(qtbot, session, Key.Key_Delete)
    assert [session.table.text(0, column) for column in range(3)] == ["3.14159265", "", "0"]
    press(qtbot, session, Key.Key_I, CTRL | SHIFT)
    assert stored(session, 0)[:2] == ["", "3.14159265"]


def test_columns_are_added_and_deleted(qtbot, session, small):
    actions = {action.text(): action for action in small.edit_actions}
    click_cell(qtbot, small, 0, 2)
    for name in ("Delete this column", "Add a column"):
        actions[name].trigger()
        settle(qtbot, session)
    assert [column.name for column in session.table.columns] == ["a", "y", "Column 3"]
    assert small.view.model().columnCount() == 4


def test_a_deleted_column_is_no_longer_chosen(qtbot, session, small):
    click_cell(qtbot, small, 0, 3)
    next(action for action in small.edit_actions if action.text() == "Delete this column").trigger()
    settle(qtbot, session)
    table = session.table
    press(qtbot, session, Key.Key_Delete)
    assert session.table is table and len(table.columns) == 2


def test_enter_that_arrives_after_another_table_leaves_it_alone(qtbot, session, small):
    click_cell(qtbot, small, 0, 1)
    keys(qtbot, "7")
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_Return)
    session.open_table(other := table_from_text(SMALL), None)
    settle(qtbot, session)
    assert session.table is other


def test_a_range_with_names_fills_a_blank_table(qtbot, session, panel):
    session.open_table(blank_table(), None)
    QApplication.clipboard().setText(SMALL.replace(",", "\t"))
    press(qtbot, session, Key.Key_V, CTRL)
    assert [column.name for column in session.table.columns] == ["a", "b", "y"]
    assert len(session.table) == 6


def test_a_typed_label_joins_its_category(qtbot, session, panel):
    table = table_from_text("sex,y\n1,0\n2,1\n2,0\n")
    sex = replace(table.columns[0], kind="category", value_labels=(("1", "Male"), ("2", "Female")))
    session.open_table(table.with_columns({0: sex}), None)
    click_cell(qtbot, panel, 1, 1)
    keys(qtbot, "male")
    click_heading(qtbot, session, panel, 2)
    levels = session.table.columns[0].levels
    assert (levels.names, levels.counts) == (("Male", "Female"), (2, 1))


def test_dragging_selects_a_range(qtbot, session, small):
    view, left = small.view, Qt.MouseButton.LeftButton
    start, end = (view.visualRect(view.model().index(*cell)).center() for cell in ((0, 1), (2, 2)))
    qtbot.mousePress(view.viewport(), left, pos=start)
    qtbot.mouseMove(view.viewport(), end)
    qtbot.mouseRelease(view.viewport(), left, pos=end)
    press(qtbot, session, Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "3.14159265\t10\n1\t\n2\t30\n"


def test_digits_typed_while_a_row_is_being_inserted_are_all_kept(qtbot, session, small):
    click_cell(qtbot, small, 2, 1)
    qtbot.keyClick(small.view, Key.Key_I, CTRL | SHIFT)
    qtbot.keyClick(small.view, "1")
    settle(qtbot, session)
    keys(qtbot, "20\n")
    settle(qtbot, session)
    assert stored(session, 0)[1:4] == ["1", "120", "2"]
