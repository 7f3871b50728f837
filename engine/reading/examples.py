"""The example files that ship with the program."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .. import RESOURCES, ROOT
from ..i18n import N_, language
from ..table.column import Column
from ..table.table import ReadOptions, Table


@dataclass(frozen=True)
class Example:
    title: str  # pass it through `_` to show it
    path: Path
    degree: int = 1
    ridge: bool = False

    def read(self, options: ReadOptions) -> Table:
        """Labelled in the user's language. Names and cells stay as in the file, which a saved model can still score."""
        from .opening import read_table

        with (RESOURCES / "example-labels.csv").open(encoding="utf-8", newline="") as stream:
            labels = {row["english"]: row[language()] for row in csv.DictReader(stream) if language() in row}
        table = read_table(self.path, options)
        return replace(table, columns=tuple(_labelled(column, labels) for column in table.columns))


def _labelled(column: Column, labels: Mapping[str, str]) -> Column:
    if column.name not in labels:
        return column
    column = replace(column, label=labels[column.name])
    if column.kind != "category":
        return column
    levels = column.levels
    names = tuple(labels.get(name, name) for name in levels.names)
    # The order is pinned so that the reference levels are the same in every language.
    return replace(column, value_labels=tuple(zip(levels.keys, names, strict=True)), level_order=names)


EXAMPLES = (
    Example(N_("Two exams (synthetic)"), ROOT / "data" / "two-exams.txt"),
    Example(N_("A curved boundary (synthetic)"), ROOT / "data" / "curved-boundary.csv", degree=2),
    Example(N_("Chest pain clinic (synthetic)"), ROOT / "data" / "chest-pain-clinic.csv"),
    Example(N_("Wisconsin breast cancer diagnosis"), ROOT / "data" / "wisconsin-diagnostic.csv", ridge=True),
)
