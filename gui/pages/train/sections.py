"""The views beside the boundary: risks by outcome, the calls with the equation, and the textbook's formulas."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from engine.explain.equation import equation
from engine.explain.performance_tables import confusion_table
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.prediction import logits_of
from engine.solvers.objective import sigmoid
from engine.study.calls import Scored
from gui.pages.panel import Panel
from gui.plots.cost import draw_sigmoid
from gui.plots.figure import Figure
from gui.plots.frame import is_given
from gui.plots.risks_by_outcome import draw_risks
from gui.session import Session
from gui.widgets.basics import Choice, Elided, column, holding, icon_button, label, row, scrolling
from gui.widgets.readout import ReadoutView

MOST_SUMMANDS = 40


def waiting_text(session: Session) -> str:
    if session.settling:
        return _("Training…") if session.live else ""
    return _("Nothing to draw yet. See the note beside Train.") if session.problem else _("Press Train.")


class RisksPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figure, self.status = (
            Figure(session.tasks, _("Risk by outcome"), height=160, titled=False),
            Elided("muted"),
        )
        self.which = Choice(_("Patients drawn"), ((False, _("Training set")), (True, _("Validation set"))), letters=12)
        self.which.activated.connect(self.refresh)
        self.figure.heading.insertWidget(0, self.status, 100)
        self.figure.heading.insertWidget(1, self.which)
        self.setLayout(column(self.figure, margin=8))
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed, session.patient_changed)

    def refresh(self) -> None:
        session, fit, tested = self.session, self.session.fit, self.session.test_set
        self.which.setVisible(tested is not None)
        if fit is None or session.risks is None:
            self.figure.show_drawing(None)
            self.status.setText(waiting_text(session))
            return
        scored = tested if tested and self.which.value else Scored(fit.cohort, session.risks)
        patient = self._patient_risk(fit)
        self.figure.show_drawing(partial(draw_risks, scored=scored, cutoff=fit.model.cutoff, patient=patient))
        self.status.setText(_("The less the two groups overlap, the better the model tells them apart."))

    def _patient_risk(self, fit: Fit) -> float | None:
        given, model = self.session.patient or {}, fit.model
        if not all(each.name in given and is_given(each, given[each.name]) for each in model.variables):
            return None
        columns = [np.array([given[each.name]]) for each in model.variables]
        return float(sigmoid(logits_of(model.design, model.theta, columns))[0])


class EquationPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.training, self.test, self.equation = ReadoutView(), ReadoutView(), label(wrap=True)
        self.equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = icon_button("copy", _("Copy the full equation, with all its digits"), self._copy_equation)
        self.status = label(role="muted")
        self.result = holding(column(row(label(_("Equation"), "heading"), None, copy), self.equation, spacing=2))
        body = column(self.status, self.result, self.test, self.training, None, spacing=12, margin=10)
        self.setLayout(column(scrolling(body)))
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed)

    def refresh(self) -> None:
        session, fit = self.session, self.session.fit
        self.status.setText(waiting_text(session))
        self.status.setVisible(fit is None)
        self.result.setVisible(fit is not None)
        for view, confusion, title in (
            (self.test, session.test_confusion, _("Validation set: predicted against true")),
            (self.training, session.confusion, _("Training set: predicted against true")),
        ):
            view.show_readout(confusion_table(confusion, title, fit.model.outcome.event) if confusion and fit else None)
        if fit:
            summands = equation(fit.model, digits=5).summands
            shown = [*summands[:MOST_SUMMANDS], *["+ …"] * (len(summands) > MOST_SUMMANDS)]
            self.equation.setText("logit = " + " ".join(summand.replace(" ", "\xa0", 1) for summand in shown))

    def _copy_equation(self) -> None:
        if self.session.fit:
            QGuiApplication.clipboard().setText(equation(self.session.fit.model).text)


class SigmoidPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.figure = Figure(session.tasks, _("Sigmoid"), height=130, titled=False)
        self.cost, self.descent = label(role="formula"), label(role="formula")
        self.descent.setText("θ ← θ − α · ∇J(θ)")
        legend = label(
            _("m is the number of patients, y a patient's outcome (0 or 1) and h their risk."), "muted", True
        )
        self.figure.heading.insertWidget(0, self.cost)
        footer = row(self.descent, legend, spacing=16)
        footer.setStretchFactor(legend, 1)
        self.setLayout(column(self.figure, footer, spacing=4, margin=8))
        self.follow(session.spec_changed, session.fit_changed, session.cutoff_changed)

    def refresh(self) -> None:
        fit = self.session.fit
        method = fit.model.training.method if fit else self.session.spec.workflow.recipe.method
        penalty = {"ridge": " + (λ/2m) Σ θⱼ²", "lasso": " + (λ/m) Σ |θⱼ|"}.get(method, "")
        self.cost.setText(f"J(θ) = −(1/m) Σ [y ln h + (1 − y) ln(1 − h)]{penalty}")
        self.figure.show_drawing(partial(draw_sigmoid, cutoff=self.session.cutoff))
