"""The forest plot of AUC and calibration slope, by centre or by subgroup."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF

from engine.evaluation.confusion import Interval
from engine.formatting import number
from engine.i18n import _
from engine.study.groups import ByGroup, two_places
from gui.plots.items import DOTTED
from gui.plots.plot import Plot
from gui.plots.sheet import Pencil, Sheet, round_values

ROW, HEADER, FOOTER, MARGINS, GAP = 24, 22, 24, 16, 18
SLOPE_REACH = (-1.0, 3.0)  # an interval that goes further ends in an arrow


@dataclass(frozen=True)
class _Panel:
    heading: str
    estimates: Sequence[Interval]
    reference: float
    low: float
    high: float

    def x(self, field: QRectF, value: float) -> float:
        return field.left() + field.width() * min(max((value - self.low) / (self.high - self.low), 0), 1)


def groups_height(result: ByGroup) -> int:
    return HEADER + ROW * (len(result.groups) + bool(result.pooled)) + FOOTER + MARGINS


def draw_groups(plot: Plot, result: ByGroup) -> None:
    _GroupForest(plot, result)


def _panel(result: ByGroup, metric: str, heading: str, reference: float, reach: tuple[float, float]) -> _Panel:
    estimates = [group.estimate(metric) for group in result.groups]
    ends = [reference, *(end for estimate in estimates for end in estimate if math.isfinite(end))]
    if result.pooled:
        estimates.append(result.pooled[metric].estimate if metric in result.pooled else Interval(*[math.nan] * 3))
    return _Panel(heading, estimates, reference, max(min(ends) - 0.05, reach[0]), min(max(ends) + 0.05, reach[1]))


class _GroupForest(Sheet):
    def __init__(self, plot: Plot, result: ByGroup) -> None:
        super().__init__(plot)
        self._column, self._count = result.column, len(result.groups)
        self._names = [group.level for group in result.groups] + [_("Pooled")] * bool(result.pooled)
        self._panels = (
            _panel(result, "auc", _("AUC"), 0.5, (0, 1)),
            _panel(result, "slope", _("Calibration slope"), 1, SLOPE_REACH),
        )

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        names_width = min(self.plain.widest([self._column, *self._names]), 0.2 * page.width())
        body = page.adjusted(names_width + GAP, HEADER, 0, -FOOTER)
        height, width = body.height() / len(self._names), body.width() / 2
        places = [body.top() + (row + 0.5) * height for row in range(len(self._names))]
        heading = self.plain.shortened(self._column, names_width)
        pencil.write(page.left() + 4, page.top() + HEADER / 2, heading, self.plain, self.theme.muted)
        for row, (y, name) in enumerate(zip(places, self._names, strict=True)):
            if row % 2 == 0:
                pencil.shade(QRectF(page.left(), y - height / 2, page.width(), height), self.theme.raised)
            pencil.write(page.left() + 4, y, self.plain.shortened(name, names_width), self.plain, self.theme.text)
        for side, panel in enumerate(self._panels):
            area = QRectF(body.left() + side * width, body.top(), width - (4 if side else GAP), body.height())
            field = area.adjusted(0, 0, -self.small.widest(map(two_places, panel.estimates)) - 10, 0)
            self._axis(pencil, panel, field)
            for row, (y, estimate) in enumerate(zip(places, panel.estimates, strict=True)):
                pencil.write(area.right(), y, two_places(estimate), self.small, self.theme.text, 1)
                if math.isfinite(estimate.value):
                    self._estimate(pencil, panel, field, y, estimate, pooled=row == self._count)

    def _estimate(self, pencil: Pencil, panel: _Panel, field: QRectF, y: float, at: Interval, pooled: bool) -> None:
        colour = self.theme.text if pooled else self.theme.accent
        value, low, high = (end if math.isfinite(end) else at.value for end in at)
        x, left, right = (panel.x(field, end) for end in (value, low, high))
        if pooled:
            pencil.polygon([(left, y), (x, y - 6), (right, y), (x, y + 6)], colour)
        else:
            pencil.line(left, y, right, y, colour, 1.8)
            if panel.low <= value <= panel.high:
                pencil.shade(QRectF(x - 3.5, y - 3.5, 7, 7), colour)
        for beyond, tip, back in ((low < panel.low, field.left() - 2, 7), (high > panel.high, field.right() + 2, -7)):
            if beyond:
                pencil.polygon([(tip, y), (tip + back, y - 4), (tip + back, y + 4)], colour)

    def _axis(self, pencil: Pencil, panel: _Panel, field: QRectF) -> None:
        theme, base, reference = self.theme, field.bottom(), panel.x(field, panel.reference)
        pencil.write(field.center().x(), field.top() - HEADER / 2, panel.heading, self.plain, theme.muted, 0.5)
        pencil.line(reference, field.top(), reference, base, theme.muted, 1, DOTTED)
        pencil.line(field.left(), base, field.right(), base, theme.disabled)
        values = (panel.reference, *round_values(panel.low, panel.high, 6))
        for x, text in self.small.uncrowded((panel.x(field, value), number(value)) for value in values):
            pencil.line(x, base, x, base + 4, theme.disabled)
            pencil.write(x, base + 13, text, self.small, theme.muted, 0.5)
