"""Using the window as a person does."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
    QWidget,
)

from engine import ROOT
from engine.reading.opening import read_table
from gui.pages import PAGE_TITLES
from gui.widgets.sections import Sections

DATA = ROOT / "data"


def settle(qtbot, session):
    """Wait until all background work, any replay and the redrawing after them are over."""
    while True:
        qtbot.waitUntil(lambda: session.tasks.idle and not session.playback.playing, timeout=60_000)
        qtbot.wait(10)
        if session.tasks.idle:
            return


def show_active(qtbot, widget, width, height):
    """Show a widget as the active window, so that it can take the keyboard's focus."""
    qtbot.addWidget(widget)
    widget.resize(width, height)
    with qtbot.waitActive(widget):
        widget.show()
        widget.activateWindow()


def open_trained(qtbot, session, path):
    session.open_table(read_table(path), path, trained=True)
    settle(qtbot, session)


def named(parent, name):
    """The one visible widget with this accessible name, or button with this text."""
    found = [
        widget
        for widget in parent.findChildren(QWidget)
        if widget.isVisible()
        and widget.property("role") != "side"
        and name in (widget.accessibleName(), widget.text() if isinstance(widget, QAbstractButton) else None)
    ]
    assert len(found) == 1, f"{len(found)} widgets are named {name!r}"
    return found[0]


def click(qtbot, parent, name):
    qtbot.mouseClick(named(parent, name), Qt.MouseButton.LeftButton)


def go_to(qtbot, window, page, section=None):
    """Click a page in the side bar, and then one of its sections. Returns the page, or the section's content."""
    qtbot.mouseClick(window.workspace.buttons[page], Qt.MouseButton.LeftButton)
    settle(qtbot, window.session)
    shown = window.workspace.page(page)
    if section:
        shown = open_section(qtbot, shown, section)
        settle(qtbot, window.session)
    return shown


def open_section(qtbot, page, section):
    (sections,) = (each for each in [page, *page.findChildren(Sections)] if section in getattr(each, "ids", ()))
    bar = sections.tabBar()
    qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(sections.ids.index(section)).center())
    assert sections.current == section
    return sections.content(section)


def every_view(qtbot, window, pages=PAGE_TITLES):
    """Shows each section of each page in turn, and yields the page's and the section's ids."""
    for page in pages:
        shown = go_to(qtbot, window, page)
        offering = [each for each in [shown, *shown.findChildren(Sections)] if isinstance(each, Sections)]
        sections = [name for each in offering for at, name in enumerate(each.ids) if each.isTabVisible(at)]
        for section in sections or [None]:
            go_to(qtbot, window, page, section)
            yield page, section


def type_into(qtbot, field, text, then=Qt.Key.Key_Return):
    field.setFocus()
    field.selectAll()
    qtbot.keyClick(field, Qt.Key.Key_Backspace)
    qtbot.keyClicks(field, text)
    if then:
        qtbot.keyClick(field, then)


def pick(qtbot, choice, text):
    """Choose from a drop-down with the keyboard."""
    target = choice.findText(text)
    assert target >= 0, f"{text!r} is not offered"
    choice.showPopup()
    choice.view().setCurrentIndex(choice.model().index(target, 0))
    qtbot.keyClick(choice.view(), Qt.Key.Key_Return)


def turn_wheel(widget, place):
    """One notch down. It goes through the window, as Qt passes only such a turn on to the widget's parents."""
    window = widget.window()
    QTest.wheelEvent(window.windowHandle(), widget.mapTo(window, place), QPoint(0, -120))
    QApplication.processEvents()


def words(parent):
    QApplication.processEvents()  # Qt shows a new child only on its next turn
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


def dialog(qtbot, kind):
    def shown():
        return [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, kind) and widget.isVisible()]

    qtbot.waitUntil(lambda: bool(shown()), timeout=20_000)
    return shown()[-1]


def menu_named(window, title):
    (menu,) = (menu for menu in window.menuBar().findChildren(QMenu) if menu.title() == f"&{title}")
    return menu


def command(qtbot, window, menu, entry):
    """Choose from the menu bar with the mouse."""
    opened = menu_named(window, menu)
    (action,) = (action for action in opened.actions() if action.text() == entry)
    assert action.isEnabled(), f"{entry} is greyed out"
    opened.popup(window.mapToGlobal(window.rect().center()))
    qtbot.mouseClick(opened, Qt.MouseButton.LeftButton, pos=opened.actionGeometry(action).center())


def give_path(qtbot, path):
    """Type a path into the file chooser."""
    chooser = dialog(qtbot, QFileDialog)
    chooser.findChild(QListView, "listView").clearSelection()  # as typing does
    field = chooser.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    qtbot.keyClick(field, Qt.Key.Key_Return)


def answer(qtbot, text):
    """Press a button of the message box, and return its message."""
    box = dialog(qtbot, QMessageBox)
    message = box.text()
    click(qtbot, box, text)
    return message
