"""Risks and cautions from the values of a model's variables. `results` starts from what a user gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from .. import formatting
from ..arrays import Flags, Floats, Values, any_of
from ..cohort.cohort import Variable
from ..cohort.gaps import with_nan
from ..cohort.inputs import Span
from ..design.design import Design
from ..design.matrix import row_blocks
from ..errors import Refusal
from ..i18n import _
from ..parallel import in_parallel
from ..progress import checkpoint
from ..solvers.objective import sigmoid
from .derived import gaps_in
from .findings import Finding, doubts
from .inference import Z
from .lacking import risks_with_gaps
from .model import Model
from .origin import PointsScore
from .risk_groups import RiskGroup, group_positions

GRAVE = "doubtful_model"  # the code of the findings that are shown in red

Caution = tuple[Finding, Flags]  # and the patients that it applies to


@dataclass(frozen=True, eq=False)
class Risks:
    """`low` and `high` are NaN for a model that gives no intervals."""

    probability: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Prediction:
    probability: float
    low: float | None
    high: float | None
    cutoff: float
    findings: tuple[Finding, ...]
    points: int | None = None
    group: RiskGroup | None = None
    values: tuple[float, ...] = ()  # of the model's variables; NaN for one that is not available

    @property
    def positive(self) -> bool:
        return self.probability >= self.cutoff


def logits_of(design: Design, theta: Floats, columns: Sequence[Values]) -> Floats:
    return _logits_and_errors(design, theta, None, columns).ravel()


def logits_with_errors(model: Model, columns: Sequence[Values]) -> Floats:
    """Two rows: each patient's logit, and its standard error."""
    rows = _logits_and_errors(model.design, model.theta, model.covariance, columns)
    return rows if model.covariance is not None else np.vstack([rows, np.full_like(rows, np.nan)])


def logit_limits(model: Model, columns: Sequence[Values]) -> Floats:
    """Three rows: each patient's logit, and the ends of its interval. NaN where values are too large.

    A gap is NaN in a number and -1 in a category.
    """
    model.require_converged()
    logits, errors = logits_with_errors(model, columns)
    limits = np.array([logits, logits - Z * errors, logits + Z * errors])
    if (lacking := any_of(map(gaps_in, model.variables, columns, strict=True), len(logits))).any():
        limits[:, lacking] = risks_with_gaps(model, [each[lacking] for each in columns])
    limits[:, ~np.isfinite(limits[0])] = np.nan
    return limits


def risks(model: Model, columns: Sequence[Values]) -> Risks:
    return Risks(*map(sigmoid, logit_limits(model, columns)))


def total_points(score: PointsScore, levels: Sequence[Values]) -> Floats:
    """NaN for a patient who lacks an item."""
    items = zip(score.points, levels, strict=True)
    return np.asarray(sum(np.append(points, np.nan)[column.astype(int).clip(min=-1)] for points, column in items))


def predict(model: Model, values: Sequence[float]) -> Prediction:
    """One patient with a value for each of `model.variables`, however far out, as a nomogram gives them."""
    columns = list(np.array(values, dtype=float)[:, None])
    risk = risks(model, columns)
    if np.isnan(risk.probability[0]):
        raise Refusal(too_large())
    return prediction_for(model, columns, risk, [*cautions(model, columns), close_calls(model, risk)], 0)


def prediction_for(
    model: Model, columns: Sequence[Values], risk: Risks, notes: Sequence[Caution], row: int
) -> Prediction:
    probability, low, high = (float(each[row]) for each in (risk.probability, risk.low, risk.high))
    own = [column[row : row + 1] for column in columns]
    total = float(total_points(model.origin, own)[0]) if isinstance(model.origin, PointsScore) else np.nan
    groups = model.risk_groups
    return Prediction(
        probability,
        None if isnan(low) else low,
        None if isnan(high) else high,
        model.cutoff,
        tuple(finding for finding, flags in notes if flags[row]),
        None if isnan(total) else int(total),
        groups[group_positions(groups, risk.probability[row : row + 1])[0]] if groups else None,
        tuple(float(values[0]) for values in map(with_nan, model.variables, own, strict=True)),
    )


def cautions(model: Model, columns: Sequence[Values], outside: Sequence[Caution] | None = None) -> list[Caution]:
    """Each reason to doubt a prediction. `outside` stands in for the check of the variables' own ranges."""
    outside = list(_outside(model, columns)) if outside is None else outside
    unusual = np.zeros(len(columns[0]), dtype=bool)
    if model.ranges:
        ranges = model.ranges.ignoring(model.idle)
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in row_blocks(len(unusual), len(columns)):
                checkpoint()
                unusual[rows] = ranges.unusual([column[rows] for column in columns])
    for _finding, flags in outside:
        unusual &= ~flags
    everybody = np.ones(len(unusual), dtype=bool)
    return [
        *((doubt, everybody) for doubt in doubts(model)),
        *outside,
        (Finding("unusual_combination", unusual_combination()), unusual),
    ]


def close_calls(model: Model, risk: Risks) -> Caution:
    return Finding("close_call", close_call()), (risk.low < model.cutoff) & (model.cutoff <= risk.high)


def _outside(model: Model, columns: Sequence[Values]) -> Iterator[Caution]:
    for position, variable in enumerate(model.variables):
        if position not in model.idle and (span := model.span(position)):
            yield out_of_range(variable, span), span.outside(columns[position])


def span_text(variable: Variable, span: Span) -> str:
    low, high = formatting.number(span.low, 5), formatting.number(span.high, 5)
    if span.two_valued:
        return _("{first} or {second}").format(first=low, second=high)
    return f"{_('{low} to {high}').format(low=low, high=high)} {variable.unit}".strip()


def out_of_range(variable: Variable, span: Span) -> Finding:
    message = _("{name} is outside the training range ({span}). The result may be wrong.")
    if span.stated:
        message = _("{name} is outside the stated range ({span}). The result may be wrong.")
    return Finding("out_of_range", message.format(name=variable.title, span=span_text(variable, span)))


def unusual_combination() -> str:
    return _("Each value is within range, but this combination is unlike the training patients. Check the entries.")


def close_call() -> str:
    return _("This is a close call: the interval includes the cut-off.")


def too_large() -> str:
    return _("These values are too large to compute a probability from.")


def call(positive: bool) -> str:
    return _("Positive") if positive else _("Negative")


def disclaimer() -> str:
    return _("This estimate supports clinical judgement. It does not replace it.")


def _logits_and_errors(design: Design, theta: Floats, covariance: Floats | None, columns: Sequence[Values]) -> Floats:
    result = np.empty((1 if covariance is None else 2, len(columns[0])))

    def fill(rows: slice) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            block = design.encode([column[rows] for column in columns])
            part = result[:, rows]
            part[0] = theta @ block
            if covariance is not None:
                part[1] = np.sqrt(np.maximum(np.einsum("ij,ij->j", covariance @ block, block), 0))
                part[:, np.isinf(part).any(axis=0)] = np.nan

    list(in_parallel(fill, row_blocks(result.shape[1], len(theta))))
    return result
