"""Which slice of the predictors the boundary plot shows, and where things lie in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Indices, Values
from engine.cohort.cohort import Cohort, Variable
from engine.cohort.gaps import with_nan
from engine.explain.contributions import value_text
from engine.explain.surface import varying
from engine.model.training_range import TrainingRange
from gui.plots.items import Range
from gui.session import View

MARGIN = 0.06


@dataclass(frozen=True, eq=False)
class Dots:
    """The patients of both sets who can be drawn: an imputed value is never shown as if it were measured."""

    xs: Floats
    ys: Floats
    diseased: Flags
    rows: Indices  # of the table
    tested: Flags  # in the validation set
    lacking: int  # patients with no value for one of the axes


@dataclass(frozen=True, eq=False)
class Frame:
    """With one predictor, `y` is None and the vertical axis is risk."""

    cohort: Cohort
    training_range: TrainingRange
    x: int
    y: int | None
    held: Floats
    held_out: Cohort | None = None

    @cached_property
    def dots(self) -> Dots:
        """Patients are spread a little along an axis that has only a few values, or they would hide one another."""
        random, sets = np.random.default_rng(0), [self.cohort, *filter(None, [self.held_out])]

        def spread(values: Values, width: float) -> Floats:
            return values + width * (random.random(len(values)) - 0.5) if width else values

        def along(position: int) -> Floats:
            return spread(np.concatenate([_measured(each, position) for each in sets]), 0.5 * self.step(position))

        diseased, rows = np.concatenate([each.diseased for each in sets]), np.concatenate([each.rows for each in sets])
        xs, ys = along(self.x), spread(diseased, 0.06) if self.y is None else along(self.y)
        known, tested = np.isfinite(xs + ys), np.arange(len(xs)) >= len(self.cohort)
        return Dots(xs[known], ys[known], diseased[known], rows[known], tested[known], int((~known).sum()))

    @cached_property
    def ranges(self) -> tuple[Range, Range]:
        return self._range(self.x), (-0.07, 1.07) if self.y is None else self._range(self.y)

    @property
    def others(self) -> list[int]:
        return [position for position in range(len(self.held)) if position not in (self.x, self.y)]

    @property
    def unlike_patients(self) -> bool:
        """Whether most patients, given the held values, would be unusual, as with a radius that belies its area."""
        if self.y is None or not self.others:
            return False
        sample = self.cohort.take(np.arange(0, len(self.cohort), len(self.cohort) // 500 + 1))
        xs, ys = _measured(sample, self.x), _measured(sample, self.y)
        known = np.isfinite(xs + ys)
        columns = self.columns(self.cohort.variables, xs[known], ys[known])
        return bool(known.any() and self.training_range.unusual(columns).mean() > 0.5)

    def step(self, position: int) -> float:
        """The distance between the values of a category or a two-valued number; 0 for a measurement."""
        if self.cohort.variables[position].levels:
            return 1
        return (
            float(self.training_range.high[position] - self.training_range.low[position])
            if self.training_range.two_valued[position]
            else 0
        )

    def ticks(self, position: int | None) -> list[tuple[float, str]] | None:
        if position is None or not self.step(position):
            return None
        variable = self.cohort.variables[position]
        values = range(len(variable.levels)) or (self.training_range.low[position], self.training_range.high[position])
        return [(value, value_text(variable, value)) for value in values]

    def snapped(self, position: int, values: Floats) -> Floats:
        """The nearest values that the predictor can take."""
        if not (step := self.step(position)):
            return values
        low, high = self.training_range.low[position], self.training_range.high[position]
        return np.asarray(np.clip(low + step * np.rint((values - low) / step), low, high))

    def columns(self, variables: Sequence[Variable], xs: Floats, ys: Floats) -> list[Values]:
        """For a model's `variables`, which may be fewer than the cohort's: patients at these points of the plot."""
        changes = {
            axis: self.snapped(axis, values) for axis, values in ((self.x, xs), (self.y, ys)) if axis is not None
        }
        names = [variable.name for variable in self.cohort.variables]
        by_name = dict(zip(names, varying(self.cohort.variables, self.held, changes), strict=True))
        return [by_name[variable.name] for variable in variables]

    def _range(self, position: int) -> Range:
        low, high = float(self.training_range.low[position]), float(self.training_range.high[position])
        if self.held_out and np.isfinite(tested := _measured(self.held_out, position)).any():
            low, high = min(low, float(np.nanmin(tested))), max(high, float(np.nanmax(tested)))
        margin = self.step(position) / 2 or MARGIN * (high - low) or max(1, abs(low) / 100)
        return low - margin, high + margin


def frame_of(
    cohort: Cohort,
    training_range: TrainingRange,
    view: View,
    strongest: Sequence[str] = (),
    held_out: Cohort | None = None,
) -> Frame:
    """By default the axes are the first two measurements of `strongest`, and the others are held at typical values."""
    variables = cohort.variables
    place = {variable.name: position for position, variable in enumerate(variables)}
    rank = {name: rank for rank, name in enumerate(strongest if len(variables) > 2 else ())}

    def preference(j: int) -> tuple[bool, bool, int]:
        is_category = bool(variables[j].levels or training_range.two_valued[j])
        return variables[j].name not in rank, is_category, rank.get(variables[j].name, 0)

    default = sorted(range(len(variables)), key=preference)
    x = place.get(view.x, next((j for j in default if j != place.get(view.y)), 0))
    y = next((j for j in (place.get(view.y), *default) if j is not None and j != x), None)
    held = training_range.typical.copy()
    for name, value in view.held.items():
        if name in place and is_given(variables[place[name]], value):
            held[place[name]] = value
    return Frame(cohort, training_range, x, y, held, held_out)


def is_given(variable: Variable, value: float) -> bool:
    return bool(value >= 0 if variable.levels else np.isfinite(value))


def _measured(cohort: Cohort, position: int) -> Floats:
    return with_nan(cohort.variables[position], cohort.columns[position])
