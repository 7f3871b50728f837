"""What every panel shares: it redraws from the session when that changes, and only while it can be seen."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.session import Session

# A quick refit replaces the old result directly; a slower one clears it after this long.
GRACE_MS = 120


class Redraw(QTimer):
    """Many requests become one call."""

    def __init__(self, parent: QWidget, session: Session, draw: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True)
        self._session = session
        self.timeout.connect(draw)

    def request(self) -> None:
        if not self._session.settling:
            self.start(0)
        elif not self.isActive():
            self.start(GRACE_MS)


class Panel(QWidget):
    """Connect the session only to bound methods: unlike lambdas, they let go when the panel is deleted."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._outdated = self._is_new = True
        self._redraw = Redraw(self, session, self._catch_up)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.outdate)

    def refresh(self) -> None:
        """Make the widgets show the session as it is now."""
        raise NotImplementedError

    def outdate(self) -> None:
        self._outdated = True
        self._redraw.request()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_new:
            self._is_new = False
            self._redraw.start(0)  # making a panel and filling it at once would stall the window
        else:
            self._catch_up()

    def _catch_up(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.refresh()
