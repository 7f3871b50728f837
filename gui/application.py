"""Starting the window."""

import gc
import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from engine import __version__
from gui.faults import FaultHandler
from gui.preferences import apply_preferences
from gui.recovery import Recovery
from gui.session import Session
from gui.theme import ICONS
from gui.window import MainWindow


def run_window(path: Path | None, language: str | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setOrganizationName("LogitDesk")
    application.setApplicationName("LogitDesk")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(QIcon(str(ICONS / "logitdesk.svg")))
    share_the_interpreter(application)
    apply_preferences(language)

    window = MainWindow(Session())
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    sys.excepthook = FaultHandler(window, folder / "errors.log")
    recovery = Recovery(window, window.session, folder / "recovery")
    if window.screen().availableSize().width() <= window.width():
        window.showMaximized()
    else:
        window.show()
    application.processEvents()

    def loaded(_result: None) -> None:
        gc.freeze()  # the libraries' objects live for good; scanning them again would stall the window
        window.prepare_workspace()
        QTimer.singleShot(0, window, window.prepare_pages)

    window.session.tasks.start("libraries", _load_libraries, loaded)
    if path:
        window.documents.open(path)
    recovery.offer(window.documents.when_safe)
    status = application.exec()
    window.session.tasks.shut_down()
    recovery.finish()
    return status


def share_the_interpreter(application: QApplication) -> None:
    """Make Python's threads good neighbours to the window's."""
    # The window waits this long for the GIL each time Qt calls into Python, which is hundreds of times a repaint.
    sys.setswitchinterval(0.0005)
    # BLAS's threads spin after each small product, which slows drawing. Large work has threads of its own.
    threadpool_limits(1, "blas")
    # Left to itself, the cycle collector could finalise a widget on a worker thread.
    gc.disable()
    collector = QTimer(application, interval=1000)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    due = [generation for generation, count in enumerate(gc.get_count()) if count >= gc.get_threshold()[generation]]
    if due:
        gc.collect(max(due))


def _load_libraries() -> None:
    """pyqtgraph and pandas take longer to load than the window does to appear."""
    import gui.workspace  # noqa: F401
