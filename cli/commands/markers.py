"""Compare single markers with the model."""

from argparse import Namespace

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Output, findings_text
from cli.study import heading, save_if_asked
from engine import records
from engine.study.marker_table import marker_table
from engine.study.markers import auc_record, marker_records, markers


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)


def run(given: Namespace) -> Output:
    project = project_of(given)
    analysis = project.analysis()
    result, findings = markers.of(analysis), analysis.fit_findings
    record = {
        "markers": marker_records(result),
        "model": {"rows": result.rows, **auc_record(result.model_auc)},
        "findings": records.finding_records(findings),
    }
    saved = save_if_asked(given, project, analysis)
    return Output(record, [heading(analysis), findings_text(findings), marker_table(result), saved])
