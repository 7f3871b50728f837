"""What a user must be told about a fit."""

from dataclasses import dataclass

from .. import formatting
from ..cohort.cohort import Exclusions
from ..formatting import listed
from ..i18n import _, ngettext
from ..table.names import sentences
from .model import Adjustment, Model, Separation
from .trust import judge

MOST_NAMED = 8


@dataclass(frozen=True)
class Finding:
    code: str
    message: str


def fit_findings(model: Model) -> list[Finding]:
    adjusted = [Finding("adjusted", _adjusted(adjustment)) for adjustment in model.adjustments]
    return _training_findings(model) + adjusted if model.fitted else adjusted


def _training_findings(model: Model) -> list[Finding]:
    training = model.training
    findings = [] if training.converged else [Finding("not_converged", _not_converged(model))]
    if training.separation:
        findings.append(Finding("separation", _separation(training.separation)))
    if training.several_peaks:
        message = _(
            "Quite different coefficients fit these patients about as well, so odds ratios get no intervals or "
            "p-values, and risks may be unreliable. Choose fewer predictors, or a ridge penalty."
        )
        findings.append(Finding("several_peaks", message))
    if any(profile and profile.low is None and profile.high is None for profile in training.profiles):
        message = _("The patients say so little about some odds ratios that no intervals can be given for them.")
        findings.append(Finding("several_peaks", message))
    if training.constant:
        message = _("Set aside because every patient has the same value: {names}.")
        findings.append(Finding("constant", message.format(names=some_of(training.constant))))
    if training.collinear:
        message = _("Set aside because the other predictors determine them exactly: {names}.")
        findings.append(Finding("collinear", message.format(names=some_of(training.collinear))))
    if training.method == "lasso" and not model.theta[1:].any():
        message = _("The lasso removed every predictor, so this model gives all patients the same risk.")
        findings.append(Finding("empty_model", message))
    if training.patients < training.rows:
        message = _(
            "The {rows:,} rows are of {patients:,} patients. Standard errors allow for that, "
            "and validation keeps each patient's rows together."
        )
        findings.append(Finding("repeated_patients", message.format(rows=training.rows, patients=training.patients)))
    return findings + exclusion_findings(training.exclusions)


def doubts(model: Model) -> list[Finding]:
    """The verdict's warnings, the gravest first. They stand beside every patient's result.

    `doubtful_model` is a fault, `uncertain_model` a weakness; `not_validated` and `untested` say that nobody looked.
    """
    judgements = sorted(judge(model), key=lambda judgement: judgement.grade != "poor")
    findings = [
        Finding("doubtful_model" if judgement.grade == "poor" else "uncertain_model", judgement.warning)
        for judgement in judgements
        if judgement.warning
    ]
    if model.track_record is None and model.fitted is None:
        message = _("This model has not been tested on patients here. Its risks may not suit them.")
        findings.append(Finding("untested", message))
    elif model.track_record is None:
        message = _("This model has not been validated, so nobody knows how well it does on new patients.")
        findings.append(Finding("not_validated", message))
    return findings


def exclusion_findings(exclusions: Exclusions) -> list[Finding]:
    if not exclusions.total:
        return []
    total = exclusions.total
    parts = [ngettext("{count:,} row was left out.", "{count:,} rows were left out.", total).format(count=total)]
    if exclusions.missing:
        counts = tuple(f"{name} ({count:,})" for name, count in exclusions.missing)
        parts.append(_("Missing values, most first: {columns}.").format(columns=some_of(counts)))
    if exclusions.by_hand:
        parts.append(_("Excluded by hand: {count:,}.").format(count=exclusions.by_hand))
    return [Finding("rows_excluded", sentences(*parts))]


def convergence(model: Model) -> str:
    """Whether training converged, in a few words."""
    steps = model.training.iterations
    if model.training.converged:
        return ngettext("Converged in {count:,} step", "Converged in {count:,} steps", steps).format(count=steps)
    return ngettext("Not converged after {count:,} step", "Not converged after {count:,} steps", steps).format(
        count=steps
    )


def some_of(names: tuple[str, ...]) -> str:
    if len(names) <= MOST_NAMED:
        return listed(names)
    return _("{names} and {count:,} more").format(names=listed(names[:MOST_NAMED]), count=len(names) - MOST_NAMED)


def _not_converged(model: Model) -> str:
    training, target = model.training, model.recipe.stop_below
    if training.safe_alpha:
        return _(
            "The step size α is too large: it overshoots, and the cost goes up instead of down. "
            "A step of {alpha} or less is safe."
        ).format(alpha=formatting.number(0.99 * training.safe_alpha, 3))
    if training.ending == "unreachable":
        return _("No fit reaches the target cost: even the best one costs more. Raise the target, or add terms.")
    if training.ending == "too slow":
        return _("At this pace the target cost is out of reach. Raise the step size α, or standardise the predictors.")
    if target and training.cost < target:
        return _(
            "Training stopped at the target cost, before the best fit was reached. The coefficients are not final."
        )
    return _("Training stopped before the best fit was reached. The coefficients are not final.")


def _separation(separation: Separation) -> str:
    if separation.kind == "complete":
        kind = _("Complete separation: the predictors together tell every patient's outcome exactly.")
    else:
        kind = _("Quasi-complete separation: the predictors together tell some patients' outcome exactly.")
    if separation.causes:
        causes = _("Enough by itself, for some or all of them: {causes}.").format(causes=some_of(separation.causes))
        kind = sentences(kind, causes)
    remedy = _(
        "Ordinary logistic regression has no answer then, so Firth's method was used, with the intercept "
        "corrected (FLIC). Check that no predictor is a consequence of the outcome."
    )
    return sentences(kind, remedy)


def _adjusted(adjustment: Adjustment) -> str:
    prevalence = formatting.percent(adjustment.prevalence)
    if adjustment.kind == "prevalence":
        return _("Probabilities are adjusted to a prevalence of {prevalence}.").format(prevalence=prevalence)
    return _("Recalibrated on {count:,} other patients, of whom {prevalence} had the outcome.").format(
        count=adjustment.rows, prevalence=prevalence
    )
