"""What a colleague sees on opening a model: the form, and what the model is. No data, and no training."""

from PySide6.QtWidgets import QWidget

from engine.explain.about import about
from engine.i18n import _
from engine.model.model import Model
from gui.widgets.basics import column, holding, label, row, scrolling
from gui.widgets.patient_form import PatientForm


class Bedside(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.form = PatientForm(model, wide=True)
        facts = [column(label(heading, "muted"), label(text, wrap=True), spacing=1) for heading, text in about(model)]
        privacy = label(_("Nothing you type about a patient is stored."), "muted", wrap=True)
        summary = column(
            label(_("About this model"), "heading"),
            scrolling(column(*facts, None, spacing=12)),
            privacy,
            spacing=12,
            margin=18,
        )
        entry = column(label(_("New patient"), "heading"), self.form, spacing=12, margin=18)
        about_card, form_card = holding(summary, "card"), holding(entry, "card")
        about_card.setFixedWidth(300)
        form_card.setMaximumWidth(1000)
        layout = row(None, about_card, form_card, None, spacing=12, margin=14)
        layout.setStretchFactor(form_card, 100)
        self.setLayout(layout)
        self.setFocusProxy(self.form.fields.fields[0])
