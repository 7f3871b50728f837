"""On every page: translated, named for a screen reader, within a small screen, and users' text left as text."""

import re

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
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
from tests.gui.driving import DATA, click, command, dialog, every_view, go_to, open_trained, settle, words
from tests.gui.tabs import painted

AWKWARD = ['Age<65 & "x"', "=1+1"]


@pytest.fixture
def english_again():
    yield
    QSettings().clear()
    apply_preferences("en")


def everything_shown(qtbot, window):
    """Yields the visible widgets of each section of each page, and again with each fold open."""

    def visible():
        return [widget for widget in window.findChildren(QWidget) if widget.isVisible()]

    unfolded = set()
    for _view in every_view(qtbot, window):
        yield visible()
        for fold in window.findChildren(QToolButton):
            if fold.property("role") == "fold" and fold.isVisible() and fold not in unfolded:
                unfolded.add(fold)
                fold.setChecked(True)
                settle(qtbot, window.session)
                yield visible()
    window.go_to("train")
    window.new_patient()
    yield visible()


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
    shown = [text for widgets in everything_shown(qtbot, window) for widget in widgets for text in wording(widget)]
    shown += [text for menu in window.menuBar().findChildren(QMenu) for text in wording(menu)]
    assert set(re.findall(r"\b[a-z]{3,}\b", " ".join(shown).replace(str(session.path), ""), re.ASCII)) <= {"logit"}
    assert len(shown) > 500 and session.model is model


def test_the_dark_theme(qtbot, window, session, english_again):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    window.prefer("theme", "dark")
    qtbot.waitUntil(lambda: colours() is DARK)
    settle(qtbot, session)
    assert window.grab().toImage().pixelColor(window.width() // 2, 20).name() == DARK.surface


def test_every_control_is_named_reachable_and_fits_a_small_screen(qtbot, window, session):
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    for widgets in everything_shown(qtbot, window):
        assert window.width() == 1366 and window.height() == 706
        for widget in widgets:
            if isinstance(widget, QScrollArea):
                qtbot.waitUntil(lambda area=widget: area.widget().width() <= area.viewport().width())
            if isinstance(widget, QTableWidget) and widget.rowCount() < 40:
                assert not widget.verticalScrollBar().isVisible()
            is_control = isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QSlider | QAbstractItemView)
            if (
                is_control
                and not isinstance(widget, QHeaderView)
                and not isinstance(widget.parent(), QAbstractItemView)
            ):
                assert widget.accessibleName() or widget.text(), widget
                # The side bar and a Yes/No pair are each one stop, with arrow keys. N/A is typed as a question mark.
                has_other_keys = widget.property("role") in ("side", "unavailable", "answer")
                assert has_other_keys or widget.focusPolicy() & Qt.FocusPolicy.TabFocus, (
                    widget.accessibleName(),
                    widget.parent(),
                )


def test_the_tab_key_crosses_the_panes_from_left_to_right(qtbot, window, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    window.activateWindow()
    window.workspace.buttons["train"].setFocus()
    qtbot.waitUntil(lambda: QApplication.focusWidget() is not None)
    stops = []
    while "Predictors" not in stops and len(stops) < 30:
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        stops.append(QApplication.focusWidget().accessibleName())
    expected = ["Current model", "Patients", "Sections", "Cut-off", "Outcome", "Predictors"]
    assert [name for name in stops if name in expected] == expected


def test_the_file_chooser_is_translated_and_legible_in_the_dark(qtbot, window, english_again):
    QSettings().setValue("theme", "dark")
    apply_preferences("zh_CN")
    window.documents.choose()
    chooser = dialog(qtbot, QFileDialog)
    assert not re.findall("[a-z]{2,}", words(chooser))
    arrow = chooser.findChild(QToolButton, "toParentButton").icon().pixmap(72).toImage()
    assert painted(arrow, DARK.text).sum() > 100


@pytest.mark.parametrize(("name", "warned"), [("wisconsin-diagnostic.csv", True), ("chest-pain-clinic.csv", False)])
def test_a_plane_unlike_any_patient_is_called_out(qtbot, window, session, name, warned):
    window.documents.open_example(next(example for example in EXAMPLES if example.path.name == name))
    settle(qtbot, session)
    go_to(qtbot, window, "train", "boundary")
    assert "holds the other predictors" in words(window) and ("unlike any patient" in words(window)) == warned


def test_users_text_stays_text(qtbot, window, session, tmp_path):
    path = tmp_path / "a&b <i>.csv"
    path.write_text("\t".join([*AWKWARD, "y\n"]) + (DATA / "two-exams.txt").read_text().replace(",", "\t"))
    open_trained(qtbot, session, path)
    for widgets in everything_shown(qtbot, window):
        labels = [widget for widget in widgets if isinstance(widget, QLabel) and "Age<" in widget.text()]
        assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    assert all(name in words(window).splitlines() for name in AWKWARD)


def test_help(qtbot, window):
    command(qtbot, window, "Help", "Manual")
    manual = dialog(qtbot, ManualDialog)
    assert "The first visit" in manual.pages.toPlainText()
    click(qtbot, manual, "Close")
    command(qtbot, window, "Help", "About LogitDesk")
    assert "no clinical or regulatory approval" in words(dialog(qtbot, AboutDialog))
