"""The model: how its predictors were chosen, their effects, and the ways to work out a patient's risk."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.explain import odds_tables
from engine.explain.curves import Curve, curve
from engine.explain.effects import Effect
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from engine.explain.performance_tables import inclusion_table
from engine.explain.points_tables import score_tables
from engine.explain.readouts import Readout, cohort_text
from engine.formatting import listed, number, risk, span
from engine.formulas.naming import titled
from engine.i18n import _
from engine.model.inference import has_inference
from engine.model.prediction import predict
from engine.study.points import validated_score
from engine.study.regression import candidate_effects
from engine.study.selection import lambda_text, penalty_path, stage_path, stage_tables
from engine.table.names import sentences
from engine.table.numbers import format_number
from gui.plots.boundary import boundary_caption, draw_boundary
from gui.plots.effects import draw_forest, draw_odds_curve, forest_height
from gui.plots.nomogram import draw_nomogram, nomogram_height
from gui.plots.penalty import draw_lambda_search, draw_path
from gui.report.blocks import TALLEST_FIGURE, Report, fits_the_page
from gui.report.sections.overview import lead
from gui.report.subject import Subject

UNBROKEN_LINES = 36  # of an equation; split between pages, its first part could be taken for the whole
CURVES_PER_FIGURE, CURVE_HEIGHT = 4, 320


def has_selection(subject: Subject) -> bool:
    fit = subject.analysis.fit
    return bool(fit.lessons.stages or fit.estimate.search)


def selection(report: Report, subject: Subject) -> None:
    fit = subject.analysis.fit
    for table in stage_tables(fit):
        report.table(table)
    for path in filter(None, [*(stage_path(fit, stage) for stage in fit.lessons.stages), penalty_path(fit)]):
        note = sentences(
            _("A: each term's coefficient against log λ. B: the cross-validated deviance, with one standard error."),
            _("The numbers along the top count the terms that are not zero.") if path.lasso else "",
            lambda_text(path),
            _("Both plots are of the first imputed copy.") if fit.model.training.pooling else "",
        )
        title = _("Choice of λ for the lasso") if path.lasso else _("Choice of λ for the ridge penalty")
        report.panels(title, note, [partial(draw_path, path=path), partial(draw_lambda_search, path=path)], 300)
    report.table(inclusion_table(subject.analysis.validation))


def coding(report: Report, subject: Subject) -> None:
    fit = subject.analysis.fit
    candidates, splines = fit.candidates, fit.model.recipe.splines
    variables = [replace(each, formula=titled(each.formula, subject.analysis.table)) for each in candidates.variables]
    report.table(odds_tables.coding_table(fit.model.outcome, variables, splines, candidates.columns))


def regression(report: Report, subject: Subject) -> None:
    analysis = subject.analysis
    model, effects = analysis.fit.model, analysis.effects
    if analysis.sets[1]:
        report.write(
            cohort_text(len(analysis.cohort), analysis.cohort.events, analysis.cohort.patient_count),
            lead=lead(_("Development set")),
            held=True,
        )
    table = partial(odds_tables.regression_table, model, candidate_effects.of(analysis))
    # After a screen, the two analyses are steps of the work, and a paper gives them in turn.
    if "univariable" not in analysis.spec.workflow.selection.chain and fits_the_page(both := table()):
        report.table(both)
    else:
        for side in odds_tables.BOTH:
            report.table(table((side,)))
    report.table(odds_tables.joint_test_table(effects))
    report.table(odds_tables.fit_table(model))
    note = (
        _("Odds ratios of the model's predictors, with 95% intervals, on a log scale.")
        if has_inference(model)
        else _("Odds ratios of the model's predictors, on a log scale. Only the univariable ones have 95% intervals.")
    )
    for page in _forest_pages(effects):
        report.figure(_("Forest plot"), note, partial(draw_forest, effects=page), forest_height(page))


def _forest_pages(effects: list[Effect]) -> list[list[Effect]]:
    pages: list[list[Effect]] = []
    for effect in effects:
        if not pages or forest_height([*pages[-1], effect]) > TALLEST_FIGURE:
            pages.append([])
        pages[-1].append(effect)
    return pages


def curved(subject: Subject) -> list[int]:
    """Positions of the predictors that have a spline or a power."""
    model = subject.analysis.fit.model
    return sorted({factor.variable for term in model.design.terms for factor in term if factor.curved} - model.idle)


def curves(report: Report, subject: Subject) -> None:
    fit, spec = subject.analysis.fit, subject.analysis.spec
    references = [dict(spec.references).get(variable.name) for variable in fit.model.variables]
    every = [curve(fit, position, references[position], not spec.whole_range) for position in curved(subject)]
    for start in range(0, len(every), CURVES_PER_FIGURE):
        shown = every[start : start + CURVES_PER_FIGURE]
        note = sentences(
            _("Odds ratio against the reference ({references}), with the other predictors at typical values.").format(
                references=listed(map(_reference, shown))
            ),
            _("The band is the 95% interval.") if any(np.isfinite(each.ratios[1]).any() for each in shown) else "",
            _("Marks along the bottom show where the patients lie."),
            _central_range() if any(each.axis.trimmed for each in shown) else "",
        )
        title = _("Odds ratio by {names}").format(names=listed(each.variable.title for each in shown))
        report.panels(title, note, [partial(draw_odds_curve, curve=each) for each in shown], CURVE_HEIGHT)


def _reference(shown: Curve) -> str:
    return f"{shown.variable.title} = {number(shown.reference)}"


def _central_range() -> str:
    return _("An axis may leave out about 1% of the patients at each end.")


def full_equation(report: Report, subject: Subject) -> None:
    model = subject.analysis.fit.model
    lines, ranges = equation(model).lines, model.training_range
    for count, line in enumerate(lines, 1):
        report.write(line, "equation", held=count < min(len(lines), UNBROKEN_LINES))

    rows, typical = [], ranges.typical.tolist()
    for position, (variable, value) in enumerate(zip(model.variables, typical, strict=True)):
        if position in model.idle:
            continue
        if variable.levels:
            rows.append((variable.caption, listed(variable.levels), variable.levels[int(value)]))
        else:
            typical[position] = float(f"{value:.5g}")
            known = span(ranges.low[position], ranges.high[position], lambda edge: number(edge, 5))
            rows.append((variable.caption, known, format_number(typical[position])))
    header = (_("Predictor"), _("Values in training"), _("Typical value"))
    note = _("To check a calculation: with these typical values the probability is {risk}.")
    note = note.format(risk=risk(predict(model, typical).probability))
    report.table(Readout(_("What the equation takes"), header, tuple(rows), note, labels=2))
    # The table multiplies a polynomial out, so its figures would differ from the centred equation's.
    if has_inference(model) and model.recipe.degree == 1 and (any(model.design.knots) or any(model.design.products)):
        report.table(odds_tables.coefficient_table(model))


def nomogram_figure(report: Report, subject: Subject) -> None:
    fit = subject.analysis.fit
    chart = nomogram(fit.model, fit.cohort, not subject.analysis.spec.whole_range)
    note = sentences(
        _("Each predictor's value gives points on the top axis, and their total gives the risk on the bottom axis."),
        _central_range() if chart.trimmed else "",
    )
    title = _("Nomogram for {outcome}").format(outcome=fit.model.outcome.event)
    report.figure(title, note, partial(draw_nomogram, nomogram=chart), nomogram_height(chart))


def points_score(report: Report, subject: Subject) -> None:
    for table in score_tables(validated_score(subject.analysis)):
        report.table(table)


def boundary(report: Report, subject: Subject) -> None:
    fit, view = subject.analysis.fit, subject.view
    title = _("Decision boundary") if len(fit.model.variables) > 1 else _("Predicted risk")
    report.figure(title, boundary_caption(fit, view), partial(draw_boundary, fit=fit, view=view), 390, 560)
