"""What each predictor does: its odds ratios as a forest plot, and its curves."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from engine.explain.contributions import value_text
from engine.explain.curves import Axis, Curve, risk_curve
from engine.explain.effects import Effect
from engine.explain.lines import lines_of
from engine.explain.odds_tables import ratio_heading
from engine.explain.readouts import p_text
from engine.formatting import number
from engine.i18n import _
from engine.model.model import Model
from engine.study.subgroups import SubgroupEffects, subgroup_lines
from gui.plots.forest import RATIO_TICKS, WIDEST, Forest, height_for, ratio_column
from gui.plots.items import DOTTED, pen
from gui.plots.plot import Plot
from gui.plots.series import brief
from gui.plots.sheet import round_values

RUG_SHARE = 0.035  # of the plot's height


def forest_height(effects: Sequence[Effect]) -> int:
    return height_for(lines_of(effects))


def draw_forest(plot: Plot, effects: Sequence[Effect], beside_table: bool = False) -> None:
    theme, lines = plot.theme, lines_of(effects)
    plot.set_legend([(("o", theme.muted), _("Univariable")), (("s", theme.accent), _("Multivariable"))])
    columns = [
        ratio_column(
            _("Univariable OR (95% CI)"), [each.univariable for each in lines], [each.reference[0] for each in lines]
        ),
        ratio_column(
            _("Multivariable OR (95% CI)"),
            [each.multivariable for each in lines],
            [each.reference[1] for each in lines],
        ),
    ]
    Forest(plot, lines, columns, beside_table)


def subgroup_forest_height(result: SubgroupEffects) -> int:
    return height_for(subgroup_lines(result))


def draw_subgroup_forest(plot: Plot, result: SubgroupEffects) -> None:
    lines, sizes = zip(*subgroup_lines(result), strict=True)
    counts = [f"{size[1]:,} / {size[0]:,}" if size else "" for size in sizes]
    heading, ratios = ratio_column(ratio_heading(), [each.multivariable for each in lines])
    first = _("Interaction: {test}").format(test=p_text(result.interaction.p)) if result.interaction else ""
    Forest(plot, lines, [(_("Events / patients"), counts), (heading, [first, *ratios[1:]])])


def draw_odds_curve(plot: Plot, curve: Curve) -> None:
    """For a number: its odds ratio against the reference, on a log scale, above a rug of the patients."""
    theme, x = plot.theme, curve.axis.values
    with np.errstate(divide="ignore"):
        middle, low, high = np.clip(np.log(curve.ratios), -50, 50)
    # Limits may run off the plot, or they would flatten the curve.
    ends = np.concatenate([[0], middle, np.clip(np.append(low, high), -WIDEST, WIDEST)])
    bottom, top = float(np.nanmin(ends)), float(np.nanmax(ends))
    height = (top - bottom) or 1
    bottom -= 2 * RUG_SHARE * height
    plot.set_axes(
        brief(curve.variable.caption), _("Odds ratio (log scale)"), (x[0], x[-1]), (bottom, top), padding=0.01
    )
    plot.y_axis.name_ticks(_ratio_ticks(bottom, top))
    if curve.axis.whole and x[-1] - x[0] <= 12:
        plot.x_axis.name_ticks([(grade, str(grade)) for grade in range(round(x[0]), round(x[-1]) + 1)])
    plot.line(x[[0, -1]], [0, 0], theme.muted, 1, DOTTED)
    plot.line(x, middle, theme.accent, name=_("Odds ratio"))
    if not np.isnan(low).any():
        plot.band(x, low, high, theme.accent, name=_("95% interval"))
    reference = _("Reference: {value}").format(value=value_text(curve.variable, curve.reference))
    plot.marks([curve.reference], [0], theme.text, name=reference)
    rug = (np.array([[value, bottom], [value, bottom + RUG_SHARE * height]]) for value in curve.rug)
    plot.shape(pen(theme.muted, 0.6)).trace(rug)
    tests = [(_("Overall: {test}"), curve.overall), (_("Non-linearity: {test}"), curve.non_linearity)]
    blank = QColor(Qt.GlobalColor.transparent)
    plot.set_legend([*plot.key.entries, *((blank, text.format(test=p_text(test.p))) for text, test in tests if test)])


def _ratio_ticks(bottom: float, top: float) -> list[tuple[float, str]]:
    """Round ratios between two logarithms, no closer together than a tenth of the axis."""
    wide = top - bottom > math.log(6)
    wanted = (*RATIO_TICKS, 1e3, 1e-3, 1e4, 1e-4) if wide else (1, *round_values(math.exp(bottom), math.exp(top), 7))
    ticks: list[tuple[float, str]] = []
    for value in (value for value in wanted if value > 0 and bottom <= math.log(value) <= top):
        if all(abs(math.log(value) - place) > (top - bottom) / 14 for place, _text in ticks):
            ticks.append((math.log(value), number(value, 8)))
    return ticks


def risk_curve_height(model: Model, position: int) -> int:
    return max(260, 90 + 18 * len(model.variables[position].levels))


def draw_risk_curve(plot: Plot, model: Model, position: int, axis: Axis | None = None) -> None:
    """Categories run down the page, where any number of long names fit."""
    variable, axis, colour = model.variables[position], axis or Axis.of(model, position), plot.theme.accent
    risks = risk_curve(model, position, axis)
    top = min(1.05 * float(np.nanmax([risks.probability, risks.high])), 1)
    if axis.discrete:
        places = -np.arange(len(axis.values), dtype=float)
        plot.set_axes(_("Predicted risk"), brief(variable.title, 180), (0, top), (places[-1] - 0.6, 0.6))
        plot.in_percent(x=True)
        plot.y_axis.name_ticks([(y, value_text(variable, at)) for y, at in zip(places, axis.values, strict=True)])
        plot.marks(risks.probability, places, colour, "s", 10, name=_("Predicted risk")).setZValue(1)
        plot.shape(pen(colour, 1.8), name=_("95% interval")).trace(
            np.array([[low, y], [high, y]]) for low, high, y in zip(risks.low, risks.high, places, strict=True)
        )
    else:
        plot.set_axes(brief(variable.caption), _("Predicted risk"), (axis.values[0], axis.values[-1]), (0, top))
        plot.in_percent(y=True)
        plot.line(axis.values, risks.probability, colour, name=_("Predicted risk"))
        plot.band(axis.values, risks.low, risks.high, colour, name=_("95% interval"))
