"""Derived columns: adding them, keeping them up to date, and tracing them to raw columns."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import Refusal
from ..i18n import _
from ..table.cells import Cells, Coded, Numbers, paced
from ..table.column import Column, Kind
from ..table.names import listing
from ..table.table import Table, check_size
from .binding import Bound, bind
from .dates import format_date
from .parsing import parse
from .rules import bound_rules, rule_title
from .syntax import Call, band_names, unparse

# What each derived column's cells were worked out from, so that an edit elsewhere costs nothing.
_origins: WeakKeyDictionary[Cells, object] = WeakKeyDictionary()


def derive(table: Table, name: str, formula: str) -> Table:
    """Add a derived column at the end, as a predictor, or give a derived column a new formula."""
    name = name.strip()
    if not name:
        raise Refusal(_("The new column needs a name."))
    position = table.named(name)
    if position is not None and not table.columns[position].formula:
        raise Refusal(_("There is already a column “{column}”. Choose another name.").format(column=name))
    former = None if position is None else table.columns[position]
    bound = bind(table, formula, defining=former.name if former else "")
    bound.check_for_slips()
    if former and former.formula != bound.canonical and (bands_of(former.formula) or bands_of(bound.canonical)):
        former = replace(former, value_labels=())  # they named other values
    column = _worked_out(replace(former or Column(name, Coded.of([])), formula=bound.canonical), bound)
    if position is not None:
        return refreshed(table.with_columns({position: column}))
    check_size(columns=len(table.columns) + 1)
    return replace(table, columns=(*table.columns, column))


def refreshed(table: Table) -> Table:
    """The table with its derived columns up to date. An edit that would break a formula or a rule is refused."""
    _check_nothing_needed_is_gone(table)
    changed = {}
    for position, column in enumerate(table.columns):
        if column.formula and _origins.get(column.cells) != (bound := bound_column(table, position)).origin:
            bound.check_inputs()
            fresh = _worked_out(column, bound)
            if _is_same(fresh, column):
                _origins[column.cells] = bound.origin
            else:
                changed[position] = fresh
    for rule in bound_rules(table):
        rule.check_inputs()
    return table.with_columns(changed) if changed else table


def bound_column(table: Table, position: int) -> Bound:
    column = table.columns[position]
    return bind(table, column.formula, typed=False, defining=column.name)


def sources(table: Table, position: int) -> list[int]:
    """The raw columns behind a column, in order of use. A raw column is its own source."""
    if not table.columns[position].formula:
        return [position]
    positions = {column.name: index for index, column in enumerate(table.columns)}
    return [positions[name] for name in bound_column(table, position).raw.names]


def standalone(table: Table, position: int) -> str:
    """A derived column's formula, written over raw columns only."""
    return unparse(bound_column(table, position).raw.tree)


def bands_of(formula: str) -> tuple[str, ...]:
    """The results of a formula that cuts a number into bands. Its column's cells number them from 1."""
    tree = parse(formula).tree
    return band_names(tree) if isinstance(tree, Call) and tree.function == "cut" else ()


def indirect_inputs(table: Table) -> list[int]:
    """The raw columns that reach the study through a rule, or through a derived column that is in use."""
    names = {name for rule in bound_rules(table) for name in rule.raw.names}
    for position, column in enumerate(table.columns):
        if column.formula and column.role != "unused":
            names.update(bound_column(table, position).raw.names)
    return [position for position, column in enumerate(table.columns) if column.name in names]


def outcome_relatives(table: Table) -> list[int]:
    """The predictors that share a raw column with the outcome."""
    if table.outcome is None:
        return []
    behind = set(sources(table, table.outcome))
    return [position for position in table.predictors if behind.intersection(sources(table, position))]


def without_outcome_relatives(table: Table) -> Table:
    relatives = outcome_relatives(table)
    return table.with_columns({position: replace(table.columns[position], role="unused") for position in relatives})


def check_outcome_is_hidden(table: Table) -> None:
    """Refuse predictors whose inputs determine the outcome. A baseline value may predict a change from it."""
    relatives = outcome_relatives(table)
    if table.outcome is None or not relatives:
        return
    behind = sources(table, table.outcome)
    if set(behind) <= {source for position in relatives for source in sources(table, position)}:
        raise Refusal(
            _(
                "The outcome “{outcome}” would be predicted from itself, through {columns}. Leave out: {predictors}."
            ).format(
                outcome=table.columns[table.outcome].title,
                columns=listing([table.columns[position].title for position in behind]),
                predictors=listing([table.columns[position].title for position in relatives]),
            )
        )


def _check_nothing_needed_is_gone(table: Table) -> None:
    present = {column.name for column in table.columns}
    users = [(column.title, column.formula) for column in table.columns if column.formula]
    for user, formula in (*users, *((rule_title(rule, table), rule.condition) for rule in table.rules)):
        if gone := [name for name in parse(formula).names if name not in present]:
            raise Refusal(
                _("“{column}” is needed by “{user}”. Change or delete that first.").format(column=gone[0], user=user)
            )


def _worked_out(column: Column, bound: Bound) -> Column:
    """`column` with fresh cells. Numbers that the user treats as categories, or has labelled, stay so."""
    values, tree = bound.values, bound.raw.tree
    cells: Cells
    kind: Kind
    labels: tuple[tuple[str, str], ...] = ()
    if isinstance(values, Coded) and isinstance(tree, Call) and tree.function == "cut":
        # Labelled codes keep the bands in their order.
        given = column.labels if bands_of(column.formula) else {}
        labels = tuple((str(code), given.get(str(code), name)) for code, name in enumerate(values.texts, 1))
        cells, kind = Coded(values.codes, tuple(code for code, _name in labels)), "category"
    elif isinstance(values, Coded):
        cells, kind = replace(values).compact(), "category"
    elif bound.kind == "date":
        days = Numbers(values).as_coded
        cells, kind = Coded(days.codes, tuple(format_date(float(text)) for text in paced(days.texts))), "date"
    elif isinstance(column.cells, Numbers):
        cells, kind, labels = Numbers(values), column.kind, column.value_labels
    else:
        cells, kind = Numbers(values), "number"
    _origins[cells] = bound.origin
    role = "unused" if kind == "date" else column.role
    return replace(column, cells=cells, kind=kind, role=role, value_labels=labels)


def _is_same(fresh: Column, old: Column) -> bool:
    one, other = fresh.cells, old.cells
    if fresh.value_labels != old.value_labels:
        return False
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        return not len(other.word_rows) and np.array_equal(one.values, other.values, equal_nan=True)
    if isinstance(one, Coded) and isinstance(other, Coded):
        one, other = one.compact(), other.compact()
        return one.texts == other.texts and np.array_equal(one.codes, other.codes)
    return False
