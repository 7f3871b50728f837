"""The logit as one or two predictors vary and the others are held still."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Variable
from ..model.model import Model


def varying(variables: tuple[Variable, ...], held: Floats, changes: Mapping[int, Floats]) -> list[Values]:
    """Columns for patients who have the `held` values but for `changes`. A category takes its nearest level."""
    size = len(next(iter(changes.values())))
    columns = list(np.broadcast_to(np.asarray(held)[:, None], (len(held), size)))
    for position, values in changes.items():
        levels = len(variables[position].levels)
        columns[position] = np.clip(np.rint(values), 0, levels - 1) if levels else values
    return columns


class Surface:
    """Works on one predictor's terms at a time, so that the cost does not grow with the rest of the model."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.rows: list[list[int]] = [[] for _variable in model.variables]  # each predictor's terms in the design
        for row, term in enumerate(model.design.terms):
            for factor in term:
                self.rows[factor.variable].append(row)
        # A model with no training range has no cross terms, so any values serve.
        self.held = model.ranges.typical if model.ranges else np.zeros(len(model.variables))

    def curved_rows(self, position: int) -> list[int]:
        terms = self.model.design.terms
        return [row for row in self.rows[position] if any(f.variable == position and f.curved for f in terms[row])]

    def partners(self, position: int) -> list[int]:
        """The predictors that it interacts with."""
        terms = self.model.design.terms
        return sorted({factor.variable for row in self.rows[position] for factor in terms[row]} - {position})

    def terms(self, position: int, values: Floats, others: Mapping[int, float] | None = None) -> Floats:
        """Values by the predictor's `rows`. The other predictors are typical, but for those in `others`."""
        design, rows = self.model.design, [0, *self.rows[position]]
        own = replace(
            design,
            terms=tuple(design.terms[row] for row in rows),
            term_centre=design.term_centre[rows],
            term_scale=design.term_scale[rows],
        )
        changes = {position: values} | {at: np.full(len(values), value) for at, value in (others or {}).items()}
        return own.encode(varying(self.model.variables, self.held, changes))[1:].T

    def logits(self, position: int, values: Floats) -> Floats:
        """The predictor's share of the logit."""
        share: Floats = self.terms(position, values) @ self.model.theta[self.rows[position]]
        return share

    def contrasts(
        self, position: int, start: float, values: Floats, others: Mapping[int, float] | None = None
    ) -> Floats:
        """Values by all the design's terms: the change in each from `start`."""
        ends = self.terms(position, np.append(start, values), others)
        contrasts = np.zeros((len(values), len(self.model.theta)))
        contrasts[:, self.rows[position]] = ends[1:] - ends[0]
        return contrasts
