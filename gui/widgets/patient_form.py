"""Type a patient's values, read the probability. Used in the patient dialog and at the bedside."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.explain.patient_text import call_text, interval_text, out_of_hundred
from engine.formatting import number, risk, span
from engine.i18n import _
from engine.model.model import Model
from engine.model.prediction import disclaimer, predict
from gui.dialogs.prompts import present, tell
from gui.widgets.basics import button, column, holding, label, row, scrolling
from gui.widgets.contributions import ContributionsView
from gui.widgets.icon_array import IconArray
from gui.widgets.notice import Notices
from gui.widgets.patient_sheet import PatientSheet
from gui.widgets.value_fields import ValueFields


class PatientForm(QWidget):
    """With `wide`, the result stands beside the fields and not under them."""

    scored = Signal(object)  # values by predictor's name, or None when the result is withdrawn

    def __init__(self, model: Model, wide: bool = False) -> None:
        super().__init__()
        self.model = model
        self.sheet: PatientSheet | None = None
        self.fields = ValueFields(model.variables, [self._hint(position) for position in range(len(model.variables))])
        self.fields.edited.connect(self._withdraw)
        self.fields.submitted.connect(self.calculate)
        QShortcut(Qt.Key.Key_F2, self, self.fields.clear)

        self.figure, self.interval, self.call = label(role="figure"), label(wrap=True), label(role="strong", wrap=True)
        self.people, self.people_text = IconArray(), label(role="muted", wrap=True)
        self.cautions, self.contributions = Notices(), ContributionsView()
        headline = column(label(_("Probability of disease"), "muted"), self.figure, self.interval, self.call, spacing=1)
        people = column(self.people, self.people_text, spacing=2)
        self.result = holding(column(headline, people, self.contributions, spacing=12))
        self.waiting = label(_("Fill in every field, then press Enter."), "muted", wrap=True)
        self.sharing = holding(row(button(_("Copy"), self._copy), button(_("Print…"), self._print)))
        actions = row(
            button(_("Calculate"), self.calculate, "primary"), button(_("Next patient (F2)"), self.fields.clear), None
        )
        answer = column(self.cautions, self.waiting, self.result, None, spacing=10)
        footer = row(label(disclaimer(), "muted", wrap=True), self.sharing)
        footer.setStretch(0, 1)
        if wide:
            entry = column(scrolling(column(self.fields, None, margin=2)), actions, spacing=12)
            body = row(entry, scrolling(answer), spacing=24)
            body.setStretch(0, 1)
            body.setStretch(1, 1)
            self.setLayout(column(body, footer, spacing=12))
        else:
            self.setLayout(column(scrolling(column(self.fields, actions, answer, spacing=12, margin=2)), footer))
        self._withdraw()

    def calculate(self) -> None:
        if (values := self.fields.values()) is None:
            return
        try:
            result = predict(self.model, values)
        except Refusal as refusal:
            self.cautions.show_messages([("poor", "", str(refusal))])
            return
        self.figure.setText(risk(result.probability))
        self.interval.setText(interval_text(result))
        self.call.setText(call_text(result))
        self.people.show_probability(result.probability)
        self.people_text.setText(out_of_hundred(result.probability))
        self.contributions.show_for(self.model, values)
        self._show(PatientSheet(self.model, values, result))
        self.scored.emit({variable.name: value for variable, value in zip(self.model.variables, values, strict=True)})

    def _withdraw(self) -> None:
        shown = self.sheet is not None
        self._show(None)
        if shown:
            self.scored.emit(None)

    def _show(self, sheet: PatientSheet | None) -> None:
        self.sheet = sheet
        self.cautions.show_messages(
            ("caution", "", each.message) for each in (sheet.prediction.findings if sheet else ())
        )
        self.result.setVisible(sheet is not None)
        self.waiting.setVisible(sheet is None)
        self.sharing.setEnabled(sheet is not None)

    def _hint(self, position: int) -> str:
        low, high = float(self.model.training_range.low[position]), float(self.model.training_range.high[position])
        if self.model.variables[position].levels:
            return ""
        if self.model.training_range.two_valued[position]:
            return _("{first} or {second}").format(first=number(low), second=number(high))
        return span(low, high, number)

    def _copy(self) -> None:
        if self.sheet:
            self.sheet.copy()

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        if (sheet := self.sheet) is None:
            return
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)

        def send(accepted: int) -> None:
            if accepted:
                sheet.print_on(printer)
            if printer.printerState() == QPrinter.PrinterState.Error:
                tell(self, _("The page could not be printed. Check the printer."))

        dialog = QPrintDialog(printer, self)
        dialog.finished.connect(send)
        present(dialog)
