"""The window's choice of what to report. The Report page and the Report command share it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from engine.errors import Refusal
from engine.i18n import _
from gui.plots.style import common_style
from gui.report.blocks import Report
from gui.report.parts import compose
from gui.report.subject import Subject
from gui.session import Session


class Contents(QObject):
    """It lasts until another document is opened."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.parts: dict[str, bool] = {}  # those that the user turned on or off
        self.model = ""  # the current model, unless it is a model's name
        session.opened.connect(self._forget)

    @classmethod
    def of(cls, session: Session) -> Contents:
        return session.findChild(cls) or cls(session)

    def subject(self) -> Subject:
        session = self._session
        if session.project is None or session.fit is None or session.settling:
            raise Refusal(_("A report needs a trained model. Train one, wait for it to finish, and try again."))
        return Subject.in_window(session, self.model)

    def composing(self) -> Callable[[], Report]:
        """Work for a task, on the project as it is now."""
        return partial(compose, self.subject(), dict(self.parts), common_style())

    def _forget(self) -> None:
        self.parts, self.model = {}, ""
