"""The R script: this model's particulars, then resources/templates/reproduce.R, which fits and compares."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import RESOURCES, __version__
from ..analysis import Analysis
from ..design.terms import Factor, Term, term_name
from ..folders import new_folder
from ..model.model import Model
from ..progress import checkpoint
from .data import Data, write_csv
from .r_code import number, numbers, text, vector

PARTICULARS = "# THIS MODEL\n"


def write_reproduction(analysis: Analysis, folder: Path) -> None:
    """A new folder with data.csv, reproduce.R and, if values were imputed, imputations.csv."""
    fit = analysis.fit
    fit.model.require_converged()
    data, template = Data.of(analysis), (RESOURCES / "templates" / "reproduce.R").read_text(encoding="ascii")
    script = template.replace(PARTICULARS, "\n".join(_particulars(analysis, data)) + "\n")
    with new_folder(folder) as draft:
        (draft / "reproduce.R").write_text(script, encoding="ascii")
        with (draft / "data.csv").open("wb") as stream:
            write_csv(data.columns, stream)
        if fit.model.training.pooling:
            with (draft / "imputations.csv").open("wb") as stream:
                for index, copy in enumerate(fit.completions):
                    checkpoint(index / len(fit.completions))
                    write_csv(data.imputed(copy, fit.candidates, index + 1), stream, header=not index)


def _particulars(analysis: Analysis, data: Data) -> Iterator[str]:
    model, names = analysis.fit.model, data.names
    training, words = model.training, {each.name: (each.caption, *each.levels) for each in analysis.cohort.variables}
    yield f"version <- {text(__version__)}"
    yield f"event <- {text(model.outcome.event)}"
    yield "\n# What the columns are. A category is numbered from 0, in this order."
    yield _listing(
        "codebook <- list",
        [f"{identifier} = {vector(map(text, words.get(name, [name])))}" for name, identifier in names.items()],
    )
    if data.derived:
        yield "\n# Derived predictors. Any that come from dates or text are in data.csv ready-made."
    for name, code in data.derived.items():
        yield f"data${names[name]} <- finite(with(data, {code}))"
    yield from _model(model, [names[variable.name] for variable in model.variables])
    yield f"method <- {text(training.method)}"
    yield f"lambda <- {number(training.strength)}  # against the summed loss; glmnet's is this over the rows"
    yield f"imputed <- {'TRUE' if training.pooling else 'FALSE'}"


def _model(model: Model, names: list[str]) -> Iterator[str]:
    """Terms are in the predictors' own units, unless a penalty or a polynomial needs them centred and scaled."""
    design, (terms, change) = model.design, model.design.to_own_units()
    centred = any(design.products) and (model.recipe.penalised or model.recipe.degree > 1 or terms != design.terms)
    if centred:
        terms, change = design.terms, design.to_expanded()

    def factor_code(factor: Factor, scaled: bool) -> str:
        name, centre, scale = names[factor.variable], design.centre[factor.variable], design.scale[factor.variable]
        if factor.kind == "power":
            return f"((d${name} - {number(centre)}) / {number(scale)})^{factor.index}" if scaled else f"d${name}"
        code = f"(d${name} == {factor.index})"
        if factor.kind == "spline":
            code = f"spline_piece(d${name}, {numbers(design.knots[factor.variable])}, {factor.index + 1})"
        return f"({code} / {number(scale)})" if scaled else code

    def term_code(term: Term, scaled: bool) -> str:
        return " * ".join(factor_code(factor, scaled) for factor in term)

    codes = [term_code(term, centred and product) for term, product in zip(terms, design.products, strict=True)]
    yield "\n# The final model's terms."
    yield _listing("terms_of <- function(d) 1 * cbind", codes[1:])
    yield _listing("term_names <- c", [text(term_name(term, model.variables)) for term in terms])
    if model.recipe.penalised:
        yield f"term_scale <- {numbers(design.term_scale[1:])}  # what each term is divided by before the penalty"
    errors = np.sqrt(np.vecdot(change @ model.require_covariance(), change))
    yield "\n# What LogitDesk gave."
    yield f"logitdesk_b <- {numbers(change @ model.theta)}"
    yield f"logitdesk_se <- {numbers(errors)}"


def _listing(call: str, items: list[str]) -> str:
    return f"{call}(\n  " + ",\n  ".join(items) + "\n)"
