"""The ROC curve with the cut-off on it, and the figures at that cut-off."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from engine.evaluation.roc import RocCurve
from engine.explain.performance_tables import confusion_table, cutoff_table, held_out_table, validation_columns
from engine.explain.readouts import cutoff_text
from engine.i18n import _
from engine.model.fitting import Fit
from engine.workflow.cutoff import CutoffRule
from gui.pages.check.curves import SquareFigure
from gui.pages.check.evidence import curves_of
from gui.pages.check.section import ValidationSection
from gui.plots.performance import draw_roc
from gui.plots.steering import Steering
from gui.session import Session
from gui.widgets.basics import Choice, column, label, row
from gui.widgets.number_field import NumberField
from gui.widgets.percent import share_of
from gui.widgets.readout import ReadoutView

USUAL_SENSITIVITY = 0.9


class CutoffSection(ValidationSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        hint = _(
            "Nearer the top left corner is better. "
            "Drag the dot, or use the arrow keys, to trade missed cases against false alarms."
        )
        self.figure = SquareFigure(session.tasks, _("ROC curve"), hint)
        steering = Steering(self.figure.plot)
        steering.dragged.connect(self._dragged)
        steering.stepped.connect(self._stepped)
        kinds = [
            ("automatic", _("Automatic")),
            ("fixed", _("A stated risk")),
            ("youden", _("Youden's index")),
            ("sensitivity", _("Target sensitivity")),
        ]
        self._kind = Choice(_("How the cut-off is set"), kinds)
        self._kind.activated.connect(self._kind_chosen)
        self._value, self._value_name = NumberField("", self._entered), label()
        self._meaning = label(role="muted", wrap=True)
        self._kind.setFixedWidth(190)
        self._value.setFixedWidth(80)
        controls = row(label(_("Cut-off"), "heading"), self._kind, self._value_name, self._value, None)
        self.table, self.counts = ReadoutView(), ReadoutView()
        sides = row(self.figure, column(controls, self._meaning, self.table, self.counts, None, spacing=6), spacing=32)
        sides.setStretch(0, 2)
        sides.setStretch(1, 3)
        self.set_content(sides)

    def show_fit(self, fit: Fit) -> None:
        session, model, rule = self.session, fit.model, self.session.spec.workflow.cutoff
        curves, apparent = curves_of(session), session.confusion
        assert apparent is not None
        if roc := self._roc:
            nearest = np.abs(roc.cutoffs - model.cutoff).argmin()
            dot = apparent.with_rates(roc.sensitivity[nearest], roc.specificity[nearest])
        self.figure.show_drawing(partial(draw_roc, curves=curves, confusion=dot) if roc else None)
        self.figure.plot.setAccessibleDescription(cutoff_text(model))
        self._kind.show_value(rule.kind)
        name = _("Sensitivity (%)") if rule.kind == "sensitivity" else _("Positive from a risk of (%)")
        self._value_name.setText(name)
        self._value.setAccessibleName(name)
        self._value.show_value(100 * (rule.value if rule.kind == "sensitivity" else model.cutoff))
        meanings = {
            "automatic": _("50% if each outcome is at least a third of the cohort, and otherwise the prevalence."),
            "fixed": _("This cut-off also sets the boundary and each patient's call."),
            "youden": _("The cut-off at which sensitivity plus specificity is highest."),
            "sensitivity": _("The highest cut-off that finds this share of the cases among the training patients."),
        }
        self._meaning.setText(meanings[rule.kind])
        validation, event = session.validation if session.validated else None, model.outcome.event
        columns = {_("Apparent"): apparent}
        if validation:
            columns = {name: figures.confusion for name, figures in validation_columns(validation).items()}
        self.table.show_readout(cutoff_table(model, columns))
        if validation and validation.held_out:
            self.counts.show_readout(held_out_table(validation.validated.confusion, event))
        else:
            self.counts.show_readout(confusion_table(apparent, _("Training patients: predicted against true"), event))

    @property
    def _roc(self) -> RocCurve | None:
        """The curve that the dot is on. A cut-off chosen on the validation set's would spoil that set as a test."""
        if (validation := self.session.validation or self.session.first_estimate) and validation.on_set:
            return validation.training.roc
        return next((assessment.roc for assessment in curves_of(self.session).values()), None)

    def _kind_chosen(self) -> None:
        kind, model = self._kind.value, self.session.model
        if model and kind != self.session.spec.workflow.cutoff.kind:
            value = {"fixed": model.cutoff, "sensitivity": USUAL_SENSITIVITY}.get(kind, CutoffRule().value)
            self.session.change(cutoff=CutoffRule(kind, value))

    def _entered(self, percent: float | None) -> None:
        if self.session.spec.workflow.cutoff.kind == "sensitivity":
            self.session.change(cutoff=CutoffRule("sensitivity", share_of(percent, all_allowed=True)))
        else:
            self._fix(share_of(percent))

    def _dragged(self, place: QPointF) -> None:
        view = self.figure.plot.view
        if (roc := self._roc) and view.sceneBoundingRect().adjusted(-8, -8, 8, 8).contains(place):
            at = view.mapSceneToView(place)
            distances = np.hypot(
                (1 - roc.specificity - at.x()) * view.width(), (roc.sensitivity - at.y()) * view.height()
            )
            self._fix(_as_shown(float(roc.cutoffs[distances.argmin()])))

    def _stepped(self, right: int, down: int) -> None:
        """Up the curve, to the right, the cut-off falls."""
        if (roc := self._roc) and (model := self.session.model):
            stops, steps = sorted(set(map(_as_shown, roc.cutoffs.tolist()))), down - right
            beyond = [stop for stop in stops[:: 1 if steps > 0 else -1] if (stop - model.cutoff) * steps > 0]
            if beyond:
                self._fix(beyond[: abs(steps)][-1])

    def _fix(self, cutoff: float) -> None:
        self.session.change(cutoff=CutoffRule("fixed", cutoff))


def _as_shown(cutoff: float) -> float:
    """Rounded, so that the cut-off in force is the very one that is written."""
    return float(f"{cutoff:.3g}") if cutoff < 0.999 else 1 - float(f"{1 - cutoff:.1g}")
