import gc

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from gui.session import Session
from gui.theme import apply_theme


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("LogitDesk tests")
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme(qapp, dark=False)


@pytest.fixture(autouse=True)
def isolated(themed, tmp_path):
    """Private settings, and collection on this thread only, as in the application."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.disable()
    yield
    QApplication.clipboard().clear()
    for left_open in QApplication.topLevelWidgets():
        left_open.hide()  # or the next test could take it for its own dialog
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()


@pytest.fixture
def session(qtbot):
    session = Session()
    yield session
    session.tasks.shut_down()
    qtbot.waitUntil(lambda: session.tasks.idle)


@pytest.fixture
def window(qtbot, session):
    from gui.window import MainWindow

    window = MainWindow(session)
    window.resize(1366, 706)
    window.show()
    qtbot.waitExposed(window)
    window.prepare_pages()  # as the application does
    yield window
    session.tasks.shut_down()
    session.close_document()
    window.close()
    window.deleteLater()
