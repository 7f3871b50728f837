"""The commands and their options."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from engine import __version__
from engine.errors import Refusal
from engine.i18n import LANGUAGES, N_, _, set_language
from engine.table.numbers import parse_number

# argparse words its own messages through its module's `_`. These are the ones our users can meet.
argparse._ = _  # type: ignore[attr-defined]
ARGPARSE_MESSAGES = (
    N_("usage: "),
    N_("positional arguments"),
    N_("options"),
    N_("show this help message and exit"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("expected one argument"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        self._negative_number_matcher = re.compile(r"-[.,]?\d")  # -1e-3 and -0,5 are values, not options
        self.add_argument("--language", choices=LANGUAGES, help=_("the language of the output (default: the system's)"))

    def error(self, message: str) -> NoReturn:
        raise Refusal(_("{message}. See {command} --help.").format(message=message.rstrip(".。"), command=self.prog))


def parse(arguments: list[str]) -> argparse.Namespace:
    """`command` is None for the window."""
    early, rest = Parser(prog="logitdesk", add_help=False).parse_known_args(arguments)
    if early.language:
        set_language(early.language)
    summaries = {
        "train": _("fit a model"),
        "predict": _("score one patient, or a whole file"),
        "validate": _("fit a model and estimate how it will do on new patients"),
        "evaluate": _("test a saved model on other patients; never refits"),
        "compare": _("test whether two saved models differ in AUC on the same patients"),
        "adjust": _("save a copy of a model for a stated prevalence"),
        "summary": _("describe the patients by outcome"),
        "report": _("write a Word or PDF report"),
        "calculator": _("write a model as an offline web page"),
    }
    if rest and rest[0] in summaries:
        parser = Parser(prog=f"logitdesk {rest[0]}", description=summaries[rest[0]])
        _add_options(parser, rest[0])
        return parser.parse_intermixed_args(rest[1:], argparse.Namespace(command=rest[0]))
    parser = Parser(
        prog="logitdesk",
        usage="logitdesk [FILE]\n       logitdesk COMMAND [--help] ...",
        description=_("Logistic regression for clinicians. With no command, the window opens."),
        epilog="COMMAND:\n" + "\n".join(f"  {name:<12}{text}" for name, text in summaries.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help=_("a data, project or model file to open"))
    parser.add_argument("--version", action="version", version=f"LogitDesk {__version__}", help=_("show the version"))
    return parser.parse_args(rest, argparse.Namespace(command=None, language=early.language))


def _add_options(parser: Parser, command: str) -> None:
    add, fits = parser.add_argument, command in ("train", "validate", "report")
    if command in ("predict", "evaluate", "compare", "adjust", "calculator"):
        add("model", type=Path, metavar="MODEL", help=_("a saved model or project"))
    if command == "compare":
        add("other", type=Path, metavar="MODEL", help=_("the model to compare it with"))
    if fits or command in ("evaluate", "compare", "summary"):
        add("file", type=Path, metavar="FILE", help=_("a data file or project"))
        _add_reading(parser)
        _add_columns(parser, predictors=fits or command == "summary")
    if fits:
        _add_fitting(parser)
        _add_validation(parser)
        add("--save", type=Path, metavar="MODEL", help=_("save the model, with its validated performance"))
        add("--note", metavar="TEXT", help=_("the author's note on intended use"))
    if command == "predict":
        add("values", nargs="*", metavar="VALUE", help=_("values in the model's order, or NAME=VALUE in any order"))
        add("--file", type=Path, metavar="PATIENTS", help=_("a file of patients to score"))
        add("--out", type=Path, metavar="SCORED", help=_("the .csv or .xlsx file to write"))
        _add_reading(parser)
    if command in ("predict", "evaluate", "compare"):
        add("--map", **_PAIRS, metavar="NAME=COL", help=_("the file's column for a predictor that is named otherwise"))
    if command == "evaluate":
        add("--recalibrate", type=Path, metavar="MODEL", help=_("save a new model, recalibrated to these patients"))
    if command == "adjust":
        add(
            "--prevalence", type=_number, required=True, metavar="P", help=_("the share with the disease, such as 0.05")
        )
        add("--save", type=Path, required=True, metavar="MODEL", help=_("the file to write"))
    if command in ("report", "calculator"):
        add("--out", type=Path, required=True, metavar="FILE", help=_("the file to write"))
    add("--json", action="store_true", help=_("print JSON instead of text"))


def _add_reading(parser: Parser) -> None:
    add = parser.add_argument_group(_("reading (detected unless given)")).add_argument
    add("--encoding", metavar="E", help=_("such as utf-8, gbk or big5"))
    add("--separator", metavar="S", help=_("one character, or the word tab"))
    add("--decimal", choices=(".", ","), metavar="MARK", help=_("the decimal mark: a point or a comma"))
    add("--header", action=argparse.BooleanOptionalAction, help=_("whether the first row names the columns"))
    add("--skip-rows", type=_whole, metavar="N", help=_("title rows above the table"))
    add("--sheet", metavar="S", help=_("a workbook's sheet, by name or position"))
    add("--missing", metavar="TEXT[,TEXT]", help=_("values that mean missing; COL=TEXT for one column"))
    add("--censored", choices=("limit", "half"), help=_("what stands in for a result such as <0.01"))


def _add_columns(parser: Parser, predictors: bool) -> None:
    add = parser.add_argument_group(_("columns (COL is a name, or a position from 1)")).add_argument
    add("--outcome", metavar="COL", help=_("the column to predict"))
    add("--positive", metavar="VALUE[,VALUE]", help=_("the values that mean disease"))
    if predictors:
        add("--predictors", metavar="COL[,COL]", help=_("default: all but IDs, names and dates"))
        add("--categorical", metavar="COL[,COL]", help=_("columns whose numbers are codes"))
        add("--reference", **_PAIRS, metavar="COL=LEVEL", help=_("a category's reference level"))


def _add_fitting(parser: Parser) -> None:
    add = parser.add_argument_group(_("model")).add_argument
    add("--degree", type=_whole, metavar="D", help=_("polynomial degree, from 1 to 6"))
    add("--spline", metavar="COL[,COL]", help=_("numbers to fit with a restricted cubic spline"))
    add("--interaction", metavar="COL:COL[,COL:COL]", help=_("two-way interactions"))
    add("--penalty", choices=("none", "ridge", "lasso", "firth"), help=_("default: none at degree 1, otherwise ridge"))
    add("--lambda", dest="lambda_", metavar="L|auto", help=_("the penalty's strength; alone, it means ridge"))
    add("--no-standardize", dest="standardize", action="store_false", default=None, help=_("work on raw terms"))
    add("--solver", choices=("newton", "gd", "tnc", "bfgs"), help=_("default: newton"))
    add("--alpha", type=_number, metavar="A", help=_("gradient descent's step size (default: a safe one)"))
    add("--iterations", type=_whole, metavar="N", help=_("the most steps to take"))
    add("--stop-below", type=_number, metavar="COST", help=_("stop gradient descent below this cost"))
    add("--cutoff", metavar="P|youden", help=_("the probability from which a patient is positive (default: 0.5)"))
    add("--sensitivity", type=_number, metavar="S", help=_("set the cut-off to reach this sensitivity"))
    add("--step", **_PAIRS, metavar="COL=SIZE", help=_("the rise that a number's odds ratio is for"))


def _add_validation(parser: Parser) -> None:
    add = parser.add_argument_group(_("validation (default: 1,000 bootstrap resamples)")).add_argument
    add("--bootstrap", type=_whole, metavar="B", help=_("the number of resamples"))
    add("--folds", type=_whole, metavar="K", help=_("repeated stratified K-fold cross-validation"))
    add("--repeats", type=_whole, metavar="R", help=_("repeats of the cross-validation (default: up to 10)"))
    add(
        "--holdout", type=_number, nargs="?", const=0.2, metavar="FRACTION", help=_("test on this share (default: 0.2)")
    )
    add("--seed", type=_whole, metavar="N", help=_("for every random choice (default: 1)"))
    add("--r-squared", type=_number, metavar="R2", help=_("the Cox-Snell R² assumed for the sample size"))


def _number(text: str) -> float:
    try:
        return parse_number(text)
    except Refusal as refusal:
        raise argparse.ArgumentTypeError(str(refusal)) from None


def _whole(text: str) -> int:
    if not (value := _number(text)).is_integer():
        raise argparse.ArgumentTypeError(_("“{text}” is not a whole number.").format(text=text))
    return int(value)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(_("“{text}” needs the form NAME=VALUE.").format(text=text))
    return name, value


_PAIRS: dict[str, Any] = {"type": _pair, "action": "append"}
