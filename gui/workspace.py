"""The pages of a study, behind a side bar and under the strip."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QToolButton, QWidget

from engine.i18n import _
from gui.dialogs.patient import PatientDialog
from gui.pages import PAGE_TITLES
from gui.pages.check.page import CheckPage
from gui.pages.data.page import DataPage
from gui.pages.explain.page import ExplainPage
from gui.pages.patients.page import PatientsPage
from gui.pages.report.page import ReportPage
from gui.pages.train.page import TrainPage
from gui.session import Session
from gui.strip import Strip
from gui.theme import colours, icon
from gui.widgets.basics import column, holding, row, tip
from gui.widgets.sections import Lazy, Sections

SIDE_BAR_WIDTH = 68


PAGES: dict[str, Callable[[Session], QWidget]] = {
    "data": DataPage,
    "train": TrainPage,
    "check": CheckPage,
    "explain": ExplainPage,
    "patients": PatientsPage,
    "report": ReportPage,
}


class Workspace(QWidget):
    """With a model but no table it is the Patients page alone."""

    turned = Signal()  # to another page

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.current = session, "train"
        self._group = QButtonGroup(self)
        self.buttons = {page: self._button(page, number) for number, page in enumerate(PAGES, 1)}
        self.side_bar = holding(column(*self.buttons.values(), None, spacing=2), "side bar")
        self.strip, self._stack = Strip(session), QStackedWidget()
        self._holders = {page: Lazy(partial(make, session), self.strip.last_stop) for page, make in PAGES.items()}
        for holder in self._holders.values():
            self._stack.addWidget(holder)
        self._stack.setCurrentWidget(self._holders[self.current])
        body = column(self.strip, holding(column(self._stack, margin=2), "card"), spacing=6)
        body.setStretch(1, 1)
        layout = row(self.side_bar, body, spacing=6)
        layout.setContentsMargins(6, 6, 8, 0)
        self.setLayout(layout)

    def page(self, page: str) -> QWidget:
        return self._holders[page].content

    def go_to(self, page: str, section: str = "") -> QWidget:
        self.current = page
        self.buttons[page].setChecked(True)
        if any(each.hasFocus() for each in self.buttons.values()):
            self.buttons[page].setFocus()
        self.strip.offer_training(page != "train")
        for part in (self.side_bar, self.strip):
            part.setVisible(self.session.table is not None)
        self._stack.setCurrentWidget(self._holders[page])
        shown = self.page(page)
        for sections in self._holders[page].findChildren(Sections):
            sections.currentChanged.connect(self._section_changed, Qt.ConnectionType.UniqueConnection)
            if section in sections.ids:
                sections.show_section(section)
        self.setFocusProxy(shown if self.session.table is None else self.buttons[page])
        self.turned.emit()
        return shown

    def new_patient(self) -> None:
        """On the Train page the form opens beside the plot, which marks the patient."""
        if self.current != "train":
            page = self.go_to("patients")
            assert isinstance(page, PatientsPage)
            page.new_patient()
            return
        shown = [dialog for dialog in self.window().findChildren(PatientDialog) if dialog.isVisible()]
        dialog = shown[0] if shown else PatientDialog(self.window(), self.session)
        dialog.show()
        dialog.activateWindow()
        dialog.new_patient()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ctrl+Tab turns the page, unless the focus is among a page's sections, which take it first."""
        step = {Qt.Key.Key_Tab: 1, Qt.Key.Key_Backtab: -1}.get(Qt.Key(event.key()))
        if step and event.modifiers() & Qt.KeyboardModifier.ControlModifier and self.side_bar.isVisible():
            pages = list(PAGES)
            self.go_to(pages[(pages.index(self.current) + step) % len(pages)])
        else:
            super().keyPressEvent(event)

    def _section_changed(self) -> None:
        QTimer.singleShot(0, self, self.turned.emit)

    def _button(self, page: str, number: int) -> QToolButton:
        made = QToolButton()
        made.setText(_(PAGE_TITLES[page]))
        made.setToolTip(tip(f"{made.text()} (Ctrl+{number})"))
        made.setIcon(icon("patient" if page == "patients" else page, colours().muted, checked=colours().accent))
        made.setIconSize(QSize(22, 22))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setFixedSize(SIDE_BAR_WIDTH, 58)
        made.setCheckable(True)
        made.setProperty("role", "side")
        made.toggled.connect(partial(self._chosen, page))
        self._group.addButton(made)
        return made

    def _chosen(self, page: str, checked: bool) -> None:
        if checked and page != self.current:
            self.go_to(page)
