"""How well the model does: in its own cohort, against markers and other models, in groups, and elsewhere."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from engine.errors import Refusal
from engine.evaluation.external import ExternalValidation
from engine.evaluation.performance import Assessment
from engine.evaluation.verdict import external_findings, external_verdict
from engine.explain import performance_tables
from engine.explain.about import model_title
from engine.explain.cohort_readout import cohort_table
from engine.explain.readouts import Readout
from engine.formatting import threshold
from engine.i18n import _
from engine.study import groups, rivals, stability
from engine.study.externals import external_tables, run_external, source_text
from engine.study.marker_table import marker_table
from engine.study.markers import markers
from engine.study.subgroups import subgroup_effects, subgroup_table
from engine.table.names import sentences
from gui.plots.effects import draw_subgroup_forest, subgroup_forest_height
from gui.plots.groups import draw_groups, groups_height
from gui.plots.markers import draw_markers
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.plots.plot import Drawing
from gui.plots.stability import draw_reversals, draw_risk_ranges
from gui.plots.style import OBLONG, SQUARE
from gui.report.blocks import Report
from gui.report.sections.overview import lead
from gui.report.subject import Subject


def performance(report: Report, subject: Subject) -> None:
    model, validation = subject.analysis.fit.model, subject.analysis.validation
    confusions = {name: column.confusion for name, column in performance_tables.validation_columns(validation).items()}
    report.table(performance_tables.validation_table(validation))
    report.table(performance_tables.cutoff_table(model, confusions))

    curves, pooled = validation.curves, ""
    if validation.kind == "folds":
        pooled = _("The cross-validated curve pools held-out predictions; its AUC is the mean over the folds.")
    mark = _("The dot marks the cut-off of {cutoff} for the first curve.").format(cutoff=threshold(model.cutoff))
    drawing = partial(draw_roc, curves=curves, confusion=validation.validated.confusion)
    _square(report, _("ROC curves"), sentences(_roc_note(), mark, pooled), drawing)
    if validation.on_set:
        _sets_side_by_side(report, dict(reversed(curves.items())))
        return
    whose = _("The band is that of the first curve.")
    note = sentences(_calibration_note(), whose, performance_tables.hosmer_lemeshow_of(validation))
    _square(report, _("Calibration curves"), note, partial(draw_calibration, curves=curves))
    report.figure(_("Decision curves"), _decision_note(), partial(draw_decision, curves=curves), *reversed(OBLONG))


def _sets_side_by_side(report: Report, sets: Mapping[str, Assessment]) -> None:
    letters = [f"{lead(letter)}{name}" for letter, name in zip(ascii_uppercase, sets, strict=False)]
    key = _("{first}; {second}.").format(first=letters[0], second=letters[1])
    tests = (
        lead(name) + performance_tables.hosmer_lemeshow_text(each.groups.hosmer_lemeshow) for name, each in sets.items()
    )
    drawings = [partial(draw_calibration, curves={name: each}) for name, each in sets.items()]
    report.panels(_("Calibration curves"), sentences(key, _calibration_note(), *tests), drawings)
    drawings = [partial(draw_decision, curves={name: each}) for name, each in sets.items()]
    report.panels(_("Decision curves"), sentences(key, _decision_note()), drawings, 280)


def _square(report: Report, title: str, note: str, drawing: Drawing) -> None:
    report.figure(title, note, drawing, *reversed(SQUARE))


def _roc_note() -> str:
    return _("Each AUC has its 95% interval; the dotted diagonal is chance.")


def _calibration_note() -> str:
    return _(
        "Observed against predicted risk: a smoothed curve with its 95% band, and groups of patients by risk with "
        "their 95% intervals. The dotted diagonal is perfect calibration; the bars show how the risks are spread."
    )


def _decision_note() -> str:
    return _("Net benefit of the model, of treating all and of treating none.")


def single_markers(report: Report, subject: Subject) -> None:
    result = markers.of(subject.analysis)
    report.table(marker_table(result))
    note = sentences(_("The model, and the best five markers at most."), _("The dotted diagonal is chance."))
    report.figure(_("ROC curves of the markers"), note, partial(draw_markers, markers=result), 470, SQUARE[0])


def comparison(report: Report, subject: Subject) -> None:
    analysis, name = subject.analysis, subject.name
    if len(subject.analyses) > 1:
        report.table(rivals.models_table(subject.analyses))
    if result := rivals.against.of(analysis):
        _head_to_head(report, result, _("This model"), rivals.rival_name(analysis))
    for other, rival in subject.analyses.items():
        try:
            if other != name:
                _head_to_head(report, rivals.head_to_head(analysis, rival), name, other)
        except Refusal as reason:
            report.write(str(reason), lead=lead(other))


def _head_to_head(report: Report, result: rivals.HeadToHead, this: str, rival: str) -> None:
    heading, evidence = rivals.conclusion(result, this, rival)
    title = _("“{this}” against “{rival}”").format(this=this, rival=rival)
    report.write(evidence, lead=lead(heading))
    report.table(replace(rivals.head_to_head_table(result, this, rival), title=title))
    curves = rivals.curves(result, this, rival)
    note = sentences(_("A: ROC curves. B: decision curves. Both are of held-out predictions."), _roc_note())
    report.panels(title, note, [partial(draw_roc, curves=curves), partial(draw_decision, curves=curves)])


def subgroups(report: Report, subject: Subject) -> None:
    _by_group(report, groups.subgroups.of(subject.analysis))
    if effects := subgroup_effects.of(subject.analysis):
        report.table(table := subgroup_table(effects))
        note = _("Odds ratios with 95% intervals, on a log scale.")
        report.figure(table.title, note, partial(draw_subgroup_forest, result=effects), subgroup_forest_height(effects))


def centres(report: Report, subject: Subject) -> None:
    _by_group(report, groups.centres.of(subject.analysis))


def _by_group(report: Report, result: groups.ByGroup | None) -> None:
    if result:
        report.table(table := groups.group_table(result))
        note = _("AUC and calibration slope of held-out predictions, with 95% intervals.")
        report.figure(table.title, note, partial(draw_groups, result=result), groups_height(result))


def steadiness(report: Report, subject: Subject) -> None:
    """The most influential patients are for the window alone."""
    result = stability.stability.of(subject.analysis)
    _grade, heading, evidence = stability.conclusion(result)
    report.write(evidence, lead=lead(heading))
    note = _(
        "A: the range of each patient's risk over 95% of the resamples' models. "
        "B: the share of those models that reverse the patient's call."
    )
    drawings = [partial(draw_risk_ranges, result=result), partial(draw_reversals, result=result)]
    report.panels(_("Stability of risks and calls"), note, drawings)


def external_patients(external: ExternalValidation) -> Readout:
    cohort = external.cohort
    active = [position for position in range(len(cohort.variables)) if position not in external.model.idle]
    return cohort_table(cohort.with_predictors(active))


def externals(report: Report, subject: Subject) -> None:
    """A set that cannot be scored does not hide the others."""
    for each in subject.project.externals:
        name = each.name if each.model is None else model_title(each.model)
        try:
            external = run_external(subject.project, each, subject.analysis.model)
        except Refusal as reason:
            report.write(str(reason), lead=lead(name))
            continue
        whose = _("A model from elsewhere, tested on this study's patients.") if each.model else ""
        report.write(sentences(whose, source_text(external)), lead=lead(name))
        for statement in external_verdict(external):
            report.write(statement.text, "bullet", lead(statement.heading))
        for finding in external_findings(external):
            report.write(finding.message, "bullet")
        for table in (external_patients(external), *external_tables(external)[:2]):
            report.table(replace(table, title=lead(name) + table.title))
        curves = {_("External"): external.assessment}
        drawings = [partial(draw, curves=curves) for draw in (draw_roc, draw_calibration, draw_decision)]
        note = sentences(_("A: ROC curve. B: calibration. C: decision curve."), _calibration_note(), _decision_note())
        report.panels(lead(_("External validation")) + name, note, drawings)
