"""Development and validation sets. Membership is an ordinary column, so it can be seen, edited and saved."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags
from ..errors import Refusal
from ..formatting import number
from ..formulas.columns import derive, sources
from ..i18n import _
from ..progress import checkpoint
from ..table.cells import Coded, paced
from ..table.column import Column
from ..table.edits import add_rows, set_cells
from ..table.missing import is_declared_missing
from ..table.names import distinct_names, listing
from ..table.questions import Unanswered, open_questions
from ..table.row_doubts import reading_doubts
from ..table.table import Table, check_size
from .cohort import Cohort
from .inputs import Span
from .rows import patient_numbers

# The column's name and values are data, and so are the same in every language.
NAME, DEVELOPMENT, VALIDATION = "Set", "development", "validation"


def with_random_set(table: Table, share: float, seed: int) -> Table:
    """A new last column. The draw is by patient, stratified by outcome, and blind to the predictors."""
    if not 0 < share < 1:
        raise Refusal(_("The held-out share must be between 0 and 1, such as 0.2."))
    if table.in_role("count") is not None:
        raise Refusal(_("A table of counts cannot be split at random, since one row stands for many patients."))
    if table.outcome is None or None in table.columns[table.outcome].meanings:
        raise Unanswered(*open_questions(table))
    outcome, patient_of = table.columns[table.outcome], patient_numbers(table)
    stratum_of_row = np.array([*(2 if meaning else 1 for meaning in outcome.meanings), 0])[outcome.levels.codes]
    stratum_of_row[table.excluded] = 0
    strata = np.zeros(patient_of.max(initial=0) + 1, dtype=int)
    np.maximum.at(strata, patient_of, stratum_of_row)
    random, held, seen = np.random.default_rng(seed), np.zeros(len(strata), dtype=bool), 0
    for stratum in (2, 1, 0):
        members = random.permutation(np.flatnonzero(strata == stratum))
        held[members[: round(share * (seen + len(members))) - round(share * seen)]] = True
        seen += len(members)
    return _with_membership(table, held[patient_of])


def with_condition_set(table: Table, condition: str) -> Table:
    """A new last column, derived from a condition that is true of the validation set."""
    derive(table, _free_name(table), condition)  # so that an error quotes the user's own words
    table = derive(table, _free_name(table), f"if({condition}, '{VALIDATION}', '{DEVELOPMENT}')")
    return table.with_columns({len(table.columns) - 1: replace(table.columns[-1], role="unused")})


def with_appended_set(table: Table, other: Table) -> Table:
    """The rows of another file as the validation set. Columns are matched by name."""
    if not (table.predictors and len(other)):
        raise Refusal(_("A validation set from a second file needs predictors here, and patients there."))
    first, joined = len(table), add_rows(table, len(other))
    in_use = (at for at, column in enumerate(table.columns) if column.role in ("predictor", "outcome", "count"))
    needed = {source for at in in_use for source in sources(table, at)}
    name = other.source.name or _("validation set")
    _refuse_unclear_rows(other, name)
    for position, column in enumerate(table.columns):
        checkpoint(position / len(table.columns))
        match = other.named(column.name)
        if match is not None and not column.formula and column.role != "patient":
            joined = set_cells(joined, np.arange(first, len(joined)), position, _texts(other.columns[match]))
        elif match is not None and column.role == "patient":
            # Two files often number their patients alike.
            ids = [text and f"{VALIDATION} {text}" for text in _texts(other.columns[match])]
            joined = set_cells(joined, np.arange(first, len(joined)), position, ids)
        elif position in needed:
            raise Refusal(_("{name} has no column “{column}”.").format(name=name, column=column.title))
    _refuse_other_units(joined, first, name)
    _refuse_copies(joined, first)
    return _with_membership(joined, np.arange(len(joined)) >= first)


def _refuse_unclear_rows(other: Table, name: str) -> None:
    """The reading options are those of the first file, so they cannot answer for this one."""
    for doubt in reading_doubts(other):
        if doubt.topic == "sheet":
            message = _("{name} has more than one sheet of data: {sheets}. Save the one to use as a file of its own.")
        else:
            message = _("{name} has hidden or filtered rows. Show them if they are part of the study, or delete them.")
        sheets = listing([other.source.options.sheet or "", *other.source.rival_sheets])
        raise Refusal(message.format(name=name, sheets=sheets))


def _texts(column: Column) -> list[str]:
    """Blank where its own file declares the value missing, since the table that it joins may not."""
    cells, missing = column.cells.all_texts(), column.with_codes_of(column.missing)
    gaps = {text for text in paced(set(cells) if missing else ()) if is_declared_missing(text, missing)}
    return ["" if text in gaps else column.text(row) for row, text in enumerate(cells)]


def _refuse_other_units(joined: Table, first: int, name: str) -> None:
    """`first` is the first row of the second file."""
    for column in _raw_predictors(joined):
        if column.kind == "number":
            own, new = np.split(column.measurements.values, [first])
            span, known = Span.of(own), new[~np.isnan(new)]
            if span and len(known) and span.is_elsewhere(known):
                message = _(
                    "“{column}” seems to be in another unit or coding in {name}: its median there is {there}, "
                    "and here {here}. Convert it first."
                )
                there, here = (number(float(np.nanmedian(values))) for values in (known, own))
                raise Refusal(message.format(column=column.title, name=name, there=there, here=here))


def _refuse_copies(joined: Table, first: int) -> None:
    values = np.nan_to_num([column.sort_key for column in _raw_predictors(joined)], nan=-np.pi)
    own, new = np.split(np.unique(values.T, axis=0, return_inverse=True)[1], [first])
    # Where the predictors take few values, rows are alike without being copies.
    if len(np.unique(own)) > 0.9 * len(own) and np.isin(new, own).mean() > 0.5:
        raise Refusal(_("Most of these patients are in the table already, so they would be no test of the model."))


def _raw_predictors(table: Table) -> list[Column]:
    return [table.columns[at] for at in sorted({at for each in table.predictors for at in sources(table, each)})]


def in_validation_set(table: Table, column: str) -> Flags:
    """Per row of the table. Any other value, or none, is the development set."""
    levels = table.columns[table.find(column)].levels
    position = levels.find(VALIDATION)
    return np.zeros(len(table), dtype=bool) if position is None else np.asarray(levels.codes == position)


def split(cohort: Cohort, held_rows: Flags) -> tuple[Cohort, Cohort]:
    """The development set and the validation set."""
    held = held_rows[cohort.rows]
    development, validation = cohort.take(np.flatnonzero(~held)), cohort.take(np.flatnonzero(held))
    for name, part in ((_("development set"), development), (_("validation set"), validation)):
        if not 0 < part.events < len(part):
            message = _("The {set} has {rows:,} patients and {events:,} events. It needs both outcomes.")
            raise Refusal(message.format(set=name, rows=len(part), events=part.events))
    if cohort.clustered and len(np.intersect1d(development.patient_ids, validation.patient_ids)):
        raise Refusal(_("Some patients have rows in both sets. Put all of a patient's rows in one set."))
    for variable, codes in zip(cohort.variables, development.columns, strict=True):
        if variable.levels and len(unseen := np.setdiff1d(np.arange(len(variable.levels)), codes)):
            message = _(
                "“{level}” of “{column}” occurs only in the validation set, so no model can learn it. "
                "Merge it with another category, leave the column out, or split differently."
            )
            raise Refusal(message.format(level=variable.levels[unseen[0]], column=variable.title))
    return development, validation


def _free_name(table: Table) -> str:
    return distinct_names([*(column.name for column in table.columns), NAME])[-1]


def _with_membership(table: Table, held: Flags) -> Table:
    check_size(columns=len(table.columns) + 1)
    cells = Coded(held.astype(np.int32), (DEVELOPMENT, VALIDATION))
    # A missing code that was declared for every column is so for this one too.
    everywhere = set.intersection(*(set(column.missing) for column in table.columns if not column.formula))
    column = Column(_free_name(table), cells, "category", "unused", missing=tuple(sorted(everywhere)))
    return replace(table, columns=(*table.columns, column))
