"""One patient's result as a page, to copy or to print. It is never written to disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QGuiApplication,
    QImage,
    QPaintDevice,
    QPainter,
    QPalette,
    QTextDocument,
)

from engine.explain.about import about
from engine.explain.contributions import influences
from engine.explain.patient_text import call_text, interval_text, out_of_hundred
from engine.formatting import risk
from engine.i18n import _
from engine.model.model import Model
from engine.model.prediction import Prediction, disclaimer
from gui.theme import LIGHT, font
from gui.widgets.icon_array import CELL_HEIGHT, CELL_WIDTH, COLUMNS, ROWS, paint_people

PAGE_WIDTH = 660
PICTURE = COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT


@dataclass(frozen=True, eq=False)
class PatientSheet:
    model: Model
    values: Sequence[float]
    prediction: Prediction

    def sections(self) -> list[tuple[str, list[str]]]:
        result, (typical_risk, found) = self.prediction, influences(self.model, self.values)
        answer = [interval_text(result), call_text(result), out_of_hundred(result.probability)]
        compared = _("Against a typical patient, whose risk is {risk}").format(risk=risk(typical_risk))
        return [
            (_("Probability of disease: {risk}").format(risk=risk(result.probability)), answer),
            *([(_("Caution"), [finding.message for finding in result.findings])] if result.findings else []),
            (compared, [f"{each.text}: {each.direction}" for each in found]),
            (_("About this model"), [*(f"{heading}: {text}" for heading, text in about(self.model)), disclaimer()]),
        ]

    def html(self, picture: str = "") -> str:
        parts = [
            f"<h3>{escape(heading)}</h3><p style='white-space: pre-wrap'>{'<br>'.join(map(escape, lines))}</p>"
            for heading, lines in self.sections()
        ]
        return "<meta charset='utf-8'>" + "".join([parts[0], picture, *parts[1:]])

    def copy(self) -> None:
        data = QMimeData()
        data.setText("\n\n".join("\n".join([heading, *lines]) for heading, lines in self.sections()))
        data.setHtml(self.html())
        QGuiApplication.clipboard().setMimeData(data)

    def print_on(self, device: QPaintDevice) -> None:
        """Shrunk, if need be, to one page."""
        document = QTextDocument()
        document.setDefaultFont(font(14))
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("people"), self._people())
        document.setHtml(self.html(f"<p><img src='people' width='{PICTURE[0]}' height='{PICTURE[1]}'></p>"))
        document.setDocumentMargin(40)
        document.setTextWidth(PAGE_WIDTH + 80)
        scale = min(device.width() / document.size().width(), device.height() / document.size().height())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            document.documentLayout().draw(painter, context)

    def _people(self) -> QImage:
        image = QImage(4 * PICTURE[0], 4 * PICTURE[1], QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.scale(4, 4)
            paint_people(painter, self.prediction.probability, LIGHT)
        return image
