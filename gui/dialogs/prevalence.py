"""Adjusting a model from case-control data to the prevalence where it will be used."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import Refusal
from engine.evaluation.external import at_prevalence, prevalence_of
from engine.formatting import number, percent, threshold
from engine.i18n import _
from engine.model.model import Model
from engine.table.numbers import parse_number
from gui.dialogs.new_model import save_new_model
from gui.dialogs.prompts import present
from gui.session import Session
from gui.sharing import with_model
from gui.widgets.basics import button, column, form, label, restyle, row, text_field
from gui.widgets.percent import share_of


def adjust_prevalence(parent: QWidget, session: Session) -> None:
    with_model(session, lambda model: present(PrevalenceDialog(parent, session, model)))


class PrevalenceDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, model: Model) -> None:
        super().__init__(parent)
        self._parent, self._session, self._model = parent, session, model
        self.setWindowTitle(_("Adjust to a prevalence"))
        self.setMinimumWidth(460)
        if (known := prevalence_of(model)) is None:
            basis = _("This model does not say what share of its own patients had the outcome: take it from the paper.")
        else:
            basis = _("This model's risks are for patients of whom {share} had the outcome.").format(
                share=percent(known)
            )
        why = _(
            "If that was set by the study, as in a case-control design, enter the prevalence where the model will be "
            "used. Patients keep their order; all risks shift."
        )
        cutoff = _(
            "The result is saved as a new model. Its cut-off stays at {cutoff}, "
            "so the patients who are called positive will change."
        ).format(cutoff=threshold(model.cutoff))
        if model.cutoff_rule.kind != "fixed":
            cutoff = _(
                "The result is saved as a new model. Its cut-off moves with the risks, "
                "so the same patients are called positive."
            )
        names = [_("In the model's own study (%)")] * (known is None) + [_("Prevalence (%)")]
        self._fields, self._meaning = [text_field(name) for name in names], label(role="muted", wrap=True)
        for field in self._fields:
            field.textChanged.connect(self._read)
        self._save = button(_("Save adjusted model…"), self._save_model, "primary")
        self._save.setDefault(True)
        self._save.setEnabled(False)
        self.setLayout(
            column(
                label(basis, wrap=True),
                label(why, wrap=True),
                form(*zip(names, self._fields, strict=True)),
                self._meaning,
                label(cutoff, "muted", wrap=True),
                row(None, button(_("Cancel"), self.reject), self._save),
                spacing=10,
                margin=18,
            )
        )

    def _shares(self) -> list[float]:
        """The wanted prevalence and then, if it is asked for, the study's own."""
        return [share_of(parse_number(field.text().strip().rstrip("%％"))) for field in reversed(self._fields)]

    def _read(self) -> None:
        """The number is said back another way, since 0.05 is easily typed for 5%."""
        if not all(field.text().strip() for field in self._fields):
            self._meaning.clear()
            self._save.setEnabled(False)
            return
        try:
            text, valid = _("That is 1 patient in {count}.").format(count=number(1 / self._shares()[0], 3)), True
        except Refusal as refusal:
            text, valid = str(refusal), False
        self._meaning.setText(text)
        restyle(self._meaning, role="strong" if valid else "error")
        self._save.setEnabled(valid)

    def _save_model(self) -> None:
        shares = self._shares()
        stem = _("{name} at prevalence {share}").format(name=self._session.stem, share=threshold(shares[0]))
        self.accept()
        adjusted = partial(at_prevalence, self._model, *shares)
        save_new_model(self._parent, self._session, _("Save adjusted model"), stem, adjusted)
