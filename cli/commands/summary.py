"""Table 1: the patients by outcome, and by set if there is a validation set."""

from argparse import Namespace

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Output, findings_text
from engine import records
from engine.explain.cohort_readout import baseline_table
from engine.explain.readouts import Readout
from engine.model.findings import exclusion_findings
from engine.study.baseline import baselines


def declare(parser: shared.Parser) -> None:
    shared.add_data(parser, "values", "outcome", "columns", "words")


def run(given: Namespace) -> Output:
    analysis = project_of(given).analysis()
    tables: dict[str, Readout] = {baseline.grouping: baseline_table(baseline) for baseline in baselines(analysis)}
    findings = exclusion_findings(analysis.everyone.exclusions)
    cells = {grouping: {"header": table.header, "rows": table.rows} for grouping, table in tables.items()}
    record = {**cells.pop("outcome"), **cells, "findings": records.finding_records(findings)}
    return Output(record, [*tables.values(), findings_text(findings)])
