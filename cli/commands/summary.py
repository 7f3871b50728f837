"""Describe the patients by outcome."""

from argparse import Namespace

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Output, findings_text
from engine import records
from engine.model.findings import exclusion_findings


def declare(parser: shared.Parser) -> None:
    shared.add_data(parser, "values", "outcome", "columns", "words")


def run(given: Namespace) -> Output:
    from engine.explain.cohort_readout import cohort_table

    cohort = project_of(given).analysis().cohort
    table, findings = cohort_table(cohort), exclusion_findings(cohort.exclusions)
    record = {"header": table.header, "rows": table.rows, "findings": records.finding_records(findings)}
    return Output(record, [table, findings_text(findings)])
