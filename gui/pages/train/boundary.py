"""The boundary: the canvas, its axes, and the values that other predictors are held at."""

from dataclasses import replace

import numpy as np

from engine.formatting import listed, risk
from engine.i18n import _
from engine.model.findings import some_of
from engine.solvers.objective import sigmoid
from gui.dialogs.held_values import HeldValuesDialog
from gui.dialogs.prompts import present
from gui.pages.panel import Panel
from gui.pages.train.canvas import Canvas
from gui.pages.train.sections import waiting_text
from gui.plots.boundary import dots_note, held_values, slice_caution
from gui.plots.frame import Frame, frame_of, is_given
from gui.plots.risk import Fitted
from gui.session import NO_ROWS, Session
from gui.widgets.basics import Choice, Elided, button, column, holding, label, row


class BoundaryPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session.tasks)
        self.canvas.pointed.connect(self._show_pointer)
        self.canvas.clicked.connect(self._select)
        self.canvas.describe_row = self._describe_tested
        self.status = Elided("muted")
        self.canvas.heading.insertWidget(0, self.status, 100)

        self.across, self.up = Choice(_("Horizontal axis"), letters=12), Choice(_("Vertical axis"), letters=12)
        self.across.activated.connect(self._choose_axes)
        self.up.activated.connect(self._choose_axes)
        self.held = Elided("muted")
        self.caution = label(role="strong", wrap=True)
        axes = row(label(_("Across")), self.across, label(_("Up")), self.up, button(_("Other values…"), self._hold))
        axes.setStretchFactor(self.across, 1)
        axes.setStretchFactor(self.up, 1)
        self.slice = holding(column(axes, self.caution, self.held, spacing=4))

        layout = column(self.canvas, self.slice, spacing=4, margin=8)
        layout.setStretchFactor(self.canvas, 1)
        self.setLayout(layout)
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed, session.spec_changed)
        self.follow(session.view_changed, session.patient_changed, session.selection_changed)
        self.follow(session.playback.runs_changed)
        session.playback.moved.connect(self._show_step)

    def refresh(self) -> None:
        session, frame = self.session, None
        if session.analysis and session.cohort and session.training_range:
            view = replace(session.view, held=session.view.held | (session.patient or {}))
            frame = frame_of(session.cohort, session.training_range, view, session.strongest, session.analysis.sets[1])
        self.canvas.show_frame(frame)
        self._show_controls(frame)
        if frame:
            tested = session.test_set
            wrong = (
                tested.cohort.rows[(tested.risks >= session.cutoff) != tested.cohort.diseased] if tested else NO_ROWS
            )
            self.canvas.ring(session.selection)
            self.canvas.cross(wrong)
            self._mark(frame)
        self._show_step()

    def _show_step(self) -> None:
        session, step = self.session, self.session.playback.step
        if not self.isVisible() or (self.canvas.frame and self.canvas.frame.cohort is not session.cohort):
            self.outdate()
            return
        fitted, run = None, session.playback.run
        if session.fit and session.playback.position is None:
            fitted = Fitted.of(session.fit.model)
        elif step and run and not session.problem:
            fitted = Fitted(run.trace.variables, step.design, step.theta, session.cutoff)
        self.canvas.show_fitted(fitted, session.playback.overlaid)
        self._show_pointer("")

    def _show_pointer(self, text: str) -> None:
        session, fitted = self.session, self.canvas.fitted
        if self.canvas.frame is None:
            usual = waiting_text(session)
        elif fitted is None:
            usual = _("Training…") if session.settling else _("Press Train to draw the boundary.")
        elif fitted.model is None and session.playback.step:
            usual = _("The boundary at step {step:,}; not the final one.").format(step=session.playback.step.iteration)
        else:
            usual = dots_note(self.canvas.frame) or _(
                "Orange is called positive, blue negative. Point for the risk; scroll to zoom."
            )
        self.status.setText(text or usual)

    def _show_controls(self, frame: Frame | None) -> None:
        self.slice.setVisible(bool(frame and frame.others))
        if frame and frame.others:
            for choice, chosen in ((self.across, frame.x), (self.up, frame.y)):
                choice.offer(enumerate(variable.caption for variable in frame.cohort.variables))
                choice.show_value(chosen)
            text = _("Not each patient's own call: the shading holds the other predictors at {values}.")
            if self.session.patient:
                text = _("Other predictors are held at the new patient's values: {values}.")
            self.held.setText(text.format(values=some_of(held_values(frame))))
            self.caution.setText(slice_caution(frame))
            self.caution.setVisible(bool(self.caution.text()))

    def _describe_tested(self, row: int) -> str:
        tested = self.session.test_set
        if tested is None or row not in tested.cohort.rows:
            return ""
        patient, outcome = tested.cohort.rows.searchsorted(row), tested.cohort.outcome
        values = listed(outcome.negative), listed(outcome.positive)
        return _("Test patient in row {row:,}: risk {risk}, predicted {predicted}, true {true}").format(
            row=row + 1,
            risk=risk(float(tested.risks[patient])),
            predicted=values[int(tested.risks[patient] >= self.session.cutoff)],
            true=values[int(tested.cohort.diseased[patient])],
        )

    def _mark(self, frame: Frame) -> None:
        model, point = self.session.model, None
        given, axes = (
            self.session.patient or {},
            [frame.cohort.variables[j] for j in (frame.x, frame.y) if j is not None],
        )
        if given and model and all(is_given(each, given.get(each.name, np.nan)) for each in axes):
            across = frame.held[[frame.x]]
            up = (
                sigmoid(Fitted.of(model).logits(frame, across, across)[0]) if frame.y is None else frame.held[[frame.y]]
            )
            point = float(across[0]), float(up[0])
        self.canvas.mark(point)

    def _select(self, row: int | None, adding: bool) -> None:
        if self.canvas.frame and self.canvas.frame.cohort is self.session.cohort:
            rows = NO_ROWS if row is None else np.array([row])
            self.session.select(np.setxor1d(self.session.selection, rows) if adding else rows)

    def _choose_axes(self) -> None:
        if (frame := self.canvas.frame) and frame.y is not None:
            x, y = self.across.value, self.up.value
            x, y = (frame.y, frame.x) if x == y else (x, y)
            self.session.look_at(
                replace(self.session.view, x=frame.cohort.variables[x].name, y=frame.cohort.variables[y].name)
            )

    def _hold(self) -> None:
        if self.canvas.frame:
            present(HeldValuesDialog(self, self.session, self.canvas.frame))
