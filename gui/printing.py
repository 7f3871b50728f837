"""Printing, or a PDF where there is no printer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QPagedPaintDevice,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import Refusal
from engine.files import replacing
from engine.i18n import _
from gui.dialogs.prompts import ask, choose_target, tell

PAGE_WIDTH, MARGIN = 680, 40

Paint = Callable[[QPagedPaintDevice], object]


def paint_on_one_page(document: QTextDocument, device: QPaintDevice) -> None:
    """Laid out PAGE_WIDTH pixels wide, and shrunk if need be."""
    document.setDocumentMargin(MARGIN)
    document.setTextWidth(PAGE_WIDTH + 2 * MARGIN)
    scale = min(device.width() / document.size().width(), device.height() / document.size().height())
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        document.documentLayout().draw(painter, context)


def print_pages(parent: QWidget, name: str, paint: Paint) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter, QPrinterInfo

    if not QPrinterInfo.availablePrinterNames():
        question = _("No printer is installed. Save the page as a PDF instead?")
        ask(parent, question, (_("Save as PDF…"), lambda: _save_pdf(parent, name, paint)), (_("Cancel"), None))
        return
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(name)

    def send() -> None:
        paint(printer)
        if printer.printerState() == QPrinter.PrinterState.Error:
            tell(parent, _("The page could not be printed. Check the printer."))

    dialog = QPrintDialog(printer, parent)
    dialog.finished.connect(lambda accepted: send() if accepted else None)
    dialog.finished.connect(dialog.deleteLater)
    QDialog.open(dialog)  # QPrintDialog's own `open` wants a receiver and a slot


def _save_pdf(parent: QWidget, name: str, paint: Paint) -> None:
    from gui.plots.pdf_text import with_true_characters

    def chosen(path: Path, _kind: str) -> None:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setTitle(name)
        paint(writer)
        try:
            with replacing(path) as stream:
                stream.write(with_true_characters(bytes(buffer.data().data())))
        except Refusal as refusal:
            tell(parent, refusal)

    choose_target(parent, _("Save as PDF"), name, {"PDF": ".pdf"}, chosen)
