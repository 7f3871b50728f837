"""Fit a model."""

from argparse import Namespace
from dataclasses import asdict

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Block, Output, findings_text
from cli.study import heading, save_if_asked
from engine import formatting, records
from engine.analysis import Analysis
from engine.evaluation.confusion import Confusion
from engine.explain import odds_tables, performance_tables, readouts
from engine.explain.equation import equation
from engine.i18n import _
from engine.model.findings import convergence
from engine.study.missing import comparison_table
from engine.study.regression import candidate_effects
from engine.study.selection import stage_tables
from engine.study.subgroups import subgroup_effects, subgroup_record, subgroup_table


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
    subgroups = subgroup_effects.of(analysis) if training.converged else None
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
        **(subgroup_record(subgroups) if subgroups else {}),
        "findings": records.finding_records(findings),
    }
    figures = _("Cost {cost}; cut-off {cutoff}. On the training patients: {accuracy}").format(
        cost=formatting.fixed(training.cost, 5),
        cutoff=readouts.cutoff_text(model),
        accuracy=confusion.accuracy_in_words(),
    )
    blocks: list[Block] = [
        "\n".join([heading(analysis), convergence(model), figures]),
        findings_text(findings),
        odds_tables.coefficient_table(model),
        *(_odds_tables(analysis) if training.converged else []),
        subgroup_table(subgroups) if subgroups else None,
        performance_tables.confusion_table(confusion),
        equation(model).text,
        saved,
    ]
    return Output(record, blocks)


def _odds_tables(analysis: Analysis) -> list[Block]:
    model = analysis.fit.model
    return [
        *stage_tables(analysis.fit),
        odds_tables.odds_ratio_table(model, candidate_effects.of(analysis)),
        odds_tables.joint_test_table(analysis.effects),
        odds_tables.fit_table(model),
        comparison_table.of(analysis),
    ]
