"""What a model asks about a patient: its plain predictors, and the raw columns behind its derived ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self

import numpy as np

from ..arrays import Flags, Floats, Indices, Values
from ..errors import Refusal
from ..formulas.binding import Bound
from ..formulas.columns import bands_of, bound_column
from ..formulas.dates import format_date, readings
from ..formulas.inputs import read_column
from ..formulas.interpreter import Operand
from ..formulas.kinds import Use
from ..formulas.parsing import parse
from ..formulas.syntax import Call, Name, Text, walk
from ..i18n import _
from ..table.cells import per_row
from ..table.column import Column
from ..table.numbers import format_number, read_censored, read_number
from ..table.table import Table
from ..table.vocabulary import fold, is_note, means_unknown
from .cohort import Variable

Kind = Literal["number", "category", "date", "text"]

FEWEST_TO_JUDGE = 20  # patients, for their quartiles to say anything about a unit
FEWEST_TO_SHARE = 5  # rows with one date that is declared missing, for it to be a code and no patient's own
SLIP_RATIO = 3  # of a value to the least that was seen, or of one cohort's quartile to the other's
_UNIT_IN_BRACKETS = re.compile(r"(.+?)\s*[(（\[]([^\d()（）\[\]][^()（）\[\]=]*)[)）\]]")


def name_and_unit(title: str, unit: str) -> tuple[str, str]:
    """A column that was given no unit often has one in its name, as "LDL (mmol/L)" does."""
    match = None if unit else _UNIT_IN_BRACKETS.fullmatch(title)
    return (match[1], match[2].strip()) if match else (title, unit)


@dataclass(frozen=True)
class Span:
    """The values of a number that a model knows."""

    low: float
    high: float
    two_valued: bool = False
    quartiles: tuple[float, float] | None = None

    @classmethod
    def of(cls, values: Floats) -> Self | None:
        known = values[~np.isnan(values)]
        if not len(known) or known.min() == known.max():
            return None
        low, high = float(known.min()), float(known.max())
        # Rounded, so that they are no patient's exact values.
        lower, upper = (float(f"{quartile:.3g}") for quartile in np.quantile(known, (0.25, 0.75)))
        return cls(low, high, bool(((known == low) | (known == high)).all()), (lower, upper))

    @property
    def stated(self) -> bool:
        """By a paper, and not taken from patients."""
        return self.quartiles is None

    @property
    def plausible(self) -> tuple[float, float]:
        """Beyond these, a value is more likely a slip of unit or of coding than an extreme patient."""
        margin = 0 if self.two_valued else self.high - self.low
        return max(self.low - margin, self.low / SLIP_RATIO if self.low > 0 else -np.inf), self.high + margin

    def is_elsewhere(self, values: Floats) -> bool:
        """Whether these values, which have no gaps, seem to be in another unit or coding."""
        if self.outside(values).mean() > (0.05 if self.two_valued else 0.5):
            return True
        if self.two_valued or self.quartiles is None or len(values) < FEWEST_TO_JUDGE:
            return False
        lower, upper = self.quartiles
        if 2 * np.count_nonzero((values < lower / SLIP_RATIO) | (values > SLIP_RATIO * max(upper, 0))) < len(values):
            return False  # most values would have to be so far off, and counting is quicker than finding quartiles
        # A range that reaches down to zero also holds every value in a larger unit.
        here_lower, here_upper = np.quantile(values, (0.25, 0.75))
        return bool(0 < SLIP_RATIO * here_upper < lower or 0 < SLIP_RATIO * upper < here_lower)

    def outside(self, values: Values) -> Flags:
        flags: Flags = (values < self.low) | (values > self.high)
        return flags | ((values > self.low) & (values < self.high)) if self.two_valued else flags

    def far_outside(self, values: Values) -> Flags:
        least, most = self.plausible
        return np.asarray((values < least) | (values > most))


@dataclass(frozen=True)
class SecondUnit:
    """Another unit that a number may be given in. One of its own unit is `factor` of this one."""

    name: str  # of the input
    unit: str
    factor: float


@dataclass(frozen=True)
class Input(Variable):
    """A category takes only its `levels`. A text takes anything, and `levels` are what its formulas look for."""

    kind: Kind = "number"
    span: Span | None = None
    codes: tuple[float | None, ...] = ()  # what each level is to a formula that needs a number
    second_unit: SecondUnit | None = None

    @classmethod
    def of(cls, variable: Variable, **settings: Any) -> Input:
        own: dict[str, Any] = {field.name: getattr(variable, field.name) for field in fields(Variable)}
        own["kind"] = "category" if variable.levels else "number"
        return cls(**own | settings)

    @property
    def own_unit(self) -> str:
        return name_and_unit(self.title, self.unit)[1]

    @property
    def bare_title(self) -> str:
        """For standing beside a choice of units."""
        return name_and_unit(self.title, self.unit)[0]

    @property
    def use(self) -> Use:
        return "text" if self.kind == "category" else self.kind

    @property
    def is_yes_or_no(self) -> bool:
        return self.span is not None and self.span.two_valued and (self.span.low, self.span.high) == (0, 1)

    def text(self, value: Any) -> str:
        """A value that is no gap, as it would be typed."""
        if self.kind == "category":
            return self.levels[int(value)]
        if self.kind == "text":
            return str(value)
        return format_date(float(value)) if self.kind == "date" else format_number(value)

    def lacking(self, values: Values) -> Flags:
        """A gap is NaN in a number or a date, -1 in a category and None in a text."""
        if self.kind == "text":
            return np.asarray(values == np.array(None))
        return np.asarray(values < 0 if self.kind == "category" else np.isnan(values))


def raw_inputs(table: Table, variables: Sequence[Variable], rows: Indices) -> tuple[Input, ...]:
    """The raw columns behind the derived `variables`, with the ranges and categories of these rows."""
    derived = {each: bound_column(table, table.find(each.name)) for each in variables if each.formula}
    uses: dict[str, set[Use]] = {}
    for bound in derived.values():
        for name, use in bound.uses.items():
            uses.setdefault(name, set()).add(use)
    columns, plain = {column.name: column for column in table.columns}, {each.name: each for each in variables}
    for name, used in uses.items():
        if name not in plain and used == {"number"} and (column := columns[name]).merged:
            # A formula reads each cell's own number, whatever category it counts as.
            columns[name] = replace(column, merged=tuple(pair for pair in column.merged if not pair[0]))
    inputs = {name: _raw_input(columns[name], used, plain.get(name), variables, rows) for name, used in uses.items()}
    for name, each in (plain | inputs).items():
        if each.levels and name in columns:
            _check_values_are_plain(columns[name])
    for variable, bound in derived.items():
        if "" in dict(variable.aliases):
            message = _("The blanks of “{column}” must be filled by its formula, as in if(missing(x), 0, x).")
            raise Refusal(message.format(column=variable.title))
        for name in bound.uses:
            _check_read_alike(variable, bound, inputs[name], columns[name], rows)
    return tuple(inputs.values())


def texts_sought(name: str, variables: Sequence[Variable]) -> tuple[str, ...]:
    """The texts that the formulas compare an input with; none if they also read it in some other way."""
    calls = [node for each in variables if each.formula for node in walk(parse(each.formula).tree)]
    sought: list[str] = []
    for call in calls:
        if isinstance(call, Call) and any(isinstance(part, Name) and part.name == name for part in call.arguments):
            texts = [part.value for part in call.arguments if isinstance(part, Text)]
            if call.function != "missing" and not (texts and call.function in ("=", "!=")):
                return ()
            sought += texts
    return tuple(dict.fromkeys(sought))


def _raw_input(
    column: Column, uses: set[Use], plain: Variable | None, variables: Sequence[Variable], rows: Indices
) -> Input:
    variable = plain or Variable(column.name, (), column.label, column.unit, column.missing_codes)
    if plain is None:
        variable = replace(variable, censored=column.censored, aliases=column.aliases)
    if "date" in uses and plain is None:
        return Input.of(variable, kind="date", aliases=(), missing=(*variable.missing, *_dates_for_missing(column)))
    if plain is None and column.kind == "number" and "text" in uses and _holds_words(column):
        return _text_input(variable, column, variables)
    if column.kind == "number" or (column.kind == "text" and uses == {"number"} and plain is None):
        return Input.of(variable, span=Span.of(column.measurements.values[rows]))
    if plain is None and (column.kind == "text" or _is_split(column.name, variables)):
        return _text_input(variable, column, variables)
    levels = column.levels
    names = variable.levels or tuple(levels.names[code] for code in np.unique(levels.codes[rows]) if code >= 0)
    codes = tuple(map(_level_numbers(column).get, names)) if "number" in uses else ()
    if codes and column.merged:
        _check_numbers_survive(column, rows)
    aliases = tuple(alias for alias in variable.aliases if alias[1] in names)
    return Input.of(variable, kind="category" if names else "text", levels=names, codes=codes, aliases=aliases)


def _text_input(variable: Variable, column: Column, variables: Sequence[Variable]) -> Input:
    """The cells may be notes, so none of them is kept, except stock words such as "unknown"."""
    missing = (*variable.missing, *filter(is_stock_gap, column.missing))
    return Input.of(variable, kind="text", levels=texts_sought(column.name, variables), aliases=(), missing=missing)


def is_stock_gap(text: str) -> bool:
    return means_unknown(text) and not is_note(text)


def _dates_for_missing(column: Column) -> tuple[str, ...]:
    """Such as 1/1/1900, as declared and as a form gives it."""
    if not column.missing:
        return ()
    levels = replace(column, missing=()).levels
    counts = dict(zip(levels.keys, levels.counts, strict=True))
    kept = []
    for text in column.missing:
        if counts.get(fold(text), 0) >= FEWEST_TO_SHARE and (dates := set(map(format_date, readings(text))) - {""}):
            kept += [text, *dates] if len(dates) == 1 else [text]
    return tuple(dict.fromkeys(kept))


def _level_numbers(column: Column) -> dict[str, float | None]:
    """What each level is to a formula that needs a number."""

    def number(key: str) -> float | None:
        limit = read_censored(key, column.censored) if column.censored else None
        return read_number(key) if limit is None else limit

    return dict(zip(column.levels.names, map(number, column.levels.keys), strict=True))


def _check_values_are_plain(column: Column) -> None:
    """A new patient's value is looked up among the names first, so no name may be the value of another category."""
    if not (column.shows_labels or column.merged) or (column.formula and bands_of(column.formula)):
        return
    if "all" in column.accepted:  # as is every column of a version 1 project, which must still train
        return
    names = set(map(fold, column.levels.names))
    for value in replace(column, merged=()).levels.keys:
        if value in names and (level := column.level_of(value)) and fold(level) != value:
            message = _(
                "In “{column}”, “{value}” is the name of one category and a value of another, “{level}”. "
                "A new patient's could mean either, so rename the first."
            )
            raise Refusal(message.format(column=column.title, value=value, level=level))


def _check_read_alike(variable: Variable, bound: Bound, field: Input, column: Column, rows: Indices) -> None:
    """An input is of one kind and knows few of its column's settings. The formula must not depend on the rest."""
    use = bound.uses[field.name]
    entered: Operand
    if field.kind == "category" and use == "number":
        entered = per_row(np.array([*_level_numbers(column).values()], float), column.levels.codes, np.nan, float)
    elif field.kind == "text" and (column.merged or column.value_labels or column.missing):
        entered = read_column(replace(column, merged=(), value_labels=(), missing=field.missing), "text")[0]
    elif field.kind == "date" and column.merged:
        entered = read_column(replace(column, merged=()), "date")[0]
    elif field.use != use:
        entered = read_column(column, field.use)[0]
    else:
        return
    if (changed := bound.changed_by(field.name, entered)[rows]).any():
        row = int(rows[changed.argmax()])
        message = _(
            "Row {row} of “{column}” holds “{text}”. For a new patient, the model could not work out “{variable}” "
            "from that as it does here. Change the formula, or the column's type or cells."
        )
        raise Refusal(message.format(row=row + 1, column=column.title, text=column.text(row), variable=variable.title))


def _holds_words(column: Column) -> bool:
    """Such as <0.5. Labels are not words that a user could be expected to type."""
    return not column.labels and bool(np.isnan(column.cells.as_numbers.words.compact().as_numbers.values).any())


def _check_numbers_survive(column: Column, rows: Indices) -> None:
    """A patient is asked for the merged category alone, so that must give the number that training used."""
    levels, used = column.levels, column.measurements.values[rows]
    asked = per_row([*_level_numbers(column).values()], levels.codes[rows], np.nan, float)
    if ((asked != used) & ~np.isnan(used)).any():
        message = _("“{column}” has merged values, so a formula cannot read it as a number. Undo the merge.")
        raise Refusal(message.format(column=column.title))


def _is_split(name: str, variables: Sequence[Variable]) -> bool:
    """Whether a formula takes a part of it, as of a blood pressure written 120/80."""
    return any(
        isinstance(node, Call) and node.function == "part" and getattr(node.arguments[0], "name", None) == name
        for variable in variables
        if variable.formula
        for node in walk(parse(variable.formula).tree)
    )
