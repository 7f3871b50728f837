"""The model's risk and call for the patients of both sets, even while training is unfinished."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..cohort.sets import DEVELOPMENT, VALIDATION
from ..evaluation.confusion import Confusion
from ..model.prediction import logits_of
from ..parts import part
from ..solvers.objective import sigmoid
from ..table.export import Extra, write_table


@dataclass(frozen=True, eq=False)
class Scored:
    cohort: Cohort
    risks: Floats

    def confusion(self, cutoff: float) -> Confusion:
        return Confusion.count(self.risks >= cutoff, self.cohort.diseased)


@part(Analysis.early_fit)
def validation_set(analysis: Analysis) -> Scored | None:
    """None without a validation set, or if it has gaps, which only a finished model can score."""
    fit, held_out = analysis.early_fit, analysis.sets[1]
    if held_out is None:
        return None
    if held_out.incomplete is None:
        columns = held_out.with_predictors(fit.lessons.positions).columns
        return Scored(held_out, sigmoid(logits_of(fit.model.design, fit.model.theta, columns)))
    evaluated = analysis.on_validation_set if fit.model.training.converged else None
    return Scored(held_out, sigmoid(evaluated.logits)) if evaluated else None


def result_columns(analysis: Analysis) -> Extra:
    """Risk, call and set for each row of the table. They are empty for a row that was left out."""
    rows, cutoff, outcome = len(analysis.table), analysis.fit.model.cutoff, analysis.cohort.outcome
    risks, calls, sets = np.full(rows, np.nan), np.full(rows, "", dtype=object), np.full(rows, "", dtype=object)
    values = np.array(["/".join(outcome.negative), "/".join(outcome.positive)], dtype=object)
    for name, scored in (
        (DEVELOPMENT, Scored(analysis.cohort, analysis.risks)),
        (VALIDATION, validation_set.of(analysis)),
    ):
        if scored:
            risks[scored.cohort.rows], sets[scored.cohort.rows] = scored.risks, name
            calls[scored.cohort.rows] = values[(scored.risks >= cutoff).astype(int)]
    return {"Model risk": risks, "Model call": calls.tolist(), "Model set": sets.tolist()}


def export_table(analysis: Analysis, path: Path, with_results: bool) -> None:
    write_table(analysis.table, path, result_columns(analysis) if with_results else None)
