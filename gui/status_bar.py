"""The line at the bottom: what is open, and what is being worked on, with its progress and a way to cancel it."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from engine.i18n import _
from gui.session import Session
from gui.widgets.basics import Elided, button, holding, label, row, with_name

TICK_MS = 150  # work that is over sooner is never shown
MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session = session
        self.summary, self.activity = Elided("muted"), label(role="muted")
        self.setContentsMargins(8, 0, 0, 0)
        self.progress = with_name(QProgressBar(textVisible=False), _("Progress"))
        self.progress.setFixedWidth(160)
        self.working = holding(row(self.activity, self.progress, button(_("Cancel"), self._cancel, "link")))
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self.working)
        self.setFixedHeight(28)
        self._tick = QTimer(self, interval=TICK_MS)
        self._tick.timeout.connect(self._show_work)
        session.tasks.changed.connect(self._work_changed)
        session.tasks.wrote.connect(self._wrote)
        session.data_changed.connect(self.clearMessage)
        session.spec_changed.connect(self.clearMessage)
        session.data_changed.connect(self._show_summary)
        session.saved.connect(self._show_summary)
        self._show_summary()
        self._show_work()

    def _show_summary(self) -> None:
        self.summary.setText(str(self.session.path or ""))

    def _work_changed(self) -> None:
        if self.session.tasks.shown is None or not self._tick.isActive():
            self._tick.start()
        if self.working.isVisible():
            self._show_work()

    def _show_work(self) -> None:
        shown = self.session.tasks.shown
        self.working.setVisible(shown is not None)
        if shown is None:
            self._tick.stop()
            return
        job = shown[1]
        self.activity.setText(job.title)
        self.progress.setVisible(job.fraction is not None)
        self.progress.setValue(round(100 * (job.fraction or 0)))

    def _cancel(self) -> None:
        if shown := self.session.tasks.shown:
            self.session.tasks.cancel(shown[0])

    def _wrote(self, path: Path) -> None:
        self.showMessage("  " + _("Saved {name}").format(name=path), MESSAGE_MS)
