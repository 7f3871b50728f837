"""Scoring patients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import formatting
from ..arrays import Flags, Floats, Values
from ..design.design import Design
from ..design.matrix import row_blocks
from ..errors import Refusal
from ..i18n import _
from ..parallel import in_parallel
from ..progress import checkpoint
from ..solvers.objective import sigmoid
from .findings import Finding, doubts
from .inference import Z
from .model import Model


@dataclass(frozen=True, eq=False)
class Risks:
    probability: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Prediction:
    probability: float
    low: float
    high: float
    cutoff: float
    findings: tuple[Finding, ...]

    @property
    def positive(self) -> bool:
        return self.probability >= self.cutoff


def logits_of(design: Design, theta: Floats, columns: Sequence[Values]) -> Floats:
    return _logits_and_errors(design, theta, None, columns).ravel()


def logits_with_errors(model: Model, columns: Sequence[Values]) -> Floats:
    """Two rows: each patient's logit, and its standard error."""
    return _logits_and_errors(model.design, model.theta, model.covariance, columns)


def risks(model: Model, columns: Sequence[Values]) -> Risks:
    """NaN for a patient whose values are too large to compute with."""
    model.require_converged()
    logits, errors = logits_with_errors(model, columns)
    return Risks(sigmoid(logits), sigmoid(logits - Z * errors), sigmoid(logits + Z * errors))


def predict(model: Model, values: Sequence[float]) -> Prediction:
    """One patient, with values as `tables.typed.parse_value` gives them."""
    columns = np.array(values, dtype=float)[:, None]
    risk = risks(model, list(columns))
    if np.isnan(risk.probability[0]):
        raise Refusal(too_large())
    findings = tuple(finding for finding, flags in cautions(model, list(columns)) if flags[0])
    return Prediction(float(risk.probability[0]), float(risk.low[0]), float(risk.high[0]), model.cutoff, findings)


def cautions(model: Model, columns: Sequence[Values]) -> list[tuple[Finding, Flags]]:
    """Each reason to doubt a prediction, with the patients it applies to."""
    found = [
        (
            Finding("out_of_range", out_of_range(model, position)),
            model.training_range.outside(position, columns[position]),
        )
        for position, variable in enumerate(model.variables)
        if not variable.levels
    ]
    unusual = np.zeros(len(columns[0]), dtype=bool)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(len(unusual), len(columns)):
            checkpoint()
            unusual[rows] = model.training_range.unusual([column[rows] for column in columns])
    for _finding, outside in found:
        unusual &= ~outside
    everybody = np.ones(len(unusual), dtype=bool)
    return [
        *((doubt, everybody) for doubt in doubts(model)),
        *found,
        (Finding("unusual_combination", unusual_combination()), unusual),
    ]


def out_of_range(model: Model, position: int) -> str:
    training_range = model.training_range
    if training_range.two_valued[position]:
        message = _("{name} was always {low} or {high} in the training data. The result may be wrong.")
    else:
        message = _("{name} is outside the training range ({low} to {high}). The result may be wrong.")
    low, high = (formatting.number(float(edge[position]), 5) for edge in (training_range.low, training_range.high))
    return message.format(name=model.variables[position].title, low=low, high=high)


def unusual_combination() -> str:
    return _("Each value is within range, but this combination is unlike the training patients. Check the entries.")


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
