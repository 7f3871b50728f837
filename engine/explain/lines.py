"""Odds ratios in the order and wording of a journal's table. Tables and forest plots share these lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..formatting import steady_ratios, with_interval
from ..i18n import _
from ..model.inference import ChiSquare, LogOdds
from .effects import UNKNOWN, Effect
from .readouts import INDENT

AT_TYPICAL, FIRTH = "†", "‡"


@dataclass(frozen=True)
class Line:
    """An odds ratio of None is an empty cell; one that is NaN could not be estimated."""

    label: str
    univariable: LogOdds | None = None
    multivariable: LogOdds | None = None
    reference: tuple[bool, bool] = (False, False)  # univariable, multivariable
    overall: ChiSquare | None = None  # on a category's own line
    vif: float | None = None
    firth_alone: bool = False


def lines_of(effects: Iterable[Effect]) -> list[Line]:
    return [line for effect in effects for line in _lines(effect)]


def ratio_cells(column: Sequence[LogOdds | None]) -> Callable[[LogOdds | None], str]:
    """Writes any of a column's odds ratios with its interval, all to the same decimals."""
    style = steady_ratios((odds.odds_ratio, odds.low, odds.high) for odds in column if odds)
    return lambda odds: with_interval(odds.odds_ratio, odds.low, odds.high, style) if odds else ""


def _lines(effect: Effect) -> Iterator[Line]:
    variable, indent = effect.variable, INDENT if effect.variable.levels else ""
    title = variable.title + AT_TYPICAL * effect.at_typical
    if variable.levels:
        yield Line(title, overall=effect.overall)
        yield Line(INDENT + variable.levels[0], reference=(True, effect.in_model))
    for contrast in effect.contrasts:
        if variable.levels:
            label = INDENT + variable.levels[int(contrast.to)]
        else:
            label = _("{predictor}, {change}").format(predictor=title, change=effect.describe(contrast))
        adjusted = contrast.multivariable if effect.in_model and not contrast.within else None
        vif = contrast.vif if effect.in_model else None
        yield Line(label, contrast.univariable or UNKNOWN, adjusted, vif=vif, firth_alone=effect.firth_alone)
        for stratum in contrast.within:
            yield Line(indent + INDENT + _("where {condition}").format(condition=stratum.text), None, stratum.odds)
