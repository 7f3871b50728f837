"""What raised or lowered a patient's risk, as bars to either side of a typical patient."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.explain.contributions import Influence, influences, typical_patient_text
from engine.i18n import _
from engine.model.model import Model
from gui.theme import colours, font
from gui.widgets.basics import column, label

LINE = 22


class ContributionsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.bars = label(role="strong", wrap=True), _Bars()
        self.setLayout(column(self.heading, self.bars, spacing=4))

    def show_for(self, model: Model, values: Sequence[float]) -> None:
        self.heading.setText(typical_patient_text(model))
        self.bars.show_influences(influences(model, values))


class _Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.influences: list[Influence] = []

    def show_influences(self, largest: list[Influence]) -> None:
        self.influences = largest
        self.setFixedHeight(LINE * (len(largest) + 1))
        self.setAccessibleName("; ".join(f"{each.text}: {each.direction}" for each in largest))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, centred = colours(), self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        widest = max((metrics.horizontalAdvance(each.text) for each in self.influences), default=0)
        names = min(widest + 12, self.width() - 150)
        reach = (self.width() - names) / 2
        middle, longest = names + reach, max([0.5, *(abs(each.change) for each in self.influences)])
        with QPainter(self) as painter:
            for line, each in enumerate(self.influences):
                # The value is at the end of the text, so a long name loses its middle.
                text = metrics.elidedText(each.text, Qt.TextElideMode.ElideMiddle, names - 8)
                painter.setPen(QColor(theme.text))
                painter.drawText(QRectF(0, LINE * line, names, LINE), centred, text)
                bar = QRectF(middle, LINE * line + 5, reach * each.change / longest, LINE - 10).normalized()
                painter.fillRect(bar, QColor(theme.disease if each.change > 0 else theme.healthy))
            bottom = LINE * len(self.influences)
            painter.fillRect(QRectF(middle, 0, 1, bottom + 4), QColor(theme.muted))
            painter.setFont(font(11))
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                QRectF(0, bottom, middle - 6, LINE), centred | Qt.AlignmentFlag.AlignRight, _("Lowers risk")
            )
            painter.drawText(QRectF(middle + 7, bottom, reach, LINE), centred, _("Raises risk"))
