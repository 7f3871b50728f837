"""The patients and columns that a model is fitted to or judged on."""

from dataclasses import dataclass, replace
from typing import Self

from ..arrays import Flags, Indices, Values
from ..table.names import title_of
from ..table.numbers import Censoring
from ..table.vocabulary import fold


@dataclass(frozen=True)
class Variable:
    """A predictor as a saved model knows it. A category has `levels`, its reference first; a number has none."""

    name: str
    levels: tuple[str, ...] = ()
    label: str = ""
    unit: str = ""
    missing: tuple[str, ...] = ()  # values, such as 999, that the user declared to mean "not measured"
    censored: Censoring | None = None  # what stood in for results such as <0.01

    @property
    def title(self) -> str:
        return self.label or title_of(self.name)

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def position(self, text: str) -> int | None:
        """Where the category spelt `text` stands in `levels`."""
        if text in self.levels:
            return self.levels.index(text)
        key = fold(text)
        return next((position for position, level in enumerate(self.levels) if fold(level) == key), None)


@dataclass(frozen=True)
class Outcome:
    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or title_of(self.name)


@dataclass(frozen=True)
class Exclusions:
    """Rows of the table that are not in the cohort."""

    total: int = 0
    by_hand: int = 0
    missing: tuple[tuple[str, int], ...] = ()  # a column's title and the rows it lacks, costliest first


@dataclass(frozen=True, eq=False)
class Cohort:
    """Complete rows only: every number is finite, and both outcomes occur."""

    variables: tuple[Variable, ...]
    columns: tuple[Values, ...]
    outcome: Outcome
    diseased: Flags
    rows: Indices  # each patient's row in the table, ascending
    exclusions: Exclusions

    def __len__(self) -> int:
        return len(self.diseased)

    @property
    def events(self) -> int:
        return int(self.diseased.sum())

    def take(self, patients: Indices) -> Self:
        columns = tuple(column[patients] for column in self.columns)
        return replace(self, columns=columns, diseased=self.diseased[patients], rows=self.rows[patients])
