"""Who was studied: the flow of patients, Table 1, missing values and the sample size."""

from functools import partial

from engine.explain.cohort_readout import baseline_table
from engine.explain.performance_tables import sample_size_table
from engine.formatting import listed
from engine.i18n import _
from engine.study import missing as missing_tables
from engine.study.baseline import baselines
from engine.study.gap_patterns import patterns_of, with_gaps
from gui.plots.flow import draw_flow, flow_height
from gui.plots.missing import draw_patterns, patterns_height
from gui.report.blocks import Report
from gui.report.conditions import with_discreet_flow
from gui.report.sections.overview import lead
from gui.report.subject import Subject


def flow(report: Report, subject: Subject) -> None:
    analysis = subject.analysis
    development, validation = with_discreet_flow(analysis.cohort, analysis.table), analysis.sets[1]
    note = _("Events: {outcome}.").format(outcome=development.outcome.event)
    drawing = partial(draw_flow, development=development, validation=validation)
    report.figure(_("Flow of patients"), note, drawing, flow_height(development, validation))
    if missing := listed(f"{name} ({count:,})" for name, count in development.exclusions.missing):
        report.write(_("Values that the rows left out lacked, most first: {columns}.").format(columns=missing))


def baseline(report: Report, subject: Subject) -> None:
    """With two sets, the table that compares them comes first, and the outcome's is of the development set."""
    tables = baselines(subject.analysis)
    for each in tables:
        if len(tables) == 1 or each.grouping != "outcome":
            report.table(baseline_table(each))


def has_gaps(subject: Subject) -> bool:
    cohort = subject.analysis.cohort
    predictors = {variable.title for variable in cohort.variables}
    return cohort.incomplete is not None or any(name in predictors for name, _count in cohort.exclusions.missing)


def missing(report: Report, subject: Subject) -> None:
    analysis = subject.analysis
    report.write(missing_tables.headline(analysis), lead=lead(_("Development set")) if analysis.sets[1] else "")
    if (cohort := with_gaps.of(analysis)) is None:
        return
    for table in missing_tables.readouts(analysis) or [missing_tables.gap_table(cohort)]:
        report.table(table)
    if len((patterns := patterns_of(cohort)).variables) > 1:
        note = _("Each column is one combination of missing predictors.")
        drawing = partial(draw_patterns, patterns=patterns)
        report.figure(_("Pattern of missing values"), note, drawing, patterns_height(patterns))


def sample_size(report: Report, subject: Subject) -> None:
    report.table(sample_size_table(subject.analysis.fit.model, subject.analysis.size))
