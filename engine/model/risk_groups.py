"""The author's names for bands of risk, each with advice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..errors import Refusal
from ..i18n import _


@dataclass(frozen=True)
class RiskGroup:
    start: float  # the least risk in the group, which ends where the next one starts
    name: str
    advice: str = ""


def checked_groups(groups: Sequence[RiskGroup]) -> tuple[RiskGroup, ...]:
    """In order of risk."""
    ordered = tuple(sorted(groups, key=lambda group: group.start))
    starts = [group.start for group in ordered]
    if starts and (starts[0] != 0 or len(set(starts)) < len(starts) or not all(0 <= start < 1 for start in starts)):
        raise Refusal(_("Each risk group starts at a risk of its own, below 100%, and the lowest starts at 0."))
    if not all(group.name.strip() for group in ordered):
        raise Refusal(_("Each risk group needs a name."))
    return ordered


def group_positions(groups: Sequence[RiskGroup], probability: Floats) -> Indices:
    return np.searchsorted([group.start for group in groups], probability, side="right") - 1
