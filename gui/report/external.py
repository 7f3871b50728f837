"""What the report of an external validation says, and in which order."""

from collections.abc import Iterator
from functools import partial

from engine import __version__
from engine.evaluation.external import ExternalValidation
from engine.evaluation.updating import NAMES, Update, UpdateKind, Updates, suggested
from engine.evaluation.verdict import external_findings, external_verdict
from engine.explain.about import about, model_title
from engine.explain.equation import equation
from engine.explain.readouts import Readout
from engine.formatting import fixed, threshold
from engine.i18n import _
from engine.progress import subtask
from engine.solvers.recalibration import fit_line
from engine.study.externals import external_tables, source_text
from engine.study.updates import suggestion, updates_table
from engine.table.table import Table
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.report.blocks import Report
from gui.report.conditions import with_discreet_flow
from gui.report.sections.checks import external_patients
from gui.report.sections.overview import lead

PLOT_WIDTH, PLOT_HEIGHT = 390, 370  # two such figures share a page


@subtask()
def compose_external(
    external: ExternalValidation, table: Table, source: str, updates: Updates, chosen: UpdateKind | None = None
) -> Report:
    """`source` names the file of `table`. The update that is written out is `chosen`, or else the suggested one."""
    model = external.model
    report = Report(_("External validation: {model}").format(model=model_title(model)))
    report.heading(_("Summary"))
    report.write(source_text(external), lead=lead(source))
    for statement in external_verdict(external):
        report.write(statement.text, "bullet", lead(statement.heading))
    report.write(suggestion(external.cohort, updates), "bullet", lead(_("Update")))
    report.heading(_("The model before this validation"))
    for heading, text in about(model):
        for position, line in enumerate(text.splitlines()):
            report.write(line, "bullet", "" if position else lead(heading))
    if model.fitted:
        _write_lines(report, equation(model).lines)
    report.heading(_("Methods"))
    for paragraph in _methods(external):
        report.write(paragraph)
    _patients(report, external, table)
    _performance(report, external)
    _updating(report, external, updates, chosen or suggested(external.cohort, updates))
    report.heading(_("Limitations"))
    for finding in external_findings(external):
        report.write(finding.message, "bullet")
    report.write(_("These results hold for patients like these. An updated model needs testing on others."), "bullet")
    return report


def _write_lines(report: Report, lines: list[str]) -> None:
    for line in lines:
        report.write(line, "equation")


def _methods(external: ExternalValidation) -> Iterator[str]:
    yield _(
        "The model was applied to each patient with its coefficients and its cut-off of {cutoff} unchanged. "
        "Discrimination is the AUC, with DeLong's interval. The calibration slope is from a logistic regression of "
        "the outcome on the model's logit, and the intercept from one with the logit as an offset. Clinical value is "
        "shown as net benefit. All intervals are 95%."
    ).format(cutoff=threshold(external.model.cutoff))
    if (incomplete := external.cohort.incomplete) is not None:
        yield _(
            "Patients who lacked a predictor ({count:,}) were given the mean risk over its likely values, "
            "without reference to their outcome."
        ).format(count=int(incomplete.sum()))
    if external.cohort.clustered:
        yield _("Some patients have several rows. Intervals allow for that, and folds keep their rows together.")
    yield _(
        "Three updates were cross-validated on these patients: a new intercept, a new intercept and slope, and a refit "
        "of all coefficients. An update's gain is the fall in the held-out Brier score, paired by patient. A larger "
        "update was preferred only if the interval of its gain over the best smaller one lay above zero."
    )
    yield _("The analysis was done in LogitDesk {version}.").format(version=__version__)


def _patients(report: Report, external: ExternalValidation, table: Table) -> None:
    cohort = with_discreet_flow(external.cohort, table)
    steps = [
        (step.reason, f"{step.removed:,}", f"{step.remaining:,}") for step in cohort.exclusions.flow if step.removed
    ]
    report.heading(_("Patients"))
    if steps:
        report.table(Readout(_("Counts and exclusions"), ("", _("Left out"), _("Remaining")), tuple(steps)))
    report.table(external_patients(external))


def _performance(report: Report, external: ExternalValidation) -> None:
    report.heading(_("Performance"))
    for table in external_tables(external):
        report.table(table)
    curves = {_("External"): external.assessment}
    for title, note, draw in (
        (_("ROC curve"), _("Sensitivity against 1 − specificity, at every cut-off."), draw_roc),
        (
            _("Calibration"),
            _("A smoothed curve with its 95% band, tenths of the patients by risk, and bars of the predicted risks."),
            draw_calibration,
        ),
        (_("Decision curve"), _("Net benefit of the model, of treating all and of treating none."), draw_decision),
    ):
        report.figure(title, note, partial(draw, curves=curves), PLOT_HEIGHT, PLOT_WIDTH)


def _updating(report: Report, external: ExternalValidation, updates: Updates, kind: UpdateKind) -> None:
    report.heading(_("Model updating"))
    report.table(updates_table(external.cohort, updates))
    report.write(suggestion(external.cohort, updates))
    if kind == "none" or not isinstance(update := updates[kind], Update):
        return
    report.write(_("The updated model ({update}):").format(update=_(NAMES[kind])), held=True)
    if kind == "refit":
        lines = equation(update.model).lines
    else:
        intercept, slope = external.assessment.performance.intercept, 1.0
        if kind == "slope":
            intercept, slope = fit_line(external.logits[None], external.cohort.diseased).theta[0].tolist()
        line = _("new logit = {intercept} + {slope} × original logit")
        lines = [line.format(intercept=fixed(intercept, 5), slope=fixed(slope, 5))]
    _write_lines(report, lines)
    if update.assessment:
        curves = {_(NAMES[kind]): update.assessment, _(NAMES["none"]): external.assessment}
        note = _("The updated model's curve is from held-out risks.")
        report.figure(
            _("Calibration after updating"), note, partial(draw_calibration, curves=curves), PLOT_HEIGHT, PLOT_WIDTH
        )
