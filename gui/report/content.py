"""What a report says, and in which order."""

from functools import partial
from hashlib import sha256

import numpy as np

from engine import __version__
from engine.analysis import Analysis
from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.evaluation.verdict import verdict
from engine.explain import odds_tables, performance_tables, readouts
from engine.explain.about import what_it_predicts
from engine.explain.cohort_readout import cohort_table
from engine.explain.effects import Effect
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from engine.explain.readouts import Readout
from engine.formatting import listed, number, percent, risk, span
from engine.i18n import _
from engine.model.inference import has_inference
from engine.model.model import Model
from engine.model.prediction import predict
from engine.progress import checkpoint, subtask
from engine.table.numbers import format_number
from gui.plots.boundary import boundary_caption, draw_boundary
from gui.plots.effects import draw_forest, draw_risk_curve, forest_height, risk_curve_height
from gui.plots.nomogram import draw_nomogram, nomogram_height
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.report.blocks import TALLEST_FIGURE, Report
from gui.report.methods import limitations, methods
from gui.report.tripod import tripod_table
from gui.session import View

PLOT_WIDTH, PLOT_HEIGHT = 480, 350  # two such figures share a page
UNBROKEN_LINES = 36  # of an equation; split between pages, its first part could be taken for the whole


@subtask()
def compose(analysis: Analysis, view: View) -> Report:
    """Nothing is drawn yet, so this may run off the window's thread."""
    model = analysis.fit.model
    report = Report(_("Prediction model for {outcome}").format(outcome=model.outcome.title))
    _summary(report, analysis)
    report.heading(_("Methods"))
    for paragraph in methods(analysis):
        report.write(paragraph)
    _patients(report, analysis)
    _effects(report, analysis)
    _equation(report, model)
    _performance(report, analysis)
    _use(report, analysis, view)
    report.heading(_("Limitations"))
    for limitation in limitations(analysis):
        report.write(limitation, "bullet")
    _provenance(report, analysis)
    report.heading(_("Reporting checklist"))
    report.table(tripod_table())
    return report


def _summary(report: Report, analysis: Analysis) -> None:
    model = analysis.fit.model
    report.heading(_("Summary"))
    report.write(
        _("The model predicts {outcome}. It was built from {cohort}.").format(
            outcome=what_it_predicts(model), cohort=readouts.cohort_text(model.training.rows, model.training.events)
        )
    )
    for statement in verdict(model, analysis.validation, analysis.size):
        report.write(statement.text, "bullet", _("{heading}: ").format(heading=statement.heading))
    for position, line in enumerate(filter(str.strip, analysis.spec.note.splitlines())):
        report.write(line, lead="" if position else _("{heading}: ").format(heading=_("Intended use")))


def _patients(report: Report, analysis: Analysis) -> None:
    cohort = analysis.fit.cohort
    left_out, events = cohort.exclusions, cohort.events
    counts = [
        (_("Rows in the table"), len(cohort) + left_out.total),
        (_("Excluded by hand"), left_out.by_hand),
        (_("Left out for a missing value"), left_out.total - left_out.by_hand),
        (_("Patients analysed"), len(cohort)),
        (_("With the disease ({share})").format(share=percent(events / len(cohort))), events),
        (_("Without the disease"), len(cohort) - events),
    ]
    missing = listed(f"{name} ({count:,})" for name, count in left_out.missing)
    note = missing and _("Missing values, most first: {columns}.").format(columns=missing)
    rows = tuple((name, f"{count:,}") for name, count in counts)
    report.heading(_("Patients"))
    report.table(Readout(_("Counts and exclusions"), ("", _("Patients")), rows, note))
    report.table(cohort_table(cohort))
    report.table(performance_tables.sample_size_table(analysis.fit.model, analysis.size))


def _effects(report: Report, analysis: Analysis) -> None:
    model, effects = analysis.fit.model, analysis.effects
    report.heading(_("Effects of the predictors"))
    report.table(odds_tables.odds_ratio_table(model, effects))
    if joint_tests := odds_tables.joint_test_table(effects):
        report.table(joint_tests)
    report.table(odds_tables.fit_table(model))
    for page in _forest_pages(effects):
        note = _("Odds ratios to the right of 1 mean higher risk. Lines are 95% intervals, where there are any.")
        report.figure(_("Forest plot"), note, partial(draw_forest, effects=page), forest_height(page))
    for position, variable in enumerate(model.variables):
        if model.design.knots[position]:
            title = _("Risk by {name}").format(name=variable.title)
            note = _("The other predictors are held at their typical values.")
            report.figure(
                title,
                note,
                partial(draw_risk_curve, model=model, position=position),
                risk_curve_height(model, position),
                PLOT_WIDTH,
            )


def _forest_pages(effects: list[Effect]) -> list[list[Effect]]:
    pages: list[list[Effect]] = []
    for effect in effects:
        if not pages or forest_height([*pages[-1], effect]) > TALLEST_FIGURE:
            pages.append([])
        pages[-1].append(effect)
    return pages


def _equation(report: Report, model: Model) -> None:
    written, typical = equation(model), model.training_range.typical.tolist()
    report.heading(_("The full equation"))
    lines = (f"logit = {written.summands[0]}", *written.summands[1:], *written.notes)
    for count, line in enumerate(lines, 1):
        report.write(line, "equation", held=count < min(len(lines), UNBROKEN_LINES))

    rows = []
    for variable, low, high, value in zip(
        model.variables, model.training_range.low, model.training_range.high, typical, strict=True
    ):
        if variable.levels:
            rows.append((variable.caption, listed(variable.levels), variable.levels[int(value)]))
        else:
            known = span(low, high, lambda edge: number(edge, 5))
            rows.append((variable.caption, known, format_number(value)))
    header = (_("Predictor"), _("Values in training"), _("Typical value"))
    note = _("To check a calculation: with these typical values the probability is {risk}.")
    note = note.format(risk=risk(predict(model, typical).probability))
    report.table(Readout(_("What the equation takes"), header, tuple(rows), note, labels=2))
    # The table multiplies a polynomial out, so its figures would differ from the centred equation's.
    if has_inference(model) and model.recipe.degree == 1:
        report.table(odds_tables.coefficient_table(model))


def _performance(report: Report, analysis: Analysis) -> None:
    model, validation = analysis.fit.model, analysis.validation
    columns = performance_tables.validation_columns(validation)
    curves = {_("Apparent"): validation.training}
    if validation.held_out:
        curves[_("Held out")] = validation.held_out
    report.heading(_("Performance"))
    report.table(performance_tables.validation_table(validation))
    report.table(performance_tables.cutoff_table(model, {name: found.confusion for name, found in columns.items()}))

    plot = partial(report.figure, height=PLOT_HEIGHT, width=PLOT_WIDTH)
    note = _("The closer the curve comes to the top left corner, the better the model separates patients.")
    if validation.scheme.kind == "folds":
        note += " " + _("The held-out curve pools one round of folds; the validated AUC is the mean over all folds.")
    plot(_("ROC curve"), note, partial(draw_roc, curves=curves, confusion=validation.apparent.confusion))
    groups = validation.best_evidence.groups
    note = _("On the diagonal, predicted risk equals the share of patients who had the disease.")
    note += " " + performance_tables.hosmer_lemeshow_text(groups.hosmer_lemeshow)
    plot(_("Calibration"), note, partial(draw_calibration, curves=columns, groups=groups))
    note = _("The model helps at the thresholds where its curve lies above both treating all and treating none.")
    plot(_("Decision curve"), note, partial(draw_decision, curves=curves))


def _use(report: Report, analysis: Analysis, view: View) -> None:
    fit = analysis.fit
    report.heading(_("Reading off a patient's risk"))
    title = _("Decision boundary") if len(fit.model.variables) > 1 else _("Predicted risk")
    report.figure(title, boundary_caption(fit, view), partial(draw_boundary, fit=fit, view=view), 390, 560)
    try:
        chart = nomogram(fit.model)
    except Refusal as reason:
        report.write(str(reason))
        return
    note = _("Read each value's points on the top axis, add them up, and read the risk under the total.")
    report.figure(_("Nomogram"), note, partial(draw_nomogram, nomogram=chart), nomogram_height(chart))


def _provenance(report: Report, analysis: Analysis) -> None:
    source = analysis.table.source
    rows = [
        (_("Software"), f"LogitDesk {__version__}"),
        (_("Seed for fitting"), str(analysis.fit.model.recipe.seed)),
        (_("Seed for validation"), str(analysis.validation.scheme.seed)),
        (_("Data file"), source.name),
        (_("SHA-256 of the data as opened"), source.sha256),
        (_("SHA-256 of the values analysed"), _checksum(analysis.fit.cohort)),
    ]
    note = _("The checksum of the values analysed also changes with edits, exclusions and the choice of predictors.")
    report.heading(_("Reproducibility"))
    known = tuple(row for row in rows if row[1])
    report.table(Readout(_("Version, seeds and data"), (_("Item"), _("Value")), known, note, labels=2))


def _checksum(cohort: Cohort) -> str:
    """Of each predictor and then the outcome, as little-endian doubles."""
    digest = sha256()
    for column in (*cohort.columns, cohort.diseased):
        checkpoint()
        digest.update(np.ascontiguousarray(column, dtype="<f8").data)
    return digest.hexdigest()
