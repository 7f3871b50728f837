"""Forest plots of odds ratios."""

import math
import re
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from engine.explain.lines import Line, ratio_cells
from engine.formatting import number
from engine.i18n import _
from engine.model.inference import LogOdds
from gui.plots.items import DASHED, SOLID
from gui.plots.plot import Plot
from gui.plots.sheet import Pencil, Sheet, round_values

TextColumn = tuple[str, Sequence[str]]  # a heading, and a text for each line

ROW, HEADER, FOOTER, LEGEND = 24, 20, 42, 26
GAP = 16
NARROWEST_FIELD = 170  # columns of text give way, first to last, rather than squeeze the plot below this
WIDEST = math.log(100)  # an interval that reaches further from 1 ends in an arrow
UNIT = re.compile(r"(?<=\S)\s*[(（][^()（）]*[)）](?=[,，])")
RATIO_TICKS = (1, 10, 0.1, 100, 0.01, 2, 0.5, 5, 0.2, 20, 0.05, 50, 0.02)


def height_for(lines: Sequence[object]) -> int:
    return LEGEND + HEADER + ROW * len(lines) + FOOTER


def ratio_column(heading: str, column: Sequence[LogOdds | None], references: Sequence[bool] = ()) -> TextColumn:
    cells = list(map(ratio_cells(column), column))
    for row in np.flatnonzero(references):
        cells[row] = _("Reference")
    return heading, cells


class Forest(Sheet):
    """Each line's label, its marks, and then `columns`. The last of them stays, unless a table `beside` it has them."""

    def __init__(self, plot: Plot, lines: Sequence[Line], columns: Sequence[TextColumn], beside: bool = False) -> None:
        super().__init__(plot)
        self.lines, self.columns = lines, columns
        self._dispensable = len(columns) if beside else len(columns) - 1
        self.names_width = self.plain.widest(line.label for line in lines)
        self.widths = [GAP + self.small.widest([heading, *cells]) for heading, cells in columns]
        every = (odds for line in lines for odds in (line.univariable, line.multivariable) if odds)
        reach = np.clip([0, *(end for odds in every for end in _logs(odds) if not math.isnan(end))], -WIDEST, WIDEST)
        margin = 0.04 * float(np.ptp(reach)) or 0.1
        self.low, self.high = float(reach.min()) - margin, float(reach.max()) + margin

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        # Long names are shortened until the plot has 30% of the width.
        theme, spare = self.theme, 0.7 * page.width() - sum(self.widths[self._dispensable :]) - GAP - 8
        names_width = min(self.names_width, max(spare, 0.2 * page.width()))
        room, first = page.width() - names_width - GAP - NARROWEST_FIELD, 0
        while first < self._dispensable and sum(self.widths[first:]) > room:
            first += 1
        field = page.adjusted(names_width + GAP, HEADER, -sum(self.widths[first:]) - 8, -FOOTER)
        columns = list(zip(field.right() + 4 + np.cumsum(self.widths[first:]), self.columns[first:], strict=True))
        for right, (heading, _cells) in columns:
            pencil.write(right, page.top() + HEADER / 2, heading, self.small, theme.muted, 1)
        height = field.height() / len(self.lines)
        for row, line in enumerate(self.lines):
            top = field.top() + row * height
            if not pencil.shows(top, top + height):
                continue
            if row % 2:
                pencil.shade(QRectF(page.left(), top, page.width(), height), theme.raised)
            y, apart = top + height / 2, 4.5 * bool(line.univariable and line.multivariable)
            pencil.write(page.left() + 4, y, self._name(line, names_width), self.plain, theme.text)
            for odds, adjusted in ((line.univariable, False), (line.multivariable, True)):
                if odds:
                    self._estimate(pencil, field, y + (apart if adjusted else -apart), odds, adjusted)
            for right, (_heading, cells) in columns:
                pencil.write(right, y, cells[row], self.small, theme.text, 1)
        self._axis(pencil, field)

    def _name(self, line: Line, width: float) -> str:
        """The unit goes first, or the cut would take the end of the name, which tells it from its neighbours."""
        fits = self.plain.width(line.label) <= width
        return self.plain.shortened(line.label if fits else UNIT.sub("", line.label), width)

    def _x(self, field: QRectF, log_odds: float) -> float:
        return field.left() + field.width() * min(max((log_odds - self.low) / (self.high - self.low), 0), 1)

    def _estimate(self, pencil: Pencil, field: QRectF, y: float, odds: LogOdds, adjusted: bool) -> None:
        if math.isnan(odds.estimate):
            return
        colour = self.theme.accent if adjusted else self.theme.muted
        low, middle, high = (odds.estimate if math.isnan(end) else end for end in _logs(odds))
        left, x, right = (self._x(field, end) for end in (low, middle, high))
        if left < right:
            pencil.line(left, y, right, y, colour, *((1.8, SOLID) if adjusted else (1.2, DASHED)))
        for beyond, tip, back in ((low < self.low, field.left() - 2, 7), (high > self.high, field.right() + 2, -7)):
            if beyond:
                pencil.polygon([(tip, y), (tip + back, y - 4), (tip + back, y + 4)], colour)
        if not self.low <= middle <= self.high:
            return
        if adjusted:
            pencil.shade(QRectF(x - 3.5, y - 3.5, 7, 7), colour)
        else:
            pencil.dot(x, y, 3.5, colour)

    def _axis(self, pencil: Pencil, field: QRectF) -> None:
        theme, base, low, high = self.theme, field.bottom(), math.exp(self.low), math.exp(self.high)
        pencil.line(self._x(field, 0), field.top(), self._x(field, 0), base, theme.disabled)
        pencil.line(field.left(), base, field.right(), base, theme.disabled)
        values = RATIO_TICKS if high > 6 * low else (1, *round_values(low, high, 7))
        ticks = ((self._x(field, math.log(value)), number(value, 8)) for value in values if low <= value <= high)
        for x, text in self.small.uncrowded(ticks):
            pencil.line(x, base, x, base + 4, theme.disabled)
            pencil.write(x, base + 13, text, self.small, theme.muted, 0.5)
        pencil.write(field.center().x(), base + 31, _("Odds ratio (log scale)"), self.plain, theme.text, 0.5)


def _logs(odds: LogOdds) -> tuple[float, float, float]:
    low, high = (-math.inf if limit == 0 else math.log(limit) for limit in (odds.low, odds.high))
    return low, odds.estimate, high
