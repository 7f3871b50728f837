"""Markers against the model, as a table."""

import math

from ..explain.italics import Marked
from ..explain.readouts import Readout, p_heading
from ..formatting import UNDEFINED, fixed, listed, number, p_value, percent, with_interval
from ..i18n import _
from ..table.names import sentences
from .markers import Marker, Markers


def marker_table(result: Markers) -> Readout:
    rows = [(_("Model"), f"{result.rows:,}", with_interval(*result.model_auc), "", "", "", "", "", "")]
    rows += [
        (
            marker.variable.caption,
            f"{marker.rows:,}",
            with_interval(*marker.auc),
            _positive_if(marker),
            percent(marker.sensitivity),
            percent(marker.specificity),
            fixed(marker.youden),
            fixed(marker.against_model.difference),
            p_value(marker.against_model.p),
        )
        for marker in result.markers
    ]
    figures = _("AUC (95% CI)"), _("Cut-off"), _("Sensitivity"), _("Specificity"), _("Youden"), _("ΔAUC")
    return Readout(
        _("Markers against the model"),
        (_("Marker"), Marked.of("*n*"), *figures, p_heading()),
        tuple(rows),
        _note(result),
    )


def _positive_if(marker: Marker) -> str:
    if math.isnan(marker.cutoff):
        return listed(marker.positive_levels) or UNDEFINED
    return f"{'>' if marker.direction == 'higher' else '<'} {number(marker.cutoff, marker.digits)}"


def _note(result: Markers) -> str:
    notes = [_("ΔAUC is the model's AUC minus the marker's, with DeLong's test, where the marker was measured.")]
    if result.on_validation_set:
        notes.append(
            _("Figures are from the validation set. Cut-offs are the development set's best, by Youden's index.")
        )
    else:
        notes.append(
            _(
                "The model's predictions are cross-validated. Cut-offs are these patients' best, by Youden's index, "
                "so sensitivity and specificity will be somewhat lower in others."
            )
        )
        if any(len(marker.variable.levels) > 2 for marker in result.markers):
            notes.append(_("A category's levels are ranked by their event rates, which flatters its AUC."))
    return sentences(*notes)
