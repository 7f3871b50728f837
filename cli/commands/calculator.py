"""Write a model as an offline web page."""

from argparse import Namespace

from cli import shared_arguments as shared
from cli.inputs import model_of
from cli.output import Output, saved_output


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    shared.add_model_name(parser)
    shared.add_out(parser)


def run(given: Namespace) -> Output:
    from engine.calculator import write_calculator

    write_calculator(model_of(given.model, given.name), given.out)
    return saved_output(given.out)
