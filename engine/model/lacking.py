"""Scoring a patient who lacks a value. resources/templates/gaps.js repeats this arithmetic."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, Values
from ..cohort.gaps import with_nan
from ..parallel import in_parallel
from ..workflow.draws import (
    DRAWS,
    LATTICE_STEP,
    SPARE_STEP,
    Block,
    blocks_of,
    lattice_values,
    logit_of_mean_risk,
    logits_of_draws,
    normal_scores,
    required,
    terms_of,
)
from .inference import Z
from .model import Model

TAIL = 2  # the third draw from each end stands at 2.5% and 97.5%
BANDS = 5  # into which a number's draws fall, for judging what measuring it would tell


def risks_with_gaps(model: Model, columns: Sequence[Values]) -> Floats:
    """Three rows of logits: of the probability and of its limits, for patients who each lack something.

    The probability is the mean over the draws. Each limit adds, in squares, the draws' reach on that side and the
    coefficients' own margin, so that the interval is for the risk that the model would give if nothing were missing.
    """
    joint, covariance, columns = required(model.joint), model.require_covariance(), _clues(model, columns)
    result = np.full((3, len(columns[0])), np.nan)

    def score(block: Block) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            terms = terms_of(model.design, lattice_values(joint, block, columns)).reshape(len(model.theta), -1)
            logits = np.sort((model.theta @ terms).reshape(-1, DRAWS))
            margin = Z**2 * np.einsum("ij,ij->j", covariance @ terms, terms).reshape(-1, DRAWS).mean(axis=1)
            centre = logit_of_mean_risk(logits)
            below, above = np.maximum([centre - logits[:, TAIL], logits[:, -1 - TAIL] - centre], 0)
            limits = np.array([centre, centre - np.sqrt(below**2 + margin), centre + np.sqrt(above**2 + margin)])
            result[:, block.rows] = np.where(np.isfinite(limits).all(axis=0), limits, np.nan)

    list(in_parallel(score, list(blocks_of(joint.margins, columns, DRAWS * len(model.theta)))))
    return result


def most_useful(model: Model, values: Sequence[float]) -> int:
    """The position of the missing predictor that accounts for most of the variation in this patient's logit."""
    joint, columns = required(model.joint), _clues(model, list(np.array(values, dtype=float)[:, None]))
    (block,) = blocks_of(joint.margins, columns, 1)
    draws = lattice_values(joint, block, columns)
    logits = logits_of_draws(model.design, model.theta, draws)[0]

    def left_over(position: int) -> float:
        """The logit's variance among draws that agree on this predictor."""
        drawn = draws[position, 0]
        below: Indices = (drawn[:, None] > drawn).sum(axis=1)
        groups = np.unique(below if joint.margins[position].discrete else below * BANDS // DRAWS, return_inverse=True)[
            1
        ]
        means = np.bincount(groups, logits) / np.bincount(groups)
        return float(((logits - means[groups]) ** 2).sum() / max(DRAWS - len(means), 1))

    missing = [position for position, column in enumerate(columns) if np.isnan(column[0])]
    return min([position for position in missing if position not in model.idle] or missing, key=left_over)


def for_calculator(model: Model) -> dict[str, Any] | None:
    """What gaps.js reads as `model.joint`."""
    if (joint := model.joint) is None or model.covariance is None:
        return None
    margins = [
        {"values": margin.values.tolist(), "width": margin.width}
        | (
            {"unscored": [part.tolist() for part in margin.unscored]}
            if margin.discrete
            else {"grid": margin.grid.tolist(), "scale": [part.tolist() for part in margin.scale]}
        )
        for margin in joint.margins
    ]
    return {
        "margins": margins,
        "mean": joint.mean.tolist(),
        "precision": joint.precision.tolist(),
        "normals": normal_scores(DRAWS).tolist(),
        "idle": sorted(model.idle),
        "latticeStep": LATTICE_STEP,
        "spareStep": SPARE_STEP,
        "tail": TAIL,
        "bands": BANDS,
    }


def _clues(model: Model, columns: Sequence[Values]) -> list[Values]:
    """The typical value that stands in for an idle variable must not be taken as a clue to the missing ones."""
    return [
        np.full(len(column), np.nan) if position in model.idle else with_nan(variable, column)
        for position, (variable, column) in enumerate(zip(model.variables, columns, strict=True))
    ]
