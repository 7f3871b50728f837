"""Reading a command line."""

import argparse
import re
from importlib import import_module
from typing import Any, NoReturn

from cli.commands import SUMMARIES
from engine import __version__
from engine.errors import Refusal
from engine.i18n import LANGUAGES, N_, _, set_language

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
    """`command` is the function that carries it out, or None for the window."""
    early, rest = Parser(prog="logitdesk", add_help=False).parse_known_args(arguments)
    if early.language:
        set_language(early.language)
    if rest and rest[0] in SUMMARIES:
        command = import_module(f"cli.commands.{rest[0]}")
        parser = Parser(prog=f"logitdesk {rest[0]}", description=_(SUMMARIES[rest[0]]))
        command.declare(parser)
        parser.add_argument("--json", action="store_true", help=_("print JSON instead of text"))
        # Left to itself, argparse cuts seven characters off the usage line, however long the word for "usage: " is.
        parser.usage = parser.format_usage().removeprefix(_("usage: "))
        return parser.parse_intermixed_args(rest[1:], argparse.Namespace(command=command.run))
    parser = Parser(
        prog="logitdesk",
        usage="logitdesk [FILE]\n       logitdesk COMMAND [--help] ...",
        description=_("Logistic regression for clinicians. With no command, the window opens."),
        epilog="COMMAND:\n" + "\n".join(f"  {name:<12}{_(text)}" for name, text in SUMMARIES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help=_("a data, project or model file to open"))
    parser.add_argument("--version", action="version", version=f"LogitDesk {__version__}", help=_("show the version"))
    return parser.parse_args(rest, argparse.Namespace(command=None, language=early.language))
