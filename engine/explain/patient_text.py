"""One patient's result in words."""

from ..formatting import risk, span, threshold
from ..i18n import _
from ..model.prediction import Prediction


def interval_text(prediction: Prediction) -> str:
    if prediction.low is None or prediction.high is None:
        return _("This model gives no interval.")
    return _("95% interval: {span}").format(span=span(prediction.low, prediction.high, risk))


def call_text(prediction: Prediction) -> str:
    text = (
        _("Positive: at or above the cut-off of {cutoff}")
        if prediction.positive
        else _("Negative: below the cut-off of {cutoff}")
    )
    return text.format(cutoff=threshold(prediction.cutoff))


def out_of_hundred(probability: float) -> str:
    if probability < 0.01:
        return _("Fewer than 1 in 100 patients like this would have the disease.")
    if probability > 0.99:
        return _("More than 99 in 100 patients like this would have the disease.")
    return _("About {count} in 100 patients like this would have the disease.").format(count=round(100 * probability))
