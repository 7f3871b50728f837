"""What the selection did, step by step, as tables."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..design.terms import term_name
from ..explain.italics import Marked
from ..explain.readouts import Readout, p_heading
from ..formatting import fixed, listed, number, p_value
from ..i18n import _
from ..model.fitting import Fit
from ..solvers.path import LambdaSearch
from ..table.names import sentences
from ..workflow.selection import USUAL_P, Stage


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """A search for λ, with all that its two plots need."""

    search: LambdaSearch
    terms: tuple[str, ...]  # without the intercept
    rows: int
    lasso: bool
    chosen: int
    standardised: bool = True

    @property
    def log_lambdas(self) -> Floats:
        """On glmnet's scale, where the penalty is set against the mean loss and not the sum."""
        return np.log(self.search.strengths / self.rows)


def stage_path(fit: Fit, stage: Stage) -> PenaltyPath | None:
    if (search := stage.search) is None:
        return None
    chosen = search.within_one_error if stage.kind == "lasso-1se" else search.best
    return PenaltyPath(search, stage.terms, len(fit.candidates), True, chosen)


def penalty_path(fit: Fit) -> PenaltyPath | None:
    """Of the model's own ridge or lasso penalty, if its λ was cross-validated."""
    if (search := fit.estimate.search) is None:
        return None
    model = fit.model
    terms = tuple(term_name(term, model.variables) for term in model.design.terms[1:])
    lasso = model.training.method == "lasso"
    return PenaltyPath(search, terms, len(fit.candidates), lasso, search.best, model.recipe.standardize)


def lambda_text(path: PenaltyPath) -> str:
    lowest, simplest = (float(path.search.strengths[at]) for at in (path.search.best, path.search.within_one_error))
    text = _(
        "The deviance is lowest at λ = {lowest}, and within one standard error of that up to λ = {simplest}. "
        "On glmnet's scale these are {lambda_min} (lambda.min) and {lambda_1se} (lambda.1se)."
    )
    values = {
        "lowest": lowest,
        "simplest": simplest,
        "lambda_min": lowest / path.rows,
        "lambda_1se": simplest / path.rows,
    }
    return text.format(**{name: number(value, 3) for name, value in values.items()})


def stage_tables(fit: Fit) -> list[Readout]:
    """One for each of `fit.lessons.stages`."""
    return [_stage_table(fit, stage) for stage in fit.lessons.stages]


def _stage_table(fit: Fit, stage: Stage) -> Readout:
    selection, titles = fit.workflow.selection, {each.name: each.title for each in fit.candidates.variables}
    results = [
        _("Dropped") if move.dropped else _("Forced in") if move.predictor in selection.forced else _("Kept")
        for move in stage.moves
    ]
    remaining = _("Remaining: {names}.").format(names=listed(titles[name] for name in stage.remaining))
    if path := stage_path(fit, stage):
        title = _("Lasso, at one standard error") if stage.kind == "lasso-1se" else _("Lasso, at the lowest deviance")
        pairs = tuple((titles[move.predictor], result) for move, result in zip(stage.moves, results, strict=True))
        return Readout(title, (_("Candidate"), _("Result")), pairs, lambda_text(path))

    header: tuple[str, ...] = (Marked.of("*χ*²"), _("df"), p_heading())
    figures = [[fixed(move.statistic), str(move.freedom), p_value(move.p)] for move in stage.moves]
    names = [titles[move.predictor] for move in stage.moves]
    limit = number(selection.p or USUAL_P)
    if stage.kind == "univariable":
        title, first = _("Univariable screen"), _("Candidate")
        note = _("Likelihood-ratio tests of each candidate alone; those with p < {p} are kept.").format(p=limit)
    else:
        title, first = _("Backward elimination"), _("Weakest predictor at each step")
        names = [f"{step}. {name}" for step, name in enumerate(names, 1)]
        if selection.p:
            note = _("Likelihood-ratio tests; the weakest goes while its p is {p} or more.").format(p=limit)
        else:
            note, header = _("Likelihood-ratio tests; the weakest goes while that lowers AIC."), (*header, _("ΔAIC"))
            for cells, move in zip(figures, stage.moves, strict=True):
                cells.append(fixed(move.statistic - 2 * move.freedom, 2))
    rows = tuple((name, *cells, result) for name, cells, result in zip(names, figures, results, strict=True))
    return Readout(title, (first, *header, _("Result")), rows, sentences(note, remaining))
