"""What someone who is handed a model needs to know about it."""

import math

from ..formatting import fixed, listed, percent, threshold, with_interval
from ..formulas.naming import titled_by
from ..i18n import _
from ..model.findings import fit_findings
from ..model.model import Model, Training
from ..model.origin import PointsScore, Publication
from ..table.names import sentences
from .readouts import cohort_text, cutoff_text, method_text


def what_it_predicts(model: Model) -> str:
    outcome = model.outcome
    if not outcome.name:
        return outcome.event
    coding = f"{outcome.title} = {listed(outcome.positive)}"
    return f"{outcome.event_name} ({coding})" if outcome.event_name else coding


def model_title(model: Model) -> str:
    return model.title or model.outcome.event


def byline(model: Model) -> str:
    return " · ".join(filter(None, (model.author, model.date)))


def about(model: Model) -> list[tuple[str, str]]:
    """Headings and their texts."""
    formulas = [
        f"{each.title} = {titled_by(each.formula, (*model.variables, *model.raw_inputs))}"
        for each in model.variables
        if model.is_derived(each)
    ]
    entries = [
        (_("Predicts"), what_it_predicts(model)),
        (_("Intended use"), model.note),
        (_("Author"), byline(model)),
        *_origin(model),
        (_("Worked out"), "\n".join(formulas) if model.fitted else ""),
        (_("Validated performance"), track_record_text(model)),
        (_("Cut-off"), cutoff_text(model)),
        (_("Risk groups"), "\n".join(_groups(model))),
        (_("Adjusted"), sentences(*(each.message for each in fit_findings(model) if each.code == "adjusted"))),
    ]
    return [(heading, text) for heading, text in entries if text]


def track_record_text(model: Model) -> str:
    if (record := model.track_record) is None:
        return _("Not validated") if model.fitted else _("Untested here")
    low, high = (math.nan if limit is None else limit for limit in (record.auc_low, record.auc_high))
    parts = [_("AUC {value}").format(value=with_interval(record.auc, low, high, lambda area: fixed(area, 2)))]
    if record.slope is not None:
        parts.append(_("calibration slope {value}").format(value=fixed(record.slope, 2)))
    for text, share in ((_("sensitivity {value}"), record.sensitivity), (_("specificity {value}"), record.specificity)):
        if share is not None:
            parts.append(text.format(value=percent(share, 0)))
    how = {
        "external": _("testing on other patients"),
        "bootstrap": _("the bootstrap"),
        "folds": _("cross-validation"),
        "holdout": _("a held-out validation set"),
    }
    return _("{figures}; by {scheme}").format(figures=listed(parts), scheme=how[record.scheme])


def _origin(model: Model) -> list[tuple[str, str]]:
    origin = model.origin
    if isinstance(origin, Publication):
        return [(_("Published in"), origin.citation), (_("Equation"), f"logit = {origin.equation}")]
    method = _("Points score") if isinstance(origin, PointsScore) else method_text(model)
    return [(_("Built from"), _patients(origin)), (_("Method"), method)]


def _patients(origin: Training | PointsScore) -> str:
    patients = origin.patients if isinstance(origin, Training) else None
    return cohort_text(origin.rows, origin.events, patients) if origin.rows else ""


def _groups(model: Model) -> list[str]:
    return [
        _("{name}: from {risk}").format(name=group.name, risk=threshold(group.start)) for group in model.risk_groups
    ]
