"""Where a report helps with the TRIPOD+AI checklist, and where it cannot."""

from engine.explain.readouts import Readout
from engine.formatting import UNDEFINED, listed
from engine.i18n import _


def tripod_table() -> Readout:
    methods, patients, performance = _("Methods"), _("Patients"), _("Performance")
    items: tuple[tuple[str, str, list[str], str], ...] = (
        ("1–4", _("Title, abstract and aims"), [], _("All of it")),
        ("5, 6", _("Data source, setting and eligibility"), [], _("All of it")),
        ("7", _("Preparing the data"), [methods], _("Cleaning, edits and quality checks")),
        ("8", _("Outcome"), [methods], _("Its definition, timing, assessors and blinding")),
        ("9", _("Predictors"), [methods], _("Why they were chosen; how and when they were measured")),
        ("10", _("Sample size"), [methods, patients], _("How the size came about; grounds for the assumed R²")),
        ("11", _("Missing data"), [methods, patients], _("Why values were missing or rows were excluded")),
        ("12a–c, 12e", _("Analysis"), [methods], _("Reasons for the choices; other models tried")),
        ("12d, 23b", _("Differences between centres"), [], _("All of it, if there were several")),
        ("13", _("Class imbalance"), [methods], _("Any balancing done beforehand")),
        ("14", _("Fairness"), [], _("All of it")),
        ("15", _("Output and cut-off"), [methods], _("The clinical reason for the cut-off")),
        ("17–19", _("Ethics, open science and patient involvement"), [], _("All of it")),
        ("20a–b, 21", _("Patients and events"), [patients], _("Dates, treatments, follow-up and earlier exclusions")),
        ("22", _("The full model"), [_("The full equation")], _("Terms of reuse")),
        ("23a", performance, [performance], _("Subgroups; intervals for calibration")),
        ("12f–g, 16, 20c, 24", _("External evaluation and updating"), [], _("All of it, if any was done")),
        ("25", _("Interpretation"), [], _("All of it")),
        ("26", _("Limitations"), [_("Limitations")], _("Those of the study's design")),
        ("27", _("Use in care and next steps"), [], _("All of it")),
    )
    rows = tuple((item, topic, listed(sections) or UNDEFINED, owed) for item, topic, sections, owed in items)
    header = (_("Item"), _("Topic"), _("In this report"), _("For the author to supply"))
    note = _(
        "This table is a guide, not a claim that the report or the study meets TRIPOD+AI. "
        "Check the manuscript against the checklist itself (doi:10.1136/bmj-2023-078378)."
    )
    return Readout(_("TRIPOD+AI items"), header, rows, note, labels=4)
