"""Cross-validation: each patient is scored by models, and called by cut-offs, that were learnt without them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint, subtask
from ..ranking import Ranking
from ..workflow.cutoff import CutoffRule
from ..workflow.folds import clusters_of
from .metrics import Measures, Sample, Scores, mean_over_models
from .performance import Assessment, assess
from .resampling import Batch, Resampler
from .roc import mean_and_error, placements
from .splits import Partitions, SingleSplit

MOST_STORED = 2**21  # held-out predictions; rounds beyond that are measured and let go


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions for the rows of a cohort. NaN marks a row that was not held out, or whose fold's fit failed."""

    splits: Partitions
    logits: Floats  # (rounds, rows), for as many of the first rounds as MOST_STORED allows
    cutoffs: Floats  # likewise
    placements: Floats  # per row: its DeLong placement within its fold, averaged over all the rounds
    assessment: Assessment  # figures are means over all the rounds; the ROC curve and groups are the first round's


def cross_validate(resampler: Resampler, splits: Partitions, rule: CutoffRule, widening: float = 1) -> HeldOut:
    """`widening` multiplies the standard errors of the AUC and the slope: see `auc_widening`."""
    cohort, tally = resampler.candidates, _Tally(resampler.candidates)
    step = max(MOST_STORED // len(cohort), 1)
    stored = None
    for start in range(0, splits.repeats, step):
        predictions = _predict(resampler, splits, rule, range(start, min(start + step, splits.repeats)))
        stored = predictions if stored is None else stored
        with subtask():
            for logits, cutoffs, placed in predictions.swapaxes(0, 1):
                tally.add(logits, cutoffs, placed)
    if stored is None or tally.first is None or not tally.times_placed.any():
        raise Refusal(_("Too few patients of each outcome were held out to validate this model."))
    with np.errstate(invalid="ignore"):
        placed = tally.placement_sums / tally.times_placed
    assessment = tally.first
    if not isinstance(splits, SingleSplit):
        # Pooling folds would rank one model's patients against another's, which biases a weak model's AUC down.
        auc, error = mean_and_error(placed, cohort.diseased, clusters_of(cohort))
        assessment = assessment.moved_to(mean_over_models(tally.rounds) | {"auc": np.array(auc)}, error, widening)
    return HeldOut(splits, stored[0].copy(), stored[1].copy(), placed, assessment)


def _predict(resampler: Resampler, splits: Partitions, rule: CutoffRule, rounds: range) -> Floats:
    """Held-out logits, cut-offs and placements, as (3, rounds, rows)."""
    diseased = resampler.candidates.diseased
    predictions = np.full((3, len(rounds), len(diseased)), np.nan)

    def cutoff(logits: Floats, training: Flags) -> float:
        if rule.needs_risks:
            return float(rule.learn(Ranking(logits[None, training], diseased[training]))[0])
        # The cohort's own prevalence: near a third, rounding alone would flip some folds to another cut-off.
        return rule.for_prevalence(float(diseased.mean()))

    def record(batch: Batch) -> None:
        for member, logits, weights in zip(batch.members, batch.logits, batch.weights, strict=True):
            held, row = np.flatnonzero(weights == 0), predictions[:, member // splits.folds - rounds.start]
            if len(held) and np.isfinite(logits[held]).all():
                row[0, held], row[1, held] = logits[held], cutoff(logits, weights > 0)
                row[2, held] = placements(logits[held], diseased[held])

    members = range(rounds.start * splits.folds, rounds.stop * splits.folds)
    list(
        resampler.run(
            splits.weights, members, splits.repeats * splits.folds, record, held_out_only=not rule.needs_risks
        )
    )
    return predictions


class _Tally:
    """What is kept of each round."""

    def __init__(self, cohort: Cohort) -> None:
        self._diseased: Flags = cohort.diseased
        self._patients: Indices | None = clusters_of(cohort)
        self.first: Assessment | None = None
        self.rounds: list[Measures] = []
        self.placement_sums, self.times_placed = np.zeros(len(cohort)), np.zeros(len(cohort), np.int16)

    def add(self, logits: Floats, cutoffs: Floats, placed: Floats) -> None:
        checkpoint()
        self.placement_sums += np.nan_to_num(placed)
        self.times_placed += ~np.isnan(placed)
        seen = ~np.isnan(logits)
        rows = slice(None) if seen.all() else seen  # a slice copies nothing
        logits, diseased, cutoffs = logits[rows], self._diseased[rows], cutoffs[rows]
        if diseased.all() or not diseased.any():
            return
        if self.first is None:
            self.first = assess(
                logits, diseased, cutoffs, False, None if self._patients is None else self._patients[rows]
            )
            self.rounds.append({name: value[None] for name, value in self.first.measures.items()})
        else:
            scores = Scores(logits[None], diseased, self.first.smoother)
            self.rounds.append(Sample(scores, scores.risks >= cutoffs).measures())
