"""Write a model as an offline web page."""

from argparse import Namespace
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import model_of
from cli.output import Output, saved_text
from engine.explain.disclosure import disclosure, disclosure_text
from engine.i18n import _


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    shared.add_model_name(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=_("the file to write"))


def run(given: Namespace) -> Output:
    from engine.calculator import write_calculator

    model = model_of(given.model, given.name)
    write_calculator(model, given.out)
    record = {"saved": str(given.out), "disclosure": dict(disclosure(model))}
    return Output(record, [disclosure_text(model), saved_text(given.out)])
