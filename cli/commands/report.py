"""Write a Word or PDF report."""

from argparse import Namespace

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Output, saved_text
from cli.study import save_if_asked


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)
    shared.add_out(parser)


def run(given: Namespace) -> Output:
    from gui.report.writing import write_report

    project = project_of(given)
    analysis = project.analysis()
    write_report(analysis, given.out)
    return Output({"saved": str(given.out)}, [saved_text(given.out), save_if_asked(given, project, analysis)])
