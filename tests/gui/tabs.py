"""Showing one tab on a session, and reading and steering what it shows."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage

from engine.evaluation.scheme import Scheme
from engine.reading.opening import read_table
from engine.spec import Spec
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.gui.driving import DATA, settle

CLINIC, EXAMS = DATA / "chest-pain-clinic.csv", DATA / "two-exams.txt"
QUICK = Scheme(resamples=20)


def show_tab(qtbot, session, kind, path=CLINIC, **recipe):
    session.open_table(read_table(path), path, Spec(Workflow(Recipe(**recipe)), QUICK), trained=True)
    tab = kind(session)
    qtbot.addWidget(tab)
    tab.resize(700, 620)
    tab.show()
    tab.activateWindow()
    settle(qtbot, session)
    return tab


def cells(view):
    """The rows of a table on screen, by their first cell."""
    assert view.isVisible()
    grid = view.table
    rows = [[grid.item(row, at).text() for at in range(grid.columnCount())] for row in range(grid.rowCount())]
    return {row[0]: row[1:] for row in rows}


def drag(qtbot, plot, start, end):
    """Between two places of the plot's scene."""
    start, end = plot.mapFromScene(start), plot.mapFromScene(end)
    qtbot.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(plot.viewport(), end)
    qtbot.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)


def painted(image, colour):
    """For each pixel, whether it has about this colour."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)
    return np.abs(pixels - QColor(colour).getRgb()).max(axis=2) < 40


def painted_at(plot, place, colour, reach=2):
    at = plot.mapFromScene(place)
    found = painted(plot.viewport().grab().toImage(), colour)
    return found[at.y() - reach : at.y() + reach + 1, at.x() - reach : at.x() + reach + 1].any()


def place_of(plot, x, y):
    return plot.view.mapViewToScene(QPointF(x, y))
