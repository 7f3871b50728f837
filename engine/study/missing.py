"""Missing values as tables: where they are, who lacks them, and what imputing them changed."""

import math
from dataclasses import replace

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from ..cohort.cohort import Cohort, Variable
from ..cohort.gaps import gaps_of, measured
from ..cohort.summary import summarise
from ..errors import Refusal
from ..explain.cohort_readout import summary_lines
from ..explain.contributions import value_text
from ..explain.effects import Contrast
from ..explain.readouts import Readout, p_heading
from ..explain.surface import varying
from ..formatting import UNDEFINED, fixed, number, p_value, percent, ratio, risk, with_interval
from ..i18n import _
from ..model.fitting import Fit, fit, profiles_of
from ..model.inference import LogOdds, has_inference, log_odds, missing_information
from ..model.model import Model, Profile
from ..parts import part
from ..progress import checkpoint, subtask
from ..workflow.workflow import Workflow
from .gap_patterns import Imputed, gap_counts, imputed_values, with_gaps

FEWEST_COMPARED = 5  # observed values in each group, for a line on complete and incomplete rows


def readouts(analysis: Analysis) -> list[Readout]:
    """Every table, or none if nothing was imputed."""
    cohort, changes = analysis.cohort, comparison_table.of(analysis)
    if changes is None:
        return []
    tables = gap_table(cohort), completeness_table(cohort), imputed_table(imputed_values.of(analysis)), changes
    return [table for table in tables if table.rows]


def headline(analysis: Analysis) -> str:
    cohort = with_gaps.of(analysis)
    if cohort is None or cohort.incomplete is None:
        return _("No predictor has a missing value.")
    count = int(cohort.incomplete.sum())
    if analysis.cohort.incomplete is None:
        text = _("{rows:,} of {total:,} rows ({share}) lack a predictor. They are left out.")
    else:
        text = _("{rows:,} of {total:,} rows ({share}) lack a predictor. They are kept, with {count:,} imputations.")
    imputations = analysis.spec.workflow.gaps.count(cohort)
    return text.format(rows=count, total=len(cohort), share=percent(count / len(cohort)), count=imputations)


def gap_table(cohort: Cohort) -> Readout:
    rows = []
    for position, count in gap_counts(cohort).items():
        checkpoint()
        events = np.count_nonzero(cohort.diseased & gaps_of(cohort.columns[position]))
        known = percent((cohort.events - events) / (len(cohort) - count)) if count < len(cohort) else UNDEFINED
        missing = f"{count:,} ({risk(count / len(cohort))})"
        rows.append((cohort.variables[position].title, missing, known, percent(events / count)))
    header = _("Predictor"), _("Missing"), _("Events where measured"), _("Events where missing")
    note = _("Where the last two columns differ, leaving out incomplete rows changes the share with the outcome.")
    return Readout(_("Missing values by predictor"), header, tuple(rows), note)


def completeness_table(cohort: Cohort) -> Readout:
    """Table 1's lines, with incomplete rows in the place of those with the outcome."""
    assert cohort.incomplete is not None
    outcome = Variable(cohort.outcome.event, (_("No"), _("Yes")), cohort.outcome.event)
    grouped = replace(
        cohort,
        variables=(outcome, *cohort.variables),
        columns=(cohort.diseased.astype(np.intp), *cohort.columns),
        diseased=cohort.incomplete,
    )
    rows = [(_("Rows, n"), f"{len(cohort) - grouped.events:,}", f"{grouped.events:,}", "", "")]
    for position in range(len(grouped.variables)):
        known = measured(grouped.with_predictors([position]), [0])
        if min(known.events, len(known) - known.events) < FEWEST_COMPARED:
            continue
        with subtask():
            (summary,) = summarise(known, known.diseased).variables
        first, *levels = ((line[0], line[2], line[3]) for line in summary_lines(summary))
        rows.append((*first, p_value(summary.difference.p), fixed(summary.difference.standardised, 2)))
        rows += [(*line, "", "") for line in levels]
    header = _("Characteristic"), _("Complete rows"), _("Incomplete rows"), p_heading(), _("SMD")
    note = _("Observed values only. The more the groups differ, the less the complete rows stand for the cohort.")
    return Readout(_("Complete and incomplete rows"), header, tuple(rows), note)


def imputed_table(predictors: list[Imputed]) -> Readout:
    def quartiles(values: Floats) -> str:
        median, low, high = np.quantile(values, [0.5, 0.25, 0.75], method="nearest").tolist()
        return with_interval(median, low, high, number)

    rows = []
    for each in predictors:
        if each.discrete:
            values, shares = each.shares()
            rows += [
                (f"{each.variable.title}: {value_text(each.variable, value)}", percent(observed), percent(imputed))
                for value, observed, imputed in zip(values, *shares, strict=True)
            ]
        else:
            rows.append((each.variable.caption, quartiles(each.observed), quartiles(each.imputed)))
    note = _(
        "Numbers are given as median (quartiles). The two differ when those who lack a value are unlike the others; "
        "ask whether the difference makes clinical sense."
    )
    return Readout(_("Observed and imputed values"), (_("Predictor"), _("Observed"), _("Imputed")), tuple(rows), note)


@part(Analysis.effects)
def comparison_table(analysis: Analysis) -> Readout | None:
    """The same predictors and terms, fitted to the complete rows alone. None if nothing was imputed."""
    full = analysis.first_fit
    model, pooling = full.model, full.model.training.pooling
    if pooling is None or not model.training.converged:
        return None
    complete = measured(full.candidates, range(len(full.candidates.variables))).with_predictors(full.lessons.positions)
    rival = _fit_to_complete_rows(complete, full.workflow)
    compared = [
        (position, contrast) for position, effect in enumerate(analysis.effects) for contrast in effect.contrasts
    ]
    in_rival, rows = _in_rival(rival, model, compared) if rival else {}, []
    for row, (position, contrast) in enumerate(compared):
        checkpoint()
        effect, vector = (
            analysis.effects[position],
            _difference(model, model.training_range.typical, position, contrast),
        )
        lost = percent(missing_information(model, vector), 0) if has_inference(model) and vector.any() else UNDEFINED
        both = contrast.multivariable, in_rival.get(row, LogOdds(math.nan))
        odds = (ratio(each.odds_ratio, each.low, each.high) for each in both)
        rows.append((effect.variable.title, effect.describe(contrast), *odds, lost))
    header = (
        _("Predictor"),
        _("Change"),
        _("Imputed (n = {rows:,})").format(rows=len(full.cohort)),
        _("Complete rows (n = {rows:,})").format(rows=len(complete)),
        _("Information lost"),
    )
    note = _(
        "Odds ratios with their 95% intervals. The model is the imputed one. Information lost is the share of an "
        "estimate's variance that is due to the missing values."
    )
    if rival is None:
        note = _("{note} The complete rows alone are too few for this model.").format(note=note)
    return Readout(_("Odds ratios with and without imputation"), header, tuple(rows), note, labels=2)


def _fit_to_complete_rows(complete: Cohort, workflow: Workflow) -> Fit | None:
    if not 0 < complete.events < len(complete):
        return None
    try:
        with subtask():
            rival = fit(complete, Workflow(workflow.by_newton().recipe), profiles=False)
    except Refusal:
        return None
    return rival if rival.model.training.converged else None


def _in_rival(rival: Fit, model: Model, compared: list[tuple[int, Contrast]]) -> dict[int, LogOdds]:
    """Those of the contrasts that the complete rows can give, with the other predictors at the same values."""
    positions, vectors = rival.lessons.positions, {}
    for row, (position, contrast) in enumerate(compared):
        checkpoint()
        if position not in positions:
            continue
        place, ends = positions.index(position), [contrast.start, contrast.to]
        if model.variables[position].levels and not np.isin(ends, rival.cohort.columns[place]).all():
            continue
        if (vector := _difference(rival.model, model.training_range.typical[positions], place, contrast)).any():
            vectors[row] = vector
    profiles: list[Profile | None] = [None] * len(vectors)
    if vectors and rival.model.training.method == "firth" and has_inference(rival.model) and not rival.cohort.clustered:
        profiles = profiles_of(rival.estimate, rival.model.require_covariance(), np.array(list(vectors.values())))
    return {row: log_odds(rival.model, vectors[row], profile) for row, profile in zip(vectors, profiles, strict=True)}


def _difference(model: Model, held: Floats, position: int, contrast: Contrast) -> Floats:
    ends = model.design.encode(varying(model.variables, held, {position: np.array([contrast.start, contrast.to])}))
    return ends[:, 1] - ends[:, 0]
