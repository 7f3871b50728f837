"""The Performance tab: can this model be trusted?"""

from functools import partial
from weakref import ref

from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.evaluation.sample_size import SampleSize, sample_size_for
from engine.evaluation.verdict import validation_findings, verdict
from engine.explain.performance_tables import (
    hosmer_lemeshow_text,
    performance_table,
    sample_size_table,
    validation_columns,
    validation_table,
)
from engine.formatting import fixed
from engine.i18n import _
from engine.model.findings import fit_findings
from engine.model.fitting import Fit
from engine.model.model import Model
from gui.pages.check.curves import calibration_figure, decision_figure
from gui.pages.check.cutoff import CutoffSection
from gui.pages.check.scheme import SchemeForm
from gui.pages.model_tab import ModelTab, Status, Worked
from gui.plots.performance import draw_calibration, draw_decision
from gui.session import Session
from gui.widgets.basics import Fold, column, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.number_field import NumberField
from gui.widgets.readout import ReadoutView


class PerformancePanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see how far it can be trusted."))
        self.verdict, self.findings, self._status = Notices(), Notices(), Status(_("Validate again"), self._validate)
        self.table, self._scheme, self.cutoff = ReadoutView(), SchemeForm(session), CutoffSection(session)
        self.calibration, self.decision = calibration_figure(session.tasks), decision_figure(session.tasks)
        self._hosmer_lemeshow = label(role="muted", wrap=True)
        self._size = _SampleSizeSection(session)
        self._test: Worked[str] = Worked(self, session.tasks, "hosmer-lemeshow", "")
        self._drawn: object = None
        page = column(
            label(_("Can this model be trusted?"), "heading"),
            self.verdict,
            self._status,
            self.findings,
            self.table,
            Fold(_("How it is validated"), column(self._scheme)),
            self.cutoff,
            column(self.calibration, self._hosmer_lemeshow, self._test.status, spacing=2),
            self.decision,
            self._size,
            None,
            spacing=14,
            margin=14,
        )
        self.set_page(scrolling(page))
        self.follow(session.validation_changed, session.cutoff_changed, session.spec_changed)
        self.follow(self._test.changed)

    def show_fit(self, fit: Fit) -> None:
        model, assessment, validation = fit.model, self.session.assessment, self.session.validation
        problem, size = self.session.validation_problem, self._size.show_size(model)
        waiting = _("Validation is running. Until it ends, the figures are apparent ones, which flatter the model.")
        self._status.show_state("" if validation else waiting, problem)
        statements = verdict(model, validation, size) if validation else []
        self.verdict.show_messages((each.grade, each.heading, each.text) for each in statements)
        findings = validation_findings(model, validation, size) if validation else fit_findings(model)
        # The verdict has already said whether there are enough patients.
        self.findings.show_messages(("caution", "", each.message) for each in findings if each.code != "small_sample")
        if validation:
            self.table.show_readout(validation_table(validation))
        else:
            note = _("Apparent figures flatter: they come from the training patients.")
            self.table.show_readout(
                performance_table({_("Apparent"): assessment.performance}, note) if assessment else None
            )
        self._scheme.show_scheme(model)
        self.cutoff.show_cutoff(model)
        self._show_hosmer_lemeshow()
        if (drawn := [part and ref(part) for part in (assessment, validation)]) != self._drawn:
            self._drawn = drawn
            self._show_curves()

    def _show_curves(self) -> None:
        assessment, validation = self.session.assessment, self.session.validation
        if assessment is None:
            self.calibration.show_drawing(None)
            self.decision.show_drawing(None)
            return
        curves = validation_columns(validation) if validation else {_("Apparent"): assessment.performance}
        self.calibration.show_drawing(partial(draw_calibration, curves=curves, groups=assessment.groups))
        held_out = {_("Held-out patients"): validation.held_out} if validation and validation.held_out else {}
        self.decision.show_drawing(partial(draw_decision, curves={_("Apparent"): assessment} | held_out))

    def _show_hosmer_lemeshow(self) -> None:
        """In the background, because the first p-value has to load scipy."""
        test = None
        if assessment := self.session.assessment:
            test = self._test.want(ref(assessment), partial(hosmer_lemeshow_text, assessment.groups.hosmer_lemeshow))
        text = _("{test} Like the risk groups, it is for the training patients; a small p suggests a poor fit.")
        self._hosmer_lemeshow.setText(text.format(test=test) if test else "")

    def _validate(self) -> None:
        self.session.validate()


class _SampleSizeSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._table, self._fault = session, ReadoutView(), Notices()
        name = _("Assumed Cox-Snell R²")
        self._r_squared = NumberField(name, self._entered, _("Automatic"))
        self._r_squared.setFixedWidth(110)
        hint = _("Take it from an earlier model of the same outcome. Left empty, it is 15% of the highest possible.")
        field = row(label(name), self._r_squared, None)
        self.setLayout(column(self._table, field, label(hint, "muted", wrap=True), self._fault, spacing=6))

    def show_size(self, model: Model) -> SampleSize:
        """An R² that was possible when it was typed may no longer be, once the patients have changed."""
        assumed = self._session.spec.r_squared
        try:
            size, faults = sample_size_for(model, assumed), []
        except Refusal as refusal:
            size = sample_size_for(model)
            faults = [("caution", str(refusal), _("{value} is used instead.").format(value=fixed(size.r_squared)))]
        self._fault.show_messages(faults)
        self._r_squared.show_value(assumed)
        self._table.show_readout(sample_size_table(model, size))
        return size

    def _entered(self, r_squared: float | None) -> None:
        if self._session.model:
            sample_size_for(self._session.model, r_squared)  # refuses an impossible one
            self._session.change(r_squared=r_squared)
