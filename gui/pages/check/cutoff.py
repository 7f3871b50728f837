"""The ROC curve with the cut-off on it, and the figures at that cut-off."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from engine.explain.performance_tables import cutoff_table, held_out_table
from engine.explain.readouts import cutoff_text
from engine.i18n import _
from engine.model.model import Model
from engine.workflow.cutoff import CutoffRule
from gui.pages.check.curves import fixed_figure
from gui.plots.performance import draw_roc
from gui.plots.steering import Steering
from gui.session import Session
from gui.widgets.basics import Choice, column, holding, label, row
from gui.widgets.number_field import NumberField
from gui.widgets.percent import share_of
from gui.widgets.readout import ReadoutView

USUAL_SENSITIVITY = 0.9
ROC_HEIGHT = 270  # leaves the table in sight on a small screen


class CutoffSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.figure = fixed_figure(session.tasks, _("ROC curve"), height=ROC_HEIGHT)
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
        hint = _(
            "Nearer the top left corner is better. "
            "Drag the dot, or use the arrow keys, to trade missed cases against false alarms."
        )
        controls = holding(
            column(
                label(_("Cut-off"), "heading"),
                self._kind,
                self._value_name,
                self._value,
                self._meaning,
                None,
                label(hint, "muted", wrap=True),
                spacing=6,
            )
        )
        controls.setFixedWidth(200)
        self.table, self.held_out = ReadoutView(), ReadoutView()
        self.setLayout(column(row(self.figure, controls, spacing=16), self.table, self.held_out, spacing=12))

    def show_cutoff(self, model: Model) -> None:
        session, rule = self._session, self._session.spec.workflow.cutoff
        assessment, apparent, validated = session.assessment, session.confusion, session.validated_confusion
        assert apparent is not None
        self.figure.show_drawing(
            partial(draw_roc, curves={_("Apparent"): assessment}, confusion=apparent) if assessment else None
        )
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
            "sensitivity": _("The highest cut-off that finds this share of the training patients with the disease."),
        }
        self._meaning.setText(meanings[rule.kind])
        columns = {_("Apparent"): apparent} | ({_("Validated"): validated} if validated else {})
        self.table.show_readout(cutoff_table(model, columns))
        held_out = validated if session.validation and session.validation.scheme.kind == "holdout" else None
        self.held_out.show_readout(held_out_table(held_out) if held_out else None)

    def _kind_chosen(self) -> None:
        kind, model = self._kind.value, self._session.model
        if model and kind != self._session.spec.workflow.cutoff.kind:
            value = {"fixed": model.cutoff, "sensitivity": USUAL_SENSITIVITY}.get(kind, CutoffRule().value)
            self._session.change(cutoff=CutoffRule(kind, value))

    def _entered(self, percent: float | None) -> None:
        if self._session.spec.workflow.cutoff.kind == "sensitivity":
            self._session.change(cutoff=CutoffRule("sensitivity", share_of(percent, all_allowed=True)))
        else:
            self._fix(share_of(percent))

    def _dragged(self, place: QPointF) -> None:
        view = self.figure.plot.view
        if (assessment := self._session.assessment) and view.sceneBoundingRect().adjusted(-8, -8, 8, 8).contains(place):
            roc, at = assessment.roc, view.mapSceneToView(place)
            distances = np.hypot(
                (1 - roc.specificity - at.x()) * view.width(), (roc.sensitivity - at.y()) * view.height()
            )
            self._fix(_as_shown(float(roc.cutoffs[distances.argmin()])))

    def _stepped(self, right: int, down: int) -> None:
        """Up the curve, to the right, the cut-off falls."""
        if (assessment := self._session.assessment) and (model := self._session.model):
            stops, steps = sorted(set(map(_as_shown, assessment.roc.cutoffs.tolist()))), down - right
            beyond = [stop for stop in stops[:: 1 if steps > 0 else -1] if (stop - model.cutoff) * steps > 0]
            if beyond:
                self._fix(beyond[: abs(steps)][-1])

    def _fix(self, cutoff: float) -> None:
        self._session.change(cutoff=CutoffRule("fixed", cutoff))


def _as_shown(cutoff: float) -> float:
    """Rounded, so that the cut-off in force is the very one that is written."""
    return float(f"{cutoff:.3g}") if cutoff < 0.999 else 1 - float(f"{1 - cutoff:.1g}")
