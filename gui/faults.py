"""An error that nobody foresaw: say so, log where it happened, and carry on."""

import logging
import platform
import traceback
from contextlib import closing, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QMessageBox, QWidget

from engine import __version__
from engine.errors import Refusal
from engine.i18n import _
from gui.dialogs.prompts import tell

MOST_LOG_BYTES = 500_000


class FaultHandler:
    """For `sys.excepthook`."""

    def __init__(self, window: QWidget, log: Path) -> None:
        self.window, self.log = window, log

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, Refusal):
            tell(self.window, error)
            return
        with suppress(OSError):
            self._record(kind, trace)
        # An error in drawing would recur behind its own message, without end.
        if not any(box.isVisible() for box in self.window.findChildren(QMessageBox)):
            message = _(
                "Something unexpected went wrong ({kind}), and the last step was not completed. Your data is still "
                "open; it is wise to save it now.\n\nDetails, with no patient values, are in {path}"
            )
            tell(self.window, message.format(kind=kind.__name__, path=self.log), QMessageBox.Icon.Critical)

    def _record(self, kind: type[BaseException], trace: TracebackType | None) -> None:
        """The error's own message is left out, since it may quote a patient's value."""
        lines = [
            f"{datetime.now():%Y-%m-%d %H:%M:%S} LogitDesk {__version__} on {platform.platform()}: {kind.__name__}"
        ]
        for frame in traceback.extract_tb(trace):
            lines.append(f"  {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} in {frame.name}")
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with closing(RotatingFileHandler(self.log, maxBytes=MOST_LOG_BYTES, backupCount=1, encoding="utf-8")) as file:
            file.emit(logging.makeLogRecord({"msg": "\n".join(lines)}))
