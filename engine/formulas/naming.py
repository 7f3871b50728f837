"""Columns as a formula shows them. It is stored with their names, but people know them by their titles."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches
from typing import Protocol

from ..table.names import name_key
from ..table.numbers import NARROW
from ..table.table import Table
from ..table.vocabulary import tidy
from .parsing import parse
from .syntax import Span, quote_name, substitute, unparse

MOST_SIMILAR = 3


class Titled(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...


def titled(formula: str, table: Table) -> str:
    """A stored formula as it is shown. Typed in again, it means the same."""
    return _renamed(formula, lambda name: name if (at := table.named(name)) is None else _known_as(table, at))


def titled_by(formula: str, inputs: Iterable[Titled]) -> str:
    """`titled` for a model, which has no table."""
    titles = {each.name: each.title for each in inputs}
    return _renamed(formula, lambda name: titles.get(name, name))


def to_type(table: Table, position: int) -> str:
    return quote_name(_known_as(table, position))


def similar_columns(table: Table, name: str) -> list[int]:
    """Those that have it as a word, as "Age (years)" has "age", or else those that are spelt much like it."""
    word = re.compile(rf"(?<![a-z]){re.escape(tidy(name))}(?![a-z])")
    having = [at for at, each in enumerate(table.columns) if word.search(tidy(f"{each.title} {each.name}"))]
    titles = [column.title for column in table.columns]
    return having[:MOST_SIMILAR] or [titles.index(each) for each in get_close_matches(name, titles, MOST_SIMILAR)]


def unbracketed(table: Table, text: str, place: int) -> tuple[int, Span] | None:
    """The column whose name runs through this place of the text without the brackets that it needs, and where."""
    key, found = name_key(text), []
    for position, column in enumerate(table.columns):
        for name in {column.name, column.title, column.caption}:
            if name_key(name) in key and quote_name(name) != name and any(map(str.isalpha, name)):
                letters = r"\s*".join(map(re.escape, "".join(name.translate(NARROW).split())))
                matches = re.finditer(rf"(?<![\w\[［【]){letters}(?!\w)", text.translate(NARROW), re.IGNORECASE)
                found += [(position, match.span()) for match in matches if match.start() <= place < match.end()]
    return max(found, key=lambda each: each[1][1] - each[1][0], default=None)


def _known_as(table: Table, position: int) -> str:
    """Its title, unless that could be taken for another column."""
    column = table.columns[position]
    return column.title if table.named(column.title) == position else column.name


def _renamed(formula: str, rename: Callable[[str], str]) -> str:
    return formula and unparse(substitute(parse(formula).tree, lambda node: replace(node, name=rename(node.name))))
