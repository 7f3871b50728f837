"""One patient's result as a page, to copy or to print."""

from dataclasses import dataclass
from datetime import datetime
from html import escape

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QPaintDevice,
    QPainter,
    QTextDocument,
)

from engine.explain.about import about, model_title
from engine.explain.contributions import influences, typical_patient_text
from engine.explain.patient_text import answer_lines, headline, out_of_hundred, points_by_item
from engine.explain.ward import Case
from engine.i18n import _
from engine.model.prediction import Prediction, disclaimer
from gui.printing import PAGE_WIDTH, paint_on_one_page
from gui.theme import LIGHT, font
from gui.widgets import risk_bar
from gui.widgets.icon_array import CELL_HEIGHT, CELL_WIDTH, COLUMNS, ROWS, paint_people

PICTURE = PAGE_WIDTH, ROWS * CELL_HEIGHT
SHARPNESS = 4


def now() -> str:
    return datetime.now().strftime("%Y-%m-%d %H:%M")


@dataclass(frozen=True, eq=False)
class PatientSheet:
    case: Case
    prediction: Prediction

    def sections(self) -> list[tuple[str, list[str]]]:
        model, result = self.case.model, self.prediction
        patient = _("Patient: {label}").format(label=self.case.label or "_" * 40)
        answer = [*answer_lines(result), out_of_hundred(result.probability, model.outcome.event)]
        sections = [
            (model_title(model), [_("Date: {date}").format(date=now()), patient]),
            (headline(model, result), answer),
            (_("Caution"), [finding.message for finding in result.findings]),
            (_("Values"), ["; ".join(self.case.entries)]),
            (_("Points"), points_by_item(model, result)),
            self._influences(),
            (_("About this model"), [*(f"{heading}: {text}" for heading, text in about(model)), disclaimer()]),
        ]
        return [(heading, lines) for heading, lines in sections if lines]

    def html(self, picture: str = "") -> str:
        parts = [
            f"<h3>{escape(heading)}</h3><p style='white-space: pre-wrap'>{'<br>'.join(map(escape, lines))}</p>"
            for heading, lines in self.sections()
        ]
        return "<meta charset='utf-8'>" + "".join([*parts[:2], picture, *parts[2:]])

    def copy(self) -> None:
        data = QMimeData()
        data.setText("\n\n".join("\n".join([heading, *lines]) for heading, lines in self.sections()))
        data.setHtml(self.html())
        QGuiApplication.clipboard().setMimeData(data)

    def print_on(self, device: QPaintDevice) -> None:
        document = QTextDocument()
        document.setDefaultFont(font(14))
        document.setDefaultStyleSheet("h3 { margin-top: 14px; margin-bottom: 0 } p { margin-top: 3px }")
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("picture"), self._picture())
        document.setHtml(self.html(f"<p><img src='picture' width='{PICTURE[0]}' height='{PICTURE[1]}'></p>"))
        paint_on_one_page(document, device)

    def _influences(self) -> tuple[str, list[str]]:
        """Only a fitted model knows a typical patient."""
        if not self.case.model.fitted:
            return "", []
        largest = influences(self.case.model, self.prediction.values)
        return typical_patient_text(self.case.model), [f"{each.text}: {each.direction}" for each in largest]

    def _picture(self) -> QImage:
        image = QImage(SHARPNESS * PICTURE[0], SHARPNESS * PICTURE[1], QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        left = COLUMNS * CELL_WIDTH + 24
        with QPainter(image) as painter:
            painter.scale(SHARPNESS, SHARPNESS)
            paint_people(painter, self.prediction.probability, LIGHT)
            painter.translate(left, (PICTURE[1] - risk_bar.HEIGHT) / 2)
            painter.setFont(font(11))
            risk_bar.paint_bar(painter, PAGE_WIDTH - left, self.prediction, self.case.model.risk_groups, LIGHT)
        return image
