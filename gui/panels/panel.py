"""What every panel shares: it redraws from the session when that changes, and only while it can be seen."""

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.session import Session

# A quick refit replaces the old result directly; a slower one clears it after this long.
GRACE_MS = 120


class Panel(QWidget):
    """Connect the session only to bound methods: unlike lambdas, they let go when the panel is deleted."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._outdated = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.outdate)

    def refresh(self) -> None:
        """Make the widgets show the session as it is now."""
        raise NotImplementedError

    def outdate(self) -> None:
        self._outdated = True
        if not self.session.settling:
            self._timer.start(0)
        elif not self._timer.isActive():
            self._timer.start(GRACE_MS)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.refresh()
