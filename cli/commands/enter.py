"""Save a published equation, or a table of coefficients or odds ratios, as a model."""

from argparse import Namespace
from pathlib import Path

from cli import shared_arguments as shared
from cli.output import Output, findings_text, saved_text
from engine import records
from engine.errors import Refusal, unreadable
from engine.explain.entry_table import inputs_table, terms_table
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.origin import Publication
from engine.published.entry import MOST_CHARACTERS, entered_model, example_text
from engine.saving.model_file import SUFFIX, save_model


def declare(parser: shared.Parser) -> None:
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--equation", metavar="FORMULA", help=_("the logit, as the paper prints it"))
    source(
        "--table", dest="file", type=Path, metavar="FILE", help=_("a UTF-8 text file of coefficients or odds ratios")
    )
    add = parser.add_argument
    add("--figures", choices=("coefficients", "odds-ratios"), help=_("what a table without headings holds"))
    for flag, shape, text in (
        ("--unit", "NAME=UNIT", _("an input's unit")),
        ("--values", "NAME=VALUES", _("a range such as 20 to 80, or all the categories")),
        ("--example", "NAME=VALUE", _("a value of the paper's worked example")),
    ):
        add(flag, action="append", default=[], metavar=shape, help=text)
    add("--example-risk", metavar="P", help=_("the risk that the paper gives for its example"))
    add("--cutoff", metavar="P", help=_("the risk from which a patient is positive (default: 0.5)"))
    for flag, shape, text in (
        ("--outcome", "COL", _("the outcome's column in your own files")),
        ("--event-name", "TEXT", _("what the outcome is called, such as Death in hospital")),
        ("--citation", "TEXT", _("where the model was published")),
        ("--title", "TEXT", _("the model's title")),
        ("--note", "TEXT", _("the author's note on intended use")),
    ):
        add(flag, default="", metavar=shape, help=text)
    add("--save", type=Path, required=True, metavar="MODEL", help=_("the file to write"))


def run(given: Namespace) -> Output:
    if given.save.suffix.lower() != SUFFIX:
        raise Refusal(_("A model's file name ends in {suffix}.").format(suffix=SUFFIX))
    words = {name: getattr(given, name) for name in ("outcome", "event_name", "citation", "title", "note")}
    model = entered_model(
        _text_of(given.file) if given.file else given.equation,
        figures=given.figures,
        units=_pairs(given.unit),
        values=_pairs(given.values),
        example=_pairs(given.example),
        example_risk=given.example_risk,
        cutoff=given.cutoff,
        **words,
    )
    save_model(model, given.save)
    assert isinstance(model.origin, Publication)
    record: records.Record = {
        "equation": model.origin.equation,
        "inputs": [{"name": field.name, "unit": field.unit, "levels": field.levels} for field in model.inputs],
        "cutoff": model.cutoff,
        "example_checked": model.origin.example is not None,
        "findings": records.finding_records(doubts(model)),
        "saved": str(given.save),
    }
    tables = [terms_table(model), inputs_table(model)]
    return Output(record, [*tables, example_text(model), findings_text(doubts(model)), saved_text(given.save)])


def _pairs(texts: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise Refusal(_("“{text}” needs the form NAME=VALUE.").format(text=text))
        if name.strip() in pairs:
            raise Refusal(_("“{term}” is given twice.").format(term=name))
        pairs[name.strip()] = value
    return pairs


def _text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return stream.read(MOST_CHARACTERS + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError:
        raise Refusal(_("Save {name} as UTF-8 text, and try again.").format(name=path.name)) from None
