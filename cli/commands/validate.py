"""Fit a model and estimate how it will do on new patients."""

from argparse import Namespace
from dataclasses import asdict

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Block, Output, findings_text, verdict_text
from cli.study import heading, save_if_asked
from engine import records
from engine.explain import performance_tables
from engine.i18n import _


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)


def run(given: Namespace) -> Output:
    project = project_of(given)
    analysis = project.analysis()
    model, result, size = analysis.fit.model, analysis.validation, analysis.size
    statements, findings = analysis.verdict, analysis.findings
    groups = result.best_evidence.groups
    record = {
        "rows_used": model.training.rows,
        "cutoff": model.cutoff,
        "scheme": result.scheme.kind,
        "apparent": records.performance_record(result.apparent),
        "validated": records.performance_record(result.validated),
        "resamples": result.resamples,
        "failed": result.failed,
        "hosmer_lemeshow": records.chi_square_record(groups.hosmer_lemeshow),
        "sample_size": asdict(size) | {"needed": size.needed},
        "net_benefit": records.net_benefit_records(result.best_evidence),
        "verdict": [asdict(statement) for statement in statements],
        "findings": records.finding_records(findings),
    }
    confusions = {name: column.confusion for name, column in performance_tables.validation_columns(result).items()}
    held_out = performance_tables.confusion_table(
        result.validated.confusion, _("Held-out patients: predicted against true")
    )
    blocks: list[Block] = [
        heading(analysis),
        verdict_text(statements),
        findings_text(finding for finding in findings if finding.code != "small_sample"),
        performance_tables.validation_table(result),
        performance_tables.hosmer_lemeshow_text(groups.hosmer_lemeshow),
        performance_tables.cutoff_table(model, confusions),
        held_out if result.held_out else None,
        performance_tables.sample_size_table(model, size),
        save_if_asked(given, project, analysis),
    ]
    return Output(record, blocks)
