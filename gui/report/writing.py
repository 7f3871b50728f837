"""Writing a report: at once for the command line, and step by step for the window."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from engine.errors import Refusal
from engine.i18n import _
from engine.progress import checkpoint
from gui.dialogs.prompts import choose_target, tell
from gui.plots.export import file_bytes
from gui.report.blocks import Picture, Report
from gui.report.contents import Contents
from gui.report.products import SUFFIXES, Document, Product
from gui.session import Session
from gui.tasks import WRITING

Composing = Callable[[], Report]


def start_drawing() -> None:
    """For a program with no window, before it composes a report."""
    if QApplication.instance() is None:
        # Nothing is shown, but on Windows and macOS only the native platform knows the fonts.
        native = sys.platform in ("win32", "darwin") or "QT_QPA_PLATFORM" in os.environ
        QApplication(["logitdesk", *([] if native else ["-platform", "offscreen"])])


def write_product(report: Report, product: Product) -> None:
    pictures, images = product.pictures(report), dict[Picture, bytes]()
    for picture in pictures:
        checkpoint(len(images) / len(pictures))
        images[picture] = file_bytes(product.draw(picture), product.kind)
    product.save(report, images)


def write_composed(composing: Composing, path: Path) -> None:
    document = Document(path)
    start_drawing()
    write_product(composing(), document)


def export_report(parent: QWidget, session: Session) -> None:
    """With the model and the parts that are chosen on the Report page."""

    def chosen(path: Path, _kind: str) -> None:
        export_product(parent, session, partial(Document, path))

    choose_report(parent, _("{name} report").format(name=session.stem), chosen)


def export_product(parent: QWidget, session: Session, product: Callable[[], Product]) -> None:
    try:
        _Export(session, product()).start(Contents.of(session).composing())
    except Refusal as refusal:
        tell(parent, refusal)


def export_composed(session: Session, composing: Composing, path: Path) -> None:
    _Export(session, Document(path)).start(composing)


def choose_report(parent: QWidget, stem: str, chosen: Callable[[Path, str], object]) -> None:
    kinds = dict(zip((_("Word document"), "PDF"), SUFFIXES, strict=True))
    choose_target(parent, _("Export report"), stem, kinds, chosen)


class _Export:
    """A chain of jobs in one lane, so that Cancel ends it. Between two jobs, the window's thread draws one figure."""

    def __init__(self, session: Session, product: Product) -> None:
        self._tasks, self._product = session.tasks, product
        self._job = partial(self._tasks.start, f"{WRITING}{product.path}", title=_("Writing the report…"))
        self._images: dict[Picture, bytes] = {}

    def start(self, composing: Composing) -> None:
        self._job(composing, self._continue)

    def _continue(self, report: Report) -> None:
        product, pictures = self._product, self._product.pictures(report)
        if len(self._images) == len(pictures):
            self._tasks.write(product.path, partial(product.save, report, self._images))
            return
        picture = pictures[len(self._images)]
        try:
            self._job(partial(self._encode, report, picture, product.draw(picture)), self._continue)
        except Refusal as refusal:
            self._tasks.refused.emit(refusal)

    def _encode(self, report: Report, picture: Picture, drawn: QImage | bytes) -> Report:
        checkpoint(len(self._images) / len(report.pictures))
        self._images[picture] = file_bytes(drawn, self._product.kind)
        return report
