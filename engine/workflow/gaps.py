"""The first step: what is done about missing predictors."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import Refusal
from ..i18n import _

Policy = Literal["auto", "drop", "impute"]

MOST_DROPPED = 0.05
MOST_IMPUTATIONS = 1000


@dataclass(frozen=True)
class Gaps:
    policy: Policy = "drop"
    imputations: int | None = None

    def __post_init__(self) -> None:
        if self.policy not in get_args(Policy):
            choices = ", ".join(get_args(Policy))
            raise Refusal(_("“{value}” is not one of: {choices}.").format(value=self.policy, choices=choices))
        if self.imputations is not None and not 2 <= self.imputations <= MOST_IMPUTATIONS:
            raise Refusal(_("The number of imputations must be from 2 to {limit:,}.").format(limit=MOST_IMPUTATIONS))

    @property
    def most_dropped(self) -> float:
        """Incomplete rows are left out if they are at most this share of the cohort; otherwise they are imputed."""
        return {"auto": MOST_DROPPED, "drop": 1.0, "impute": 0.0}[self.policy]
