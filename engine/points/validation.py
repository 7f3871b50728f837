"""How a card does on new patients, and what it loses against the model that it came from."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..cohort.cohort import Cohort
from ..evaluation.held_out import cross_validate
from ..evaluation.optimism import correct_for_optimism
from ..evaluation.performance import Assessment, assess
from ..evaluation.resampling import Resampler
from ..evaluation.roc import AucDifference, auc_difference, paired_delong
from ..evaluation.splits import Bootstrap
from ..evaluation.validation import Validation, auc_widening
from ..model.fitting import Fit
from ..model.model import Model
from ..parallel import sharing_threads
from ..progress import subtask
from ..workflow.folds import clusters_of
from .card import Card


@dataclass(frozen=True, eq=False)
class Trial:
    """The card and the full model on the same patients."""

    card: Assessment
    full: Assessment
    change: AucDifference  # the card's AUC minus the model's; the bootstrap gives it no interval
    logits: Floats  # the card's: held out in the first round, or apparent under the bootstrap
    diseased: Flags


@dataclass(frozen=True, eq=False)
class CardValidation:
    of_model: Validation
    apparent: Assessment
    internal: Trial
    on_set: Trial | None

    @property
    def best(self) -> Trial:
        return self.on_set or self.internal


@sharing_threads()
def validate_card(card: Card, model: Model, full: Fit, of_model: Validation, resampler: Resampler) -> CardValidation:
    """On the resamples of `of_model`. `model` is the card's, and `resampler` runs a `CardProcedure`."""
    cohort, rule, widening = full.candidates, model.cutoff_rule, auc_widening(full.model)
    splits, patients, logits = of_model.scheme.splits(full.cohort), clusters_of(cohort), card.logits(cohort)
    with subtask():
        apparent = assess(logits, cohort.diseased, model.cutoff, True, patients)
    if isinstance(splits, Bootstrap):
        resampled = correct_for_optimism(resampler, splits, rule, apparent, widening)
        change = AucDifference(resampled.performance.auc - of_model.internal.auc, math.nan, math.nan, math.nan)
    else:
        assert of_model.predictions
        held_out = cross_validate(resampler, splits, rule, widening)
        resampled, logits = held_out.assessment, held_out.logits[0]
        change = auc_difference(held_out.placements - of_model.predictions.placements, cohort.diseased, patients)
    scored = ~np.isnan(logits)
    internal = Trial(resampled, of_model.resampled, change, logits[scored], cohort.diseased[scored])
    return CardValidation(of_model, apparent, internal, None)


def trial_on(cohort: Cohort, card: Card, cutoff: float, full: Assessment, full_logits: Floats) -> Trial:
    """On a validation set, with every candidate predictor."""
    logits, patients = card.logits(cohort), clusters_of(cohort)
    change = paired_delong(full_logits, logits, cohort.diseased, patients)
    return Trial(assess(logits, cohort.diseased, cutoff, False, patients), full, change, logits, cohort.diseased)
