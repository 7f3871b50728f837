"""On every tab: translated, named for a screen reader, within a small screen, and users' text left as text."""

import re

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QScrollArea,
    QSlider,
    QTableWidget,
    QToolButton,
    QWidget,
)

from engine.i18n import language
from engine.reading.examples import EXAMPLES
from gui.dialogs.about import AboutDialog
from gui.dialogs.manual import ManualDialog
from gui.preferences import apply_preferences
from gui.theme import DARK, colours
from tests.gui.driving import DATA, click, command, dialog, named, open_trained, settle, words

AWKWARD = ['Age<65 & "x"', "=1+1"]


@pytest.fixture
def english_again():
    yield
    QSettings().clear()
    apply_preferences("en")


def every_tab(qtbot, window):
    """Yields once for each tab, with every fold open and the patient dialog up."""
    window.new_patient()
    tabs = window.workspace.tabs
    for position in range(tabs.count()):
        tabs.setCurrentIndex(position)
        settle(qtbot, window.session)
        for fold in window.findChildren(QToolButton):
            if fold.property("role") == "fold":
                fold.setChecked(True)
        settle(qtbot, window.session)
        yield [widget for widget in window.findChildren(QWidget) if widget.isVisible()]


def wording(widget):
    yield from (widget.accessibleName(), re.sub("</?qt>", "", widget.toolTip()))
    if isinstance(widget, QLabel | QAbstractButton):
        yield widget.text()
    elif isinstance(widget, QLineEdit):
        yield widget.placeholderText()
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QMenu):
        yield from (action.text() for action in widget.actions())
    elif isinstance(widget, QTableWidget):
        yield from (item.text() for item in widget.findItems("", Qt.MatchFlag.MatchContains) if item)


@pytest.mark.parametrize("code", ["zh_CN", "zh_TW"])
def test_switching_language_leaves_no_english_and_keeps_the_work(qtbot, window, session, english_again, code):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    model = session.model
    window.prefer("language", code)
    qtbot.waitUntil(lambda: language() == code)
    qtbot.wait(20)
    shown = [text for widgets in every_tab(qtbot, window) for widget in widgets for text in wording(widget)]
    shown += [text for menu in window.menuBar().findChildren(QMenu) for text in wording(menu)]
    assert set(re.findall(r"\b[a-z]{3,}\b", " ".join(shown), re.ASCII)) <= {"logit"}
    assert len(shown) > 500 and session.model is model


def test_the_dark_theme(qtbot, window, session, english_again):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    window.prefer("theme", "dark")
    qtbot.waitUntil(lambda: colours() is DARK)
    settle(qtbot, session)
    assert window.grab().toImage().pixelColor(window.width() // 2, 20).name() == DARK.surface


def test_every_control_is_named_reachable_and_fits_a_small_screen(qtbot, window, session):
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    for widgets in every_tab(qtbot, window):
        assert window.width() == 1366 and window.height() == 706
        for widget in widgets:
            if isinstance(widget, QScrollArea):
                assert widget.widget().width() <= widget.viewport().width()
            if isinstance(widget, QTableWidget) and widget.rowCount() < 40:
                assert not widget.verticalScrollBar().isVisible()
            is_control = isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QSlider | QAbstractItemView)
            if (
                is_control
                and not isinstance(widget, QHeaderView)
                and not isinstance(widget.parent(), QAbstractItemView)
            ):
                assert widget.accessibleName() or widget.text(), widget
                assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget


def test_the_tab_key_crosses_the_panes_from_left_to_right(qtbot, window, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    window.activateWindow()
    named(window, "Report").setFocus()
    qtbot.waitUntil(lambda: QApplication.focusWidget() is not None)
    stops = []
    while "Degree" not in stops and len(stops) < 30:
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        stops.append(QApplication.focusWidget().accessibleName())
    expected = ["Patients", "Tabs", "Cut-off", "Degree"]
    assert [name for name in stops if name in expected] == expected


@pytest.mark.parametrize(("name", "warned"), [("wisconsin-diagnostic.csv", True), ("chest-pain-clinic.csv", False)])
def test_a_plane_unlike_any_patient_is_called_out(qtbot, window, session, name, warned):
    window.documents.open_example(next(example for example in EXAMPLES if example.path.name == name))
    settle(qtbot, session)
    assert "held at" in words(window) and ("unlike any patient" in words(window)) == warned


def test_users_text_stays_text(qtbot, window, session, tmp_path):
    path = tmp_path / "a&b <i>.csv"
    path.write_text("\t".join([*AWKWARD, "y\n"]) + (DATA / "two-exams.txt").read_text().replace(",", "\t"))
    open_trained(qtbot, session, path)
    for widgets in every_tab(qtbot, window):
        labels = [widget for widget in widgets if isinstance(widget, QLabel) and "Age<" in widget.text()]
        assert labels and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    assert all(name in words(window).splitlines() for name in AWKWARD)


def test_help(qtbot, window):
    command(qtbot, window, "Help", "Manual")
    manual = dialog(qtbot, ManualDialog)
    assert "The first visit" in manual.pages.toPlainText()
    for _link in range(3):
        qtbot.keyClick(manual.pages, Qt.Key.Key_Tab)
    qtbot.keyClick(manual.pages, Qt.Key.Key_Return)
    assert "After a crash" in manual.pages.toPlainText()
    click(qtbot, manual, "Close")
    command(qtbot, window, "Help", "About LogitDesk")
    assert "no clinical or regulatory approval" in words(dialog(qtbot, AboutDialog))
