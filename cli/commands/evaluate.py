"""Test a saved model on other patients."""

from argparse import Namespace
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import evaluations_of
from cli.output import Block, Output, findings_text, saved_text, verdict_text
from engine import records
from engine.evaluation import external
from engine.evaluation.verdict import external_findings, external_verdict
from engine.explain import performance_tables, readouts
from engine.i18n import _
from engine.saving.model_file import save_model


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    shared.add_data(parser, "values", "outcome")
    shared.add_mapping(parser)
    parser.add_argument(
        "--recalibrate", type=Path, metavar="MODEL", help=_("save a new model, recalibrated to these patients")
    )


def run(given: Namespace) -> Output:
    (result,) = evaluations_of(given, given.model)
    cohort, assessment, findings = result.cohort, result.assessment, external_findings(result)
    if given.recalibrate:
        save_model(external.recalibrated(result), given.recalibrate)
    record = {
        "rows_used": len(cohort),
        "events": cohort.events,
        "cutoff": result.model.cutoff,
        **records.performance_record(assessment.performance),
        "hosmer_lemeshow": records.chi_square_record(assessment.groups.hosmer_lemeshow),
        "net_benefit": records.net_benefit_records(assessment),
        "findings": records.finding_records(findings),
    }
    blocks: list[Block] = [
        readouts.cohort_text(len(cohort), cohort.events),
        verdict_text(external_verdict(result)),
        findings_text(findings),
        performance_tables.performance_table({_("External"): assessment.performance}),
        performance_tables.hosmer_lemeshow_text(assessment.groups.hosmer_lemeshow),
        performance_tables.cutoff_table(result.model, {_("External"): assessment.performance.confusion}),
        given.recalibrate and saved_text(given.recalibrate),
    ]
    return Output(record, blocks)
