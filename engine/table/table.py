"""The immutable table. A change makes a new one that shares every column it did not touch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from ..arrays import Indices
from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from .cells import NO_ROWS
from .column import Column, Role
from .names import is_made_up, listing, name_key
from .numbers import DecimalMark


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None asks for detection; in `Source.options` it means that nothing applies or was found."""

    encoding: str | None = None
    separator: str | None = None  # one character; " " is any run of spaces and "  " a run of two or more
    header: bool | None = None
    sheet: str | None = None  # a name, or a position from 1
    decimal: DecimalMark | None = None
    skip_rows: int | None = None  # rows above the header or the data, not counting empty ones
    hidden: Literal["use", "skip"] | None = None  # a workbook's hidden rows


@dataclass(frozen=True)
class Source:
    name: str = ""
    sha256: str = ""
    sheets: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()  # as understood
    rival_sheets: tuple[str, ...] = ()  # others that hold data, until one is chosen
    hidden_rows: int = 0
    footer_rows: int = 0  # totals and notes that were skipped
    declared_missing: tuple[tuple[str, str], ...] = ()  # columns and their missing codes, as the file gives them


@dataclass(frozen=True)
class Rule:
    """An inclusion rule: a row stays in the study if the formula `condition` is true of it."""

    condition: str
    name: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    source: Source = Source()
    excluded: Indices = field(default_factory=lambda: NO_ROWS)  # rows left out by hand, ascending
    order: tuple[str, ...] = ()  # names of the predictors that come first in a model, in that order
    rules: tuple[Rule, ...] = ()
    one_row: Literal["first", "last"] | None = None  # which of a patient's rows to use; None is all
    accepted: tuple[str, ...] = ()  # "rows" once rows that repeat are known to be different patients

    def __len__(self) -> int:
        return self._rows

    @cached_property
    def _rows(self) -> int:
        return len(self.columns[0].cells)

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(row)

    @property
    def outcome(self) -> int | None:
        return self.in_role("outcome")

    def in_role(self, role: Role) -> int | None:
        return self._first_in_role.get(role)

    @cached_property
    def _first_in_role(self) -> dict[Role, int]:
        return {column.role: index for index, column in reversed(list(enumerate(self.columns)))}

    @property
    def predictors(self) -> list[int]:
        """Positions of the predictors, in the model's order."""
        places = {name: place for place, name in enumerate(self.order)}
        chosen = [index for index, column in enumerate(self.columns) if column.role == "predictor"]
        return sorted(chosen, key=lambda index: places.get(self.columns[index].name, len(places))) if places else chosen

    def with_columns(self, changed: Mapping[int, Column]) -> Self:
        return replace(self, columns=tuple(changed.get(index, column) for index, column in enumerate(self.columns)))

    def named(self, name: str) -> int | None:
        """The one column with this name or label, exactly or but for case and spacing."""
        if name in self._positions:
            return self._positions[name]
        key = name_key(name)
        if key in self._positions_by_key:
            return self._positions_by_key[key]
        for attribute in ("title", "caption"):
            if matches := [
                index for index in self._retitled if name_key(getattr(self.columns[index], attribute)) == key
            ]:
                return matches[0] if len(matches) == 1 else None
        return None

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: index for index, column in reversed(list(enumerate(self.columns)))}

    @cached_property
    def _positions_by_key(self) -> dict[str, int | None]:
        """None where several names share the key."""
        positions: dict[str, int | None] = {}
        for index, column in enumerate(self.columns):
            key = name_key(column.name)
            positions[key] = None if key in positions else index
        return positions

    @cached_property
    def _retitled(self) -> list[int]:
        """The columns that can be shown under something other than their name."""
        return [index for index, each in enumerate(self.columns) if each.label or each.unit or is_made_up(each.name)]

    def find(self, column: str | int) -> int:
        """The position from 0 of a column given by its name or its position from 1."""
        text = str(column).strip()
        index = self.named(text)
        if index is not None:
            return index
        if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(self.columns):
            return int(text) - 1
        raise Refusal(
            _("There is no column “{column}”. The columns are: {names}.").format(
                column=text, names=listing([column.name for column in self.columns], 40)
            )
        )


def check_size(rows: int = 0, columns: int = 0, size: int = 0) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            _("The file holds more than {limit} GB of data, which is the limit.").format(limit=MAX_BYTES // 1024**3)
        )
    if rows > MAX_ROWS:
        raise Refusal(_("The table has more than {limit:,} rows, which is the limit.").format(limit=MAX_ROWS))
    if columns > MAX_COLUMNS:
        raise Refusal(_("The table has more than {limit:,} columns, which is the limit.").format(limit=MAX_COLUMNS))
