"""Moving something on a plot with the mouse or the keys."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame

from gui.plots.plot import Plot

STRIDES = {
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_PageUp: (10, 0),
    Qt.Key.Key_PageDown: (-10, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Steering(QObject):
    """Places are in the scene's coordinates. A ring shows when the plot has the keys."""

    pressed = Signal(QPointF)
    dragged = Signal(QPointF)  # also right after `pressed`
    stepped = Signal(int, int)  # to the right, and down

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        plot.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        plot.setFrameShape(QFrame.Shape.StyledPanel)
        plot.setStyleSheet(
            "QGraphicsView { border: 1px solid transparent; border-radius: 4px; }"
            f"QGraphicsView:focus {{ border-color: {plot.theme.accent}; }}"
        )
        plot.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in STRIDES:
            self.stepped.emit(*STRIDES[Qt.Key(event.key())])
            return True
        if isinstance(event, QMouseEvent) and event.buttons() == Qt.MouseButton.LeftButton:
            plot = self.parent()
            assert isinstance(plot, Plot)
            place = plot.mapToScene(event.position().toPoint())
            if event.type() != QEvent.Type.MouseMove:
                plot.setFocus()
                self.pressed.emit(place)
            self.dragged.emit(place)
            return True
        return False
