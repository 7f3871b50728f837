"""A plot in the window: with its title, a sentence on how to read it, and a menu to copy or save it."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from engine.errors import Refusal
from engine.files import replacing
from engine.i18n import _
from gui.dialogs.prompts import choose_target, present, tell
from gui.plots.export import FORMATS, Artwork, Format, as_image, file_bytes, rendered
from gui.plots.plot import Drawing, Plot
from gui.plots.style import CHART_WIDTH, OBLONG, SQUARE, FigureStyle, Size, common_style
from gui.tasks import Tasks
from gui.theme import colours
from gui.widgets.basics import column, icon_button, label, row


class Figure(QWidget):
    """`plot` is there for interactive extras. What is exported is `drawing`, made afresh on white."""

    def __init__(self, tasks: Tasks, name: str, caption: str = "", height: int = 260, titled: bool = True) -> None:
        super().__init__()
        self._tasks, self.name = tasks, name
        self.drawing: Drawing | None = None
        self._own_style: FigureStyle | None = None
        self._height = height
        self.caption = label(caption, "muted", wrap=True)
        self.export_button = icon_button("picture", _("Copy or save the picture"))
        self.export_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        menu.addAction(_("Copy picture"), self.copy)
        menu.addAction(_("Save picture…"), self.save)
        menu.addAction(_("Size, font and colour…"), self.choose_style)
        self.export_button.setMenu(menu)
        self.heading = row(*([label(name, "heading")] if titled else []), None, self.export_button, spacing=4)
        self._column = column(self.heading, self.caption, spacing=2)
        self.setLayout(self._column)
        self.caption.setVisible(bool(caption))

    @cached_property
    def plot(self) -> Plot:
        """Made on first use: plots are slow to make, and a page may have nothing to draw yet."""
        plot = Plot(colours())
        plot.setMinimumHeight(self._height)
        plot.setAccessibleName(self.name)
        self._column.insertWidget(1, plot, 1)
        if self.isVisible():
            plot.show()
            self._column.activate()
        return plot

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.plot.show_drawing(drawing)
        self.export_button.setEnabled(drawing is not None)

    def copy(self) -> None:
        if self.drawing:
            size, style = self._fitted(self._style)
            QGuiApplication.clipboard().setImage(as_image(self.drawing, size, 300, style))

    def save(self) -> None:
        if self.drawing:
            save_picture(self, self._tasks, self.name, self.drawing, *self._fitted(self._style))

    def choose_style(self) -> None:
        from gui.dialogs.figure_style import FigureStyleDialog

        if self.drawing:
            present(FigureStyleDialog(self, self.drawing, self._fitted, self._style, self._set_style))

    def _set_style(self, style: FigureStyle | None) -> None:
        self._own_style = style

    @property
    def _style(self) -> FigureStyle:
        return self._own_style or common_style()

    def _fitted(self, style: FigureStyle) -> tuple[Size, FigureStyle]:
        """A figure has its size on screen until the user gives it one, which then holds in any window."""
        plot = self.plot
        in_rows, usual = not plot.x_axis.isVisible(), (max(plot.width(), 420), max(plot.height(), 320))
        if in_rows:
            usual = CHART_WIDTH if style.width else usual[0], plot.height()
        elif plot.is_square:
            usual = SQUARE
        elif style.width:
            usual = OBLONG
        return style.fitted(usual, in_rows)


def save_picture(parent: QWidget, tasks: Tasks, name: str, artwork: Artwork, size: Size, style: FigureStyle) -> None:
    """Ask where and in which format, and save it."""

    def chosen(path: Path, format_name: str) -> None:
        kind = Format(path.suffix.lower(), FORMATS[format_name].dpi)
        try:
            tasks.write(path, partial(write_picture, rendered(artwork, size, style, kind), kind, path))
        except Refusal as refusal:
            tell(parent, refusal)

    choose_target(parent, _("Save picture"), name, {text: kind.suffix for text, kind in FORMATS.items()}, chosen)


def write_picture(picture: bytes | QImage, kind: Format, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(file_bytes(picture, kind))
