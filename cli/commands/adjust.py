"""Save a copy of a model for a stated prevalence."""

from argparse import Namespace
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import model_of
from cli.output import Output, saved_text
from engine.evaluation import external
from engine.explain.disclosure import disclosure_text
from engine.i18n import _
from engine.saving.model_file import save_model


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    shared.add_model_name(parser)
    add = parser.add_argument
    add(
        "--prevalence",
        type=shared.number,
        required=True,
        metavar="P",
        help=_("the share with the outcome, such as 0.05"),
    )
    help_text = _("that share in a published model's own study")
    add("--from", dest="original", type=shared.number, metavar="P", help=help_text)
    add("--save", type=Path, required=True, metavar="MODEL", help=_("the file to write"))


def run(given: Namespace) -> Output:
    model = external.at_prevalence(model_of(given.model, given.name), given.prevalence, given.original)
    save_model(model, given.save)
    return Output({"saved": str(given.save)}, [disclosure_text(model), saved_text(given.save)])
