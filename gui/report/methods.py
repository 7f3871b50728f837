"""The methods and limitations of an analysis, in words, from what was actually done."""

from collections.abc import Iterator

from engine import __version__
from engine.analysis import Analysis
from engine.evaluation.verdict import validation_findings, verdict
from engine.explain.about import what_it_predicts
from engine.formatting import fixed, listed, number
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.inference import has_inference
from engine.model.model import Model
from engine.workflow.recipe import SOLVER_NAMES


def methods(analysis: Analysis) -> list[str]:
    """Paragraphs on the data, the model and its validation."""
    fit = analysis.fit
    paragraphs = ([*_data(fit.model)], [*_terms(fit.model), *_estimation(fit)], [*_validation(analysis)])
    return [" ".join(sentences) for sentences in paragraphs]


def limitations(analysis: Analysis) -> list[str]:
    model, validation, size = analysis.fit.model, analysis.validation, analysis.size
    found = [finding.message for finding in validation_findings(model, validation, size)]
    found += [
        _("{heading}: ").format(heading=statement.heading) + statement.text
        for statement in verdict(model, validation, size)
        if statement.grade in ("caution", "poor") and statement.text not in found
    ]
    if model.training.exclusions.missing:
        found.append(_("If the patients with missing values differ from the rest, leaving them out biases the model."))
    if model.recipe.penalised:
        found.append(_("The penalty shrinks risks towards the average, so a patient's interval is approximate."))
    return [
        *found,
        _(
            "Validation was internal: it used patients from the same source. Performance in another clinic or period "
            "is unknown, and so is performance outside the training ranges."
        ),
        _(
            "Validation does not allow for choices made after seeing results, such as trying several sets of "
            "predictors. Odds ratios describe associations, not causes."
        ),
    ]


def _data(model: Model) -> Iterator[str]:
    training = model.training
    yield _(
        "A logistic regression model for {outcome} was developed on {rows:,} patients, of whom {events:,} had the "
        "outcome. The predictors were: {names}."
    ).format(
        outcome=what_it_predicts(model),
        rows=training.rows,
        events=training.events,
        names=listed(variable.caption for variable in model.variables),
    )
    if unused := training.constant + training.collinear:
        yield _("These were set aside as constant or redundant: {names}.").format(names=listed(unused))
    if training.exclusions.by_hand:
        yield _("Rows excluded by hand: {count:,}.").format(count=training.exclusions.by_hand)
    if incomplete := training.exclusions.total - training.exclusions.by_hand:
        yield _("Rows with a missing value were left out (n = {count:,}); nothing was imputed.").format(
            count=incomplete
        )
    else:
        yield _("No row was left out for a missing value.")
    for variable in model.variables:
        if variable.missing:
            text = _("In {name}, these values were taken as missing: {values}.")
            yield text.format(name=variable.title, values=listed(variable.missing))
    for policy, text in (
        ("limit", _("Any result reported as beyond a limit was set to that limit in: {names}.")),
        ("half", _("Any result below a limit was set to half of it, and any above a limit to the limit, in: {names}.")),
    ):
        if names := listed(variable.title for variable in model.variables if variable.censored == policy):
            yield text.format(names=names)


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
        if has_inference(model):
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
    if training.method != "firth":
        yield _("Solver: {solver}.").format(solver=_(SOLVER_NAMES[recipe.solver]))
    if training.method == "lasso":
        text = _("The lasso kept {kept:,} of {terms:,} terms.")
        yield text.format(kept=int((model.theta[1:] != 0).sum()), terms=len(model.theta) - 1)
    if training.method != "lasso" or fit.workflow.selection.chain:
        yield from fit.workflow.selection.describe(fit.candidates)
    yield _("Patients were not reweighted or resampled to balance the outcomes.")


def _validation(analysis: Analysis) -> Iterator[str]:
    model, validation, size = analysis.fit.model, analysis.validation, analysis.size
    rule = model.cutoff_rule
    yield rule.describe(model.cutoff)
    yield _(
        "Discrimination was measured by the area under the ROC curve (AUC) with DeLong's 95% interval; calibration "
        "by its slope, its intercept and a smooth curve; overall error by the Brier score; and clinical value by net "
        "benefit. Proportions have Wilson intervals."
    )
    yield _("Internal validation: {scheme}.").format(scheme=validation.scheme.in_words())
    if validation.scheme.kind != "holdout":
        yield _("The validated AUC's interval is a DeLong interval moved to the validated estimate.")
    if analysis.fit.estimate.search:
        yield _("λ was chosen afresh each time the model was refitted.")
    if rule.needs_risks:
        yield _("The cut-off was chosen afresh each time the model was refitted.")
    if any(model.design.knots):
        yield _("The spline knots were placed afresh each time the model was refitted.")
    if validation.failed:
        text = _("The model could not be fitted to {failed:,} of {total:,} resamples; the figures come from the rest.")
        yield text.format(failed=validation.failed, total=validation.resamples)
    yield _("The reported model was fitted to all the patients.")
    yield _(
        "With an assumed Cox-Snell R² of {r_squared}, Riley's criteria ask for at least {needed:,} patients. "
        "The analysis was done in LogitDesk {version}."
    ).format(r_squared=fixed(size.r_squared), needed=size.needed, version=__version__)
