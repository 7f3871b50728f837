"""The values at which the predictors that are not on the plot's axes are held."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QWidget

from engine.i18n import _
from gui.plots.frame import Frame
from gui.session import Session
from gui.widgets.basics import button, column, label, row, scrolling
from gui.widgets.value_fields import ValueFields


class HeldValuesDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, frame: Frame) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Other values"))
        self.session = session
        self.fields = ValueFields([frame.cohort.variables[position] for position in frame.others])
        self.fields.show_values(frame.held[frame.others].tolist())
        self.fields.submitted.connect(self._apply)
        explanation = label(_("The shading and the boundary are drawn for a patient with these values."), wrap=True)
        buttons = row(button(_("Typical values"), self._reset), None, button(_("Cancel"), self.reject))
        buttons.addWidget(button(_("Apply"), self._apply, "primary"))
        self.setLayout(column(explanation, scrolling(column(self.fields, None)), buttons, spacing=12, margin=16))
        self.resize(420, min(150 + 34 * len(frame.others), 600))

    def _apply(self) -> None:
        if (values := self.fields.values()) is not None:
            self._hold({variable.name: value for variable, value in zip(self.fields.variables, values, strict=True)})

    def _reset(self) -> None:
        self._hold({})

    def _hold(self, held: dict[str, float]) -> None:
        self.session.mark_patient(None)
        self.session.look_at(replace(self.session.view, held=held))
        self.accept()
