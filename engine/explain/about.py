"""What someone who is handed a model needs to know about it."""

import math

from ..formatting import fixed, listed, percent, with_interval
from ..i18n import _
from ..model.findings import fit_findings
from ..model.model import Model
from ..model.track_record import TrackRecord
from .readouts import cohort_text, cutoff_text, method_text


def what_it_predicts(model: Model) -> str:
    return f"{model.outcome.title} = {listed(model.outcome.positive)}"


def about(model: Model) -> list[tuple[str, str]]:
    """Headings and their texts."""
    training = model.training
    entries = [
        (_("Predicts"), what_it_predicts(model)),
        (_("Built from"), cohort_text(training.rows, training.events)),
        (_("Method"), method_text(model)),
        (_("Validated performance"), _record(model.track_record)),
        (_("Cut-off"), cutoff_text(model)),
    ]
    if adjusted := [finding.message for finding in fit_findings(model) if finding.code == "adjusted"]:
        entries.append((_("Adjusted"), " ".join(adjusted)))
    if model.note:
        entries.append((_("Intended use"), model.note))
    return entries


def _record(record: TrackRecord | None) -> str:
    if record is None:
        return _("Not validated")
    low, high = (math.nan if limit is None else limit for limit in (record.auc_low, record.auc_high))
    parts = [_("AUC {value}").format(value=with_interval(record.auc, low, high, lambda area: fixed(area, 2)))]
    if record.slope is not None:
        parts.append(_("calibration slope {value}").format(value=fixed(record.slope, 2)))
    for text, share in ((_("sensitivity {value}"), record.sensitivity), (_("specificity {value}"), record.specificity)):
        if share is not None:
            parts.append(text.format(value=percent(share, 0)))
    how = {"bootstrap": _("bootstrap"), "folds": _("cross-validation"), "holdout": _("hold-out split")}
    return _("{figures}; internal validation by {scheme}").format(figures=listed(parts), scheme=how[record.scheme])
