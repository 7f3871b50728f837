"""A risk on a bar, with its interval, the cut-off and the risk groups."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.explain.patient_text import bar_end
from engine.formatting import risk, threshold
from engine.i18n import _
from engine.model.prediction import Prediction
from engine.model.risk_groups import RiskGroup
from gui.theme import Colours, colours, font

HEIGHT, TRACK_TOP, TRACK_HEIGHT, INSET = 52, 20, 12, 8


def paint_bar(painter: QPainter, width: float, result: Prediction, groups: Sequence[RiskGroup], theme: Colours) -> None:
    end, metrics = bar_end(max(result.high or result.probability, result.cutoff)), painter.fontMetrics()

    def x(share: float) -> float:
        return INSET + (width - 2 * INSET) * share / end

    def write(text: str, middle: float, top: float) -> None:
        half = metrics.horizontalAdvance(text) / 2 + 1
        box = QRectF(min(max(middle, half), width - half) - half, top, 2 * half, 16)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    colour = QColor(theme.disease if result.positive else theme.healthy)
    painter.fillRect(QRectF(x(0), TRACK_TOP, x(end) - x(0), TRACK_HEIGHT), QColor(theme.border))
    if result.low is not None and result.high is not None:
        interval = QColor(colour.red(), colour.green(), colour.blue(), 120)
        painter.fillRect(QRectF(x(result.low), TRACK_TOP, x(result.high) - x(result.low), TRACK_HEIGHT), interval)
    for group in groups[1:]:
        painter.fillRect(QRectF(x(group.start) - 1, TRACK_TOP, 2, TRACK_HEIGHT), QColor(theme.surface))
    painter.setPen(QPen(QColor(theme.text), 1.5))
    painter.drawLine(QPointF(x(result.cutoff), TRACK_TOP - 4), QPointF(x(result.cutoff), TRACK_TOP + TRACK_HEIGHT + 3))
    write(_("Cut-off {cutoff}").format(cutoff=threshold(result.cutoff)), x(result.cutoff), 0)
    painter.setPen(QPen(QColor(theme.surface), 2))
    painter.setBrush(colour)
    painter.drawEllipse(QPointF(x(result.probability), TRACK_TOP + TRACK_HEIGHT / 2), 7, 7)
    painter.setPen(QColor(theme.muted))
    for tick in (0, end / 2, end):
        write(f"{100 * tick:g}%", x(tick), HEIGHT - 16)


class RiskBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.result: Prediction | None = None
        self._groups: Sequence[RiskGroup] = ()
        self.setFixedHeight(HEIGHT)

    def show_result(self, result: Prediction, groups: Sequence[RiskGroup]) -> None:
        self.result, self._groups = result, groups
        self.setAccessibleName(risk(result.probability))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.result:
            with QPainter(self) as painter:
                painter.setFont(font(11))
                paint_bar(painter, self.width(), self.result, self._groups, colours())
