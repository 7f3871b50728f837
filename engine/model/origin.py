"""Where a model came from, if it was not fitted here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WorkedExample:
    """A patient whose risk the paper gives."""

    values: tuple[tuple[str, str], ...]  # each input's name, and its value as typed
    probability: float


@dataclass(frozen=True)
class Publication:
    """A model that was entered from a paper."""

    equation: str  # the logit, as a formula
    citation: str = ""
    example: WorkedExample | None = None


@dataclass(frozen=True)
class PointsScore:
    """A card of whole points. Every variable is a category: a number comes in bands, as a `cut` formula."""

    points: tuple[tuple[int, ...], ...]  # for each variable, one per level
    intercept: float  # the logit is intercept + slope × total, until the model is adjusted
    slope: float
    rows: int = 0  # that the card was made from; 0 if it was made without patients
    events: int = 0
