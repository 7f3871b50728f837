"""Column names. Those the program makes up are English in files and models, and translated on screen."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..i18n import N_, _
from .vocabulary import tidy

EXAM_NAMES = (N_("Exam 1"), N_("Exam 2"), N_("Disease"))
_NUMBERED = re.compile(r"Column ([0-9]+)")


def numbered(index: int) -> str:
    return f"Column {index + 1}"


def is_made_up(name: str) -> bool:
    return name in EXAM_NAMES or _NUMBERED.fullmatch(name) is not None


def title_of(name: str) -> str:
    if name in EXAM_NAMES:
        return _(name)
    found = _NUMBERED.fullmatch(name)
    return _("Column {number}").format(number=found[1]) if found else name


@lru_cache(4096)
def name_key(name: str) -> str:
    """What is compared when a name is looked up: not case, width, spaces or underscores."""
    return tidy(name).replace(" ", "").replace("_", "")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Blank names are numbered, and a repeated one gains (2), (3) and so on."""
    wanted = [name or numbered(index) for index, name in enumerate(names)]
    reserved = set(wanted)
    if len(reserved) == len(wanted):
        return wanted
    given: dict[str, None] = {}
    for name in wanted:
        candidate, copy = name, 1
        while candidate in given or (copy > 1 and candidate in reserved):
            copy += 1
            candidate = f"{name} ({copy})"
        given[candidate] = None
    return list(given)


def listing(texts: Sequence[str], most: int = 8) -> str:
    """Names or values for a message, cut short when there are many."""
    return ", ".join([*texts[:most], "…"] if len(texts) > most else texts)


def quoted(argument: str) -> str:
    """As it must be typed on a command line."""
    return argument if re.fullmatch(r"[\w.:=,+-]+", argument) else f'"{argument}"'


def shortened(text: str, most: int = 22) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def sentences(*parts: str) -> str:
    """Joined with spaces, except after Chinese punctuation."""
    return re.sub("(?<=[。？]) ", "", " ".join(filter(None, parts)))
