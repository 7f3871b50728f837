"""Seeded random actions on the real window. docs/building.md says how to run it for long."""

import ctypes
import gc
import os
import platform
import random
import shutil
from pathlib import Path

import psutil
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QSlider,
    QTabBar,
    QTableView,
)

from engine.analysis import Analysis
from gui.pages import PAGE_TITLES
from gui.pages.train.canvas import Canvas
from gui.plots.plot import Plot
from tests.gui.driving import DATA, every_view, menu_named, settle, type_into, words

ACTIONS, SEED = int(os.environ.get("SOAK_ACTIONS", 400)), int(os.environ.get("SOAK_SEED", 1))
FILES = [DATA / name for name in ("two-exams.txt", "curved-boundary.csv", "chest-pain-clinic.csv", "SOURCES.md")]
FILES += sorted((DATA.parent / "tests" / "fixtures").glob("*.ld*"))
TEXTS = ["0", "1", "0.3", "12", "60", "-4", "1e9", "", "x", "<0.5"]
Key = Qt.Key
LEFT = Qt.MouseButton.LeftButton


class Monkey:
    def __init__(self, qtbot, window, folder):
        self.files = [Path(shutil.copy(path, folder)) for path in FILES]  # it may press Save
        self.qtbot, self.window, self.session, self.random = qtbot, window, window.session, random.Random(SEED)
        self.pages_seen = set()

    def act(self):
        if isinstance(modal := QApplication.activeModalWidget(), QFileDialog) or (modal and self.random.random() < 0.3):
            modal.reject()
        elif isinstance(modal, QMessageBox):
            self.random.choice(modal.buttons()).click()
        else:
            anywhere = {self.press: 5, self.slide: 3, self.choose: 3, self.type: 3, self.tick: 1, self.drag: 1}
            on_window = {
                self.switch_tab: 3,
                self.turn_page: 2,
                self.edit: 4,
                self.command: 5,
                self.open: 1.2,
                self.close: 0.2,
            }
            weights = anywhere if modal else anywhere | on_window
            self.random.choices(list(weights), list(weights.values()))[0]()
        self.qtbot.wait(self.random.choice([1, 1, 1, 10, 30]))

    def any(self, kind, suitable=lambda _widget: True):
        found = (QApplication.activeModalWidget() or self.window).findChildren(kind)
        usable = [widget for widget in found if widget.isVisible() and widget.isEnabled() and suitable(widget)]
        return self.random.choice(usable) if usable else None

    def press(self):
        button = self.any(QAbstractButton)
        if menu := button and hasattr(button, "menu") and button.menu():
            menu.aboutToShow.emit()
            self.random.choice(menu.actions()).trigger()
        elif button:
            # A tool button may show its action's menu, and the click then lasts until that is closed.
            closing = QTimer(interval=20)
            closing.timeout.connect(lambda: (popup := QApplication.activePopupWidget()) and popup.close())
            closing.start()
            self.qtbot.mouseClick(button, LEFT)
            closing.stop()

    def slide(self):
        if slider := self.any(QSlider):
            self.qtbot.keyClick(slider, self.random.choice([Key.Key_Left, Key.Key_Right, Key.Key_PageUp, Key.Key_Home]))

    def choose(self):
        if choice := self.any(QComboBox):
            self.qtbot.keyClick(choice, self.random.choice([Key.Key_Up, Key.Key_Down]))

    def type(self):
        if field := self.any(QLineEdit):
            type_into(self.qtbot, field, self.random.choice(TEXTS))

    def tick(self):
        if listing := self.any(QListWidget, lambda widget: widget.count()):
            listing.setCurrentRow(self.random.randrange(listing.count()))
            self.qtbot.keyClick(listing, Key.Key_Space)

    def drag(self):
        if plot := self.any(Plot):
            start, end = (
                QPoint(self.random.randrange(plot.width()), self.random.randrange(plot.height())) for _ in "ab"
            )
            self.qtbot.mousePress(plot.viewport(), LEFT, pos=start)
            self.qtbot.mouseMove(plot.viewport(), end)
            self.qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)

    def turn_page(self):
        if self.session.table is not None:
            page = self.random.choice(
                [page for page in PAGE_TITLES if page not in self.pages_seen] or list(PAGE_TITLES)
            )
            self.qtbot.mouseClick(self.window.workspace.buttons[page], LEFT)
            self.pages_seen.add(page)

    def switch_tab(self):
        if tabs := self.any(QTabBar):
            self.qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(self.random.randrange(tabs.count())).center())

    def edit(self):
        if table := self.any(QTableView, lambda widget: widget.accessibleName() == "Patients"):
            view = table.viewport()
            self.qtbot.mouseClick(
                view, LEFT, pos=QPoint(self.random.randrange(view.width()), self.random.randrange(200))
            )
            self.qtbot.keyClick(table, Key.Key_F2)
            if editor := self.any(QLineEdit, table.isAncestorOf):
                type_into(self.qtbot, editor, self.random.choice(TEXTS[:5] * 4 + TEXTS))

    def command(self):
        edit, model = (menu_named(self.window, title).actions() for title in ("Edit", "Model"))
        offered = [*edit, *edit[:2] * 4, *model[:4] * 4]
        action = self.random.choice(offered)
        if action.isEnabled() and not action.isSeparator():
            action.trigger()

    def open(self):
        self.window.documents.open(self.random.choice(self.files))

    def close(self):
        self.window.documents.close()

    def check_state(self):
        session = self.session
        if session.fit:
            assert session.fit.model.recipe == session.spec.workflow.recipe
            assert session.fit.candidates is session.cohort
        assert session.model or not (session.validation or session.patient)

    def check_screen(self):
        """What is shown is what a fresh fit of the table on screen gives."""
        session = self.session
        self.qtbot.wait(200)
        if session.settling or session.table is None:
            return 0
        shown = self.window.workspace.current
        self.window.go_to("train")
        session.playback.seek(None)
        self.qtbot.wait(20)
        text, canvas = words(self.window.workspace.page("train").training), self.window.findChild(Canvas)
        drawn = canvas.fitted if canvas and canvas.isVisible() else None
        self.window.go_to(shown)
        if not session.model:
            assert "Converged" not in text and not (drawn and drawn.model)
            return 0
        fresh = Analysis(session.table, session.spec).fit.model
        assert f"Cost {fresh.training.cost:.5f}" in text
        assert drawn is None or drawn.theta == pytest.approx(fresh.theta)
        return 1

    def at_rest(self):
        """The process's size, threads and widgets with nothing open."""
        self.session.tasks.shut_down()
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.session.close_document()
        settle(self.qtbot, self.session)
        self.window.rebuild()
        self.qtbot.wait(50)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        # Neither Qt's cache of pictures nor the free memory that glibc holds on to is a leak.
        QPixmapCache.clear()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        return (
            psutil.Process().memory_info().rss / 2**20,
            psutil.Process().num_threads(),
            len(QApplication.allWidgets()),
        )


def test_soak(qtbot, window, tmp_path):
    monkey, checked, rests = Monkey(qtbot, window, tmp_path), 0, []
    for _half in range(2):
        window.documents.open(FILES[0])
        settle(qtbot, window.session)
        window.session.train()
        list(every_view(qtbot, window))  # so that the first half has loaded whatever the second uses
        for action in range(ACTIONS // 2):
            monkey.act()
            monkey.check_state()
            if action % 20 == 0:
                checked += monkey.check_screen()
                gc.collect(1)
        rests.append(monkey.at_rest())
    (size, threads, widgets), (later_size, later_threads, later_widgets) = rests
    print(f"{ACTIONS} actions, {checked} fits checked; megabytes, threads and widgets at rest: {rests}")
    assert later_threads <= threads + os.cpu_count()  # Qt keeps a pool of its own for painting
    assert checked and later_widgets <= widgets + 10 and later_size < size + 25
    assert monkey.pages_seen == set(PAGE_TITLES)
