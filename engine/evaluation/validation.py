"""What a model's performance would be on new patients: by resampling, and on a validation set if there is one."""

import math
from dataclasses import dataclass

import numpy as np

from ..design.matrix import spread_sample
from ..i18n import _
from ..model.fitting import Fit
from ..model.model import Model
from ..model.track_record import SchemeKind
from ..model.trust import strength_of
from ..parallel import sharing_threads
from ..progress import subtask
from ..solvers.objective import sigmoid
from ..workflow.folds import clusters_of
from .curvature import Curve, curved_effects
from .external import ExternalValidation
from .held_out import HeldOut, cross_validate
from .optimism import correct_for_optimism
from .performance import Assessment, Performance, assess
from .resampling import Resampler, resampler_for
from .scheme import Scheme, scheme_for
from .splits import Bootstrap

MOST_FOR_RISK_ERROR = 2000


@dataclass(frozen=True, eq=False)
class Validation:
    scheme: Scheme
    training: Assessment  # of the model on the patients it was fitted to
    resampled: Assessment  # of held-out predictions, or corrected for optimism
    on_set: Assessment | None  # of the model on the validation set
    predictions: HeldOut | None  # the bootstrap has none
    resampler: Resampler  # with every resample's model
    curved: list[Curve]
    risk_error: float  # the mean change in risk when each patient's logit moves by its standard error

    @property
    def best_evidence(self) -> Assessment:
        """What the verdict, the track record and every "validated" figure rest on."""
        return self.on_set or self.resampled

    @property
    def kind(self) -> SchemeKind:
        """Where `best_evidence` comes from."""
        return "holdout" if self.on_set else self.scheme.kind

    @property
    def held_out(self) -> Assessment | None:
        """`best_evidence`, if it is of patients who were left out of the fit."""
        return None if self.kind == "bootstrap" else self.best_evidence

    @property
    def curves(self) -> dict[str, Assessment]:
        """What a plot shows, by label: `best_evidence` first, then the patients that the model learnt from."""
        if self.on_set:
            return {_("Validation set"): self.on_set, _("Development set"): self.training}
        names = {"bootstrap": _("Optimism-corrected"), "folds": _("Cross-validated"), "holdout": _("Held out")}
        return {names[self.kind]: self.resampled, _("Apparent"): self.training}

    @property
    def apparent(self) -> Performance:
        return self.training.performance

    @property
    def internal(self) -> Performance:
        return self.resampled.performance

    @property
    def validated(self) -> Performance:
        return self.best_evidence.performance

    @property
    def resamples(self) -> int:
        return self.scheme.fits

    @property
    def failed(self) -> int:
        return self.resamples - self.resampler.fitted

    @property
    def inclusion(self) -> dict[str, float]:
        return self.resampler.inclusion()


@sharing_threads()
def validate(
    full: Fit,
    scheme: Scheme | None = None,
    earlier: Validation | None = None,
    on_set: ExternalValidation | None = None,
) -> Validation:
    """`earlier` saves refitting. It is of the same fit, by this scheme at another cut-off or by its `first_part`."""
    model, cohort = full.model, full.cohort
    model.require_converged()
    scheme = scheme_for(full, scheme)
    splits, widening = scheme.splits(cohort), auc_widening(model)
    with subtask():
        training = assess(full.logits(), cohort.diseased, model.cutoff, True, clusters_of(cohort))
        resampler = earlier.resampler if earlier and earlier.scheme.kind == scheme.kind else resampler_for(full)
        curved, risk_error = (
            (earlier.curved, earlier.risk_error) if earlier else (curved_effects(full), _risk_error(full))
        )
    if isinstance(splits, Bootstrap):
        predictions, resampled = None, correct_for_optimism(resampler, splits, model.cutoff_rule, training, widening)
    else:
        predictions = cross_validate(resampler, splits, model.cutoff_rule, widening)
        resampled = predictions.assessment
    in_set = on_set.assessment if on_set else None
    return Validation(scheme, training, resampled, in_set, predictions, resampler, curved, risk_error)


def auc_widening(model: Model) -> float:
    """DeLong's error takes a model as given. Folds share patients, which up to doubles a weak model's variance."""
    fit = strength_of(model)
    return math.sqrt(1 + min(1, 2 * fit.freedom / fit.chi_square))


def _risk_error(full: Fit) -> float:
    matrix, covariance = full.estimate.objective.matrix, full.model.covariance
    assert covariance is not None
    terms = matrix.at(spread_sample(np.arange(matrix.rows), MOST_FOR_RISK_ERROR))
    logits, errors = full.model.theta @ terms, np.sqrt(np.vecdot(terms.T, terms.T @ covariance).clip(0))
    return float((sigmoid(logits + errors) - sigmoid(logits - errors)).mean() / 2)
