"""Cutting a number into bands. An edge is where a band starts, as in a `cut` formula."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices
from ..errors import Refusal
from ..formulas.interpreter import ROUNDING
from ..i18n import _
from ..table.numbers import format_number, parse_number

Edges = tuple[float, ...]

MOST_EDGES = 11
STEPS = 4  # across the middle 90% of the patients
SMALLEST_SHARE, LARGEST_SHARE = 0.04, 0.45  # of the patients, in a band that was not set by hand


def read_edges(given: str | float | Iterable[float | str]) -> Edges:
    """From numbers, or from a text such as "40, 50, 60"."""
    parts = re.split(r"[,;，；、\s]+", given) if isinstance(given, str) else given
    edges = tuple(parse_number(str(part)) for part in (parts if isinstance(parts, Iterable) else [parts]) if part != "")
    if not 0 < len(edges) <= MOST_EDGES or any(low >= high for low, high in pairwise(edges)):
        message = _("Give up to {limit} values at which a band starts, from the smallest up, such as 2.5, 4, 6.")
        raise Refusal(message.format(limit=MOST_EDGES))
    return edges


def edges_text(edges: Edges) -> str:
    return ", ".join(map(format_number, edges))


def band_of(values: Floats, edges: Sequence[float]) -> Indices:
    """-1 for a gap."""
    starts: Floats = np.array(edges) - ROUNDING * np.abs(edges)
    return np.where(np.isnan(values), -1, starts.searchsorted(values, side="right"))


def round_edges(ordered: Floats) -> Edges:
    """Even, round steps through sorted values. A sparse band joins its neighbour, and a crowded one is split."""
    count = len(ordered)
    low, high = ordered[count // 20], ordered[-1 - count // 20]
    edges: list[float] = []
    if high > low:
        step = min(_steps(high - low), key=lambda size: abs(math.log(size * STEPS / (high - low))))
        step = max(step, 1) if (ordered == ordered.round()).all() else step
        below = 0
        for edge in _multiples(step, low, high):
            reached = int(ordered.searchsorted(edge))
            if min(reached - below, count - reached) >= SMALLEST_SHARE * count:
                edges.append(edge)
                below = reached
    for _round in range(2):
        bands = np.split(ordered, ordered.searchsorted(edges))
        crowded = [band for band in bands if len(band) > LARGEST_SHARE * count and band[0] < band[-1]]
        edges = sorted([*edges, *map(_dividing, crowded)])
    return tuple(edges)


def _dividing(band: Floats) -> float:
    """The roundest number that has some of these sorted values on each side, near their middle if ties allow."""
    low, high = band[len(band) // 3], band[2 * len(band) // 3]
    if low == high:
        after = band.searchsorted(low, side="right")
        low, high = (low, band[after]) if after < len(band) else (band[band.searchsorted(low) - 1], low)
    candidates = (edge for step in _steps(10 * (high - low)) for edge in _multiples(step, low, high))
    return next(candidates, float(high))


def _steps(width: float) -> list[float]:
    """1, 2 and 5 times the powers of ten from about `width` to a hundredth of it, the largest first."""
    power = math.floor(math.log10(width))
    return [digit * 10.0**each for each in range(power, power - 3, -1) for digit in (5, 2, 1)]


def _multiples(step: float, low: float, high: float) -> list[float]:
    """Those above `low` and up to `high`."""
    near = (float(f"{step * times:.12g}") for times in range(math.floor(low / step), math.floor(high / step) + 2))
    return [value for value in near if low < value <= high]
