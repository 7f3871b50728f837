"""The model's risk and call for each row of the table."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.study.calls import Scored
from gui.table.marks import place_in


@dataclass(frozen=True)
class Score:
    risk: float
    call: str  # the outcome's value that is predicted
    wrong: bool


@dataclass(frozen=True, eq=False)
class Scores:
    cutoff: float
    development: Scored
    test: Scored | None = None

    @property
    def sets(self) -> list[Scored]:
        return [self.development, self.test] if self.test else [self.development]

    def of(self, row: int) -> Score | None:
        for scored in self.sets:
            cohort, risks = scored.cohort, scored.risks
            if (patient := place_in(cohort.rows, row)) is not None:
                positive = bool(risks[patient] >= self.cutoff)
                call = "/".join(cohort.outcome.positive if positive else cohort.outcome.negative)
                return Score(float(risks[patient]), call, positive != bool(cohort.diseased[patient]))
        return None

    def by_row(self, rows: int) -> Floats:
        """NaN where there is no risk."""
        key = np.full(rows, np.nan)
        for scored in self.sets:
            key[scored.cohort.rows] = scored.risks
        return key
