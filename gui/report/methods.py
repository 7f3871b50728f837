"""The Methods, from the steps that were really run."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from engine import __version__
from engine.analysis import Analysis
from engine.cohort.cohort import Cohort
from engine.cohort.sets import DEVELOPMENT, VALIDATION, in_validation_set, with_random_set
from engine.errors import Refusal
from engine.formatting import fixed, listed, number
from engine.formulas.naming import titled
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.inference import has_inference
from engine.model.model import Model
from engine.parts import part
from engine.study.stability import stability
from engine.table.names import sentences
from engine.table.table import Table
from engine.workflow.recipe import SOLVER_NAMES
from engine.workflow.stepwise import MOST_COPIES
from gui.report.conditions import discreet
from gui.report.subject import Subject


def methods(analysis: Analysis, further: Iterable[str] = ()) -> list[tuple[str, str]]:
    """Each paragraph with its lead. `further` describes the other analyses that the report holds."""
    fit, workflow = analysis.fit, analysis.spec.workflow
    selects = workflow.selection.chain or fit.model.training.method != "lasso"
    paragraphs = {
        _("Data"): [*_data(analysis.everyone, analysis.table), *_sets(analysis)],
        _("Missing values"): _gaps(analysis),
        _("Model"): [
            *(workflow.selection.describe(fit.candidates) if selects else ()),
            *_selection_across_copies(fit),
            *_terms(fit.model),
            *_estimation(fit),
            workflow.cutoff.describe(fit.model.cutoff),
        ],
        _("Validation"): [*_measures(analysis), *_resampling(analysis)],
        _("Sample size"): [_sample_size(analysis)],
        _("Other analyses"): list(further),
        _("Software"): [_("LogitDesk {version}. Tests are two-sided; intervals are 95%.").format(version=__version__)],
    }
    return [(_("{heading}: ").format(heading=name), sentences(*texts)) for name, texts in paragraphs.items() if texts]


def _data(cohort: Cohort, table: Table) -> Iterator[str]:
    outcome = cohort.outcome
    if cohort.clustered:
        text = _("The study has {rows:,} rows of {patients:,} patients; {events:,} rows had the outcome, {outcome}.")
    else:
        text = _("The study has {rows:,} patients, of whom {events:,} had the outcome, {outcome}.")
    yield text.format(rows=len(cohort), patients=cohort.patient_count, events=cohort.events, outcome=outcome.event)
    if cohort.exclusions.total:
        yield _("Another {count:,} rows of the file were excluded.").format(count=cohort.exclusions.total)
    names = listed(variable.caption for variable in cohort.variables)
    yield _("The candidate predictors for logistic regression were: {names}.").format(names=names)
    if derived := listed(f"{each.title} = {titled(each.formula, table)}" for each in cohort.variables if each.formula):
        yield _("These were derived: {formulas}.").format(formulas=derived)
    for variable in cohort.variables:
        if variable.missing:
            text = _("In {name}, these values were taken as missing: {values}.")
            yield text.format(name=variable.title, values=listed(variable.missing))
    for policy, text in (
        ("limit", _("Any result reported as beyond a limit was set to that limit in: {names}.")),
        ("half", _("Any result below a limit was set to half of it, and any above a limit to the limit, in: {names}.")),
    ):
        if names := listed(variable.title for variable in cohort.variables if variable.censored == policy):
            yield text.format(names=names)


def _sets(analysis: Analysis) -> Iterator[str]:
    (development, validation), table = analysis.sets, analysis.table
    if validation is None:
        return
    column = table.columns[table.find(analysis.spec.holdout)]
    if percent := random_percent.of(analysis):
        unit = 10 if percent % 10 == 0 else 1
        text = _("Patients were divided {ratio} at random, stratified by outcome.")
        yield text.format(ratio=f"{(100 - percent) // unit}:{percent // unit}")
    elif column.formula:
        condition = column.formula.replace("'", '"').removesuffix(f', "{VALIDATION}", "{DEVELOPMENT}")')
        condition = column.formula[3 : len(condition)] if len(condition) < len(column.formula) else column.formula
        yield _("The validation set was defined by {condition}.").format(condition=discreet(condition, table))
    else:
        yield _("The column “{column}” gave each patient's set.").format(column=column.title)
    yield _(
        "Every step of modelling used the development set (n = {development:,}) alone, and the model was then applied "
        "unchanged to the validation set (n = {validation:,})."
    ).format(development=len(development), validation=len(validation))


@part(Analysis.first_validation)
def random_percent(analysis: Analysis) -> int | None:
    """The sets are a column that may have been edited, so they are called random only if a redraw gives them."""
    table, seeds = analysis.table, {analysis.spec.workflow.recipe.seed, analysis.validation.scheme.seed}
    held = in_validation_set(table, analysis.spec.holdout)
    for percent in sorted(range(1, 100), key=lambda each: (abs(each - 100 * held.mean()) > 2.5, each % 5))[:5]:
        for seed in seeds:
            with suppress(Refusal):
                redrawn = with_random_set(table, percent / 100, seed)
                if np.array_equal(held, in_validation_set(redrawn, redrawn.columns[-1].name)):
                    return percent
    return None


def _gaps(analysis: Analysis) -> list[str]:
    fit, validation = analysis.fit, analysis.sets[1]
    texts = list(fit.workflow.gaps.describe(fit.candidates, fit.model.training.pooling))
    if fit.model.training.pooling and fit.candidates.exclusions.missing:
        texts.append(_("Rows without an outcome were left out."))
    if validation is not None and validation.incomplete is not None:
        text = _(
            "In the validation set, {rows:,} rows lacked a candidate. Where the model needed it, the risk was "
            "averaged over its likely values, as learnt from the development set."
        )
        texts.append(text.format(rows=int(validation.incomplete.sum())))
    return texts or [_("No value of the outcome or of a candidate predictor was missing.")]


def _selection_across_copies(fit: Fit) -> Iterator[str]:
    kinds = set(fit.workflow.selection.chain) if fit.model.training.pooling else set()
    if kinds & {"univariable", "backward"}:
        yield _("Tests for selection were pooled over imputed copies by the D2 rule.")
    if kinds & {"lasso", "lasso-1se"}:
        text = _(
            "The lasso ran on up to {count} imputed copies, and a predictor stayed if half or more of them kept it."
        )
        yield text.format(count=MOST_COPIES)


def _terms(model: Model) -> Iterator[str]:
    variables, design = model.variables, model.design
    powers = [factor for term in design.terms for factor in term if factor.kind == "power"]
    curved = {factor.variable for factor in powers if factor.index > 1}
    if curved:
        text = (
            _("A polynomial of degree {degree}, with cross terms, was used for {names}.")
            if len(curved) > 1
            else _("{names} entered as a polynomial of degree {degree}.")
        )
        yield text.format(degree=model.recipe.degree, names=listed(variables[j].title for j in sorted(curved)))
    for variable, knots in zip(variables, design.knots, strict=True):
        if knots:
            text = _("{name} entered as a restricted cubic spline with knots at {knots}.")
            yield text.format(name=variable.title, knots=listed(map(number, knots)))
    if any(not (variables[j].levels or design.knots[j] or j in curved) for j in range(len(variables))):
        others = curved or any(design.knots)
        yield (
            _("Other numeric predictors entered as linear terms.")
            if others
            else _("Numeric predictors entered as linear terms.")
        )
    if references := listed(f"{variable.title} = {variable.levels[0]}" for variable in variables if variable.levels):
        yield _("Categories were compared with these reference levels: {levels}.").format(levels=references)
    crossed = {frozenset(variables[factor.variable].name for factor in term) for term in design.terms}
    titles = {variable.name: variable.title for variable in variables}
    pairs = [pair for pair in model.recipe.interactions if frozenset(pair) in crossed]
    if pairs:
        names = listed(f"{titles[first]} × {titles[second]}" for first, second in pairs)
        yield _("These interactions were included: {names}.").format(names=names)


def _estimation(fit: Fit) -> Iterator[str]:
    model, search = fit.model, fit.estimate.search
    training, recipe = model.training, model.recipe
    if training.method == "firth":
        if training.separation:
            yield _("The data were separated, so no maximum-likelihood estimate exists.")
        yield _(
            "Coefficients were estimated by Firth's penalised likelihood, and the intercept was then re-estimated "
            "so that mean risk equals prevalence (FLIC)."
        )
        if has_inference(model) and not (training.pooling or fit.cohort.clustered):
            yield _("Intervals for odds ratios come from the profile penalised likelihood.")
    elif recipe.penalised:
        text = (
            _("Coefficients were estimated with a ridge (L2) penalty of λ = {value}, which spared the intercept.")
            if training.method == "ridge"
            else _("Coefficients were estimated with a lasso (L1) penalty of λ = {value}, which spared the intercept.")
        )
        yield text.format(value=number(training.strength))
        yield _("Terms were standardised first.") if recipe.standardize else _("Terms were not standardised.")
        if search:
            yield _(
                "Of {count} candidates, this λ had the lowest log-loss in stratified {folds}-fold cross-validation."
            ).format(count=len(search.strengths), folds=search.folds)
        else:
            yield _("λ was set by the analyst.")
    else:
        yield _("Coefficients were estimated by maximum likelihood, with Wald intervals and tests.")
    if fit.cohort.clustered:
        yield (
            _("Variances were multiplied by the mean number of rows per patient.")
            if training.method == "firth"
            else _("Standard errors are cluster-robust, by patient.")
        )
    if training.method != "firth" and recipe.solver != "newton":
        yield _("Solver: {solver}.").format(solver=_(SOLVER_NAMES[recipe.solver]))
    if training.method == "lasso":
        text = _("The lasso kept {kept:,} of {terms:,} terms.")
        yield text.format(kept=int((model.theta[1:] != 0).sum()), terms=len(model.theta) - 1)
    if unused := training.constant + training.collinear:
        yield _("These were set aside as constant or redundant: {names}.").format(names=listed(unused))
    yield _("Patients were not reweighted or resampled to balance the outcomes.")


def _measures(analysis: Analysis) -> Iterator[str]:
    yield _(
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's interval; calibration by its "
        "slope, its intercept, a smoothed curve and the Hosmer-Lemeshow test; overall error by the Brier score; and "
        "clinical value by net benefit (decision curve analysis)."
    )
    if analysis.cohort.clustered:
        yield _("A patient's rows stayed together in every split, and the AUC's interval allows for them.")


def _resampling(analysis: Analysis) -> Iterator[str]:
    fit, validation = analysis.fit, analysis.validation
    text = _("Internal validation: {scheme}.")
    if validation.on_set:
        text = _("Internal validation, within the development set: {scheme}.")
    yield text.format(scheme=validation.scheme.in_words())
    steps = {
        _("imputation"): fit.model.training.pooling,
        _("selection of predictors"): fit.workflow.selection.chain,
        _("placing of knots"): set(fit.model.recipe.splines),
        _("choice of λ"): fit.estimate.search,
        _("estimation of coefficients"): True,
        _("choice of cut-off"): fit.workflow.cutoff.needs_risks,
    }
    yield _("Each resample repeated these steps: {steps}.").format(steps=listed(filter(steps.get, steps)))
    if validation.scheme.kind == "folds":
        yield _(
            "The cross-validated AUC is the mean over the folds. Its interval is from the held-out DeLong placements, "
            "on the logit scale, and is widened for the overlap between folds, more so for a weaker model."
        )
    elif validation.scheme.kind == "bootstrap":
        yield _("Each corrected figure is the apparent one less its mean optimism over the resamples.")
    if validation.failed:
        text = _("The model could not be fitted to {failed:,} of {total:,} resamples; the figures come from the rest.")
        yield text.format(failed=validation.failed, total=validation.resamples)
    if not validation.on_set:
        yield _("The reported model was fitted to all the patients.")


def _sample_size(analysis: Analysis) -> str:
    if analysis.spec.r_squared is None:
        text = _(
            "For {terms:,} candidate terms and a Cox-Snell R² of {r_squared} (this cohort's own, adjusted for "
            "overfitting), Riley's criteria ask for at least {needed:,} patients."
        )
    else:
        text = _(
            "For {terms:,} candidate terms and an assumed Cox-Snell R² of {r_squared}, Riley's criteria ask for at "
            "least {needed:,} patients."
        )
    size = analysis.size
    return text.format(terms=size.parameters, r_squared=fixed(size.r_squared), needed=size.needed)


# What the report's optional parts add.


def baseline(subject: Subject) -> Iterator[str]:
    yield _("Characteristics are given as mean and SD, median and quartiles, or count and percentage.")
    if not subject.analysis.everyone.clustered:
        yield _("Groups were compared by the tests named under each table.")


def markers(_subject: Subject) -> Iterator[str]:
    yield _("Single markers were compared with the model's held-out predictions by DeLong's paired test.")


def comparison(_subject: Subject) -> Iterator[str]:
    yield _(
        "Models were compared on the same held-out patients: by a test of the added terms if one contains the other, "
        "and otherwise by DeLong's paired test."
    )


def subgroups(subject: Subject) -> Iterator[str]:
    yield _("Held-out performance was also measured in each subgroup.")
    if subject.analysis.spec.exposure:
        yield _("The exposure's odds ratio was estimated within each subgroup, with Wald's test for the interaction.")


def centres(_subject: Subject) -> Iterator[str]:
    yield _("Each centre was left out in turn, and tested on a model that the same steps built from the others.")


def steadiness(subject: Subject) -> Iterator[str]:
    text = _("For stability, the model was rebuilt on {count:,} bootstrap samples and applied to the cohort each time.")
    yield text.format(count=stability.of(subject.analysis).resamples)


def external(_subject: Subject) -> Iterator[str]:
    yield _("In external validation, a model was applied with its coefficients and cut-off unchanged.")
