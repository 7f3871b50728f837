"""The nomogram, and one patient's markers on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from engine.arrays import Floats
from engine.explain.contributions import value_text
from engine.explain.nomogram import POINTS, Nomogram, Stretch
from engine.formatting import fixed, number, risk, threshold
from engine.i18n import _
from gui.plots.plot import SMALL_TEXT, Plot
from gui.plots.sheet import LINE, Pencil, Sheet, Tick, Type, round_values

LANE, ROW_GAP, MARGINS = 25, 11, 16
TIGHT_ROW_GAP = 5
NARROWEST_AXIS = 260  # labels are dealt to lanes as they fit on this, so that the height is the same at any width
LONGEST_LEVEL = 150
READING_WIDTH = 84
GUTTER = 20
FINER_GAP = 32
RISK_TICKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.001, 0.999, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.4, 0.6, 0.02, 0.005, 0.002)


@dataclass(frozen=True, eq=False)
class Scales:
    """All the numbers that a drawing needs. With many predictors, find them off the window's thread."""

    nomogram: Nomogram
    totals: tuple[float, float]  # the ends of the axis of total points

    def discrete(self, position: int) -> bool:
        return self.nomogram.axes[position].discrete


@dataclass(frozen=True)
class Reading:
    values: tuple[float, ...]
    points: tuple[float, ...]


def scales_of(nomogram: Nomogram) -> Scales:
    """Totals beyond which the risk is all but 0 or 1 are left off, or they would squeeze the rest into a corner."""
    most = nomogram.most_points
    # Where even a middling total is a tiny risk, the scale reaches further down.
    lowest = max(min(0.01, nomogram.risk(most / 2) / 5), 0.001)
    low, high = np.clip(nomogram.total_for(np.array([0.9 * lowest, 0.991])), 0, most).tolist()
    return Scales(nomogram, (low, high) if low < high else (0, most))


def nomogram_height(nomogram: Nomogram) -> int:
    return MARGINS + sum(_heights(_lanes(scales_of(nomogram))))


def draw_nomogram(plot: Plot, nomogram: Nomogram) -> None:
    Chart(plot, scales_of(nomogram))


def _lanes(scales: Scales, axis_width: float = NARROWEST_AXIS) -> dict[int, list[Stretch]]:
    """A curve takes a lane each time it turns; a category takes as many as keep its labels apart."""
    face, lanes = Type(SMALL_TEXT - 1), dict(scales.nomogram.stretches)
    for position in filter(scales.discrete, lanes):
        (whole,) = lanes[position]
        dealt: list[dict[int, Tick]] = []
        for level in whole.points.argsort(kind="stable"):
            text = _level(scales, position, whole.values[level], face)
            tick = _inside(whole.points[level] / POINTS * axis_width, text, face, 0, axis_width), text
            free = next((lane for lane in dealt if face.clear_of(tick, reversed(lane.values()))), None)
            if free is None:
                dealt.append(free := {})
            free[level] = tick
        lanes[position] = [Stretch(whole.values[list(lane)], whole.points[list(lane)]) for lane in dealt]
    return lanes


def _heights(lanes: Mapping[int, Sequence[Stretch]], gap: int = ROW_GAP) -> list[int]:
    """Of the rows: points, each predictor, total points and risk."""
    return [gap + LANE * count for count in (1, *map(len, lanes.values()), 1, 1)]


def _level(scales: Scales, position: int, value: float, face: Type) -> str:
    variable = scales.nomogram.model.variables[position]
    return face.shortened(variable.levels[int(value)] if variable.levels else number(value, 6), LONGEST_LEVEL)


def _end(lane: Stretch, end: int) -> str:
    """With as few digits as tell the two ends apart."""
    first, last = lane.values[[0, -1]].tolist()
    digits = next((digits for digits in range(3, 12) if number(first, digits - 1) != number(last, digits - 1)), 12)
    return number(float(lane.values[end]), digits)


def _inside(x: float, text: str, face: Type, left: float, right: float) -> float:
    """The centre of a label for `x` that keeps within the axis and its gutters."""
    reach = face.width(text) / 2 - GUTTER + 4
    return min(max(x, left + reach), right - reach)


class Chart(Sheet):
    """With a `reading` it shows that patient's markers, and `active` is the predictor that the keys move."""

    def __init__(self, plot: Plot, scales: Scales, axis_width: float = NARROWEST_AXIS, room: float = np.inf) -> None:
        """Its rows close up if it would be taller than `room`."""
        super().__init__(plot)
        self.scales, self.lanes = scales, _lanes(scales, axis_width)
        self.variables = scales.nomogram.model.variables
        self.shown = list(self.lanes)  # the position in the model of each row's predictor
        self._row_of = {position: row for row, position in enumerate(self.shown, 1)}
        captions = (self.variables[position].caption for position in self.shown)
        outcome = _("Risk of {outcome}").format(outcome=scales.nomogram.model.outcome.event)
        self.names = [_("Points"), *captions, _("Total points"), outcome]
        self._gap = ROW_GAP if MARGINS + sum(_heights(self.lanes)) <= room else TIGHT_ROW_GAP
        self.tops = [0, *accumulate(_heights(self.lanes, self._gap))]
        self.height = MARGINS + self.tops[-1]
        self.reading: Reading | None = None
        self.active: int | None = None
        self._names_width = self.plain.widest(self.names)

    @property
    def field(self) -> QRectF:
        """Where the axes run."""
        page = self.page
        names_width = min(self._names_width, 0.25 * page.width())
        return page.adjusted(names_width + GUTTER + 4, 0, -GUTTER - READING_WIDTH * bool(self.reading), 0)

    def predictor_at(self, place: QPointF) -> int | None:
        index = int(np.searchsorted(self.tops, place.y() - self.page.top())) - 2
        return self.shown[index] if 0 <= index < len(self.shown) else None

    def value_at(self, position: int, place: QPointF) -> float:
        """On the nearest lane; for a category, the nearest level."""
        lanes, field = self.lanes[position], self.field
        ys = np.array([self._y(self._row_of[position], lane) for lane in range(len(lanes))])
        if self.scales.discrete(position):
            xs = np.concatenate([self._x(field, lane.points) for lane in lanes])
            distances = np.hypot(xs - place.x(), ys.repeat([len(lane.points) for lane in lanes]) - place.y())
            return float(np.concatenate([lane.values for lane in lanes])[distances.argmin()])
        lane = lanes[int(np.abs(ys - place.y()).argmin())]
        order = lane.points.argsort()
        return float(np.interp(place.x(), self._x(field, lane.points[order]), lane.values[order]))

    def marker(self, position: int) -> QPointF:
        """A value beyond its axis stays at the end of it."""
        assert self.reading is not None
        value, lanes = self.reading.values[position], self.lanes[position]
        index = int(np.argmin([np.abs(lane.values - value).min() for lane in lanes]))
        order = lanes[index].values.argsort()
        x = np.interp(value, lanes[index].values[order], self._x(self.field, lanes[index].points[order]))
        return QPointF(float(x), self._y(self._row_of[position], index))

    def _x(self, field: QRectF, points: Floats) -> Floats:
        return field.left() + field.width() / POINTS * points

    def _y(self, row: int, lane: int = 0) -> float:
        return self.page.top() + self.tops[row] + LANE * (lane + 1) + 1 - (ROW_GAP - self._gap) / 2

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        field, theme = self.field, self.theme
        rows = [
            (row, QRectF(page.left(), page.top() + top, page.width(), self.tops[row + 1] - top))
            for row, top in enumerate(self.tops[:-1])
            if pencil.shows(page.top() + top, page.top() + self.tops[row + 1])
        ]
        for row, area in rows:
            position = self.shown[row - 1] if 0 < row <= len(self.shown) else None
            if position is not None and (row % 2 or position == self.active):
                pencil.shade(area, theme.accent_soft if position == self.active else theme.raised)
            lines = self.plain.in_two_lines(self.names[row], field.left() - GUTTER - page.left() - 4)
            for index, text in enumerate(lines):
                y = area.center().y() + LINE * (index - (len(lines) - 1) / 2)
                pencil.write(page.left() + 4, y, text, self.plain, theme.text)
            if position is not None:
                self._predictor(pencil, field, position)
                self._mark(pencil, area, position)
        self._even_axis(pencil, field, 0, 0, POINTS)
        self._totals(pencil, field)

    def _axis(self, pencil: Pencil, left: float, right: float, y: float, ticks: Sequence[Tick]) -> None:
        field = self.field
        pencil.line(left, y, right, y, self.theme.text)
        for x, text in ticks:
            pencil.line(x, y + 0.5, x, y - 5, self.theme.text)
            centre = _inside(x, text, self.small, field.left(), field.right())
            pencil.write(centre, y - 13, text, self.small, self.theme.text, 0.5)

    def _even_axis(self, pencil: Pencil, field: QRectF, row: int, low: float, high: float) -> None:
        left, right, y = field.left(), field.right(), self._y(row)
        ticks = self._round_ticks(np.array([low, high]), np.array([left, right]))
        self._axis(pencil, left, right, y, ticks)
        if len(ticks) > 1:
            step = (ticks[1][0] - ticks[0][0]) / 5
            for x in np.arange(left + (ticks[0][0] - left + 1e-6) % step, right + 0.01, step):
                pencil.line(x, y, x, y - 2.5, self.theme.text, 0.7)

    def _round_ticks(self, values: Floats, xs: Floats, whole: bool = False) -> list[Tick]:
        """The closest round values of which all fit or, on a curve that crowds some of them, most do."""
        for most in (12, 8, 5, 3, 2):
            wanted = [at for at in round_values(values[0], values[-1], most) if not whole or at % 1 == 0]
            ticks = self.small.uncrowded((float(np.interp(at, values, xs)), number(at, 8)) for at in wanted)
            if len(ticks) > 0.7 * len(wanted):
                break
        if np.ptp(np.diff(xs)) > 1e-6:
            # A curve stretches part of its axis, where finer values then fit.
            for at in (at for most in (25, 60, 120) for at in round_values(values[0], values[-1], most)):
                tick = float(np.interp(at, values, xs)), number(at, 8)
                roomy = all(abs(tick[0] - x) >= FINER_GAP for x, _text in ticks) and self.small.clear_of(tick, ticks)
                if roomy and (not whole or at % 1 == 0):
                    ticks.append(tick)
        return ticks

    def _predictor(self, pencil: Pencil, field: QRectF, position: int) -> None:
        lanes, discrete = self.lanes[position], self.scales.discrete(position)
        furthest = max(float(self._x(field, lane.points).max()) for lane in lanes)
        for index, lane in enumerate(lanes):
            xs, y = self._x(field, lane.points), self._y(self._row_of[position], index)
            if discrete:
                names = (_level(self.scales, position, value, self.small) for value in lane.values)
                self._axis(pencil, field.left(), furthest, y, list(zip(xs.tolist(), names, strict=True)))
                continue
            whole = self.scales.nomogram.axes[position].whole
            ticks = self._round_ticks(lane.values, xs, whole)
            ends = [(float(xs[end]), _end(lane, end)) for end in (0, -1)]
            if len(ticks) < 2:
                ticks = self.small.uncrowded([*ends, *ticks])
            elif len(lanes) > 1:
                ticks = self.small.uncrowded([*ticks, *ends])
            if len(ticks) < 2:
                # Too short for two labels: its left and right ends are named beside it.
                (left, first), (right, last) = sorted(ends)
                text, before = _("{low} to {high}").format(low=first, high=last), left > field.center().x()
                pencil.write(left - 10 if before else right + 10, y - 3, text, self.small, self.theme.text, before)
                ticks = [(left, ""), (right, "")]
            self._axis(pencil, xs[0], xs[-1], y, ticks)

    def _totals(self, pencil: Pencil, field: QRectF) -> None:
        nomogram, totals, row = self.scales.nomogram, self.scales.totals, len(self.lanes) + 1
        ends, (low, high) = (field.left(), field.right()), map(nomogram.risk, totals)
        self._even_axis(pencil, field, row, *totals)
        risks = [value for value in RISK_TICKS if low <= value <= high]
        if len(risks) < 5:
            risks = [value for value in round_values(low, high, 8) if 0 < value < 1]
        xs = np.interp(nomogram.total_for(np.array(risks)), totals, ends).tolist()
        self._axis(pencil, *ends, self._y(row + 1), self.small.uncrowded(zip(xs, map(threshold, risks), strict=True)))
        if self.reading:
            total = sum(self.reading.points)
            x = float(np.interp(total, totals, ends))
            for y, text in ((self._y(row), fixed(total, 1)), (self._y(row + 1), risk(nomogram.risk(total)))):
                pencil.polygon([(x, y), (x - 6, y + 9), (x + 6, y + 9)], self.theme.disease)
                pencil.write(self.page.right() - 4, y - 6, text, Type(bold=True), self.theme.text, 1)

    def _mark(self, pencil: Pencil, area: QRectF, position: int) -> None:
        if self.reading is None:
            return
        place, theme = self.marker(position), self.theme
        pencil.dot(place.x(), place.y(), 5.5, theme.accent if position == self.active else theme.surface, theme.accent)
        value = value_text(self.variables[position], self.reading.values[position])
        points = _("{points} points").format(points=fixed(self.reading.points[position], 1))
        for offset, text, colour in ((-LINE / 2, value, theme.text), (LINE / 2, points, theme.muted)):
            shown = self.small.shortened(text, READING_WIDTH - 4)
            pencil.write(area.right() - 4, area.center().y() + offset, shown, self.small, colour, 1)
