"""Where a report helps with the TRIPOD+AI checklist, and where it cannot."""

from collections.abc import Mapping

from engine.explain.readouts import Readout
from engine.formatting import UNDEFINED, listed
from engine.i18n import _


def tripod_table(titles: Mapping[str, str]) -> Readout:
    """`titles` has the parts that this report holds, by id. An item that none of them covers is all the author's."""
    items = (
        ("1–4", _("Title, abstract and aims"), "", ""),
        ("5, 6", _("Data source, setting and eligibility"), "", ""),
        ("7", _("Preparing the data"), "methods", _("Cleaning, edits and quality checks")),
        ("8", _("Outcome"), "methods coding", _("Its definition, timing, assessors and blinding")),
        ("9", _("Predictors"), "methods coding", _("Why they were chosen; how and when they were measured")),
        ("10", _("Sample size"), "methods size", _("How the size came about; grounds for the assumed R²")),
        ("11", _("Missing data"), "methods missing", _("Why values were missing or rows were excluded")),
        ("12a–c, 12e", _("Analysis"), "methods selection", _("Reasons for the choices; other models tried")),
        ("12d, 23b", _("Differences between centres"), "centres", _("Reasons for any differences")),
        ("13", _("Class imbalance"), "methods", _("Any balancing done beforehand")),
        ("14", _("Fairness"), "subgroups", _("Which groups matter, and why")),
        ("15", _("Output and cut-off"), "methods", _("The clinical reason for the cut-off")),
        ("16", _("Development against evaluation data"), "", ""),
        ("17–19", _("Ethics, open science and patient involvement"), "", ""),
        (
            "20a–b, 21",
            _("Patients and events"),
            "flow baseline",
            _("Dates, treatments, follow-up and earlier exclusions"),
        ),
        ("22", _("The full model"), "equation nomogram points", _("Terms of reuse")),
        ("23a", _("Performance"), "performance subgroups external", _("Any further key subgroups")),
        ("12f–g, 20c, 24", _("External evaluation and updating"), "external", _("The setting; any updating")),
        ("25", _("Interpretation"), "", ""),
        ("26", _("Limitations"), "limitations", _("Those of the study's design")),
        ("27", _("Use in care and next steps"), "", ""),
    )
    rows = []
    for item, topic, parts, owed in items:
        covered = listed(titles[part] for part in parts.split() if part in titles)
        rows.append((item, topic, covered or UNDEFINED, owed if covered else _("All that applies")))
    header = (_("Item"), _("Topic"), _("In this report"), _("For the author to supply"))
    note = _(
        "This table is a guide, not a claim that the report or the study meets TRIPOD+AI. "
        "Check the manuscript against the checklist itself (doi:10.1136/bmj-2023-078378)."
    )
    return Readout(_("TRIPOD+AI items"), header, tuple(rows), note, labels=4)
