"""The menus and the tool bar: every command, its shortcut, and when it can be used."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolBar, QToolButton

from engine.i18n import LANGUAGES, _
from engine.reading.examples import EXAMPLES
from gui import sharing
from gui.dialogs.about import AboutDialog
from gui.dialogs.manual import ManualDialog
from gui.dialogs.prompts import present
from gui.documents import recent_files
from gui.theme import icon
from gui.widgets.basics import literal

if TYPE_CHECKING:
    from gui.window import MainWindow

Keys = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.session, self.documents = window, window.session, window.documents
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.bar, self.tools = QMenuBar(window), QToolBar(_("Tools"), movable=False, iconSize=QSize(24, 18))
        self.tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tools.toggleViewAction().setVisible(False)
        self._add_file_menu()
        self._add_edit_menu()
        self._add_model_menu()
        self._add_view_and_help_menus()
        self.session.tasks.changed.connect(self.update)
        self.session.data_changed.connect(self.update)
        self.update()

    def update(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[[], object],
        keys: str | QKeySequence.StandardKey = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(keys if isinstance(keys, Keys) else [QKeySequence(part) for part in keys.split()])
        action.triggered.connect(lambda: do())
        if when:
            self._conditions[action] = when
        return action

    def _add_tool(self, name: str, text: str, action: QAction) -> None:
        action.setIcon(icon(name))
        action.setIconText(text)
        action.setIconVisibleInMenu(False)
        self.tools.addAction(action)
        if isinstance(tool := self.tools.widgetForAction(action), QToolButton):
            tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _has_table(self) -> bool:
        return self.session.table is not None

    def _has_fit(self) -> bool:
        return bool(self.session.fit and self.session.model) and not self.session.settling

    def _has_model(self) -> bool:
        return self._has_fit() or self.session.opened_model is not None

    def _add_file_menu(self) -> None:
        menu, documents, window, session = self.bar.addMenu(_("&File")), self.documents, self.window, self.session
        self._add_tool("open", _("Open"), self._add(menu, _("Open…"), documents.choose, Keys.Open))
        self.recent = menu.addMenu(_("Recent files"))
        self.recent.aboutToShow.connect(self._list_recent)
        examples = menu.addMenu(_("Examples"))
        for example in EXAMPLES:
            self._add(examples, _(example.title), partial(documents.open_example, example))
        self._add_tool("examples", _("Examples"), examples.menuAction())
        self._add(menu, _("Type a new table"), documents.new_table)
        self._add(menu, _("Paste as a new table"), documents.paste, "Ctrl+Shift+V")
        menu.addSeparator()
        saving = [
            self._add(menu, _("Save project"), documents.save, Keys.Save, self._has_table),
            self._add(menu, _("Save project as…"), documents.save_as, "Ctrl+Shift+S", self._has_table),
            self._add(menu, _("Save model…"), partial(sharing.save_model, window, session), "Ctrl+M", self._has_fit),
            self._add(
                menu,
                _("Export calculator…"),
                partial(sharing.export_calculator, window, session),
                when=self._has_model,
            ),
            self._add(menu, _("Export table…"), documents.export_table, when=self._has_table),
        ]
        save = QMenu(_("Save"), self.bar)
        save.addActions(saving)
        self._conditions[save.menuAction()] = lambda: session.name
        self._add_tool("save", _("Save"), save.menuAction())
        self.tools.addSeparator()
        menu.addSeparator()
        self._add(menu, _("Close"), documents.close, "Ctrl+W", lambda: session.name)
        self._add(menu, _("Quit"), window.close, "Ctrl+Q")

    def _add_edit_menu(self) -> None:
        self.edit, session = self.bar.addMenu(_("&Edit")), self.session
        self._add(self.edit, _("Undo"), session.undo, Keys.Undo, lambda: session.history.past)
        self._add(self.edit, _("Redo"), session.redo, "Ctrl+Y Ctrl+Shift+Z", lambda: session.history.future)
        self.edit.addSeparator()
        self._add(self.edit, _("Columns…"), self.documents.choose_columns, "Ctrl+I", self._has_table)
        self.edit.addSeparator()

    def _add_model_menu(self) -> None:
        menu, session = self.bar.addMenu(_("&Model")), self.session
        self._add(menu, _("Train"), session.train, "F5", lambda: session.cohort)
        self._add(menu, _("Stop"), session.stop, "Shift+F5", lambda: session.tasks.busy("train"))
        menu.addSeparator()
        patient = self._add(
            menu, _("New patient…"), self.window.new_patient, Keys.New, lambda: session.cohort or session.model
        )
        self._add_tool("patient", _("New patient"), patient)
        self._add_tool(
            "score", _("Score a file"), self._add(menu, _("Score a file…"), self._score, when=self._has_model)
        )
        self.tools.addSeparator()
        menu.addSeparator()
        self._add(menu, _("Validate on another file…"), self._validate_externally, when=self._has_model)
        self._add(menu, _("Adjust to a prevalence…"), self._adjust, when=self._has_model)
        menu.addSeparator()
        self._add_tool("report", _("Report"), self._add(menu, _("Report…"), self._report, "Ctrl+R", self._has_fit))

    def _add_view_and_help_menus(self) -> None:
        menu = self.bar.addMenu(_("&View"))
        # In both scripts, so that it can be found from any language.
        self._add_preference(menu.addMenu("Language / 语言"), "language", LANGUAGES)
        self._add_preference(menu.addMenu(_("Theme")), "theme", {"light": _("Light"), "dark": _("Dark")})
        menu = self.bar.addMenu(_("&Help"))
        self._add(menu, _("Manual"), lambda: ManualDialog(self.window).show(), "F1")
        self._add(menu, _("About LogitDesk"), lambda: present(AboutDialog(self.window)))

    def _add_preference(self, menu: QMenu, name: str, options: Mapping[str, str]) -> None:
        group = QActionGroup(menu)
        for value, text in {"": _("As the system"), **options}.items():
            action = group.addAction(self._add(menu, text, partial(self.window.prefer, name, value)))
            action.setCheckable(True)
            action.setChecked(QSettings().value(name, "") == value)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self._add(self.recent, literal(str(path)), partial(self.documents.open, path))
        if self.recent.isEmpty():
            self.recent.addAction(_("None yet")).setEnabled(False)

    # These are imported on use, so that the window is up before the libraries behind them load.

    def _score(self) -> None:
        from gui.dialogs.score_file import score_file

        score_file(self.window, self.session)

    def _validate_externally(self) -> None:
        from gui.dialogs.external import validate_externally

        validate_externally(self.window, self.session)

    def _adjust(self) -> None:
        from gui.dialogs.prevalence import adjust_prevalence

        adjust_prevalence(self.window, self.session)

    def _report(self) -> None:
        from gui.report.writing import export_report

        export_report(self.window, self.session)
