"""The one rule for how far a model can be trusted. The verdict and the warnings at the bedside both follow it.

It reads only what a saved model carries. `fit` is None where just the record of other patients counts.
"""

import math
from dataclasses import dataclass
from typing import Literal

from ..formatting import listed, percent, threshold
from ..i18n import _
from ..table.names import sentences
from .inference import Z, likelihood_ratio
from .model import Model
from .track_record import TrackRecord

Grade = Literal["good", "caution", "poor", "advice"]

WEAKEST_AUC, FAIR_AUC, GOOD_AUC = 0.6, 0.7, 0.8
SOUND_SLOPES, TOLERABLE_SLOPES = (0.8, 1.25), (0.7, 1.5)
SOUND_INTERCEPT, TOLERABLE_INTERCEPT = 0.2, 0.5
# Probabilities are believed only if these bounds hold too.
WIDEST_SLOPE_LIMITS = (0.6, 1.6)
LARGEST_RISK_ERROR = 0.0515  # set by simulation; a mean error is about 0.8 times this
LARGEST_CURVE_ERROR = 0.01
FEWEST_OF_AN_OUTCOME = 10
FAIR_SENSITIVITY, WEAKEST_YOUDEN = 0.6, 0.2


@dataclass(frozen=True)
class Judgement:
    grade: Grade
    heading: str
    reason: str = ""  # for the model's author
    warning: str = ""  # for whoever uses it on a patient


@dataclass(frozen=True)
class FitStrength:
    """What the fit itself says of a model, in patients rather than rows."""

    chi_square: float  # the likelihood ratio's
    freedom: float  # the χ² that noise alone would give
    tiny: bool  # one outcome has very few patients
    separated: bool
    several_peaks: bool


def strength_of(model: Model) -> FitStrength:
    training = model.training
    per_row, rarer = training.patients / training.rows, min(training.events, training.rows - training.events)
    shrunk = model.recipe.penalised and not training.workflow.selection.chain
    # Shrunken coefficients gain up to twice their effective number from noise.
    freedom = min(2 * (training.freedom - 1), training.candidate_terms) if shrunk else training.candidate_terms
    return FitStrength(
        max(likelihood_ratio(model) * per_row, 1e-9),
        max(freedom, 1),
        tiny=rarer * per_row < FEWEST_OF_AN_OUTCOME,
        separated=training.separation is not None,
        several_peaks=training.several_peaks,
    )


def judge(model: Model) -> list[Judgement]:
    fit = strength_of(model) if model.fitted else None
    record = model.track_record
    return [discrimination(record, fit), calibration(record, fit), _unchecked_cutoff(model) or calls(record, fit)]


def _unchecked_cutoff(model: Model) -> Judgement | None:
    """The risks were moved past a stated cut-off, and nobody has counted its calls since."""
    checked = model.track_record is not None and model.track_record.sensitivity is not None
    if checked or not model.adjustments or model.cutoff_rule.kind != "fixed":
        return None
    warning = _(
        "The cut-off of {cutoff} has not been checked at a prevalence of {prevalence}. It may miss most cases or "
        "raise many false alarms, so do not rely on the positive or negative call."
    ).format(cutoff=threshold(model.cutoff), prevalence=threshold(model.adjustments[-1].prevalence))
    return Judgement("caution", _("Not validated"), warning=warning)


def discrimination(record: TrackRecord | None, fit: FitStrength | None) -> Judgement:
    if _could_be_chance(record, fit):
        warning = _("This model has not been shown to do much better than chance. Do not rely on it.")
        return Judgement("poor", _("Not shown to do much better than chance"), warning=warning)
    if record is None:
        return Judgement("caution", _("Not validated"))
    if record.auc_low is None or (fit and fit.tiny):
        warning = _("This model's AUC comes from too few patients, or is too perfect, to be relied on.")
        return Judgement("caution", _("Separates these patients, but may not do so for others"), warning=warning)
    if record.auc < FAIR_AUC:
        warning = _("This model separates patients only weakly.")
        return Judgement("caution", _("Separates patients weakly"), warning=warning)
    return Judgement(
        "good", _("Separates patients fairly well") if record.auc < GOOD_AUC else _("Separates patients well")
    )


def calibration(record: TrackRecord | None, fit: FitStrength | None) -> Judgement:
    if fit and (fault := _unsound_fit(fit)):
        return fault
    if record is None:
        return Judgement("caution", _("Not validated"))
    if record.curved:
        names = listed(record.curved)
        reason = _("A straight line misses the curved effect of {names}.").format(names=names)
        warning = _("This model misses a curve in the effect of {names}, so its probability may be well off.")
        return Judgement("caution", _("An effect is curved"), reason, warning.format(names=names))
    if record.slope is None:
        reason = _("The calibration slope cannot be estimated from these patients.")
        warning = _("This model's probabilities could not be checked. Treat this one as rough.")
        return Judgement("caution", _("Probabilities could not be checked"), reason, warning)
    low, high = _slope_limits(record.slope, record, fit)
    if fault := _miscalibration(record, record.slope, low, high):
        return fault
    sound = SOUND_SLOPES[0] <= record.slope <= SOUND_SLOPES[1] and abs(record.intercept or 0) <= SOUND_INTERCEPT
    precise = low >= WIDEST_SLOPE_LIMITS[0] and high <= WIDEST_SLOPE_LIMITS[1]
    if not (sound and precise):
        return _too_few("caution")
    if record.risk_error and record.risk_error > LARGEST_RISK_ERROR:
        reason = _("They look right on average, but each is uncertain by about {points} percentage points.")
        warning = _("This model's probabilities are imprecise. Treat this one as rough.")
        return Judgement(
            "caution", _("Probabilities are imprecise"), reason.format(points=round(100 * record.risk_error)), warning
        )
    return Judgement("good", _("Probabilities can be believed"), _("Predicted risks match observed ones."))


def calls(record: TrackRecord | None, fit: FitStrength | None) -> Judgement:
    """The cut-off."""
    if record is None or record.sensitivity is None or record.specificity is None:
        return Judgement("caution", _("Not validated"))
    if record.sensitivity < FAIR_SENSITIVITY:
        warning = _("At its cut-off this model misses {share} of cases, so a negative call rules nothing out.")
        warning = warning.format(share=percent(1 - record.sensitivity, 0))
        if record.sensitivity < 0.5:
            return Judgement("poor", _("Misses most cases"), warning=warning)
        return Judgement("caution", _("Misses many cases"), warning=warning)
    if record.specificity < 0.5:
        warning = _("At its cut-off this model calls {share} of the patients without the outcome positive.")
        share = percent(1 - record.specificity, 0)
        return Judgement("caution", _("Raises many false alarms"), warning=warning.format(share=share))
    if record.sensitivity + record.specificity - 1 < WEAKEST_YOUDEN:
        warning = _("This model's positive and negative calls are little better than guesses.")
        return Judgement("caution", _("Calls are little better than guesses"), warning=warning)
    if fit and fit.tiny:
        return Judgement("caution", _("Too few patients to tell"))
    return Judgement("good", _("Finds most cases"))


def _could_be_chance(record: TrackRecord | None, fit: FitStrength | None) -> bool:
    if record and (record.auc < WEAKEST_AUC or (record.auc_low is not None and record.auc_low <= 0.5)):
        return True
    if fit is None or (record and record.scheme != "bootstrap"):
        return False
    # With few events per term the bootstrap leaves even pure noise an AUC near 0.6, so the fit itself must
    # beat noise by two standard deviations, which is a test at about 5%.
    return fit.chi_square < fit.freedom + 2 * math.sqrt(2 * fit.freedom)


def _unsound_fit(fit: FitStrength) -> Judgement | None:
    if fit.separated:
        reason = _("The predictors tell some patients' outcome exactly, and then no validation can check the risks.")
        warning = _(
            "This model's predictors told some of its patients' outcomes exactly, "
            "so its probabilities could not be checked. Treat this one as rough."
        )
        return Judgement("poor", _("Probabilities cannot be checked"), reason, warning)
    if fit.several_peaks:
        warning = _("This model is unstable: quite different ones fit its patients about as well.")
        return Judgement("poor", _("Probabilities cannot be checked"), warning, warning)
    return _too_few("poor") if fit.tiny else None


def _too_few(grade: Grade) -> Judgement:
    reason = _("The probabilities may be right, or well off.")
    warning = _(
        "There were too few patients to tell whether this model's probabilities are right. Treat this one as rough."
    )
    return Judgement(grade, _("Too few patients to tell"), reason, warning)


def _slope_limits(slope: float, record: TrackRecord, fit: FitStrength | None) -> tuple[float, float]:
    """Where the record has none, as in a version 1 file, the slope's standard error is about 1/√χ²."""
    if record.slope_low is not None and record.slope_high is not None:
        return record.slope_low, record.slope_high
    reach = Z / math.sqrt(fit.chi_square) if fit else math.inf
    return slope - reach, slope + reach


def _miscalibration(record: TrackRecord, slope: float, low: float, high: float) -> Judgement | None:
    """A fault is named only if it matters and its interval leaves out the ideal."""
    intercept = record.intercept or 0
    shifted = abs(intercept) > SOUND_INTERCEPT and (record.intercept_low or 0) * (record.intercept_high or 0) > 0
    extreme, cautious = slope < SOUND_SLOPES[0] and high < 1, slope > SOUND_SLOPES[1] and low > 1
    # What a slope says of high and of low risks holds only while they are right on average.
    if shifted and (not (extreme or cautious) or abs(record.mean_shift or 0) > SOUND_INTERCEPT):
        heading = _("Probabilities are too low") if intercept > 0 else _("Probabilities are too high")
        reason = _("On average, predicted risk does not match the share who had the outcome.")
        if extreme or cautious:
            reason = sentences(
                reason, _("The risks also vary too much.") if extreme else _("The risks also vary too little.")
            )
    elif extreme:
        heading, reason = _("Probabilities are too extreme"), _("High risks are overstated and low risks understated.")
    elif cautious:
        heading, reason = _("Probabilities are too cautious"), _("High risks are understated and low risks overstated.")
    elif (record.curve_error or 0) > LARGEST_CURVE_ERROR:
        heading, reason = _("Probabilities are off in places"), _("The calibration curve strays from the diagonal.")
    else:
        return None
    if TOLERABLE_SLOPES[0] <= slope <= TOLERABLE_SLOPES[1] and abs(intercept) <= TOLERABLE_INTERCEPT:
        warning = _("In validation this model's probabilities were somewhat off.")
        return Judgement("caution", heading, reason, sentences(warning, reason))
    warning = _("In validation this model's probabilities were far off. Treat this one as rough.")
    return Judgement("poor", heading, reason, warning)
