"""What each predictor does: the forest plot of odds ratios, and risk curves."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from engine.explain.contributions import value_text
from engine.explain.effects import Effect
from engine.explain.surface import risk_curve
from engine.formatting import number, ratio
from engine.i18n import _
from engine.model.inference import LogOdds
from engine.model.model import Model
from gui.plots.items import DASHED, SOLID, pen
from gui.plots.plot import Plot
from gui.plots.series import brief
from gui.plots.sheet import LINE, Pencil, Sheet, round_values

ROW = 2 * LINE + 6
HEADER, FOOTER, LEGEND = 20, 42, 32
WIDEST = math.log(100)  # an interval that reaches further from 1 ends in an arrow
RATIO_TICKS = (1, 10, 0.1, 100, 0.01, 2, 0.5, 5, 0.2, 20, 0.05, 50, 0.02)


def forest_height(effects: Sequence[Effect]) -> int:
    return LEGEND + HEADER + ROW * sum(len(effect.contrasts) for effect in effects) + FOOTER


def draw_forest(plot: Plot, effects: Sequence[Effect]) -> None:
    theme = plot.theme
    plot.set_legend([(("o", theme.muted), _("Univariable")), (("s", theme.accent), _("Multivariable"))])
    _Forest(plot, effects)


class _Forest(Sheet):
    def __init__(self, plot: Plot, effects: Sequence[Effect]) -> None:
        super().__init__(plot)
        rows = [(effect, contrast) for effect in effects for contrast in effect.contrasts]
        self.names = [effect.variable.title + "†" * effect.interacts for effect, _contrast in rows]
        self.changes = [effect.describe(contrast) for effect, contrast in rows]
        self.pairs = [(contrast.univariable or LogOdds(math.nan), contrast.multivariable) for _effect, contrast in rows]
        self.heading = _("OR (95% CI)")
        every = [odds for pair in self.pairs for odds in pair]
        self.names_width = self.plain.widest([*self.names, *self.changes])
        self.figures_width = self.small.widest([self.heading, *map(_figures, every)])
        reach = np.clip([0, *(end for odds in every for end in _logs(odds) if not math.isnan(end))], -WIDEST, WIDEST)
        margin = 0.04 * float(np.ptp(reach)) or 0.1
        self.low, self.high = float(reach.min()) - margin, float(reach.max()) + margin

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        theme, names_width = self.theme, min(self.names_width, 0.34 * page.width())
        field = page.adjusted(names_width + 16, HEADER, -self.figures_width - 22, -FOOTER)
        height = field.height() / len(self.pairs)
        pencil.write(page.right() - 4, page.top() + HEADER / 2, self.heading, self.small, theme.muted, 1)
        for row, pair in enumerate(self.pairs):
            top = field.top() + row * height
            if not pencil.shows(top, top + height):
                continue
            if row % 2 == 0:
                pencil.shade(QRectF(page.left(), top, page.width(), height), theme.raised)
            upper, lower = top + (height - LINE) / 2, top + (height + LINE) / 2
            for y, text, face, colour in (
                (upper, self.names[row], self.plain, theme.text),
                (lower, self.changes[row], self.small, theme.muted),
            ):
                pencil.write(page.left() + 4, y, face.shortened(text, names_width), face, colour)
            for y, odds, adjusted in zip((upper, lower), pair, (False, True), strict=True):
                self._estimate(pencil, field, y, odds, adjusted)
                pencil.write(
                    page.right() - 4, y, _figures(odds), self.small, theme.text if adjusted else theme.muted, 1
                )
        self._axis(pencil, field)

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


def _figures(odds: LogOdds) -> str:
    return ratio(odds.odds_ratio, odds.low, odds.high)


def risk_curve_height(model: Model, position: int) -> int:
    return max(260, 90 + 18 * len(model.variables[position].levels))


def draw_risk_curve(plot: Plot, model: Model, position: int) -> None:
    """Categories run down the page, where any number of long names fit."""
    variable, curve, colour = model.variables[position], risk_curve(model, position), plot.theme.accent
    risks, top = curve.risks, min(1.05 * float(curve.risks.high.max()), 1)
    if variable.levels or model.training_range.two_valued[position]:
        places = -np.arange(len(curve.values), dtype=float)
        plot.set_axes(_("Predicted risk"), brief(variable.title, 180), (0, top), (places[-1] - 0.6, 0.6))
        plot.in_percent(x=True)
        plot.y_axis.name_ticks([(y, value_text(variable, at)) for y, at in zip(places, curve.values, strict=True)])
        plot.marks(risks.probability, places, colour, "s", 10, name=_("Predicted risk")).setZValue(1)
        plot.shape(pen(colour, 1.8), name=_("95% interval")).trace(
            np.array([[low, y], [high, y]]) for low, high, y in zip(risks.low, risks.high, places, strict=True)
        )
    else:
        plot.set_axes(brief(variable.caption), _("Predicted risk"), (curve.values[0], curve.values[-1]), (0, top))
        plot.in_percent(y=True)
        plot.line(curve.values, risks.probability, colour, name=_("Predicted risk"))
        plot.band(curve.values, risks.low, risks.high, colour, name=_("95% interval"))
