"""Test a saved model, or a column of ready-made risks, on other patients, and update it for them."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import add_extrapolate, evaluations_of, model_of, options_of, table_of
from cli.output import Block, Output, findings_text, saved_text, verdict_text
from engine import records
from engine.errors import Refusal, no_effect
from engine.evaluation import updating
from engine.evaluation.external import ExternalValidation
from engine.evaluation.verdict import external_findings, external_verdict
from engine.explain.disclosure import disclosure_text
from engine.i18n import _
from engine.options.applying import choices_of
from engine.saving.model_file import save_model
from engine.study import externals
from engine.study.updates import suggestion, update_records, updates_table
from engine.table.table import Table


def declare(parser: shared.Parser) -> None:
    add = parser.add_argument
    add("model", type=Path, nargs="?", metavar="MODEL", help=_("a saved model or project"))
    shared.add_data(parser, "values", "outcome")
    shared.add_mapping(parser)
    add_extrapolate(parser)
    add("--risks", metavar="COL", help=_("validate this column of ready-made risks, in place of a MODEL"))
    add("--percent", action="store_true", help=_("the ready-made risks are percentages"))
    add("--update", choices=updating.KINDS, help=_("cross-validate the updates, and choose the one to save"))
    add("--recalibrate", type=Path, metavar="MODEL", help=_("save the updated model (default update: slope)"))
    add("--report", type=Path, metavar="FILE", help=_("write the external-validation report, as .docx or .pdf"))


def run(given: Namespace) -> Output:
    result, table = _evaluation(given)
    cohort, assessment, findings = result.cohort, result.assessment, external_findings(result)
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
        externals.source_text(result),
        verdict_text(external_verdict(result)),
        findings_text(findings),
        *externals.external_tables(result),
    ]
    if given.update or given.recalibrate or given.report:
        updates = updating.all_updates(result)
        record |= {"updates": update_records(cohort, updates), "suggested": updating.suggested(cohort, updates)}
        blocks += [updates_table(cohort, updates), suggestion(cohort, updates), *_write(given, result, table, updates)]
    return Output(record, blocks)


def _evaluation(given: Namespace) -> tuple[ExternalValidation, Table]:
    if (given.model is None) == (given.risks is None):
        raise Refusal(_("Give a MODEL and a FILE, or a FILE and --risks."))
    if given.model:
        if given.percent:
            raise no_effect("--percent", "--risks")
        model, table = model_of(given.model, given.name), table_of(given)
        return evaluations_of(given, [model], table)[0], table
    for option in ("map", "name", "extrapolate"):
        if getattr(given, option):
            raise no_effect(f"--{option}", "MODEL")
    table = table_of(given)
    model, reading = externals.ready_made_risks(table, given.risks, choices_of(table, options_of(given)), given.percent)
    return externals.validate_on(model, table, reading), table


def _write(given: Namespace, result: ExternalValidation, table: Table, updates: updating.Updates) -> list[str]:
    """Nothing is written if the update that was asked for cannot be made."""
    kind: updating.UpdateKind | None = given.update or ("slope" if given.recalibrate else None)
    chosen = updates[kind or "none"]
    if isinstance(chosen, Refusal):
        raise chosen
    lines = []
    if given.report:
        from gui.report.external import compose_external
        from gui.report.writing import write_composed

        write_composed(partial(compose_external, result, table, given.file.name, updates, kind), given.report)
        lines.append(saved_text(given.report))
    if given.recalibrate:
        save_model(chosen.model, given.recalibrate)
        lines += [disclosure_text(chosen.model), saved_text(given.recalibrate)]
    return lines
