"""Test whether two saved models differ in AUC on the same patients."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import add_extrapolate, evaluations_of, model_of, table_of
from cli.output import Output
from engine import formatting
from engine.evaluation.comparison import compare_logits
from engine.i18n import _


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    parser.add_argument("other", type=Path, metavar="MODEL", help=_("the model to compare it with"))
    shared.add_data(parser, "values", "outcome")
    shared.add_mapping(parser)
    add_extrapolate(parser)


def run(given: Namespace) -> Output:
    models = [model_of(path, given.name) for path in (given.model, given.other)]
    first, second = evaluations_of(given, models, table_of(given))
    result = compare_logits(first.cohort, first.logits, second.cohort, second.logits)
    auc = result.auc
    text = _("AUC of {second} minus that of {first}, on {rows:,} patients: {difference}; paired DeLong p: {p}.").format(
        second=given.other.name,
        first=given.model.name,
        rows=result.rows,
        difference=formatting.with_interval(auc.difference, auc.low, auc.high),
        p=formatting.p_value(auc.p),
    )
    return Output({"rows_used": result.rows, **asdict(auc)}, [text])
