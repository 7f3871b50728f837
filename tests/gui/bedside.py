"""Filling in the patient form by keyboard."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from gui.widgets.value_controls import Listed
from tests.gui.driving import click, pick


def type_text(widget, text):
    """QTest's own keys are ASCII only."""
    for letter in text:
        QApplication.sendEvent(widget, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, letter))


def enter(qtbot, form, texts):
    for control, text in zip(form.fields.fields, texts, strict=True):
        if isinstance(control, QLineEdit):
            control.selectAll()
            qtbot.keyClick(control, Qt.Key.Key_Backspace)
            type_text(control, text)
        elif text == "?":
            type_text(control, text)
        elif isinstance(control, Listed):
            pick(qtbot, control, text)
        else:
            qtbot.mouseClick(control.buttons[text], Qt.MouseButton.LeftButton)
    click(qtbot, form, "Calculate")
