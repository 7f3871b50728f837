"""Fit a model and estimate how it will do on new patients."""

from argparse import Namespace
from dataclasses import asdict

from cli import further_checks
from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Block, Output, findings_text, verdict_text
from cli.study import heading, save_if_asked
from engine import records
from engine.evaluation.verdict import IN_VERDICT
from engine.explain import performance_tables


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)
    further_checks.declare(parser)


def run(given: Namespace) -> Output:
    project = project_of(given)
    analysis = project.analysis()
    model, result, size = analysis.fit.model, analysis.validation, analysis.size
    statements, findings = analysis.verdict, analysis.findings
    record: records.Record = {
        "rows_used": model.training.rows,
        "cutoff": model.cutoff,
        "scheme": result.scheme.kind,
        "apparent": records.performance_record(result.apparent),
        "validated": records.performance_record(result.validated),
        "inclusion": result.inclusion,
        "resamples": result.resamples,
        "failed": result.failed,
        "hosmer_lemeshow": records.chi_square_record(result.best_evidence.groups.hosmer_lemeshow),
        "sample_size": asdict(size) | {"needed": size.needed},
        "net_benefit": records.net_benefit_records(result.best_evidence),
        "verdict": [asdict(statement) for statement in statements],
        "findings": records.finding_records(findings),
    }
    development, validation_set = analysis.sets
    if validation_set:
        sets = {"development": development, "validation": validation_set}
        record["sets"] = {name: {"rows": len(cohort), "events": cohort.events} for name, cohort in sets.items()}
        record["internal"] = records.performance_record(result.internal)
    confusions = {name: column.confusion for name, column in performance_tables.validation_columns(result).items()}
    further = further_checks.run(given, analysis)
    blocks: list[Block] = [
        heading(analysis),
        verdict_text(statements),
        findings_text(finding for finding in findings if finding.code not in IN_VERDICT),
        performance_tables.validation_table(result),
        performance_tables.hosmer_lemeshow_of(result),
        performance_tables.cutoff_table(model, confusions),
        performance_tables.held_out_table(result.validated.confusion, model.outcome.event) if result.held_out else None,
        performance_tables.inclusion_table(result),
        performance_tables.sample_size_table(model, size),
        *further.blocks,
        save_if_asked(given, project, analysis),
    ]
    return Output(record | further.record, blocks)
