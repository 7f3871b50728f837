"""Turn a model into a card of whole points, and validate the card."""

from argparse import Namespace
from dataclasses import asdict

from cli import shared_arguments as shared
from cli.inputs import project_of
from cli.output import Block, Output, findings_text, saved_text
from cli.study import heading, save_if_asked
from engine import records
from engine.explain.disclosure import disclosure, disclosure_text
from engine.explain.points_tables import score_tables
from engine.model.findings import doubts
from engine.saving.model_file import save_model
from engine.saving.project_file import is_project
from engine.study.points import score_record, validated_score


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)


def run(given: Namespace) -> Output:
    project = project_of(given)
    analysis = project.analysis()
    score = validated_score(analysis)
    model, validation = score.model, score.validation
    findings = doubts(model) + analysis.fit_findings
    record: records.Record = {**score_record(score), "cutoff": model.cutoff, "validated": None}
    if validation:
        record |= {
            "apparent": records.performance_record(validation.apparent.performance),
            "validated": records.performance_record(validation.best.card.performance),
            "internal": records.performance_record(validation.internal.card.performance),
            "full_model": records.performance_record(validation.best.full.performance),
            "auc_change": asdict(validation.best.change),
        }
    record["findings"] = records.finding_records(findings)
    blocks: list[Block] = [heading(analysis), findings_text(findings), *score_tables(score)]
    if given.save and not is_project(given.save):
        save_model(model, given.save)
        record["disclosure"] = dict(disclosure(model))
        return Output(record, [*blocks, disclosure_text(model), saved_text(given.save)])
    return Output(record, [*blocks, save_if_asked(given, project, analysis)])
