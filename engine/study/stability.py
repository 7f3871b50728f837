"""How far patients' risks and calls would move with another sample, and which patients pull hardest on the model."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats, Indices
from ..design.matrix import spread_sample
from ..evaluation.resampling import Batch, resampler_for
from ..evaluation.scheme import seconds_per_fit
from ..evaluation.splits import Bootstrap
from ..explain.readouts import Readout
from ..formatting import fixed, percent, risk, span
from ..i18n import _
from ..model.fitting import Fit
from ..model.trust import Grade
from ..parallel import sharing_threads
from ..parts import part
from ..progress import checkpoint
from ..ranking import Ranking
from ..solvers.objective import sigmoid

RESAMPLES, FEWEST_RESAMPLES = 200, 40
BUDGET = 30.0  # seconds, as `seconds_per_fit` reckons them
MOST_FOLLOWED = 20_000  # patients; a larger cohort is followed through an even sample
MOST_LISTED = 10
UNSETTLED = 0.2  # the share of resamples that must reverse a call for it to count as unsettled
STEADY_MOVE, TOLERABLE_MOVE = 0.03, 0.06


@dataclass(frozen=True)
class Influential:
    row: int  # of the table, from 0
    event: bool
    risk: float
    low: float  # the range of the middle 95% of the resamples' risks
    high: float
    reversed: float
    cooks_distance: float


@dataclass(frozen=True, eq=False)
class Stability:
    """The arrays are for the patients followed."""

    resamples: int  # that could be fitted
    cutoff: float
    rows: Indices  # of the table
    risks: Floats  # by the final model
    low: Floats
    high: Floats
    moves: Floats  # the mean absolute difference between a resample's risk and the final one
    reversed: Floats  # the share of resamples that give the other call
    influential: list[Influential]

    @property
    def unsettled_rows(self) -> Indices:
        return np.unique(self.rows[self.reversed >= UNSETTLED])


@part(Analysis.fit)
@sharing_threads()
def stability(analysis: Analysis) -> Stability:
    """The whole workflow, cut-off included, runs on bootstrap samples, and each model scores the cohort."""
    full, cohort = analysis.fit, analysis.cohort
    model, distances = full.model, cooks_distances(full)
    model.require_converged()
    firsts = np.unique(cohort.rows, return_index=True)[1]  # a table of counts repeats its rows
    strongest = firsts[np.argsort(-distances[firsts], kind="stable")[:MOST_LISTED]]
    followed = np.union1d(spread_sample(np.arange(len(cohort)), MOST_FOLLOWED), strongest)
    count = int(np.clip(BUDGET / seconds_per_fit(full), FEWEST_RESAMPLES, RESAMPLES))

    def measure(batch: Batch) -> tuple[Floats, Floats]:
        if model.cutoff_rule.needs_risks:
            cutoffs = model.cutoff_rule.learn(Ranking(batch.logits, cohort.diseased), batch.weights)
        else:
            cutoffs = np.full(len(batch.members), model.cutoff)
        return sigmoid(batch.logits[:, followed]), cutoffs

    batches = resampler_for(full).run(Bootstrap(cohort, count, model.recipe.seed).weights, range(count), count, measure)
    resampled, cutoffs = map(np.concatenate, zip(*batches, strict=True))
    risks, (low, high) = analysis.risks[followed], np.nanquantile(resampled, (0.025, 0.975), axis=0)
    flips = ((resampled >= cutoffs[:, None]) != (risks >= model.cutoff)).mean(axis=0)
    figures = np.array([risks, low, high, flips, distances[followed]]).T
    influential = [
        Influential(int(cohort.rows[place]), bool(cohort.diseased[place]), *figures[at].tolist())
        for place, at in zip(strongest, followed.searchsorted(strongest), strict=True)
    ]
    moves = np.nanmean(np.abs(resampled - risks), axis=0)
    return Stability(len(resampled), model.cutoff, cohort.rows[followed], risks, low, high, moves, flips, influential)


def cooks_distances(full: Fit) -> Floats:
    """Per row, on the terms that the model uses. With gaps, it is for the first imputed copy."""
    objective, theta = full.estimate.objective, full.model.theta
    matrix, active = objective.matrix, np.flatnonzero(np.append(1, theta[1:]))
    risks = sigmoid(matrix.times(theta))
    variances = np.maximum(risks * (1 - risks), 1e-300)
    information = np.diag(objective.ridge * (active > 0.0))
    for rows in matrix.blocks:
        checkpoint()
        terms = matrix.block(rows)[active]
        information = information + (terms * variances[rows]) @ terms.T
    inverse, leverages = np.linalg.pinv(information, hermitian=True), np.empty(len(risks))
    for rows in matrix.blocks:
        checkpoint()
        terms = matrix.block(rows)[active]
        leverages[rows] = variances[rows] * np.vecdot(terms.T, terms.T @ inverse)
    pearson_squared = (full.cohort.diseased - risks) ** 2 / variances
    return np.asarray(pearson_squared * leverages / (len(active) * np.maximum(1 - leverages, 1e-9) ** 2))


def conclusion(result: Stability) -> tuple[Grade, str, str]:
    """A grade, a heading and the evidence."""
    move = float(result.moves.mean())
    text = _(
        "Built again on {count:,} bootstrap samples, the model moves a patient's risk by {move} percentage points on "
        "average. For {share} of patients, at least one model in five gives the other call."
    ).format(count=result.resamples, move=fixed(100 * move, 1), share=percent((result.reversed >= UNSETTLED).mean(), 0))
    if move <= STEADY_MOVE:
        return "good", _("Risks are steady"), text
    if move <= TOLERABLE_MOVE:
        return "caution", _("Risks depend somewhat on the sample"), text
    return "poor", _("Risks depend much on the sample"), text


def influence_table(result: Stability) -> Readout:
    rows = tuple(
        (
            f"{each.row + 1}",
            _("Yes") if each.event else _("No"),
            risk(each.risk),
            span(each.low, each.high, risk),
            percent(each.reversed, 0),
            fixed(each.cooks_distance),
        )
        for each in result.influential
    )
    header = (_("Row"), _("Outcome"), _("Risk"), _("In 95% of resamples"), _("Call reversed"), _("Cook's distance"))
    note = _("These patients pull hardest on the coefficients. Check their entries; influence is no reason to exclude.")
    return Readout(_("The most influential patients"), header, rows, note, labels=2)


def stability_record(result: Stability) -> dict[str, Any]:
    return {
        "resamples": result.resamples,
        "mean_move": float(result.moves.mean()),
        "unsettled": float((result.reversed >= UNSETTLED).mean()),
        "influential": [asdict(each) | {"row": each.row + 1} for each in result.influential],
    }
