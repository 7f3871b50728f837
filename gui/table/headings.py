"""The columns' names above the grid: their sort mark, and the field in which one is renamed."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QLineEdit

from engine.i18n import _
from gui.theme import colours
from gui.widgets.basics import with_name

HEIGHT = 30
NARROWEST_FIELD = 130


class NameField(QLineEdit):
    """Enter, or leaving the field, accepts the name. Esc does not."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)
        event.accept()  # or the grid would take Enter too

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.editingFinished.emit()  # Qt itself stays silent if nothing was typed


class Headings(QHeaderView):
    """The sort mark stands above a name, where it takes none of a narrow column's width."""

    renamed = Signal(int, str)  # a section and its new name

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.sorted_by: tuple[int, bool] | None = None  # a section, and whether it descends
        self.setSectionsClickable(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names often differ only at the end
        self.setFixedHeight(HEIGHT)
        self._renaming: int | None = None
        self.field = with_name(NameField(self.viewport()), _("Column name"))
        self.field.hide()
        self.field.editingFinished.connect(self.finish_renaming)

    def rename(self, section: int, name: str) -> None:
        self._renaming, width = section, max(self.sectionSize(section), NARROWEST_FIELD)
        left = max(min(self.sectionViewportPosition(section), self.width() - width), 0)
        self.field.setGeometry(left, 1, width, HEIGHT - 2)
        self.field.setText(name)
        self.field.selectAll()
        self.field.show()
        self.field.setFocus()

    def finish_renaming(self, accept: bool = True) -> None:
        section, self._renaming = self._renaming, None
        if section is None:
            return
        if self.field.hasFocus() and (grid := self.parentWidget()):
            grid.setFocus()
        self.field.hide()
        if accept and self.field.isModified():
            self.renamed.emit(section, self.field.text().strip())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        super().paintSection(painter, rect, section)
        painter.restore()
        if self.sorted_by and self.sorted_by[0] == section:
            x, (point, base) = rect.center().x(), (7, 2) if self.sorted_by[1] else (2, 7)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent))
            painter.drawPolygon([QPoint(x - 5, base), QPoint(x + 5, base), QPoint(x, point)])
