"""Table 1: the chosen columns by outcome, or by set."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..cohort.cohort import Cohort, Variable
from ..cohort.sets import in_validation_set
from ..cohort.summary import summarise
from ..explain.cohort_readout import Baseline, Grouping
from ..parts import Part, part
from .observed import chosen_columns, eligible, observed


@part(Analysis.everyone, "described")
def _described(analysis: Analysis) -> Cohort:
    table, outcome = analysis.table, analysis.everyone.outcome
    return observed(table, chosen_columns(table, analysis.spec.described), replace(eligible(table), outcome=outcome))


@part(_described)
def by_outcome(analysis: Analysis) -> Baseline:
    """Of both sets together."""
    cohort = _described.of(analysis)
    return Baseline("outcome", summarise(cohort, cohort.diseased), cohort.outcome, len(analysis.everyone))


@part(_described, Analysis.sets)
def by_set(analysis: Analysis) -> Baseline | None:
    """With the outcome as its first line. None without a validation set."""
    if not analysis.sets[1]:
        return None
    cohort = _described.of(analysis)
    variables, columns = (Variable(cohort.outcome.name), *cohort.variables), (1.0 * cohort.diseased, *cohort.columns)
    held = in_validation_set(analysis.table, analysis.spec.holdout)[cohort.rows]
    summary = summarise(replace(cohort, variables=variables, columns=columns), held)
    return Baseline("set", summary, cohort.outcome, len(analysis.everyone))


@part(_described, Analysis.sets)
def development_by_outcome(analysis: Analysis) -> Baseline | None:
    """None without a validation set."""
    if not analysis.sets[1]:
        return None
    cohort = _described.of(analysis)
    cohort = cohort.take(np.flatnonzero(~in_validation_set(analysis.table, analysis.spec.holdout)[cohort.rows]))
    return Baseline("development", summarise(cohort, cohort.diseased), cohort.outcome, len(analysis.cohort))


BASELINES: dict[Grouping, Part[Any]] = {"outcome": by_outcome, "set": by_set, "development": development_by_outcome}


def baselines(analysis: Analysis) -> list[Baseline]:
    """Each grouping that applies."""
    return [baseline for grouping in BASELINES.values() if (baseline := grouping.of(analysis))]
