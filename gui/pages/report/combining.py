"""Several of the report's figures as the panels of one."""

from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import Refusal
from engine.i18n import _
from gui.dialogs.figure_style import Proof, StyleFields
from gui.plots.export import Panels
from gui.plots.figure import save_picture
from gui.plots.style import FigureStyle, Size
from gui.report.blocks import Picture, Report
from gui.report.products import combined
from gui.tasks import Tasks
from gui.widgets.basics import Choice, button, column, form, label, row
from gui.widgets.check_list import CheckList


class CombiningDialog(QDialog):
    def __init__(self, parent: QWidget, tasks: Tasks, report: Report) -> None:
        super().__init__(parent)
        self._tasks, self._ticked = tasks, list[Picture]()
        self.figures, self.fields, self.proof = CheckList(_("All figures")), StyleFields(report.style), Proof()
        captions = [
            (picture, _("Figure {number}. {title}").format(number=number, title=picture.name))
            for number, picture in enumerate(report.pictures, 1)
        ]
        self.figures.offer(captions, ())
        self.figures.ticked.connect(self._tick)
        self._columns = Choice(_("Panels in a row"), [(count, str(count)) for count in range(1, 5)])
        self._columns.show_value(2)
        self._columns.activated.connect(self._show)
        self.fields.changed.connect(self._show)
        self._save = button(_("Save picture…"), self._save_picture, "primary")
        hint = label(_("Tick figures in the order of their letters."), "muted", wrap=True)
        controls = column(hint, self.figures, form((_("Panels in a row"), self._columns)), self.fields, None)
        buttons = row(None, self._save, button(_("Close"), self.reject))
        self.setLayout(column(row(controls, self.proof, spacing=16), buttons, margin=16))
        self.setWindowTitle(_("Combine figures"))
        self._show()

    def _figure(self) -> tuple[Panels, Size, FigureStyle]:
        return combined(self._ticked, self._columns.value, self.fields.chosen)

    def _tick(self, picture: Picture, on: bool) -> None:
        self._ticked = [each for each in self._ticked if each is not picture] + [picture] * on
        self._show()

    def _show(self) -> None:
        try:
            self.proof.show_figure(*self._figure())
            self._save.setEnabled(True)
        except Refusal as reason:
            self.proof.show_hint(str(reason))
            self._save.setEnabled(False)

    def _save_picture(self) -> None:
        save_picture(self, self._tasks, _("Combined figure"), *self._figure())
