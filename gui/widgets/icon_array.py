"""A hundred people, of whom some are coloured in."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui.theme import Colours, colours

COLUMNS, ROWS = 20, 5
CELL_WIDTH, CELL_HEIGHT = 16, 20


def paint_people(painter: QPainter, probability: float, theme: Colours) -> None:
    """The affected are filled and the rest are outlines, so that the picture survives black and white."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for person in range(COLUMNS * ROWS):
        affected = person < round(100 * probability)
        painter.setPen(QPen(QColor(theme.disease if affected else theme.disabled), 1))
        painter.setBrush(QColor(theme.disease) if affected else Qt.BrushStyle.NoBrush)
        left, top = CELL_WIDTH * (person % COLUMNS), CELL_HEIGHT * (person // COLUMNS)
        painter.drawEllipse(QRectF(left + 5.5, top + 1.5, 5, 5))
        painter.drawChord(QRectF(left + 3, top + 8, 10, 17), 0, 180 * 16)


class IconArray(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.probability = 0.0
        self.setFixedSize(COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT)

    def show_probability(self, probability: float, in_words: str) -> None:
        self.probability = probability
        self.setAccessibleName(in_words)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_people(painter, self.probability, colours())
