"""Type a patient's values, read the probability."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from engine.explain.ward import Case
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.model import Model
from engine.model.prediction import disclaimer
from engine.model.results import RefusedPatient, can_impute, predict_typed
from gui.printing import print_pages
from gui.widgets.basics import button, column, holding, label, row, scrolling, text_field
from gui.widgets.notice import Notices
from gui.widgets.patient_result import PatientResult, as_message
from gui.widgets.patient_sheet import PatientSheet
from gui.widgets.value_fields import ValueFields


class PatientForm(QWidget):
    """With `wide`, the result stands beside the fields and not under them."""

    shown = Signal(object)  # the Prediction, or None when it is withdrawn
    calculated = Signal(object)  # a Case, each time the user asks for a result and gets one
    cleared = Signal()

    def __init__(self, model: Model, wide: bool = False, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.model, self.confirmed = model, False
        self.sheet: PatientSheet | None = None
        self.doubts = Notices()
        self.patient = text_field(_("Patient's label"), _("Bed or label (optional)"))
        self.fields = ValueFields(model.inputs, optional=can_impute(model))
        self.confirm = button(_("The values are right: calculate"), self._confirm)
        calculate = button(_("Calculate"), self.calculate, "primary")
        following = button(_("Next patient (F2)"), self.new_patient)
        self.result, self.refusal = PatientResult(), Notices()
        self.waiting = label(_("Fill in every field, then press Enter."), "muted", wrap=True)
        copy, printing = button(_("Copy"), self._copy), button(_("Print…"), self._print)
        self.sharing = holding(row(copy, printing, None))
        self.tab_stops = [self.patient, *self.fields.tab_stops, self.confirm, calculate, following, copy, printing]

        entries = column(self.patient, spacing=10)
        actions = column(self.confirm, row(calculate, following, None))
        answer = column(self.refusal, self.waiting, self.result, None)
        small_print = label(disclaimer(), "muted", wrap=True)
        if wide:
            answer.setContentsMargins(0, 0, 6, 0)
            left = column(scrolling(column(self.doubts, entries, None, margin=2)), actions, spacing=10)
            body = row(left, column(scrolling(answer), self.sharing, spacing=10), spacing=20)
            body.setStretch(0, 5)
            body.setStretch(1, 4)
            self.setLayout(column(body, small_print, spacing=6))
        else:
            footer = row(small_print, self.sharing)
            footer.setStretch(0, 1)
            self.setLayout(
                column(scrolling(column(self.doubts, entries, actions, answer, spacing=10, margin=2)), footer)
            )
        entries.addWidget(self.fields)  # last, since every change of parent styles each field again
        for first, second in pairwise(self.tab_stops):
            self.setTabOrder(first, second)

        self.patient.returnPressed.connect(self._label_entered)
        self.fields.edited.connect(self._withdraw)
        self.fields.submitted.connect(self.calculate)
        QShortcut(Qt.Key.Key_F2, self, self.new_patient)
        self._withdraw()
        self.follow(model)

    @property
    def label_text(self) -> str:
        return self.patient.text().strip()

    def follow(self, model: Model, validating: bool = False) -> None:
        """Change to a model with the same inputs, such as this one once it is validated. The fields stay."""
        self.model = model
        pending = [("advice", "", _("Validation is still running, and may add cautions."))] if validating else []
        self.doubts.show_messages([*map(as_message, doubts(model)), *pending])
        if self.sheet:
            self.evaluate()

    def new_patient(self) -> None:
        """Someone who labelled the last patient starts at the label again."""
        labelled = bool(self.label_text)
        self.patient.clear()
        self.fields.clear()
        if labelled:
            self.patient.setFocus()
        self.cleared.emit()

    def show_case(self, case: Case) -> None:
        self.patient.setText(case.label)
        self.fields.show_texts(case.texts)
        self.confirmed = case.confirmed
        self.fields.focus(0)
        self.evaluate()

    def calculate(self) -> None:
        self.evaluate()
        if self.sheet:
            self.calculated.emit(self.sheet.case)

    def evaluate(self) -> None:
        """Show the result, or why there is none."""
        texts = self.fields.texts()
        try:
            result = predict_typed(self.model, texts, self.confirmed)
        except RefusedPatient as refusal:
            self._show(None)
            self.fields.show_problems(refusal.problems)
            general = [message for positions, message in refusal.problems if not positions]
            if refusal.confirmable:
                general = [_("No probability is given until you correct the marked values or confirm them.")]
            self.refusal.show_messages(("poor", "", message) for message in general)
            self.waiting.setVisible(not general)
            self.confirm.setVisible(refusal.confirmable)
            return
        self.fields.show_problems([])
        self.result.show_result(self.model, result)
        self._show(PatientSheet(Case(self.model, self.label_text, tuple(texts), result, "", self.confirmed), result))

    def _confirm(self) -> None:
        self.confirmed = True
        self.fields.focus(0)  # the button is about to go
        self.calculate()

    def _label_entered(self) -> None:
        if self.sheet:
            self.calculate()
        else:
            self.fields.focus(0)

    def _withdraw(self) -> None:
        self.confirmed = False
        self._show(None)

    def _show(self, sheet: PatientSheet | None) -> None:
        before, self.sheet = self.sheet, sheet
        self.refusal.show_messages([])
        self.confirm.hide()
        self.result.setVisible(sheet is not None)
        self.waiting.setVisible(sheet is None)
        self.sharing.setEnabled(sheet is not None)
        if sheet or before:
            self.shown.emit(sheet and sheet.prediction)

    def _copy(self) -> None:
        self.evaluate()  # the label may have been typed since
        if self.sheet:
            self.sheet.copy()

    def _print(self) -> None:
        self.evaluate()
        if self.sheet:
            print_pages(self.window(), _("Risk of one patient"), self.sheet.print_on)
