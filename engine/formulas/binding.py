"""A formula tied to a table: its names are found, written over raw columns, checked and worked out."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from weakref import ref

import numpy as np

from ..arrays import Flags
from ..errors import Refusal
from ..i18n import _
from ..table.cells import Coded
from ..table.column import Column
from ..table.names import listing
from ..table.numbers import format_number, read_number
from ..table.table import Table
from ..table.vocabulary import fold
from .inputs import kind_held, read_column
from .interpreter import Operand, differ, gaps, interpret, numbers
from .kinds import Use, read_both_ways, result_kind, texts_that_meet, uses
from .naming import similar_columns, to_type, unbracketed
from .parsing import MAX_DEPTH, MAX_LENGTH, parse
from .syntax import (
    COMPARISONS,
    KEYWORDS,
    Call,
    Formula,
    FormulaError,
    Name,
    Node,
    Number,
    Text,
    substitute,
    unparse,
    walk,
)


@dataclass(frozen=True, eq=False)
class Bound:
    table: Table
    canonical: str  # as typed, but tidied and with the columns' own names
    raw: Formula  # over raw columns only; its places are in the text as typed
    is_test: bool = False

    @cached_property
    def columns(self) -> dict[str, Column]:
        by_name = {column.name: column for column in self.table.columns}
        return {name: by_name[name] for name in self.raw.names}

    @property
    def origin(self) -> object:
        """Equal as long as the result cannot have changed. It keeps no column alive."""
        inputs = [ref(column) for column in self.columns.values()]
        return unparse(self.raw.tree), inputs, self.table.excluded.tobytes()

    @cached_property
    def _held(self) -> dict[str, Use]:
        return {name: kind_held(column) for name, column in self.columns.items()}

    @property
    def kind(self) -> Use:
        return "number" if self.is_test else result_kind(self.raw, self._held)

    @cached_property
    def uses(self) -> dict[str, Use]:
        return uses(self.raw, self._held, self.kind)

    @cached_property
    def _operands(self) -> dict[str, Operand]:
        return {name: self._read(name, use) for name, use in self.uses.items()}

    @cached_property
    def values(self) -> Operand:
        values = self._value_of(self.raw.tree)
        return values if self.kind == "text" else numbers(values)

    @cached_property
    def undefined(self) -> Flags:
        """The rows that have every input and still no result, as for ln(0)."""
        flags = gaps(self.values)
        for operand in self._operands.values():
            flags = flags & ~gaps(operand)
        return flags

    def changed_by(self, name: str, operand: Operand) -> Flags:
        """The rows whose result would be another if a column were read as `operand`."""
        return differ(self.values, interpret(self.raw.tree, self._operands | {name: operand}, len(self.table)))

    def _value_of(self, node: Node) -> Operand:
        return interpret(node, self._operands, len(self.table))

    def _read(self, name: str, use: Use) -> Operand:
        column, place = self.columns[name], self.raw.place_of(name)
        try:
            values, unreadable = read_column(column, use)
        except Refusal as refusal:
            raise self.raw.error(place, str(refusal)) from None
        unreadable = np.setdiff1d(unreadable, self.table.excluded, assume_unique=True)
        if not len(unreadable):
            return values
        if use == "date":
            problem = _("Row {row} of “{column}” holds “{text}”, which is not a date such as 2020-01-31.")
        elif column.kind == "number":
            problem = _("Row {row} of “{column}” holds “{text}”. Correct it, or say that it is missing or a limit.")
        else:
            problem = _("“{column}” holds text, such as “{text}”. Compare it with a value in quotes.")
        row = int(unreadable[0])
        raise self.raw.error(place, problem.format(row=row + 1, column=column.title, text=column.text(row)))

    def check_inputs(self) -> None:
        """Refuse a column that cannot be read as the formula needs, and a category that is misspelt or is gone."""
        for name, use in self.uses.items():
            self._read(name, use)
        for node in walk(self.raw.tree):
            if isinstance(node, Call) and node.function in ("=", "!="):
                self._check_occurs(*node.arguments)
                self._check_occurs(*node.arguments[::-1])
        for name in sorted(read_both_ways(self.raw, self._held, self.kind)):
            self._check_labels_cost_no_result(name)
        for names in texts_that_meet(self.raw, self._held, self.kind):
            for labelled, other in permutations({name.name: name for name in names}.values(), 2):
                self._check_named_alike(labelled, other)

    def check_for_slips(self) -> None:
        """Refuse also what can be worked out but cannot be meant, such as a 1/2 code as a test."""
        self.check_inputs()
        if self.is_test:
            self._check_test(self.raw.tree)
        for node in walk(self.raw.tree):
            if not isinstance(node, Call):
                continue
            for test in node.arguments if node.function in KEYWORDS else node.arguments[: node.function == "if"]:
                self._check_test(test)

    def _check_occurs(self, subject: Node, value: Node) -> None:
        if not isinstance(value, Text) or not isinstance(held := self._value_of(subject), Coded):
            return
        if held.texts and fold(value.value) not in map(fold, held.texts):
            problem = _("“{value}” does not occur in “{column}”. Its values are: {values}.")
            name = self.raw.text[slice(*subject.span)]
            raise self.raw.error(value, problem.format(value=value.value, column=name, values=listing(held.texts)))

    def _check_labels_cost_no_result(self, name: str) -> None:
        """A column that is read both ways is read by its labels, which hide the numbers under them."""
        column = self.columns[name]
        lost = self.undefined & np.isnan(numbers(self._operands[name])) & ~np.isnan(column.measurements.values)
        lost[self.table.excluded] = False
        if lost.any():
            problem = _("“{column}” is read both as text and as a number, and “{text}” is no number. Use one way only.")
            text = column.levels.names[column.levels.codes[lost.argmax()]]
            raise self.raw.error(self.raw.place_of(name), problem.format(column=column.title, text=text))

    def _check_named_alike(self, labelled: Name, other: Name) -> None:
        """Texts meet by their labels, so a code that two columns name differently would pass for two values."""
        one, two = self.columns[labelled.name], self.columns[other.name]
        if not one.labels:
            return
        ours, theirs = (dict(zip(each.levels.keys, each.levels.names, strict=True)) for each in (one, two))
        shared = set(map(fold, ours.values())) & set(map(fold, theirs.values()))
        for code in (code for code in one.labels if code in ours and code in theirs):
            # Columns that share some labels are told apart by those, whatever their codes.
            if fold(theirs[code]) not in shared and (code not in two.labels or not shared):
                problem = _(
                    "“{one}” calls {code} “{label}”, but “{other}” calls it “{name}”. Name their values alike, "
                    "or use their numbers, as in a - b = 0."
                )
                names = {"one": one.title, "label": ours[code], "other": two.title, "name": theirs[code]}
                raise self.raw.error(labelled, problem.format(code=code, **names))

    def _check_test(self, node: Node) -> None:
        if isinstance(node, Call) and node.function in (*COMPARISONS, *KEYWORDS):
            return
        values = numbers(self._value_of(node))
        others = values[~np.isnan(values) & (values != 0) & (values != 1)]
        if len(others):
            problem = _("A test such as x >= 18 is needed here, but this gives {value}.")
            raise self.raw.error(node, problem.format(value=format_number(others[0])))


def bind(table: Table, text: str, *, typed: bool = True, is_test: bool = False, defining: str = "") -> Bound:
    """A `typed` formula may name a column by its label or in other letter case. A stored one has exact names."""
    formula = _as_typed(table, text) if typed else parse(text)
    raw = Formula(text, _Expander(table, formula).expand(formula.tree, (defining,)))
    canonical = unparse(formula.tree)
    try:
        parse(canonical), parse(unparse(raw.tree))  # a saved project and a saved model must be able to read them back
    except FormulaError:
        raise _too_long(formula) from None
    return Bound(table, canonical, raw, is_test)


def _as_typed(table: Table, text: str) -> Formula:
    try:
        formula = parse(text)
        return Formula(text, substitute(formula.tree, lambda node: _identified(table, formula, node)))
    except FormulaError as fault:
        # To the parser, Age (years) is a call of a function.
        if (found := unbracketed(table, text, fault.span[0])) is None:
            raise
        position, span = found
        problem = _("A name with spaces or signs goes in square brackets: {name}")
        raise FormulaError(problem.format(name=to_type(table, position)), text, span) from None


def _identified(table: Table, formula: Formula, node: Name) -> Name:
    position = table.named(node.name)
    if position is not None:
        return replace(node, name=table.columns[position].name)
    if similar := similar_columns(table, node.name):
        problem = _("There is no column “{column}”. Did you mean: {names}?")
    else:
        problem = _("There is no column “{column}”. Text goes in quotes. The columns are: {names}.")
    names = [to_type(table, each) for each in similar or range(len(table.columns))]
    raise formula.error(node, problem.format(column=node.name, names=listing(names)))


def _too_long(formula: Formula) -> FormulaError:
    return formula.error(formula.tree, _("Together with the formulas that it uses, this formula is too long."))


class _Expander:
    """Replaces each derived column by its formula. Working from raw columns is what a saved model does too."""

    def __init__(self, table: Table, formula: Formula) -> None:
        self.definitions = {column.name: column.formula for column in table.columns}
        self.labelled = {each.name: each for each in table.columns if each.kind == "number" and each.value_labels}
        self.formula = formula
        self.size = 0

    def expand(self, node: Node, chain: tuple[str, ...], place: Node | None = None, depth: int = 0) -> Node:
        """`chain` names the columns being defined. `place` is the name, in the typed text, that led here."""
        here = place or node
        self.size += 1
        if self.size > MAX_LENGTH or depth > MAX_DEPTH:
            raise _too_long(self.formula)
        if isinstance(node, Call):
            arguments = [self.expand(argument, chain, place, depth + 1) for argument in node.arguments]
            if node.function in ("=", "!="):
                arguments = [self._as_code(*arguments), self._as_code(*arguments[::-1])]
            return Call(node.function, tuple(arguments), span=here.span)
        if isinstance(node, Name):
            if node.name in chain:
                raise self.formula.error(
                    here, _("“{column}” cannot be worked out from itself.").format(column=node.name)
                )
            if node.name not in self.definitions:
                raise self.formula.error(here, _("There is no column “{column}”.").format(column=node.name))
            if definition := self.definitions[node.name]:
                return self.expand(parse(definition).tree, (*chain, node.name), here, depth + 1)
        return replace(node, span=here.span)

    def _as_code(self, node: Node, subject: Node) -> Node:
        """A label of a column of numbers becomes its number, which is all that a new patient has."""
        if isinstance(node, Text) and isinstance(subject, Name) and (column := self.labelled.get(subject.name)):
            for code, label in column.value_labels:
                value = read_number(code)
                if fold(label) == fold(node.value) and value is not None and value in column.measurements.values:
                    return Number(value, span=node.span)
        return node
