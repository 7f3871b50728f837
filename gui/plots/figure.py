"""A plot in the window: with its title, a sentence on how to read it, and a menu to copy or save it."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from engine.files import replacing
from engine.i18n import _
from gui.dialogs.prompts import choose_target
from gui.plots.export import Size, as_image, as_pdf, as_svg, encoded
from gui.plots.plot import Drawing, Plot
from gui.tasks import Tasks
from gui.theme import colours
from gui.widgets.basics import column, icon_button, label, row


class Figure(QWidget):
    """`plot` is there for interactive extras. What is exported is `drawing`, made afresh on white."""

    def __init__(self, tasks: Tasks, name: str, caption: str = "", height: int = 260, titled: bool = True) -> None:
        super().__init__()
        self._tasks, self.name = tasks, name
        self.drawing: Drawing | None = None
        self.plot = Plot(colours())
        self.plot.setMinimumHeight(height)
        self.plot.setAccessibleName(name)
        self.caption = label(caption, "muted", wrap=True)
        self.export_button = icon_button("picture", _("Copy or save the picture"))
        self.export_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        menu.addAction(_("Copy picture"), self.copy)
        menu.addAction(_("Save picture…"), self.save)
        self.export_button.setMenu(menu)
        self.heading = row(*([label(name, "heading")] if titled else []), None, self.export_button, spacing=4)
        layout = column(self.heading, self.plot, self.caption, spacing=2)
        layout.setStretchFactor(self.plot, 1)
        self.setLayout(layout)
        self.caption.setVisible(bool(caption))

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.plot.show_drawing(drawing)
        self.export_button.setEnabled(drawing is not None)

    def set_caption(self, text: str) -> None:
        self.caption.setText(text)
        self.caption.setVisible(bool(text))

    def copy(self) -> None:
        if self.drawing:
            QGuiApplication.clipboard().setImage(as_image(self.drawing, self._page(), 300))

    def save(self) -> None:
        resolutions = {
            f"{kind} {dpi} dpi": (suffix, dpi)
            for kind, suffix in (("PNG", ".png"), ("TIFF", ".tiff"))
            for dpi in (300, 600)
        }
        kinds = {name: suffix for name, (suffix, _dpi) in resolutions.items()} | {"SVG": ".svg", "PDF": ".pdf"}

        def chosen(path: Path, kind: str) -> None:
            self.save_as(path, resolutions[kind][1] if kind in resolutions else 300)

        choose_target(self, _("Save picture"), self.name, kinds, chosen)

    def save_as(self, path: Path, dpi: int) -> None:
        if self.drawing:
            vector = {".svg": as_svg, ".pdf": as_pdf}.get(path.suffix.lower())
            picture = vector(self.drawing, self._page()) if vector else as_image(self.drawing, self._page(), dpi)
            self._tasks.write(path, partial(_write, picture, path))

    def _page(self) -> Size:
        return max(self.plot.width(), 420), max(self.plot.height(), 320)


def _write(picture: bytes | QImage, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(picture if isinstance(picture, bytes) else encoded(picture, path.suffix.lower()[1:]))
