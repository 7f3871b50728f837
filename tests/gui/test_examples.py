import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QTableView

from engine.i18n import _, language
from engine.reading.examples import EXAMPLES
from gui.preferences import apply_preferences
from tests.gui.driving import click, settle


@pytest.fixture
def chinese_window(qtbot, window):
    window.prefer("language", "zh_CN")
    qtbot.waitUntil(lambda: language() == "zh_CN")
    qtbot.wait(20)
    yield window
    QSettings().clear()
    apply_preferences("en")


def test_an_example_opens_in_chinese_in_a_chinese_window(qtbot, chinese_window, session):
    click(qtbot, chinese_window, _(EXAMPLES[2].title))
    settle(qtbot, session)
    grids = [view.model() for view in chinese_window.findChildren(QTableView) if view.isVisible()]
    cells = {grid.index(0, column).data() for grid in grids for column in range(grid.columnCount())}
    assert {"女", "非心绞痛"} <= cells
    assert session.table.columns[session.table.outcome].title == "冠心病"
    assert not session.unsaved
