"""A fit's coefficients, odds ratios and tests as tables."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..arrays import Values
from ..cohort.cohort import Outcome, Variable
from ..design.terms import term_name
from ..formatting import UNDEFINED, fixed, listed, number, p_value, steady
from ..i18n import N_, _
from ..model.inference import LogOdds, coefficients, fit_statistics, has_inference
from ..model.model import Model
from ..table.names import sentences
from .effects import UNKNOWN, Effect
from .italics import Marked
from .lines import FIRTH, Line, lines_of, ratio_cells
from .readouts import Readout, Span, method_text, p_heading, test_text

Side = Literal["univariable", "multivariable"]
Column = tuple[str, list[str]]  # a heading and its cells

BOTH: tuple[Side, ...] = ("univariable", "multivariable")
SIDE_NAMES: dict[Side, str] = {"univariable": N_("Univariable"), "multivariable": N_("Multivariable")}
REGRESSION_TITLES: dict[tuple[Side, ...], str] = {
    BOTH: N_("Univariable and multivariable logistic regression"),
    ("univariable",): N_("Univariable logistic regression"),
    ("multivariable",): N_("Multivariable logistic regression"),
}


def odds_ratio_table(model: Model, effects: Sequence[Effect]) -> Readout:
    lines = lines_of(effects)
    columns = [column for side in BOTH for column in reversed(_figures(lines, side)[3:])]
    columns.append((_("VIF"), ["" if line.vif is None else fixed(line.vif, 2) for line in lines]))
    spans = tuple(Span(_(SIDE_NAMES[side]), 1 + 2 * index, 2) for index, side in enumerate(BOTH))
    return _table(_("Odds ratios"), lines, columns, _notes(model, effects, BOTH), spans)


def regression_table(model: Model, effects: Sequence[Effect], sides: tuple[Side, ...] = BOTH) -> Readout:
    """B, SE, Wald's χ², p and the odds ratio. One side alone suits a narrow page."""
    if "univariable" not in sides:
        effects = [effect for effect in effects if effect.in_model]
    lines = lines_of(effects)
    # Curves and products have no lines here, and without theirs the intercept would mislead.
    plain = all(len(term) == 1 and not term[0].curved for term in model.design.terms[1:])
    intercept = plain and "multivariable" in sides
    if "multivariable" not in sides:
        lines = [line for line in lines if line.univariable or not line.multivariable]
    if intercept:
        lines.append(Line(_("Intercept"), multivariable=coefficients(model)[()]))
    columns = [column for side in sides for column in _figures(lines, side, intercept)]
    spans = tuple(Span(_(SIDE_NAMES[side]), 1 + 5 * index, 5) for index, side in enumerate(sides) if len(sides) > 1)
    note = sentences(_("B is the log odds ratio for the change stated."), _notes(model, effects, sides))
    return _table(_(REGRESSION_TITLES[sides]), lines, columns, note, spans)


def _table(title: str, lines: Sequence[Line], columns: Sequence[Column], note: str, spans: tuple[Span, ...]) -> Readout:
    headings, cells = zip(*columns, strict=True)
    rows = tuple(zip((line.label for line in lines), *cells, strict=True))
    return Readout(title, (_("Predictor"), *headings), rows, note, spans=spans)


def _figures(lines: Sequence[Line], side: Side, intercept: bool = False) -> list[Column]:
    """B, SE, χ², p and the odds ratio. With `intercept` the last line is that, and has no odds ratio."""
    column: list[LogOdds | None] = [getattr(line, side) for line in lines]
    style = steady(odds.se if odds.se > 0 else odds.estimate for odds in column if odds)
    slopes = [*column[:-1], None] if intercept else column
    ratio_cell, rows = ratio_cells(slopes), []
    for line, odds, slope in zip(lines, column, slopes, strict=True):
        if odds:
            wald = fixed((odds.estimate / odds.se) ** 2) if odds.se else UNDEFINED
            mark = FIRTH * (line.firth_alone and side == "univariable")
            rows.append((style(odds.estimate), style(odds.se), wald, p_value(odds.p), ratio_cell(slope) + mark))
        elif line.overall and side == "multivariable":
            rows.append(("", "", fixed(line.overall.statistic), p_value(line.overall.p), ""))
        else:
            rows.append(("", "", "", "", _("Reference") if line.reference[BOTH.index(side)] else ""))
    headings = (Marked.of("*B*"), _("SE"), Marked.of("Wald *χ*²"), p_heading(), ratio_heading())
    return [(heading, [row[at] for row in rows]) for at, heading in enumerate(headings)]


def ratio_heading() -> str:
    return _("OR (95% CI)")


def _notes(model: Model, effects: Sequence[Effect], sides: tuple[Side, ...]) -> str:
    notes = [_("OR is the odds ratio, and CI its confidence interval.")]
    if "multivariable" in sides:
        notes += [_("Multivariable ORs allow for the other predictors."), _inference_note(model)]
        if any(effect.overall and effect.variable.levels for effect in effects):
            notes.append(_("The test beside a category's name is of all its terms together."))
        if not all(effect.in_model for effect in effects):
            notes.append(_("A predictor with no multivariable figures is not in the model."))
        if model.training.workflow.selection.chain:
            notes.append(flattery_note())
    if any(effect.at_typical for effect in effects):
        notes.append(_("† The effect depends on other predictors; it is shown with those at their typical values."))
    if "univariable" in sides and any(effect.firth_alone for effect in effects):
        notes.append(_("‡ By Firth's method, whose intervals and p-values need not follow from Wald's χ²."))
    return sentences(*filter(None, notes))


def flattery_note() -> str:
    return _("P-values and intervals do not allow for the selection, and so flatter the predictors that remain.")


def coding_table(
    outcome: Outcome, variables: Sequence[Variable], splines: Sequence[str] = (), columns: Sequence[Values] = ()
) -> Readout:
    """How the outcome and each predictor entered the analysis. `columns` tell which numbers are only 0 or 1."""
    values = _("{positive} = 1; {negative} = 0")
    coding = values.format(positive=listed(outcome.positive), negative=listed(outcome.negative))
    if outcome.positive == ("1",):
        coding = _("{event} = 1; otherwise 0").format(event=outcome.event)
    rows = [(outcome.title, _("Outcome"), coding)]
    for position, variable in enumerate(variables):
        if len(variable.levels) == 2:
            kind, coding = _("Category"), values.format(positive=variable.levels[1], negative=variable.levels[0])
        elif variable.levels:
            text = _("Reference: {reference}; an indicator (1 or 0) for each of {levels}")
            kind, coding = _("Category"), text.format(reference=variable.levels[0], levels=listed(variable.levels[1:]))
        elif columns and ((columns[position] == 0) | (columns[position] == 1) | np.isnan(columns[position])).all():
            kind, coding = _("Category"), _("{value} vs {reference}").format(value=1, reference=0)
        else:
            kind = _("Number")
            coding = _("Restricted cubic spline") if variable.name in splines else _("Its own value")
        if variable.formula:
            coding = _("{coding}; from {formula}").format(coding=coding, formula=variable.formula)
        rows.append((variable.caption, kind, coding))
    return Readout(_("Coding of the variables"), (_("Variable"), _("Type"), _("Coding")), tuple(rows), labels=3)


def coefficient_table(model: Model) -> Readout:
    """One term of a curve cannot change while the others stay, so it has no odds ratio of its own."""
    curved = {factor.variable for term in model.design.terms for factor in term if factor.curved}
    terms = coefficients(model)
    ratios = [odds if term and curved.isdisjoint(f.variable for f in term) else UNKNOWN for term, odds in terms.items()]
    ratio_cell = ratio_cells(ratios)
    rows = tuple(
        (
            term_name(term, model.variables),
            number(odds.estimate, 6),
            number(odds.se),
            ratio_cell(ratio),
            p_value(odds.p),
        )
        for (term, odds), ratio in zip(terms.items(), ratios, strict=True)
    )
    header = (_("Term"), _("Coefficient"), _("SE"), ratio_heading(), p_heading())
    return Readout(_("Coefficients"), header, rows, _inference_note(model))


def joint_test_table(effects: Sequence[Effect]) -> Readout | None:
    rows = tuple(
        (effect.variable.title, test_text(effect.overall), test_text(effect.non_linearity))
        for effect in effects
        if effect.overall
    )
    note = _("Wald tests of all of a predictor's terms, and of its curved terms.")
    header = (_("Predictor"), _("Any effect"), _("Non-linearity"))
    return Readout(_("Predictors with several terms"), header, rows, note) if rows else None


def fit_table(model: Model) -> Readout:
    statistics = fit_statistics(model)
    rows = (
        (_("Method"), method_text(model)),
        (_("Likelihood-ratio test"), test_text(statistics.likelihood_ratio)),
        (_("AIC"), fixed(statistics.aic, 1)),
        (_("Nagelkerke R²"), fixed(statistics.nagelkerke)),
    )
    return Readout(_("Overall fit"), (_("Measure"), _("Value")), rows)


def _inference_note(model: Model) -> str:
    if model.recipe.penalised:
        return _("Ridge and lasso shrink coefficients on purpose, so these have no p-values or intervals.")
    if model.training.pooling and has_inference(model):
        return _("Estimates were pooled by Rubin's rules, with Barnard and Rubin's degrees of freedom.")
    if model.training.method == "firth" and has_inference(model):
        return _("Intervals and p-values come from Firth's profile penalised likelihood.")
    return ""
