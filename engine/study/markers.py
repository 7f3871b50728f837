"""Single markers, each against the model on the same patients."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats, Values
from ..cohort.cohort import Cohort, Variable
from ..cohort.gaps import gaps_of
from ..evaluation.roc import AucDifference, RocCurve, auc_difference, mean_and_error, placements, roc_curve
from ..evaluation.validation import validate
from ..model.inference import Z
from ..parts import part
from ..progress import checkpoint, subtask
from ..ranking import Ranking
from ..workflow.folds import clusters_of
from .observed import chosen_columns, observed

Estimate = tuple[float, float, float]  # a value and its limits
UNTESTED = AucDifference(math.nan, math.nan, math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Marker:
    """Its figures are NaN if it never varies, or was measured in one outcome only."""

    variable: Variable
    rows: int  # that have it
    direction: Literal["higher", "lower"] | None = None  # of the values that go with the outcome; None for a category
    cutoff: float = math.nan  # midway between two values that occur
    digits: int = 4  # of the cut-off that keep it between those two
    positive_levels: tuple[str, ...] = ()  # a category's cut-off
    auc: Estimate = (math.nan, math.nan, math.nan)
    sensitivity: float = math.nan
    specificity: float = math.nan
    roc: RocCurve | None = None
    against_model: AucDifference = UNTESTED  # the model's AUC minus its own

    @property
    def youden(self) -> float:
        return self.sensitivity + self.specificity - 1


@dataclass(frozen=True, eq=False)
class Markers:
    markers: tuple[Marker, ...]
    rows: int
    on_validation_set: bool
    model_auc: Estimate
    model_roc: RocCurve


@dataclass(frozen=True, eq=False)
class _HeldOut:
    """The model's predictions for patients that it did not learn from."""

    logits: Floats  # (rounds, rows)
    placed: Floats

    def placements(self, rows: Flags, diseased: Flags) -> Floats:
        """Among `rows` alone."""
        if rows.all():
            return self.placed
        logits = self.logits[:, rows]
        placed = np.full(logits.shape, np.nan)
        for round_, scored in enumerate(~np.isnan(logits)):
            placed[round_, scored] = placements(logits[round_, scored], diseased[rows][scored])
        return np.asarray(np.ma.masked_invalid(placed).mean(axis=0).filled(np.nan))


@part(Analysis.first_validation, "markers")
def markers(analysis: Analysis) -> Markers:
    """Directions and cut-offs are learnt from the development set, and judged on the validation set if there is one."""
    table, positions = analysis.table, chosen_columns(analysis.table, analysis.spec.markers)
    validation_set = analysis.sets[1]
    # Both sets are read at once, so that a category has the same levels in each.
    everyone = observed(table, positions, analysis.everyone)
    held = np.isin(everyone.rows, validation_set.rows) if validation_set else None
    learning = everyone if held is None else everyone.take(np.flatnonzero(~held))
    judged = everyone if held is None else everyone.take(np.flatnonzero(held))
    if external := analysis.on_validation_set:
        model = _HeldOut(external.logits[None], placements(external.logits, judged.diseased))
        assessment = external.assessment
    else:
        validation = analysis.first_validation[1]
        if validation.predictions is None:  # the bootstrap holds nobody out
            validation = validate(analysis.fit)
        assert validation.predictions
        model = _HeldOut(validation.predictions.logits, validation.predictions.placements)
        assessment = validation.resampled
    results = []
    for position in range(len(positions)):
        checkpoint(position / len(positions))
        with subtask():
            results.append(_marker(position, learning, judged, model))
    own = assessment.performance
    return Markers(tuple(results), len(judged), held is not None, (own.auc, own.auc_low, own.auc_high), assessment.roc)


def _marker(position: int, learning: Cohort, judged: Cohort, model: _HeldOut) -> Marker:
    variable, known, rows = (
        judged.variables[position],
        *(~gaps_of(each.columns[position]) for each in (learning, judged)),
    )
    values, outcomes, diseased = learning.columns[position][known], learning.diseased[known], judged.diseased[rows]
    marker = Marker(variable, int(rows.sum()))
    if any(len(np.unique(each)) < 2 for each in (values, outcomes, diseased)):
        return marker
    if variable.levels:
        rates = _event_rates(values, outcomes, len(variable.levels))
        threshold, scores = _youden(rates[values], outcomes), rates[judged.columns[position][rows]]
        marker = replace(marker, positive_levels=tuple(np.array(variable.levels)[rates > threshold].tolist()))
    else:
        sign = 1 if placements(_ranks(values), outcomes)[outcomes].mean() >= 0.5 else -1
        threshold, scores = _youden(sign * values, outcomes), sign * judged.columns[position][rows]
        cutoff, room = sign * threshold, np.abs(sign * values - threshold).min()
        digits = next((digits for digits in range(4, 17) if abs(float(f"{cutoff:.{digits}g}") - cutoff) < room / 2), 17)
        marker = replace(marker, direction="higher" if sign > 0 else "lower", cutoff=cutoff, digits=digits)
    ranks, clusters = _ranks(scores), clusters_of(judged)
    placed, patients = placements(ranks, diseased), None if clusters is None else clusters[rows]
    auc, error = mean_and_error(placed, diseased, patients)
    limits = (max(auc - Z * error, 0), min(auc + Z * error, 1)) if error > 1e-12 else (math.nan, math.nan)
    return replace(
        marker,
        auc=(auc, *limits),
        sensitivity=float(np.mean(scores[diseased] > threshold)),
        specificity=float(np.mean(scores[~diseased] <= threshold)),
        roc=roc_curve(Ranking(ranks[None], diseased)),
        against_model=auc_difference(model.placements(rows, judged.diseased) - placed, diseased, patients),
    )


def _ranks(values: Floats) -> Floats:
    """From 0 to 1. A `Ranking` takes values within 10⁻¹² for ties, which would not suit every unit."""
    return np.unique(values, return_inverse=True)[1] / len(values)


def _event_rates(codes: Values, diseased: Flags, levels: int) -> Floats:
    """A category has no order but this. A level that nobody has takes everyone's rate."""
    sizes = np.bincount(codes, minlength=levels)
    return np.where(sizes, np.bincount(codes, diseased, levels) / np.maximum(sizes, 1), diseased.mean())


def _youden(scores: Floats, diseased: Flags) -> float:
    """The threshold with the largest sensitivity plus specificity; of several, the most sensitive."""
    values, codes = np.unique(scores, return_inverse=True)
    if len(values) == 1:  # a category whose levels all have one event rate, as after matching
        return float(values[0])
    cases, controls = (np.bincount(codes[group], minlength=len(values)).cumsum() for group in (diseased, ~diseased))
    best = int((controls * cases[-1] - cases * controls[-1])[:-1].argmax())
    return float(values[best] + values[best + 1]) / 2


def marker_records(result: Markers) -> list[dict[str, Any]]:
    return [
        {
            "name": marker.variable.name,
            "rows": marker.rows,
            "direction": marker.direction,
            **auc_record(marker.auc),
            "cutoff": marker.cutoff,
            "positive_levels": list(marker.positive_levels),
            "sensitivity": marker.sensitivity,
            "specificity": marker.specificity,
            "youden": marker.youden,
            **vars(marker.against_model),
        }
        for marker in result.markers
    ]


def auc_record(auc: Estimate) -> dict[str, float]:
    return dict(zip(("auc", "auc_low", "auc_high"), auc, strict=True))
