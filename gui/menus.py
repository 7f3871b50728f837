"""The menu bar and the tool bar, built from the commands."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolBar, QToolButton

from engine.i18n import LANGUAGES, _
from engine.reading.examples import EXAMPLES
from gui.commands import MENUS, commands
from gui.documents import recent_files
from gui.theme import icon
from gui.widgets.basics import literal

if TYPE_CHECKING:
    from gui.window import MainWindow


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.session = window, window.session
        self.commands = commands(window)
        self.bar, self.tools = QMenuBar(window), QToolBar(_("Tools"), movable=False, iconSize=QSize(24, 18))
        self.actions = {name: self._action(self, each.text, each.do, each.keys) for name, each in self.commands.items()}
        self._table_actions: list[QAction] = []
        self._add_submenus()
        titles = {"file": _("&File"), "edit": _("&Edit"), "model": _("&Model"), "view": _("&View"), "help": _("&Help")}
        menus = {name: self._fill(self.bar.addMenu(title), name) for name, title in titles.items()}
        self.edit = menus["edit"]
        self._add_tools()
        for signal in (self.session.tasks.changed, self.session.data_changed, self.session.models_changed):
            signal.connect(self.update)
        self.session.command_wanted.connect(self._run)
        self.update()

    def update(self) -> None:
        for name, command in self.commands.items():
            self.actions[name].setEnabled(bool(command.when()))
        self.actions["saving"].setEnabled(bool(self.session.name))

    def offer_table_actions(self, actions: Sequence[QAction]) -> None:
        """The Edit menu ends with the actions of the table on show."""
        for action in self._table_actions:
            self.edit.removeAction(action)
        self._table_actions = list(actions)
        self.edit.addActions(self._table_actions)

    def _run(self, name: str) -> None:
        self.update()
        self.actions[name].trigger()

    def _action(self, owner: QObject, text: str, do: Callable[[], object], keys: str = "") -> QAction:
        action = QAction(text, owner)
        action.setShortcuts([QKeySequence(part) for part in keys.split()])
        action.triggered.connect(lambda: do())
        return action

    def _fill(self, menu: QMenu, name: str) -> QMenu:
        for entry in MENUS[name].split():
            if entry == "-":
                menu.addSeparator()
            else:
                menu.addAction(self.actions[entry])
        return menu

    def _submenu(self, name: str, title: str) -> QMenu:
        menu = QMenu(title, self.bar)
        self.actions[name] = menu.menuAction()
        return menu

    def _add_submenus(self) -> None:
        self.recent = self._submenu("recent", _("Recent files"))
        self.recent.aboutToShow.connect(self._list_recent)
        examples = self._submenu("examples", _("Examples"))
        for example in EXAMPLES:
            opening = partial(self.window.documents.open_example, example)
            examples.addAction(self._action(examples, _(example.title), opening))
        self._fill(self._submenu("saving", _("Save")), "saving")
        # In both scripts, so that it can be found from any language.
        self._add_preference("language", "Language / 语言", LANGUAGES)
        self._add_preference("theme", _("Theme"), {"light": _("Light"), "dark": _("Dark")})

    def _add_preference(self, name: str, title: str, options: Mapping[str, str]) -> None:
        menu = self._submenu(name, title)
        group = QActionGroup(menu)
        for value, text in {"": _("As the system"), **options}.items():
            action = self._action(group, text, partial(self.window.prefer, name, value))
            action.setCheckable(True)
            action.setChecked(QSettings().value(name, "") == value)
            menu.addAction(action)

    def _add_tools(self) -> None:
        self.tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tools.toggleViewAction().setVisible(False)
        self._add_tool("open", "open", _("Open"))
        self._add_tool("examples", "examples", _("Examples"))
        self._add_tool("saving", "save", _("Save"))
        self.tools.addSeparator()
        self._add_tool("new_patient", "patient", _("New patient"))
        self._add_tool("score", "score", _("Score a file"))

    def _add_tool(self, name: str, picture: str, text: str) -> None:
        action = self.actions[name]
        action.setIcon(icon(picture))
        action.setIconText(text)
        action.setIconVisibleInMenu(False)
        self.tools.addAction(action)
        if isinstance(tool := self.tools.widgetForAction(action), QToolButton):
            if name not in self.commands:  # a submenu
                tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            opening = partial(self.window.documents.open, path)
            self.recent.addAction(self._action(self.recent, literal(str(path)), opening))
        if self.recent.isEmpty():
            self.recent.addAction(_("None yet")).setEnabled(False)
