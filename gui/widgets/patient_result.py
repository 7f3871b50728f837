"""One patient's result, with every caution that belongs to it."""

from PySide6.QtWidgets import QWidget

from engine.explain import patient_text
from engine.formatting import risk
from engine.model.findings import Finding
from engine.model.model import Model
from engine.model.prediction import GRAVE, Prediction
from gui.widgets.basics import column, label
from gui.widgets.contributions import ContributionsView
from gui.widgets.icon_array import IconArray
from gui.widgets.notice import Message, Notices
from gui.widgets.risk_bar import RiskBar


def as_message(finding: Finding) -> Message:
    return "poor" if finding.code == GRAVE else "caution", "", finding.message


class PatientResult(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self.figure = label(role="muted", wrap=True), label(role="figure")
        self.interval, self.points, self.call = label(wrap=True), label(role="strong"), label(role="strong", wrap=True)
        self.bar, self.group, self.cautions = RiskBar(), Notices(), Notices()
        self.people, self.people_text = IconArray(), label(role="muted", wrap=True)
        self.contributions, self.items = ContributionsView(), label(wrap=True)
        headline = column(self.heading, self.figure, self.interval, self.points, self.call, spacing=1)
        people = column(self.people, self.people_text, spacing=2)
        parts = headline, self.cautions, self.bar, self.group, self.items, people, self.contributions
        self.setLayout(column(*parts, spacing=8))

    def show_result(self, model: Model, result: Prediction) -> None:
        frequency = patient_text.out_of_hundred(result.probability, model.outcome.event)
        for part, text in (
            (self.heading, patient_text.risk_heading(model)),
            (self.figure, risk(result.probability)),
            (self.interval, patient_text.interval_text(result)),
            (self.points, patient_text.points_text(result)),
            (self.call, patient_text.call_text(result)),
            (self.items, "\n".join(patient_text.points_by_item(model, result))),
            (self.people_text, frequency),
        ):
            part.setText(text)
            part.setVisible(bool(text))
        self.cautions.show_messages(map(as_message, result.findings))
        self.bar.show_result(result, model.risk_groups)
        group = result.group
        self.group.show_messages([("advice", patient_text.group_text(group), group.advice)] if group else [])
        self.people.show_probability(result.probability, frequency)
        self.contributions.setVisible(model.fitted is not None)
        if model.fitted:
            self.contributions.show_for(model, result.values)
