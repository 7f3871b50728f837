"""The cohort by outcome, as a table of text."""

import math

from ..cohort.cohort import Cohort
from ..cohort.summary import TEST_NAMES, summarise
from ..formatting import UNDEFINED, fixed, listed, p_value
from ..i18n import _
from .readouts import Readout

INDENT = "\u2003"  # ordinary spaces would vanish in a page or a pasted table
MARKS = dict(zip(TEST_NAMES, "†‡§¶", strict=True))  # no star, which would be read as "significant"


def cohort_table(cohort: Cohort) -> Readout:
    summary = summarise(cohort)
    rows = [(_("Patients, n"), *(f"{size:,}" for size in summary.sizes), "", "", "")]
    for variable in summary.variables:
        first, *categories = variable.lines
        p = UNDEFINED if variable.p is None or variable.test is None else p_value(variable.p) + MARKS[variable.test]
        difference = fixed(math.nan if variable.difference is None else variable.difference, 2)
        rows.append((first.label, *first.cells, f"{variable.missing:,}", p, difference))
        rows += [(INDENT + line.label, *line.cells, "", "", "") for line in categories]
    header = (_("Characteristic"), _("Everyone"), _("No disease"), _("Disease"), _("Missing"), _("p"), _("SMD"))
    used = {variable.test for variable in summary.variables}
    tests = listed(f"{mark} {_(TEST_NAMES[test])}" for test, mark in MARKS.items() if test in used)
    notes = [
        _("SMD is the standardised difference between the two groups: about 0.2 is small and 0.8 is large."),
        _("Missing counts the rows that were left out for lack of that value."),
        tests and _("Tests: {tests}.").format(tests=tests),
    ]
    return Readout(_("The cohort by outcome"), header, tuple(rows), " ".join(filter(None, notes)))
