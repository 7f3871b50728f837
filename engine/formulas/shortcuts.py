"""Derived columns that take one click: a logarithm, bands, BMI, age from dates and the halves of 140/90."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import Refusal
from ..i18n import _
from ..table.cells import Numbers
from ..table.column import Column
from ..table.names import name_key
from ..table.numbers import format_number
from ..table.table import Table
from ..table.vocabulary import tidy
from .columns import derive
from .parsing import parse
from .syntax import quote_name, unparse

_WEIGHT = re.compile(r"(?:body[ _.]?)?(?:weight|wt)(?![a-z])|[体體]重")
_HEIGHT = re.compile(r"(?:body[ _.]?)?(?:height|ht)(?![a-z])|身高")
_BMI = re.compile(r"bmi|body[ _.]?mass|[体體](?:重|质|質量?)指[数數]")
_BIRTH = re.compile(r"birth|born|dob|出生|生日")
_PRESSURE = re.compile(r"(?<![a-z])(?:ni)?bp(?![a-z])|pressure|血[压壓]")
_PAIR = re.compile(r"[0-9.]+ ?/ ?[0-9.]+[^0-9]*")
_SAMPLED = 200
_MOST_DATES = 3


@dataclass(frozen=True)
class Shortcut:
    title: str
    definitions: tuple[tuple[str, str], ...]  # each new column's name and formula
    replaces: str = ""  # a column that stops being a predictor

    def apply(self, table: Table) -> Table:
        """What stands in for a predictor takes its place in the model."""
        count, old = len(table.columns), table.named(self.replaces) if self.replaces else None
        for name, formula in self.definitions:
            table = derive(table, _free_name(table, name), formula)
        if old is None:
            return table
        if table.columns[old].role != "predictor":
            return table.with_columns({old: replace(table.columns[old], aside=None)})
        order = [table.columns[position].name for position in table.predictors if position < count]
        place = order.index(table.columns[old].name)
        order[place : place + 1] = [column.name for column in table.columns[count:]]
        return replace(table.with_columns({old: replace(table.columns[old], role="unused")}), order=tuple(order))


def logarithm(column: Column) -> Shortcut:
    """Zeros would be lost to ln(x), so a column that has some gets ln(x + 1)."""
    lowest = _measured(column).min()
    if lowest < 0:
        raise Refusal(_("“{column}” has negative values, which have no logarithm.").format(column=column.title))
    shift = "" if lowest else " + 1"
    definition = (f"ln({column.title}{shift})", f"ln({quote_name(column.name)}{shift})")
    return Shortcut(_("Logarithm"), (definition,), column.name)


def bands(column: Column) -> Shortcut:
    """Cut at the quartiles, rounded to a tenth of their spread or so."""
    values = _measured(column)
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    spread = np.ptp(quartiles) or np.ptp(values) or 1.0
    rounded = {round(float(edge), -int(np.floor(np.log10(spread / 4)))) for edge in quartiles}
    edges = sorted(edge for edge in rounded if values.min() < edge <= values.max())
    edges = edges or np.unique(values)[1:2].tolist()
    if not edges:
        raise Refusal(_("“{column}” has too few different values for that.").format(column=column.title))
    formula = f"cut({quote_name(column.name)}, {', '.join(map(format_number, edges))})"
    return Shortcut(_("Bands"), ((_("{column} band").format(column=column.title), formula),), column.name)


def suggestions(table: Table) -> list[Shortcut]:
    """What the table's columns invite, and has not been done yet."""
    done = {column.formula for column in table.columns}
    offers = (*_splits(table), *_body_mass(table), *_ages(table))
    return [offer for offer in offers if unparse(parse(offer.definitions[0][1]).tree) not in done]


def _splits(table: Table) -> Iterator[Shortcut]:
    for column in table.columns:
        if column.formula or column.kind == "date" or _is_all_numbers(column):
            continue
        rows = range(0, len(table), len(table) // _SAMPLED + 1)
        texts = [tidy(text) for text in map(column.text, rows) if "/" in text or "／" in text]
        if 4 * len(texts) < len(rows) or sum(map(bool, map(_PAIR.fullmatch, texts))) <= 0.8 * len(texts):
            continue
        names = ("{column} 1", "{column} 2")
        if _PRESSURE.search(tidy(column.title)):
            names = (_("Systolic pressure"), _("Diastolic pressure"))
        definitions = tuple(
            (name.format(column=column.title), f"part({quote_name(column.name)}, {position})")
            for position, name in enumerate(names, 1)
        )
        yield Shortcut(_("Split “{column}” in two").format(column=column.title), definitions, column.name)


def _body_mass(table: Table) -> Iterator[Shortcut]:
    """Offered only where the values leave no doubt of the units: kilograms, and centimetres or metres."""
    numbers = [column for column in table.columns if column.kind == "number"]
    if any(_BMI.search(tidy(column.title)) for column in numbers):
        return
    weight, height = (
        next((column for column in numbers if pattern.match(tidy(column.title))), None)
        for pattern in (_WEIGHT, _HEIGHT)
    )
    if not weight or not height or re.search("lb|pound|斤|磅", tidy(weight.caption).replace("公斤", "")):
        return
    kilograms, tall = _typical(weight), _typical(height)
    metres = tall / 100 if tall > 3 else tall
    if 0.9 < metres < 2.1 and 13 < kilograms / metres**2 < 34:
        in_metres = f"({quote_name(height.name)} / 100)" if tall > 3 else quote_name(height.name)
        yield Shortcut(_("Add BMI"), (("BMI", f"{quote_name(weight.name)} / {in_metres}^2"),))


def _ages(table: Table) -> Iterator[Shortcut]:
    dates = [column for column in table.columns if "date" in (column.kind, column.aside)]
    birth = next((column for column in dates if _BIRTH.search(tidy(column.title))), None)
    if birth is None:
        return
    for column in [column for column in dates if column is not birth][:_MOST_DATES]:
        name = _("Age at {date}").format(date=column.title)
        formula = f"years({quote_name(birth.name)}, {quote_name(column.name)})"
        yield Shortcut(_("Add age at “{date}”").format(date=column.title), ((name, formula),))


def _is_all_numbers(column: Column) -> bool:
    return isinstance(column.cells, Numbers) and not len(column.cells.word_rows)


def _typical(column: Column) -> float:
    values = column.measurements.values
    return float(np.nanmedian(values)) if np.isfinite(values).any() else np.nan


def _measured(column: Column) -> Floats:
    values = column.measurements.values
    if np.isnan(values).all():
        raise Refusal(_("“{column}” has too few different values for that.").format(column=column.title))
    return values[~np.isnan(values)]


def _free_name(table: Table, name: str) -> str:
    taken = {name_key(text) for column in table.columns for text in (column.name, column.title, column.caption)}
    candidates = (name, *(f"{name} ({copy})" for copy in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if name_key(candidate) not in taken)
