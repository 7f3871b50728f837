"""Writing a report: at once for the command line, and step by step for the window."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.files import replacing
from engine.i18n import _
from engine.progress import checkpoint
from gui.dialogs.prompts import choose_target, tell
from gui.plots.export import as_image, encoded
from gui.report.blocks import Picture, Report
from gui.report.content import compose
from gui.session import Session, View
from gui.tasks import WRITING

DPI = 300
SUFFIXES = (".docx", ".pdf")


def write_report(analysis: Analysis, path: Path, view: View = View()) -> None:  # noqa: B008 (frozen)
    write_composed(partial(compose, analysis, view), path)


def write_composed(composing: Callable[[], Report], path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(_("A report's name must end in .docx or .pdf, and “{name}” does not.").format(name=path.name))
    if QApplication.instance() is None:
        # Nothing is shown, but on Windows and macOS only the native platform knows the fonts.
        native = sys.platform in ("win32", "darwin") or "QT_QPA_PLATFORM" in os.environ
        QApplication(["logitdesk", *([] if native else ["-platform", "offscreen"])])
    report = composing()
    images: dict[Picture, bytes] = {}
    for picture in report.pictures:
        checkpoint(len(images) / len(report.pictures))
        images[picture] = encoded(_drawn(picture), "png")
    _save(report, images, path)


def export_report(parent: QWidget, session: Session) -> None:
    def chosen(path: Path, _kind: str) -> None:
        analysis, view = session.analysis, session.view
        if analysis is None or session.fit is None or session.settling:
            tell(parent, _("A report needs a trained model. Train one, wait for it to finish, and try again."))
        else:
            export_composed(session, partial(compose, analysis, view), path)

    choose_report(parent, _("{name} report").format(name=session.stem), chosen)


def export_composed(session: Session, composing: Callable[[], Report], path: Path) -> None:
    _Export(session, path).start(composing)


def choose_report(parent: QWidget, stem: str, chosen: Callable[[Path, str], object]) -> None:
    kinds = dict(zip((_("Word document"), "PDF"), SUFFIXES, strict=True))
    choose_target(parent, _("Export report"), stem, kinds, chosen)


class _Export:
    """A chain of jobs in one lane, so that Cancel ends it. Between two jobs, the window's thread draws one figure."""

    def __init__(self, session: Session, path: Path) -> None:
        self._tasks, self._path = session.tasks, path
        self._job = partial(self._tasks.start, f"{WRITING}{path}", title=_("Writing the report…"))
        self._images: dict[Picture, bytes] = {}

    def start(self, composing: Callable[[], Report]) -> None:
        self._job(composing, self._continue)

    def _continue(self, report: Report) -> None:
        if len(self._images) == len(report.pictures):
            self._tasks.write(self._path, partial(_save, report, self._images, self._path))
        else:
            picture = report.pictures[len(self._images)]
            self._job(partial(self._encode, report, picture, _drawn(picture)), self._continue)

    def _encode(self, report: Report, picture: Picture, image: QImage) -> Report:
        checkpoint(len(self._images) / len(report.pictures))
        self._images[picture] = encoded(image, "png")
        return report


def _drawn(picture: Picture) -> QImage:
    return as_image(picture.drawing, picture.size, round(DPI * picture.scale))


def _save(report: Report, images: Mapping[Picture, bytes], path: Path) -> None:
    if path.suffix.lower() == ".pdf":
        from gui.report.pdf import write_pdf as write
    else:
        from gui.report.word import write_word as write
    with replacing(path) as stream:
        write(report, images, stream)
