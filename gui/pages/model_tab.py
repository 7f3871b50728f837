"""What the tabs about a trained model share: a page that stands only while there is one, and background work."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from engine.errors import Refusal
from engine.i18n import _
from engine.model.fitting import Fit
from gui.pages.panel import Panel
from gui.session import Session
from gui.tasks import Tasks
from gui.widgets.basics import button, column, label, row
from gui.widgets.notice import Notices


class ModelTab(Panel):
    """Subclasses call `set_page` once, and fill it in `show_fit`."""

    def __init__(self, session: Session, invitation: str) -> None:
        super().__init__(session)
        self._invitation, self._waiting = invitation, label(role="muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._waiting.setMargin(32)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._waiting)
        self.follow(session.fit_changed)

    def set_page(self, page: QWidget) -> None:
        self._pages.addWidget(page)

    def show_fit(self, fit: Fit) -> None:
        raise NotImplementedError

    @property
    def fit(self) -> Fit | None:
        """A fit that converged, and has its intervals."""
        return self.session.fit if self.session.model and not self.session.tasks.busy("train") else None

    def refresh(self) -> None:
        self._pages.setCurrentIndex(self.fit is not None)
        if self.fit:
            self.show_fit(self.fit)
        elif self.session.tasks.busy("train"):
            self._waiting.setText(_("Working out the odds ratios…") if self.session.fit else _("Training…"))
        elif self.session.fit:
            self._waiting.setText(_("Training has not converged. Train for more steps, or with Newton's method."))
        else:
            self._waiting.setText(self.session.problem_text or self._invitation)


class Status(QWidget):
    """Says that a result is on its way, or why it did not come."""

    def __init__(self, retry_text: str, retry: Callable[[], object]) -> None:
        super().__init__()
        self._notices, self._retry = Notices(), button(retry_text, retry)
        self.setLayout(column(self._notices, row(self._retry, None)))
        self.hide()

    def show_state(self, waiting: str = "", problem: str = "") -> None:
        self._notices.show_messages([("caution", "", problem) if problem else ("advice", "", waiting)])
        self._retry.setVisible(bool(problem))
        self.setVisible(bool(waiting or problem))


class Worked[Result](QObject):
    """One result from background work. It is only ever the result for the latest key."""

    changed = Signal()

    def __init__(self, parent: QObject, tasks: Tasks, lane: str, title: str) -> None:
        super().__init__(parent)
        self._tasks, self._lane, self._title = tasks, lane, title
        self._key: object = None
        self.result: Result | None = None
        self.problem = ""
        self.status = Status(_("Try again"), self._retry)
        tasks.cancelled.connect(self._cancelled)

    def want(self, key: object, work: Callable[[], Result]) -> Result | None:
        """Put a weak reference to the fit's estimate in the key: it outlasts a new cut-off, and pins no data."""
        if key != self._key:
            self._key, self.result, self.problem = key, None, ""
            self._tasks.start(self._lane, work, self._done, self._title, self._refused)
        self.status.show_state(self._title if self.result is None else "", self.problem)
        return self.result

    def _retry(self) -> None:
        self._key = None
        self.changed.emit()

    def _done(self, result: Result) -> None:
        self.result = result
        self.changed.emit()

    def _refused(self, refusal: Refusal) -> None:
        self.problem = str(refusal)
        self.changed.emit()

    def _cancelled(self, lane: str) -> None:
        if lane == self._lane:
            self._refused(Refusal(_("The calculation was cancelled.")))
