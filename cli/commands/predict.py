"""Score one patient, or a whole file."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from cli import shared_arguments as shared
from cli.inputs import mapping_of, model_of, options_of, table_of, values_of
from cli.output import Output, findings_text, saved_text
from engine import formatting
from engine.errors import Refusal
from engine.explain import patient_text
from engine.i18n import _
from engine.model import prediction
from engine.options.applying import choices_of
from engine.table.choices import with_gaps_declared


def declare(parser: shared.Parser) -> None:
    shared.add_model(parser)
    add = parser.add_argument
    add("values", nargs="*", metavar="VALUE", help=_("values in the model's order, or NAME=VALUE in any order"))
    add("--file", type=Path, metavar="PATIENTS", help=_("a file of patients to score"))
    add("--out", type=Path, metavar="SCORED", help=_("the .csv or .xlsx file to write"))
    shared.add_model_name(parser)
    shared.add_mapping(parser)
    shared.add_reading(parser)
    shared.add_options(parser, "values")


def run(given: Namespace) -> Output:
    if given.file or given.out:
        return _score_file(given)
    model = model_of(given.model, given.name)
    result = prediction.predict(model, values_of(given.values, model))
    record = asdict(result) | {"positive": result.positive}
    answer = _("Probability of disease: {risk}").format(risk=formatting.risk(result.probability))
    lines = [answer, patient_text.interval_text(result), patient_text.call_text(result)]
    return Output(record, ["\n".join(lines), findings_text(result.findings), prediction.disclaimer()])


def _score_file(given: Namespace) -> Output:
    from engine.model.scoring import score_table

    if given.values or not (given.file and given.out):
        raise Refusal(_("To score a file, give both --file and --out, and no values."))
    model, table = model_of(given.model, given.name), table_of(given, as_typed=True)
    table = with_gaps_declared(table, choices_of(table, options_of(given)))
    counts = score_table(model, table, mapping_of(given, table, model), given.out)
    return Output({"saved": str(given.out), **asdict(counts)}, [counts.in_words(), saved_text(given.out)])
