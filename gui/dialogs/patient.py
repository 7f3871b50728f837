"""The patient dialog. It stays open beside the plot, and follows the model."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.i18n import _
from gui.session import Session
from gui.widgets.basics import column

if TYPE_CHECKING:
    from gui.widgets.patient_form import PatientForm

MOST_FIELDS_ABOVE_RESULT = 3


class PatientDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        from gui.pages.patients.desk import Desk  # on use, so that the window is up first

        super().__init__(parent)
        self.setWindowTitle(_("New patient"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        wide = session.cohort is not None and len(session.cohort.variables) > MOST_FIELDS_ABOVE_RESULT
        self.desk = Desk(session, wide)
        self.setLayout(column(self.desk, margin=16))
        self.resize(880 if wide else 400, 620)
        # Over the training panel, so that the patient's mark on the plot stays in view.
        self.move(parent.mapToGlobal(QPoint(max(parent.width() - self.width() - 12, 0), 60)))
        session.opened.connect(self.close)

    @property
    def form(self) -> PatientForm | None:
        return self.desk.form

    def new_patient(self) -> None:
        self.desk.new_patient()
