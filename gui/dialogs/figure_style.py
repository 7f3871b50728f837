"""Choosing a figure's size, font and colours, with the result in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QWidget

from engine.formatting import number
from engine.i18n import _
from gui.plots.export import Artwork, as_image
from gui.plots.style import PER_MILLIMETRE, SCREEN_DPI, FigureStyle, Size, common_style, set_common_style
from gui.widgets.basics import Choice, button, column, form, label, row
from gui.widgets.number_field import NumberField

PROOF = 520, 440
COLUMN_WIDTHS = 85, 175  # in millimetres, as most journals have them


class StyleFields(QWidget):
    changed = Signal()

    def __init__(self, chosen: FigureStyle) -> None:
        super().__init__()
        self.chosen = chosen
        names = {"width": _("Width (mm)"), "height": _("Height (mm)"), "points": _("Text size (pt)")}
        self._numbers = {
            key: NumberField(name, partial(self._change, key), "" if key == "points" else _("Automatic"))
            for key, name in names.items()
        }
        families = [(family, family) for family in QFontDatabase.families() if not family.startswith((".", "@"))]
        self._font = Choice(_("Font"), [("", _("As in the window")), *families], letters=14)
        self._font.activated.connect(lambda: self._change("font", self._font.value))
        self._grey = QCheckBox(_("Grey-scale"))
        self._grey.clicked.connect(lambda: self._change("grey", self._grey.isChecked()))
        widths = (
            button(text, partial(self._change, "width", width), "link")
            for text, width in zip((_("One column"), _("Two columns")), COLUMN_WIDTHS, strict=True)
        )
        width, *others = ((name, self._numbers[key]) for key, name in names.items())
        self.setLayout(form(width, ("", row(*widths, None)), *others, (_("Font"), self._font), ("", self._grey)))
        self._show()

    def _change(self, field: str, value: object) -> None:
        self.chosen = replace(self.chosen, **{field: value}).checked()  # type: ignore[arg-type]
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        for key, field in self._numbers.items():
            field.show_value(getattr(self.chosen, key))
        self._font.show_value(self.chosen.font)
        self._grey.setChecked(self.chosen.grey)


class Proof(QWidget):
    """A figure as it will be saved, and its measurements."""

    def __init__(self) -> None:
        super().__init__()
        self.picture, self.measures = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), label(role="muted")
        self.picture.setFixedSize(*PROOF)
        self.measures.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.picture, self.measures, None, spacing=4))

    def show_figure(self, artwork: Artwork, size: Size, style: FigureStyle) -> None:
        width, height = (side * style.scale for side in size)
        ratio = self.devicePixelRatioF()
        zoom = min(1, PROOF[0] / width, PROOF[1] / height)
        picture = QPixmap.fromImage(as_image(artwork, size, SCREEN_DPI * zoom * ratio, style))
        picture.setDevicePixelRatio(ratio)
        self.picture.setPixmap(picture)
        self.measures.setText(
            _("{width:.0f} × {height:.0f} mm, text of {points} pt").format(
                width=width / PER_MILLIMETRE, height=height / PER_MILLIMETRE, points=number(round(style.points, 1))
            )
        )

    def show_hint(self, text: str) -> None:
        self.picture.setText(text)
        self.measures.clear()


class FigureStyleDialog(QDialog):
    """`chosen` gets a figure's own style, or None when it follows all figures. Without it, the style is for all."""

    def __init__(
        self,
        parent: QWidget,
        artwork: Artwork,
        fitted: Callable[[FigureStyle], tuple[Size, FigureStyle]],
        style: FigureStyle | None = None,
        chosen: Callable[[FigureStyle | None], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self._artwork, self._fitted, self._chosen = artwork, fitted, chosen or (lambda _style: None)
        self.fields, self.proof = StyleFields(style or common_style()), Proof()
        self.fields.changed.connect(self._show)
        here = [button(_("Use for this figure"), self._use_here, "primary")] if chosen else []
        everywhere = button(_("Use for all figures"), self._use_everywhere, "" if chosen else "primary")
        buttons = row(None, *here, everywhere, button(_("Cancel"), self.reject))
        self.setLayout(column(row(column(self.fields, None), self.proof, spacing=16), buttons, margin=16))
        self.setWindowTitle(_("Size, font and colour"))
        self._show()

    def _show(self) -> None:
        self.proof.show_figure(self._artwork, *self._fitted(self.fields.chosen))

    def _use_here(self) -> None:
        self._chosen(self.fields.chosen)
        self.accept()

    def _use_everywhere(self) -> None:
        set_common_style(self.fields.chosen)
        self._chosen(None)
        self.accept()
