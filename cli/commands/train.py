"""Fit a model."""

from argparse import Namespace
from dataclasses import asdict

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Block, Output, findings_text
from cli.study import heading, save_if_asked
from engine import formatting, records
from engine.evaluation.confusion import Confusion
from engine.explain import odds_tables, performance_tables, readouts
from engine.explain.equation import equation
from engine.i18n import _
from engine.model.findings import convergence
from engine.study.missing import comparison_table


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)


def run(given: Namespace) -> Output:
    project = project_of(given)
    analysis = project.analysis()
    model, training = analysis.fit.model, analysis.fit.model.training
    saved = save_if_asked(given, project, analysis)
    confusion = Confusion.count(analysis.risks >= model.cutoff, analysis.cohort.diseased)
    findings = analysis.fit_findings
    odds = analysis.effects if training.converged else []
    record = {
        "rows_used": training.rows,
        "rows_excluded": training.exclusions.total,
        "rows_imputed": training.pooling.rows if training.pooling else 0,
        "imputations": training.pooling.imputations if training.pooling else 0,
        "patients": training.patients,
        "flow": [asdict(step) for step in analysis.cohort.exclusions.flow],
        "candidates": [variable.name for variable in analysis.cohort.variables],
        "events": training.events,
        "outcome": model.outcome.name,
        "predictors": [variable.name for variable in model.variables],
        "method": training.method,
        "lambda": training.strength,
        "converged": training.converged,
        "iterations": training.iterations,
        "cost": training.cost,
        "cutoff": model.cutoff,
        "accuracy": confusion.accuracy.value,
        "coefficients": records.coefficient_records(model),
        "odds_ratios": records.odds_ratio_records(odds),
        **records.fit_record(model),
        "findings": records.finding_records(findings),
    }
    figures = _("Cost {cost}; accuracy {accuracy} on the training patients, at a cut-off of {cutoff}.").format(
        cost=formatting.fixed(training.cost, 4),
        accuracy=formatting.percent(confusion.accuracy.value),
        cutoff=readouts.cutoff_text(model),
    )
    tables = [
        odds_tables.odds_ratio_table(model, odds),
        odds_tables.joint_test_table(odds),
        odds_tables.fit_table(model),
    ]
    blocks: list[Block] = [
        "\n".join([heading(analysis), convergence(model), figures]),
        findings_text(findings),
        odds_tables.coefficient_table(model),
        *(tables if training.converged else []),
        performance_tables.confusion_table(confusion),
        equation(model).text,
        comparison_table.of(analysis) if training.converged else None,
        saved,
    ]
    return Output(record, blocks)
