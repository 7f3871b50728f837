"""Score one patient, or a whole file."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import READING, add_extrapolate, mappings_of, model_of, options_of, table_of, texts_of
from cli.output import Output, findings_text, saved_text
from engine.errors import Refusal, no_effect
from engine.explain import patient_text
from engine.explain.about import byline
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.prediction import disclaimer
from engine.model.results import RefusedPatient, predict_typed
from engine.options.applying import choices_of
from engine.table.choices import with_gaps_declared
from engine.table.names import sentences


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    add = parser.add_argument
    add("values", nargs="*", metavar="VALUE", help=_("values in the model's order, or NAME=VALUE; ? is not available"))
    add("--file", type=Path, metavar="PATIENTS", help=_("a file of patients to score"))
    add("--out", type=Path, metavar="SCORED", help=_("the .csv or .xlsx file to write"))
    add(
        "--gaps",
        dest="file_gaps",
        choices=("auto", "drop", "impute"),
        help=_("whether a file's incomplete rows are scored (default: if the model was trained with imputation)"),
    )
    add_extrapolate(parser)
    shared.add_model_name(parser)
    shared.add_mapping(parser)
    shared.add_reading(parser)
    shared.add_options(parser, "values")


def run(given: Namespace) -> Output:
    return _score_file(given) if given.file or given.out else _score_patient(given)


def _score_patient(given: Namespace) -> Output:
    for_files = {"gaps": given.file_gaps} | {name: vars(given)[name] for name in ("map", *READING, *options_of(given))}
    for name, value in for_files.items():
        if value is not None:
            option = "--" + name.replace("_", "-")
            raise no_effect(option, "--file")
    model = model_of(given.model, given.name)
    try:
        result = predict_typed(model, texts_of(given.values, model), given.extrapolate)
    except RefusedPatient as refusal:
        if refusal.confirmable:
            raise Refusal(sentences(str(refusal), _("If it is right as it stands, use --extrapolate."))) from None
        raise
    record = {name: value for name, value in asdict(result).items() if name not in ("values", "points", "group")}
    record |= {"positive": result.positive, "event": model.outcome.event, "title": model.title, "note": model.note}
    record |= {"points": result.points, "risk_group": result.group and asdict(result.group)}
    blocks = [
        "\n".join(filter(None, (model.title, byline(model), model.note))),
        "\n".join([patient_text.headline(model, result), *patient_text.answer_lines(result)]),
        "\n".join(patient_text.points_by_item(model, result)),
        findings_text(result.findings),
        disclaimer(),
    ]
    return Output(record, blocks)


def _score_file(given: Namespace) -> Output:
    from engine.model.scoring import score_rows, write_scored

    if given.values or not (given.file and given.out):
        raise Refusal(_("To score a file, give both --file and --out, and no values."))
    model, table = model_of(given.model, given.name), table_of(given, as_typed=True)
    table = with_gaps_declared(table, choices_of(table, options_of(given)))
    impute = {"drop": False, "impute": True}.get(given.file_gaps)
    rows = score_rows(model, table, mappings_of(given, table, model)[0], given.extrapolate, impute)
    write_scored(table, rows, given.out)
    counts = rows.counts
    record = {"saved": str(given.out), **asdict(counts), "findings": list(map(asdict, doubts(model)))}
    return Output(record, [counts.in_words(), findings_text(doubts(model)), saved_text(given.out)])
