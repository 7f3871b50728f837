"""The boundary plot, live: it zooms, pans, reports the pointer and shows the selection and the new patient."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from engine.arrays import Indices
from engine.explain.contributions import value_text
from engine.formatting import listed, risk
from engine.i18n import _
from engine.solvers.objective import sigmoid
from gui.playback import Run
from gui.plots.boundary import draw_frame, lay_out
from gui.plots.figure import Figure
from gui.plots.frame import Frame
from gui.plots.items import Range
from gui.plots.patients import MOST_SYMBOLS, Cloud, cloud_of
from gui.plots.plot import Plot
from gui.plots.risk import Fitted
from gui.tasks import Tasks
from gui.widgets.basics import icon_button

MOST_RINGS = 2000
KEY_MOVES = {
    Qt.Key.Key_Left: (-0.1, 0, 1),
    Qt.Key.Key_Right: (0.1, 0, 1),
    Qt.Key.Key_Up: (0, 0.1, 1),
    Qt.Key.Key_Down: (0, -0.1, 1),
    Qt.Key.Key_Plus: (0, 0, 0.8),
    Qt.Key.Key_Equal: (0, 0, 0.8),
    Qt.Key.Key_Minus: (0, 0, 1.25),
}


class Canvas(Figure):
    pointed = Signal(str)
    clicked = Signal(object, bool)  # a row of the table or None, and whether to add to the selection

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks, _("Decision boundary"), height=160, titled=False)
        self.frame: Frame | None = None
        self.fitted: Fitted | None = None
        self.runs: Sequence[Run] = ()
        self.describe_row: Callable[[int], str] = lambda _row: ""
        self._cloud_frame: Frame | None = None  # the first frame with these axes, which has the positions worked out
        self.heading.insertWidget(1, icon_button("reset", _("Reset the zoom"), self.reset))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(_("Plot: arrow keys pan, plus and minus zoom, Home resets"))
        self._moved = QTimer(self, singleShot=True)
        self._moved.timeout.connect(self._follow_view)
        self.plot.view.sigRangeChanged.connect(self._view_changed)
        self.plot.scene().sigMouseMoved.connect(self._point)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.show_drawing(None)

    @property
    def ranges(self) -> tuple[Range, Range]:
        (left, right), (bottom, top) = self.plot.view.viewRange()
        return (left, right), (bottom, top)

    def show_frame(self, frame: Frame | None) -> None:
        """The patients and the zoom stay while the cohort and the axes do."""
        old = self.frame
        self.frame = frame
        if frame and old and (frame.cohort, frame.x, frame.y) == (old.cohort, old.x, old.y):
            return
        self._tasks.drop("cloud")
        self.fitted, self.runs, self._cloud_frame = None, (), frame
        self.plot.view.setLimits(minXRange=None, minYRange=None, maxXRange=None, maxYRange=None)
        self.show_drawing(self._lay_out if frame else None)
        self.plot.view.setMouseEnabled(frame is not None, frame is not None and frame.y is not None)
        if frame:
            width, height = np.ptp(frame.ranges, axis=1)
            self.plot.view.setLimits(
                minXRange=width / 1e5, minYRange=height / 1e5, maxXRange=width * 1e3, maxYRange=height * 1e3
            )
            self._show_patients()

    def show_fitted(self, fitted: Fitted | None, runs: Sequence[Run] = ()) -> None:
        self.fitted, self.runs = fitted, runs
        if self.frame:
            self._moved.stop()
            self._risk.show(self.frame, fitted, self.ranges)
            self._risk.overlay(self.frame, runs, self.ranges)
            self.drawing = partial(draw_frame, frame=self.frame, fitted=fitted, ranges=self.ranges, runs=runs)

    def ring(self, rows: Indices) -> None:
        self._single_out(self._rings, rows)

    def cross(self, rows: Indices) -> None:
        self._single_out(self._crosses, rows)

    def _single_out(self, marks: pg.ScatterPlotItem, rows: Indices) -> None:
        if self._cloud_frame and len(rows):
            dots = self._cloud_frame.dots
            chosen = np.flatnonzero(np.isin(dots.rows, rows[:: len(rows) // MOST_RINGS + 1], kind="table"))
            marks.setData(x=dots.xs[chosen], y=dots.ys[chosen])
        else:
            marks.clear()

    def mark(self, point: tuple[float, float] | None) -> None:
        """The view widens to take in a patient who lies outside it."""
        if self.frame is None:
            return
        xs, ys = ([point[0]], [point[1]]) if point else ([], [])
        self._star.setData(x=xs, y=ys)
        self._star_label.write([(*point, "    " + _("New patient"))] if point else [])
        if point and not self.plot.view.viewRect().contains(*point):
            wider = [(min(low, at), max(high, at)) for at, (low, high) in zip(point, self.frame.ranges, strict=True)]
            self.plot.view.setRange(xRange=wider[0], yRange=wider[1], padding=0.08)

    def reset(self) -> None:
        if self.frame:
            self.plot.view.setRange(xRange=self.frame.ranges[0], yRange=self.frame.ranges[1], padding=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.reset()
        elif self.frame and (move := KEY_MOVES.get(Qt.Key(event.key()))):
            (width, height), upright = np.ptp(self.ranges, axis=1), self.frame.y is not None
            self.plot.view.translateBy(x=move[0] * width, y=move[1] * height * upright)
            self.plot.view.scaleBy(x=move[2], y=move[2] if upright else 1)
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit("")

    def _lay_out(self, plot: Plot) -> None:
        assert self.frame
        self._risk, self._patients = lay_out(plot, self.frame, self.frame.ranges)
        self._rings = plot.marks([], [], "#00000000", size=17)
        self._rings.setPen(pg.mkPen(plot.theme.text, width=1.8))
        self._crosses = plot.marks([], [], plot.theme.text, "x", 11)
        self._star = plot.marks([], [], plot.theme.accent, "star", 24)
        self._star.setPen(pg.mkPen(plot.theme.surface, width=1.2))
        self._star_label = plot.words(anchor=(0, 0.5), pixels=12, bold=True)
        for item in (self._rings, self._crosses, self._star, self._star_label):
            item.setZValue(10)

    def _view_changed(self) -> None:
        self._moved.start(0)

    def _follow_view(self) -> None:
        self.show_fitted(self.fitted, self.runs)
        if self.frame and len(self.frame.cohort) > MOST_SYMBOLS:
            self._show_patients()

    def _show_patients(self) -> None:
        assert self._cloud_frame
        work = partial(cloud_of, self._cloud_frame, self.ranges, self.plot.theme)
        if len(self._cloud_frame.cohort) > MOST_SYMBOLS:
            self._tasks.start("cloud", work, self._cloud_ready)
        else:
            self._cloud_ready(work())

    def _cloud_ready(self, cloud: Cloud) -> None:
        assert self._cloud_frame
        self._patients.show(self._cloud_frame, cloud)

    def _point(self, place: QPointF) -> None:
        frame = self.frame
        if frame is None or not self.plot.view.sceneBoundingRect().contains(place):
            self.pointed.emit("")
            return
        point, parts = self.plot.view.mapSceneToView(place), []
        at = np.array([[point.x()], [point.y()]])
        for axis, values, pixel in zip((frame.x, frame.y), at, self.plot.view.viewPixelSize(), strict=True):
            if axis is not None:
                values[:] = frame.snapped(axis, np.round(values, -int(np.floor(np.log10(pixel)))))
                variable = frame.cohort.variables[axis]
                parts.append(f"{variable.title} = {value_text(variable, values[0])}")
        if self.fitted and self.fitted.model:
            parts.append(_("risk {risk}").format(risk=risk(float(sigmoid(self.fitted.logits(frame, *at)[0])[0]))))
        row = self._row_at(point)
        self.pointed.emit((row is not None and self.describe_row(row)) or listed(parts))

    def _click(self, event: MouseClickEvent) -> None:
        if event.double():
            self.reset()
        elif event.button() == Qt.MouseButton.LeftButton:
            row = self._row_at(self.plot.view.mapSceneToView(event.scenePos()))
            self.clicked.emit(row, bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))

    def _row_at(self, point: QPointF) -> int | None:
        if self._cloud_frame is None:
            return None
        dot = self._patients.nearest(self._cloud_frame, (point.x(), point.y()), self.plot.view.viewPixelSize())
        return None if dot is None else int(self._cloud_frame.dots.rows[dot])
