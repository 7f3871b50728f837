"""Percentages as they are typed."""

from engine.errors import Refusal
from engine.i18n import _


def share_of(percent: float | None, all_allowed: bool = False) -> float:
    """30 gives 0.3."""
    if percent is not None and (0 < percent < 100 or (all_allowed and percent == 100)):
        return float(f"{percent / 100:.15g}")
    if all_allowed:
        raise Refusal(_("Enter a percentage above 0 and at most 100."))
    raise Refusal(_("Enter a percentage above 0 and below 100."))
