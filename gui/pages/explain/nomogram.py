"""The nomogram section: move a patient's markers and read off the risk."""

import math
from dataclasses import dataclass
from functools import partial
from weakref import ref

import numpy as np
from PySide6.QtCore import QPointF

from engine.errors import Refusal
from engine.explain.contributions import value_text
from engine.explain.curves import Axis
from engine.explain.nomogram import Nomogram, nomogram
from engine.explain.patient_text import call_text, interval_text
from engine.formatting import fixed, risk
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.model import Model
from engine.model.prediction import predict
from gui.pages.explain.curves import WholeRange
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.figure import Figure
from gui.plots.frame import is_given
from gui.plots.nomogram import GUTTER, READING_WIDTH, Chart, Reading, Scales, draw_nomogram, scales_of
from gui.plots.steering import Steering
from gui.session import Session
from gui.widgets.basics import button, column, holding, label, row, scrolling
from gui.widgets.contributions import ContributionsView
from gui.widgets.notice import Notices

FEWEST_STEPS = 30  # that a marker takes along its axis
NARROWEST = 560
AROUND_CHART = 150  # pixels of height, for the risk, the heading and one caution


@dataclass(frozen=True, eq=False)
class _Start:
    """No nomogram, and why, for a model that cannot have one."""

    scales: Scales | None
    reading: Reading
    impossible: str = ""


def _points(chart: Nomogram, position: int, value: float) -> float:
    return float(chart.points(position, np.array([value]))[0])


def _work_out(fit: Fit, values: tuple[float, ...], central: bool) -> _Start:
    try:
        chart = nomogram(fit.model, fit.cohort, central)
    except Refusal as refusal:
        return _Start(None, Reading(values, ()), str(refusal))
    return _Start(scales_of(chart), Reading(values, tuple(_points(chart, *entry) for entry in enumerate(values))))


class NomogramPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see its nomogram."))
        self._start: Worked[_Start] = Worked(self, session.tasks, "nomogram", _("Drawing the nomogram…"))
        self._shown: _Start | None = None
        self._model: Model | None = None  # that `_shown` is for, with its latest cut-off and validation
        self.chart: Chart | None = None
        self._lacks = False  # the patient who was entered has a gap
        self._held: int | None = None  # the predictor under the mouse button
        self.risk, self._details, self._whose = label(role="title"), label(wrap=True), label(role="muted", wrap=True)
        self._reset = button(_("Reset markers"), self._reset_markers)
        reading = _(
            "Each value is worth points on the top scale, and their total gives the risk. Drag a marker, or choose one "
            "with the up and down keys and change it with left and right. A curved effect takes a line for each turn."
        )
        self.figure = Figure(session.tasks, _("Nomogram"), reading)
        self.figure.heading.insertWidget(2, WholeRange(session))
        steering = Steering(self.figure.plot)
        steering.pressed.connect(self._pressed)
        steering.dragged.connect(self._dragged)
        steering.stepped.connect(self._stepped)
        self.cautions, self._impossible, self.contributions = Notices(), Notices(), ContributionsView()

        summary = row(self.risk, spacing=14, margin=14)
        summary.addLayout(column(self._details, self._whose, spacing=2), 1)
        summary.addWidget(self._reset)
        summary.setContentsMargins(14, 12, 14, 0)
        self._summary = holding(summary)
        middle = column(self._start.status, self._impossible, self.contributions, self.figure, None)
        middle.setContentsMargins(14, 4, 14, 0)
        self._area = scrolling(middle)
        # Cautions come and go below the chart, so that it never shifts under a marker that is being dragged.
        below = column(self.cautions)
        below.setContentsMargins(14, 4, 14, 8)
        page = column(self._summary, self._area, below, spacing=0)
        page.setStretchFactor(self._area, 1)
        self.set_page(holding(page))
        self.follow(session.spec_changed)
        self.follow(session.patient_changed, session.cutoff_changed, session.validation_changed, self._start.changed)

    def show_fit(self, fit: Fit) -> None:
        model, patient = fit.model, self.session.patient
        entered = [(patient or {}).get(each.name, math.nan) for each in model.variables]
        lacking = {at for at, each in enumerate(model.variables) if not is_given(each, entered[at])}
        values = [float(model.training_range.typical[at]) if at in lacking else each for at, each in enumerate(entered)]
        self._lacks = bool(patient and lacking - model.idle)
        central = not self.session.spec.whole_range
        start = self._start.want((ref(fit.estimate), values, central), partial(_work_out, fit, tuple(values), central))
        self._model = self.session.vouched_model
        if start is not self._shown:
            self._shown, self.chart = start, None
            if start and start.scales:
                self._draw(start.scales)
                self._reset_markers()
        self._summary.setVisible(start is not None)
        self.figure.setVisible(self.chart is not None)
        self._reset.setVisible(self.chart is not None)
        instead = _("Enter a patient with New patient to see what raises or lowers their risk.")
        impossible = start.impossible if start else ""
        self._impossible.show_messages([("advice", impossible, "" if patient else instead)] if impossible else [])
        self.contributions.setVisible(bool(impossible))
        if impossible:
            self.contributions.show_for(model, values)
        self._show_result()

    def _draw(self, scales: Scales) -> None:
        """The picture that is saved or copied is the bare nomogram, with no patient on it."""
        self.figure.plot.show_drawing(None)
        self.figure.drawing = partial(draw_nomogram, nomogram=scales.nomogram)
        # The wider the chart is sure to stay, the fewer lines a category's labels need.
        width = max(round(0.85 * self.width()), NARROWEST)
        self.figure.plot.setMinimumWidth(width)
        axis_width = 0.75 * width - 2 * GUTTER - READING_WIDTH - 32
        self.chart = Chart(self.figure.plot, scales, axis_width, self.height() - AROUND_CHART)
        self.figure.plot.setFixedHeight(self.chart.height)

    def _reset_markers(self) -> None:
        if self.chart and self._shown:
            self.chart.reading, self.chart.active = self._shown.reading, None
            self.chart.update()
            self._show_result()

    def _show_result(self) -> None:
        if self._shown is None or (model := self._model) is None:
            self.cautions.show_messages([])
            return
        reading = (self.chart and self.chart.reading) or self._shown.reading
        prediction = predict(model, reading.values)
        total = [_("{points} points").format(points=fixed(sum(reading.points), 1))] if self.chart else []
        self.risk.setText(risk(prediction.probability))
        self._details.setText(" · ".join([*total, interval_text(prediction), call_text(prediction)]))
        self.cautions.show_messages(("caution", "", finding.message) for finding in prediction.findings)
        moved = reading.values != self._shown.reading.values
        self._reset.setEnabled(moved)
        if self._lacks:
            whose = _("Typical values stand in for those that the patient lacks, so this differs from the form's risk.")
        elif self.session.patient:
            whose = _("Changed from the patient you entered.") if moved else _("For the patient you entered.")
        else:
            whose = _("Changed from a typical patient.") if moved else _("For a typical patient of this cohort.")
        self._whose.setText(whose)

    def _pressed(self, place: QPointF) -> None:
        chart = self.chart
        self._held = chart.predictor_at(place) if chart else None
        if chart and self._held is not None:
            self._activate(chart, self._held)
            if not chart.field.left() - GUTTER <= place.x() <= chart.field.right() + GUTTER:
                self._held = None  # a click on the name or the figures only chooses the row

    def _dragged(self, place: QPointF) -> None:
        if self.chart and self._held is not None:
            self._move(self.chart, self._held, self.chart.value_at(self._held, place), 0)

    def _stepped(self, right: int, down: int) -> None:
        if (chart := self.chart) and chart.reading:
            index = 0 if chart.active is None else chart.shown.index(chart.active) + down
            position = chart.shown[min(max(index, 0), len(chart.shown) - 1)]
            self._activate(chart, position)
            if right:
                self._move(chart, position, chart.reading.values[position], right)
            place = self.figure.plot.mapTo(self._area.widget(), chart.marker(position).toPoint())
            self._area.ensureVisible(place.x(), place.y())

    def _activate(self, chart: Chart, position: int) -> None:
        assert chart.reading is not None
        variable = chart.variables[position]
        chart.active = position
        chart.update()
        value = value_text(variable, chart.reading.values[position])
        self.figure.plot.setAccessibleDescription(f"{variable.title}: {value}")

    def _move(self, chart: Chart, position: int, value: float, steps: int) -> None:
        assert chart.reading is not None
        values, points = list(chart.reading.values), list(chart.reading.points)
        values[position] = _snapped(chart.scales.nomogram.axes[position], value, steps)
        points[position] = _points(chart.scales.nomogram, position, values[position])
        chart.reading = Reading(tuple(values), tuple(points))
        self._activate(chart, position)
        self._show_result()


def _snapped(axis: Axis, value: float, steps: int) -> float:
    """The value `steps` further on among those that a marker can take: levels, or round numbers on its axis."""
    if axis.discrete and not axis.whole:
        return axis.high if (steps or value - (axis.low + axis.high) / 2) > 0 else axis.low
    digits = 0 if axis.discrete else -math.floor(math.log10((axis.high - axis.low) / FEWEST_STEPS))
    digits = min(digits, 0) if axis.whole else digits
    return float(min(max(round(value + steps * 10.0**-digits, digits), axis.low), axis.high))
