import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from engine.i18n import LANGUAGES, set_language
from gui.dialogs.manual import MANUAL, ManualDialog, topics_of
from tests.gui.driving import click, dialog, type_into, words


@pytest.fixture
def open_manual(qtbot, window):
    def opened(language="en"):
        set_language(language)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        qtbot.keyClick(window, Qt.Key.Key_F1)
        manual = dialog(qtbot, ManualDialog)
        manual.activateWindow()
        qtbot.waitUntil(manual.search.hasFocus)
        return manual

    return opened


def listed(manual):
    return [manual.contents.item(row).text().split(" › ")[-1] for row in range(manual.contents.count())]


def choose(qtbot, manual, row):
    place = manual.contents.visualItemRect(manual.contents.item(row)).center()
    qtbot.mouseClick(manual.contents.viewport(), Qt.MouseButton.LeftButton, pos=place)


def in_view(manual):
    view = manual.pages.viewport()
    first, last = (manual.pages.cursorForPosition(at).position() for at in (QPoint(), view.rect().bottomRight()))
    return manual.pages.toPlainText()[first:last]


def highlighted(manual):
    return {mark.cursor.selectedText().lower() for mark in manual.pages.extraSelections()}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_opens_in_the_language_of_the_window_with_no_markup_showing(qtbot, open_manual, language):
    manual, pages = open_manual(language), sorted((MANUAL / language).glob("*.md"))
    assert len(listed(manual)) == len(pages) > 1
    for row, page in enumerate(pages):
        choose(qtbot, manual, row)
        text = manual.pages.toPlainText()
        assert text.startswith(listed(manual)[row]) and "*" not in text
        assert all(topic.heading in text for topic in topics_of(page))


def test_search_goes_to_the_heading_and_enter_to_the_next_match(qtbot, open_manual):
    manual = open_manual()
    type_into(qtbot, manual.search, "EXPORT journal", then=None)
    assert listed(manual) == ["7. Export"] and manual.contents.item(0).text().startswith("A paper")
    assert "7. Export" in in_view(manual) and "1. Check the data" not in in_view(manual)
    assert highlighted(manual) == {"export", "journal"}

    type_into(qtbot, manual.search, "test set", then=None)
    assert listed(manual)[0] == "Keep a test set"
    second = listed(manual)[1]
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert second in in_view(manual) and manual.isVisible()


@pytest.mark.parametrize(
    ("language", "typed", "heading"), [("zh_CN", "乱码", "表格显示不对时"), ("zh_TW", "亂碼", "表格顯示不對時")]
)
def test_search_in_chinese(open_manual, language, typed, heading):
    manual, event = open_manual(language), QInputMethodEvent()
    event.setCommitString(typed)
    QApplication.sendEvent(QApplication.focusWidget(), event)
    assert listed(manual) == [heading] and heading in in_view(manual)
    assert highlighted(manual) == {typed}


def test_a_search_with_no_match_says_so_and_clearing_it_lists_the_pages(qtbot, open_manual):
    manual = open_manual()
    pages = listed(manual)
    choose(qtbot, manual, 1)
    qtbot.keyClick(manual.contents, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "(zebra[")
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert listed(manual) == [] and "Nothing matches" in words(manual)
    type_into(qtbot, manual.search, "", then=None)
    assert listed(manual) == pages and not highlighted(manual) and "Nothing matches" not in words(manual)


def test_the_list_follows_a_link_and_back(qtbot, open_manual):
    manual = open_manual()
    manual.pages.setFocus()
    qtbot.keyClick(manual.pages, Qt.Key.Key_Tab)
    qtbot.keyClick(manual.pages, Qt.Key.Key_Return)
    assert manual.contents.currentItem().text() == "Questions and refused files"
    assert "When it asks a question" in in_view(manual)
    click(qtbot, manual, "Back")
    assert manual.contents.currentItem().text() == "The first visit"
