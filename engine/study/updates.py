"""The updates of an externally validated model, as a table and as records."""

from typing import Any

from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..evaluation.updating import NAMES, Update, Updates, gain, scheme_of, suggested
from ..explain.readouts import Readout
from ..formatting import UNDEFINED, fixed, with_interval
from ..i18n import _
from ..table.names import sentences


def suggestion(cohort: Cohort, updates: Updates) -> str:
    if (kind := suggested(cohort, updates)) == "none":
        return _("No update is shown to give these patients better risks.")
    return _("Suggested: “{update}”. It clearly gains, and no larger change clearly gains more.").format(
        update=_(NAMES[kind])
    )


def updates_table(cohort: Cohort, updates: Updates) -> Readout:
    header = (_("Update"), _("AUC"), _("Slope"), _("Intercept"), _("Brier"), _("Gain in Brier score"))
    method = _("Each update was learnt without the patients it was judged on: {scheme}. A gain above 0 is better.")
    rows, notes = [], [method.format(scheme=scheme_of(cohort).in_words())]
    for kind, update in updates.items():
        cells = [UNDEFINED] * (len(header) - 1)
        if isinstance(update, Refusal):
            notes.append(str(update))
        elif update.assessment:
            figures, gained = update.assessment.performance, gain(cohort, updates["none"], update)
            cells = [fixed(figures.auc), fixed(figures.slope, 2), fixed(figures.intercept, 2), fixed(figures.brier, 4)]
            cells.append("" if kind == "none" else with_interval(*gained, lambda value: fixed(value, 4)))
        rows.append((_(NAMES[kind]), *cells))
    return Readout(_("Updating the model for these patients"), header, tuple(rows), sentences(*dict.fromkeys(notes)))


def update_records(cohort: Cohort, updates: Updates) -> list[dict[str, Any]]:
    """Those that could be made and cross-validated."""
    return [
        {"update": kind}
        | dict(zip(("gain", "gain_low", "gain_high"), gain(cohort, updates["none"], update), strict=True))
        | update.assessment.performance.figures
        for kind, update in updates.items()
        if isinstance(update, Update) and update.assessment
    ]
