"""How numbers are written for people, the same in the window, on the command line and in reports."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from .i18n import _

UNDEFINED = "–"


def risk(probability: float, decimals: int = 1) -> str:
    """A model is never certain, so this never says 0% or 100%."""
    if math.isnan(probability):
        return UNDEFINED
    edge = 10.0**-decimals
    if 100 * probability < edge:
        return f"<{edge:.{decimals}f}%"
    if 100 * probability > 100 - edge:
        return f">{100 - edge:.{decimals}f}%"
    return percent(probability, decimals)


def percent(share: float, decimals: int = 1) -> str:
    return UNDEFINED if math.isnan(share) else f"{100 * share:.{decimals}f}%"


def threshold(probability: float) -> str:
    """A cut-off, with no more digits than it has."""
    text = f"{100 * probability:.3g}"
    return f"{100 * probability:.10g}%" if text == "100" else f"{text}%"


def fixed(value: float, decimals: int = 3) -> str:
    if math.isnan(value):
        return UNDEFINED
    return "∞" if value == math.inf else f"{value:z.{decimals}f}"


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, with an exponent only for the very large and very small."""
    if not math.isfinite(value):
        return fixed(value)
    return f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e12 else f"{value:z.{digits}g}"


def ratio(value: float, low: float = math.nan, high: float = math.nan) -> str:
    """An odds or likelihood ratio with its interval, to as many decimals as tell the three numbers apart."""
    width = high - low if high > low else abs(value - 1)
    decimals = min(max(1 - math.floor(math.log10(width)), 2), 8) if 0 < width < math.inf else 2

    def style(part: float) -> str:
        if 1e5 <= part < math.inf:
            return f"{part:.1e}"
        return fixed(part, decimals) if 0.1 <= part < 100 else number(part, 3 if part > 1 else 2)

    return with_interval(value, low, high, style)


def steady_ratios(ratios: Iterable[tuple[float, float, float]]) -> Callable[[float], str]:
    """One style for a column of ratios, each with its limits: the decimals that the finest of them needs."""
    steps = [0.01]
    for value, low, high in ratios:
        steps.append((high - low if high > low else abs(value - 1)) / 3)
        steps += [0.001 for part in (value, low) if part < 0.05]
    decimals = min(-math.floor(math.log10(min(step for step in steps if step > 1e-9))), 6)

    def style(part: float) -> str:
        if 1e5 <= part < math.inf:
            return f"{part:.1e}"
        return f"<{10.0**-decimals:.{decimals}f}" if part < 10.0**-decimals / 2 else fixed(part, decimals)

    return style


def steady(values: Iterable[float], digits: int = 2) -> Callable[[float], str]:
    """One style for a column: three decimals, or as many as give the smallest value `digits` digits."""
    smallest = min((abs(value) for value in values if 0 < abs(value) < math.inf), default=1)
    return partial(fixed, decimals=min(max(digits - 1 - math.floor(math.log10(smallest)), 3), 8))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(p)


def span(low: float, high: float, style: Callable[[float], str] = fixed) -> str:
    if math.isnan(low) or math.isnan(high):
        return UNDEFINED
    return _("{low} to {high}").format(low=style(low), high=style(high))


def with_interval(value: float, low: float, high: float, style: Callable[[float], str] = fixed) -> str:
    return style(value) if math.isnan(low) or math.isnan(high) else f"{style(value)} ({span(low, high, style)})"


def listed(names: Iterable[str]) -> str:
    # Translators: the mark between the items of a list.
    return _(", ").join(names)
