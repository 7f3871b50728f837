"""The main window. It lays out its parts, and shows the one that suits what is open."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget, QWidget

from engine.errors import Refusal
from gui.dialogs.prompts import tell
from gui.documents import Documents
from gui.menus import Menus
from gui.pages.welcome import Welcome
from gui.preferences import apply_preferences
from gui.session import Session
from gui.status_bar import StatusBar
from gui.widgets.basics import pressed_by_enter
from gui.widgets.number_field import NumberField

if TYPE_CHECKING:
    from gui.workspace import Workspace

MOST_PREDICTORS_ON_A_PLANE = 2
FIRST_PAGES = ("train", "data", "patients")  # those that a file opens on
PAUSE_MS = 10


class MainWindow(QMainWindow):
    menus: Menus
    pages: QStackedWidget
    workspace: Workspace | None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.documents = session, Documents(self, session)
        self._closing = self._may_close = False
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        session.opened.connect(self._show_page)
        session.page_wanted.connect(self.go_to)
        session.typing_wanted.connect(self._enter_number)
        session.tasks.refused.connect(self._refuse)
        session.tasks.changed.connect(self._close_after_writing)
        for signal in (session.data_changed, session.spec_changed, session.models_changed, session.saved):
            signal.connect(self._show_title)
        self._build()

    def train(self) -> None:
        """The first training is shown; after that, every page follows the model."""
        if not self.session.live:
            self.go_to("train")
        self.session.after_edits(self.session.train)

    def new_patient(self) -> None:
        self.prepare_workspace().new_patient()

    def prefer(self, name: str, value: str) -> None:
        """Change the language or the theme. The session carries over; the widgets are made again."""
        QSettings().setValue(name, value)
        QTimer.singleShot(0, self, self.rebuild)

    def rebuild(self) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self.removeToolBar(self.menus.tools)
        self.takeCentralWidget()
        for part in (self.menus.tools, self.menus, self.pages):
            part.deleteLater()
        apply_preferences()
        self._build()
        QTimer.singleShot(PAUSE_MS, self.pages, self.prepare_pages)

    def prepare_workspace(self) -> Workspace:
        if self.workspace is None:
            from gui.workspace import Workspace

            self.workspace = Workspace(self.session)
            self.pages.addWidget(self.workspace)
            self.workspace.turned.connect(self._offer_table_actions)
            self.menus.edit.aboutToShow.connect(self._offer_table_actions)
        return self.workspace

    def prepare_pages(self, pages: tuple[str, ...] = FIRST_PAGES) -> None:
        """Make these ahead of their first look, and let the window answer between one and the next."""
        if pages:
            self.prepare_workspace().page(pages[0]).ensurePolished()
            QTimer.singleShot(PAUSE_MS, self.pages, partial(self.prepare_pages, pages[1:]))

    def go_to(self, page: str, section: str = "") -> None:
        self.prepare_workspace().go_to(page, section)

    def _offer_table_actions(self) -> None:
        from gui.table.panel import TablePanel

        workspace = self.prepare_workspace()
        tables = [table for table in workspace.findChildren(TablePanel) if table.isVisibleTo(workspace)]
        self.menus.offer_table_actions(tables[0].edit_actions if tables else [])

    def _build(self) -> None:
        self.workspace = None
        self.pages, self.menus = QStackedWidget(), Menus(self)
        self.setMenuBar(self.menus.bar)
        self.addToolBar(self.menus.tools)
        self.setStatusBar(StatusBar(self.session))
        self.setCentralWidget(self.pages)
        self._show_page()

    def _show_page(self) -> None:
        old, page = self.pages.currentWidget(), self._page()
        if page is not self.workspace:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        if old not in (None, self.workspace):
            self.pages.removeWidget(old)
            old.deleteLater()
        page.setFocus()
        self._show_title()

    def _page(self) -> QWidget:
        if self.session.table is not None:
            is_cohort = len(self.session.table.predictors) > MOST_PREDICTORS_ON_A_PLANE and not self.session.live
            self.go_to("data" if is_cohort else "train")
            return self.prepare_workspace()
        if self.session.opened_model:
            self.go_to("patients")
            return self.prepare_workspace()
        return Welcome(self.documents)

    def _show_title(self) -> None:
        name = self.session.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – LogitDesk" if name else "LogitDesk[*]")
        self.setWindowModified(self.session.unsaved)

    def _refuse(self, refusal: Refusal) -> None:
        self._closing = False
        tell(self, refusal)

    def _enter_number(self) -> None:
        if isinstance(field := self.focusWidget(), NumberField):
            field.editingFinished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not pressed_by_enter(self.focusWidget(), event):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.documents.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.typing_wanted.emit()
        if self.session.tasks.writing:
            self._closing = True
            event.ignore()
        elif self.session.unsaved and not self._may_close:
            event.ignore()
            self.documents.when_safe(self._close_now)
        else:
            self.hide()
            self.session.tasks.shut_down()
            event.accept()

    def _close_now(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

    def _close_after_writing(self) -> None:
        if self._closing and not self.session.tasks.writing:
            self._closing = False
            QTimer.singleShot(0, self, self.close)
