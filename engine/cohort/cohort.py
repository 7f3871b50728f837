"""The patients and columns that a model is fitted to or judged on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Flags, Indices, Values
from ..formatting import listed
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
    formula: str = ""  # of a derived predictor, over raw columns
    aliases: tuple[tuple[str, str], ...] = ()  # other spellings and codes, each with the level that it stands for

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
        key, spellings = fold(text), [*((level, level) for level in self.levels), *self.aliases]
        return next((self.levels.index(level) for spelt, level in spellings if spelt and fold(spelt) == key), None)


@dataclass(frozen=True)
class Outcome:
    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    label: str = ""
    event_name: str = ""  # the user's words for having the outcome, such as "Death in hospital"

    @property
    def event(self) -> str:
        """What to call having the outcome, in every sentence and label."""
        if self.event_name:
            return self.event_name
        plain = {fold(value) for value in self.positive} <= {"1", "yes", "y", "true", "是", "有"}
        return self.title if plain else f"{self.title} = {listed(self.positive)}"

    @property
    def title(self) -> str:
        return self.label or title_of(self.name)


@dataclass(frozen=True)
class FlowStep:
    """One box of the flow chart of patients."""

    reason: str
    removed: int
    remaining: int


@dataclass(frozen=True)
class Exclusions:
    """Rows of the table that are not in the cohort."""

    total: int = 0
    by_hand: int = 0
    missing: tuple[tuple[str, int], ...] = ()  # a column's title and the rows it lacks, costliest first
    flow: tuple[FlowStep, ...] = ()  # the rules in order, then missing values; a model is not given it


@dataclass(frozen=True, eq=False)
class Cohort:
    """Both outcomes occur. A gap is NaN in a number and -1 in a category."""

    variables: tuple[Variable, ...]
    columns: tuple[Values, ...]
    outcome: Outcome
    diseased: Flags
    rows: Indices  # each one's row in the table, ascending
    exclusions: Exclusions
    patients: Indices | None = None  # who each row is, where `rows` does not tell
    clustered: bool = False  # some patients have several rows
    incomplete: Flags | None = None  # the rows with a gap, if there are any

    def __len__(self) -> int:
        return len(self.diseased)

    @property
    def events(self) -> int:
        return int(self.diseased.sum())

    @property
    def patient_ids(self) -> Indices:
        """The same number for every row of one patient, and for every copy of a row in a resample."""
        return self.rows if self.patients is None else self.patients

    @cached_property
    def patient_count(self) -> int:
        return len(np.unique(self.patient_ids)) if self.clustered else len(self)

    def positions(self, names: Collection[str]) -> list[int]:
        return [position for position, variable in enumerate(self.variables) if variable.name in names]

    def with_predictors(self, positions: Sequence[int]) -> Self:
        variables = tuple(self.variables[position] for position in positions)
        return replace(self, variables=variables, columns=tuple(self.columns[position] for position in positions))

    def take(self, places: Indices) -> Self:
        incomplete = None if self.incomplete is None else self.incomplete[places]
        return replace(
            self,
            columns=tuple(column[places] for column in self.columns),
            diseased=self.diseased[places],
            rows=self.rows[places],
            patients=None if self.patients is None else self.patients[places],
            incomplete=incomplete if incomplete is not None and incomplete.any() else None,
        )
