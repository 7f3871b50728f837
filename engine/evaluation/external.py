"""A frozen model on other patients, and the new models that can be made from it for them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.model import Adjustment, Model
from ..model.new_patients import ExternalCohort
from ..model.origin import Publication
from ..model.prediction import cautions, logit_limits, too_large
from ..model.track_record import TrackRecord
from ..model.trust import SOUND_INTERCEPT
from ..model.unranged import with_spans
from ..ranking import SURE, Ranking
from ..solvers.objective import logit, sigmoid
from ..solvers.recalibration import fit_line
from ..workflow.folds import clusters_of
from .performance import Assessment, assess

# The figures of a track record that no longer hold once every risk is shifted.
LEVEL_OF_RISK = ("brier", "intercept", "intercept_low", "intercept_high", "mean_shift")


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    model: Model
    cohort: Cohort
    logits: Floats
    assessment: Assessment
    out_of_range: int  # patients with a value that the model never saw

    @property
    def with_local_ranges(self) -> Model:
        """What every update starts from: an input that had no range takes these patients'."""
        return with_spans(self.model, self.cohort.spans) if isinstance(self.cohort, ExternalCohort) else self.model

    @property
    def may_be_training(self) -> bool:
        """A model keeps no rows, so the counts are all there is to go by."""
        origin, counts = self.model.origin, (len(self.cohort), self.cohort.events)
        if self.model.fitted and counts == self.model.fitted.with_validation_set:
            return True
        return not isinstance(origin, Publication) and counts == (origin.rows, origin.events)


def evaluate(model: Model, cohort: Cohort) -> ExternalValidation:
    model.require_converged()
    logits = logit_limits(model, cohort.columns)[0]
    if not np.isfinite(logits).all():
        raise Refusal(too_large())
    outside = np.zeros(len(cohort), dtype=bool)
    for finding, flags in cautions(model, cohort.columns):
        if finding.code == "out_of_range":
            outside |= flags
    assessment = assess(logits, cohort.diseased, model.cutoff, fitted_here=False, patients=clusters_of(cohort))
    return ExternalValidation(model, cohort, logits, assessment, int(outside.sum()))


def recalibrated(external: ExternalValidation) -> Model:
    """A new model with the intercept and slope that suit these patients. It has not been validated."""
    cohort = external.cohort
    if not external.assessment.performance.slope > 0:
        raise Refusal(
            _(
                "The model cannot be recalibrated on these patients: it ranks them backwards, "
                "or it separates them so completely that no slope can be estimated."
            )
        )
    line = fit_line(external.logits[None], cohort.diseased)
    return _on_line(external, line.theta[0], np.linalg.inv(line.hessian[0] * len(cohort)))


def with_new_intercept(external: ExternalValidation) -> Model:
    """A new model whose mean risk is these patients' prevalence. It has not been validated."""
    assessment = external.assessment
    if not (assessment.performance.auc >= 0.5 and np.isfinite(assessment.errors["intercept"])):
        raise Refusal(_("A new intercept cannot mend a model that ranks patients backwards or is certain of them all."))
    line = np.array([assessment.performance.intercept, 1])
    return _on_line(external, line, np.diag([assessment.errors["intercept"] ** 2, 0]))


def _on_line(external: ExternalValidation, line: Floats, uncertainty: Floats) -> Model:
    """The logit becomes a + b·logit. The line's uncertainty is added to the model's, which errs on the wide side.

    The cut-off is set by its own rule on these patients, so only a stated probability keeps its value.
    """
    model, cohort = external.with_local_ranges, external.cohort
    basis = np.column_stack([np.eye(len(model.theta))[0], model.theta])
    covariance = None if model.covariance is None else line[1] ** 2 * model.covariance + basis @ uncertainty @ basis.T
    adjustment = Adjustment("recalibrated", cohort.events / len(cohort), len(cohort))
    cutoff = float(model.cutoff_rule.learn(Ranking(line[0] + line[1] * external.logits[None], cohort.diseased))[0])
    return replace(_adjusted(model, basis @ line, cutoff, adjustment), covariance=covariance, track_record=None)


def prevalence_of(model: Model) -> float | None:
    """Among the patients that the model's risks are for. A published model does not say."""
    if model.adjustments:
        return model.adjustments[-1].prevalence
    origin = model.origin
    return None if isinstance(origin, Publication) or not origin.rows else origin.events / origin.rows


def at_prevalence(model: Model, prevalence: float, original: float | None = None) -> Model:
    """For a model from case-control data: the same ranking, with risks for a population of this prevalence.

    The cut-off moves with the risks, so that every call stays, unless it is a stated probability.
    `original` is the prevalence in the model's own study, for a model that does not know it.
    """
    current = prevalence_of(model)
    if current is not None and original is not None:
        raise Refusal(_("This model knows its own prevalence, so none can be given for it."))
    if (current := current or original) is None:
        raise Refusal(_("This model does not say what share of its own patients had the outcome. Give it with --from."))
    if not (0 < prevalence < 1 and 0 < current < 1):
        raise Refusal(_("The prevalence must be between 0 and 1, such as 0.05."))
    theta, shift = model.theta.copy(), logit(prevalence) - logit(current)
    theta[0] += shift
    stated = model.cutoff_rule.kind == "fixed"
    cutoff = model.cutoff if stated else float(np.clip(sigmoid(np.array(logit(model.cutoff) + shift)), SURE, 1 - SURE))
    record = model.track_record and _after_shift(model.track_record, same_calls=not stated)
    return replace(_adjusted(model, theta, cutoff, Adjustment("prevalence", prevalence)), track_record=record)


def _after_shift(record: TrackRecord, same_calls: bool) -> TrackRecord:
    outdated: dict[str, Any] = dict.fromkeys(LEVEL_OF_RISK)
    if not same_calls:
        outdated |= {"sensitivity": None, "specificity": None}
    # A curve that strayed though the risks were right on average has a shape that no shift mends.
    if abs(record.intercept or 0) > SOUND_INTERCEPT:
        outdated["curve_error"] = None
    return replace(record, **outdated)


def _adjusted(model: Model, theta: Floats, cutoff: float, adjustment: Adjustment) -> Model:
    return replace(model, theta=theta, cutoff=cutoff, adjustments=(*model.adjustments, adjustment))
