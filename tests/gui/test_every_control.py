"""Every button and menu action, of every page and of the dialogs behind them, is pressed. Any error fails the test."""

import shutil
from itertools import count

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QFileDialog,
    QMenu,
    QTabBar,
)

from engine.evaluation.scheme import Scheme
from engine.project import Project
from engine.reading.opening import read_table
from engine.spec import Spec
from gui.commands import MENUS
from gui.pages import PAGE_TITLES
from gui.widgets.patient_form import PatientForm
from tests.gui.driving import DATA, every_view, give_path, go_to, settle


class Presser:
    """Presses whatever is offered, going back to the same project and page after each press."""

    def __init__(self, qtbot, window, folder):
        self.qtbot, self.window, self.session, self.folder = qtbot, window, window.session, folder
        self.data = shutil.copy(DATA / "two-exams.txt", folder)
        self.project = Project.of(
            read_table(DATA / "two-exams.txt"), Spec(scheme=Scheme("folds", folds=3, repeats=1)), True
        )
        self.pressed, self.seen, self._numbers = set(), set(), count()
        self.restore()

    def restore(self):
        session = self.session
        if session.project is None or session.project.table.source != self.project.table.source:
            session.open_project(self.project, None)
        session.revise(lambda _changed: self.project)
        session.mark_saved(self.project, self.folder / "study.ldproj")
        self.window.show()
        settle(self.qtbot, session)

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def controls(self, root):
        """By name, what can be pressed in a page or a dialog."""
        for form in root.findChildren(PatientForm):  # which offers its buttons once it has a result
            if form.isVisible() and not form.sheet:
                form.fields.show_texts(["60"] * len(form.model.variables))
                form.calculate()
        offered = {}
        for button in root.findChildren(QAbstractButton):
            is_qts_own = isinstance(button.parent(), QTabBar | QAbstractItemView)
            if button.isVisible() and button.isEnabled() and button.window() is root.window() and not is_qts_own:
                owner = next(each for each in ancestors(button) if not type(each).__module__.startswith("PySide"))
                name = (type(root).__name__, type(owner).__name__, button.accessibleName() or button.text())
                menu = button.menu() if hasattr(button, "menu") else None
                if isinstance(menu, QMenu):
                    menu.aboutToShow.emit()
                    usable = (each for each in menu.actions() if each.isEnabled() and each.text())
                    offered |= {(*name, action.text()): action.trigger for action in usable}
                else:
                    offered[name] = lambda button=button: self.click(button)
        self.seen |= offered.keys()
        return offered

    def click(self, button):
        self.qtbot.keyClick(button, Qt.Key.Key_Space)

    def press(self, name, do):
        """Gives whether the dialogs behind it had anything new to press, and so may have more."""
        before = set(self.dialogs())
        self.pressed.add(name)
        do()
        known = len(self.pressed)
        while True:
            settle(self.qtbot, self.session)
            if popup := QApplication.activePopupWidget():
                popup.close()
            if not (opened := [each for each in self.dialogs() if each not in before]):
                return len(self.pressed) > known
            self.answer(opened[-1])

    def answer(self, asking):
        if isinstance(asking, QFileDialog):
            if asking.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                give_path(self.qtbot, self.folder / f"written {next(self._numbers)}.{asking.defaultSuffix()}")
            elif asking.fileMode() == QFileDialog.FileMode.Directory:
                asking.reject()
            else:
                give_path(self.qtbot, self.data)
        elif new := [(name, do) for name, do in self.controls(asking).items() if name not in self.pressed]:
            if self.press(*new[0]):
                self.pressed.discard(new[0][0])
                self.pressed.add(("again", next(self._numbers)))
        else:
            asking.reject()

    def exhaust(self, root, come_back):
        """What a press has just revealed comes first, since the next press may hide it again."""
        order = []
        while True:
            offered = self.controls(root)
            order += [name for name in offered if name not in order]
            if not (new := [name for name in order if name in offered and name not in self.pressed]):
                return
            if self.press(new[-1], offered[new[-1]]):
                self.pressed.discard(new[-1])
            self.restore()
            come_back()


def ancestors(widget):
    while widget := widget.parent():
        yield widget


@pytest.fixture
def presser(qtbot, window, tmp_path):
    return Presser(qtbot, window, tmp_path)


@pytest.mark.parametrize("page", PAGE_TITLES)
def test_every_button_of_a_page(qtbot, window, presser, page):
    for _round in range(3):
        for _page, section in every_view(qtbot, window, [page]):
            presser.exhaust(window.workspace.page(page), lambda section=section: window.go_to(page, section or ""))
        if presser.seen <= presser.pressed:
            break
        window.rebuild()  # which brings back what another press had put away
    assert presser.seen and presser.seen <= presser.pressed
    if page == "patients":
        assert any("Print" in name[-1] for name in presser.seen) and list(presser.folder.glob("*.pdf"))


def test_every_button_of_the_strip(qtbot, window, presser):
    presser.exhaust(window.workspace.strip, lambda: None)
    assert len(presser.seen) >= 4 and presser.seen <= presser.pressed


@pytest.mark.parametrize("menu", sorted(MENUS.keys() - {"saving"}))
def test_every_action_of_a_menu(qtbot, window, presser, menu):
    session = window.session
    QApplication.clipboard().setText("a\ty\n1\t0\n2\t1\n3\t0\n")
    preparations = {
        "undo": lambda: session.change(title="Changed"),
        "redo": lambda: (session.change(title="Changed"), session.undo()),
        "stop": session.train,
    }

    def trigger(name):
        preparations.get(name, lambda: None)()
        assert window.menus.actions[name].isEnabled(), name
        window.menus.actions[name].trigger()

    for name in (name for name in MENUS[menu].split() if name in window.menus.commands):
        more = True
        while more:
            go_to(qtbot, window, "train")
            more = presser.press(name, lambda name=name: trigger(name))
            presser.restore()
    assert presser.seen <= presser.pressed
