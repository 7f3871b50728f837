"""A frozen model on other patients, and the new models that can be made from it for them."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.model import Adjustment, Model
from ..model.prediction import cautions, too_large
from ..solvers.objective import logit
from ..solvers.recalibration import fit_line
from ..workflow.cutoff import CutoffRule
from ..workflow.draws import logits_despite_gaps
from ..workflow.folds import clusters_of
from .performance import Assessment, assess


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    model: Model
    cohort: Cohort
    logits: Floats
    assessment: Assessment
    out_of_range: int  # patients with a value that the model never saw


def evaluate(model: Model, cohort: Cohort) -> ExternalValidation:
    model.require_converged()
    with np.errstate(over="ignore", invalid="ignore"):
        logits = logits_despite_gaps(model.design, model.theta, model.joint, cohort.columns)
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
    model, cohort = external.model, external.cohort
    if not external.assessment.performance.slope > 0:
        raise Refusal(
            _(
                "The model cannot be recalibrated on these patients: it ranks them backwards, "
                "or it separates them so completely that no slope can be estimated."
            )
        )
    line = fit_line(external.logits[None], cohort.diseased)
    basis = np.column_stack([np.eye(len(model.theta))[0], model.theta])
    # The line's uncertainty is added to the model's own, which errs on the wide side.
    added = basis @ np.linalg.inv(line.hessian[0] * len(cohort)) @ basis.T
    adjustment = Adjustment("recalibrated", cohort.events / len(cohort), len(cohort))
    return replace(
        _adjusted(model, basis @ line.theta[0], adjustment),
        covariance=None if model.covariance is None else line.theta[0, 1] ** 2 * model.covariance + added,
        track_record=None,
    )


def at_prevalence(model: Model, prevalence: float) -> Model:
    """For a model from case-control data: the same ranking, with risks for a population of this prevalence."""
    if not 0 < prevalence < 1:
        raise Refusal(_("The prevalence must be between 0 and 1, such as 0.05."))
    current = model.adjustments[-1].prevalence if model.adjustments else model.training.events / model.training.rows
    theta = model.theta.copy()
    theta[0] += logit(prevalence) - logit(current)
    record = model.track_record and replace(model.track_record, brier=None, sensitivity=None, specificity=None)
    return replace(_adjusted(model, theta, Adjustment("prevalence", prevalence)), track_record=record)


def _adjusted(model: Model, theta: Floats, adjustment: Adjustment) -> Model:
    """The cut-off keeps its value, which is now simply a stated probability."""
    rule = CutoffRule("fixed", model.cutoff)
    return replace(model, theta=theta, cutoff_rule=rule, adjustments=(*model.adjustments, adjustment))
