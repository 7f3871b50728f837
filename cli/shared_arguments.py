"""The arguments that several commands take."""

import argparse
from pathlib import Path
from typing import Any

from engine.errors import Refusal
from engine.i18n import N_, _
from engine.options.declared import declared, flag
from engine.options.option import Group
from engine.table.numbers import parse_number

Parser = argparse.ArgumentParser

HEADINGS: dict[Group, str] = {
    "values": N_("values"),
    "outcome": N_("outcome (COL is a name, or a position from 1)"),
    "columns": N_("columns and rows"),
    "model": N_("model"),
    "validation": N_("validation (default: 10-fold cross-validation, repeated 10 times)"),
    "words": N_("words"),
}


def add_study(parser: Parser) -> None:
    """For a command that fits a model to a file."""
    add_data(parser, *HEADINGS)
    parser.add_argument("--save", type=Path, metavar="FILE", help=_("save a validated .ldmodel, or a .ldproj"))


def add_data(parser: Parser, *groups: Group) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=_("a data file or project"))
    add_model_name(parser)
    add_reading(parser)
    add_options(parser, *groups)


def add_model(parser: Parser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help=_("a saved model or project"))


def add_model_name(parser: Parser) -> None:
    parser.add_argument("--name", metavar="NAME", help=_("which of a project's models (default: the current one)"))


def add_mapping(parser: Parser) -> None:
    help_text = _("the file's column for a predictor that is named otherwise")
    parser.add_argument("--map", action="append", metavar="NAME=COL", help=help_text)


def add_reading(parser: Parser) -> None:
    add = parser.add_argument_group(_("reading (detected unless given)")).add_argument
    add("--encoding", metavar="E", help=_("such as utf-8, gbk or big5"))
    add("--separator", metavar="S", help=_("one character, or the word tab"))
    add("--decimal", choices=(".", ","), metavar="MARK", help=_("the decimal mark: a point or a comma"))
    add("--header", action=argparse.BooleanOptionalAction, help=_("whether the first row names the columns"))
    add("--skip-rows", type=whole, metavar="N", help=_("title rows above the table"))
    add("--sheet", metavar="S", help=_("a workbook's sheet, by name or position"))
    add("--hidden", choices=("use", "skip"), help=_("whether to read a workbook's hidden rows"))


def add_options(parser: Parser, *groups: Group) -> None:
    sections = {group: parser.add_argument_group(_(HEADINGS[group])) for group in groups}
    for keyword, option in declared().items():
        form: dict[str, Any] = {"metavar": option.shape, "action": "append" if option.form == "repeated" else "store"}
        if option.form == "negated":
            form = {"action": "store_false", "default": None}
        elif option.bare is not None:
            form |= {"nargs": "?", "const": option.bare}
        if section := sections.get(option.group):
            section.add_argument(flag(keyword), dest=keyword, help=_(option.help).replace("%", "%%"), **form)


def number(text: str) -> float:
    try:
        return parse_number(text)
    except Refusal as refusal:
        raise argparse.ArgumentTypeError(str(refusal)) from None


def whole(text: str) -> int:
    if not (value := number(text)).is_integer():
        raise argparse.ArgumentTypeError(_("“{text}” is not a whole number.").format(text=text))
    return int(value)
