"""Doubts about the values of one column."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import partial
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Flags, Indices
from ..i18n import _, ngettext
from . import edits
from .asking import Answer, Doubt
from .cells import NO_ROWS, Numbers, per_row
from .column import Column
from .names import listing, quoted, sentences, shortened
from .numbers import format_number, read_number
from .oddities import Oddity, oddities
from .table import Table
from .vocabulary import are_synonyms, fold, is_note, means_none, means_unknown, name_words

_WELL_USED = 10  # rows of one category
_MOST_COMPARED = 60
_MOST_NOMINAL_CODES = 20
_DASHES = ("-", "--", "—", "/")
_NOMINAL_NAME = re.compile(
    r"\b(?:group|type|subtype|category|race|ethnic\w*|site|cent(?:re|er)|hospital|region|country|occupation|marital"
    r"|religion|diagnosis|cause|a?etiology|histology|location|department|ward|arm|method|genotype|insurance"
    r"|bloodtype|bloodgroup|abo|cp|thal|restecg)(?: code| status| id)?$"
    r"|(?:血型|民族|[种種]族|[职職][业業]|婚姻|婚姻[状狀][况況]|[类類][型别別]|分型|部位|科室|地[区區]|中心|病因|[组組][别別]|分[组組]|方式)$"
)
_oddities: WeakKeyDictionary[Column, list[Oddity]] = WeakKeyDictionary()


class Inquiry:
    """One column, looked at in the rows that the study uses."""

    def __init__(self, table: Table, index: int, used: Flags | None) -> None:
        self.index, self.column, self._used = index, table.columns[index], used
        self.size = len(table) if used is None else int(np.count_nonzero(used))

    def rows(self, flags: Flags) -> Indices:
        return np.flatnonzero(flags if self._used is None else flags & self._used)

    def rows_of(self, names: Sequence[str]) -> Indices:
        levels = self.column.levels
        return self.rows(per_row([name in names for name in levels.names], levels.codes, False, bool))

    def doubt(self, topic: str, message: str, hint: str, rows: Indices, *answers: Answer, as_is: str) -> Doubt:
        """The last answer is always to take the column as it stands."""
        stands = Answer(as_is, partial(edits.accept, topic=topic, column=self.index))
        otherwise = _("To take it as it stands, use --as-is {column}.").format(column=quoted(self.column.name))
        return Doubt(topic, message, sentences(hint, otherwise), (*answers, stands), self.index, rows)

    def as_missing(self, texts: Sequence[str]) -> tuple[str, Answer]:
        """The hint and the answer."""
        option = quoted(",".join(f"{self.column.name}={text}" for text in texts[:8]))
        label = _("Treat “{text}” as missing").format(text=shortened(listing(texts, 3)))
        change = partial(edits.declare_missing, column=self.index, texts=texts)
        return _("To treat it as missing, use --missing {option}.").format(option=option), Answer(label, change)

    def as_merged(self, pairs: Sequence[tuple[str, str]], label: str) -> tuple[str, Answer]:
        options = " ".join("--merge " + quoted(f"{self.column.name}:{source}={target}") for source, target in pairs)
        change = partial(edits.merge_levels, column=self.index, pairs=pairs)
        return _("If so, use {options}.").format(options=options), Answer(label, change)

    def as_unused(self) -> tuple[str, Answer]:
        change = partial(edits.change_column, column=self.index, role="unused")
        return _("To leave it out, name the others with --predictors."), Answer(_("Do not use the column"), change)


def in_rows(rows: Indices) -> str:
    return ngettext("{count:,} row", "{count:,} rows", len(rows)).format(count=len(rows))


def predictor_doubts(inquiry: Inquiry) -> Iterator[Doubt]:
    """The likeliest cause comes first, since its answer may settle the others."""
    yield from measurement_doubts(inquiry)
    if inquiry.column.kind == "number":
        yield from _nominal_codes(inquiry)
    elif inquiry.column.has_at_most(_MOST_COMPARED):
        yield from _synonyms(inquiry)
        yield from _notes(inquiry)
        yield from _dashes(inquiry)
    else:
        return
    yield from gap_doubts(inquiry)


def measurement_doubts(inquiry: Inquiry) -> Iterator[Doubt]:
    yield from _labelled_unknown(inquiry)
    column = inquiry.column
    if column.kind != "number":
        return
    values = column.measurements.values
    if column not in _oddities:
        known = column.cells.as_numbers
        if known.values is not values or not known.complete:
            known = Numbers(values[values == values])
        _oddities[column] = oddities(column.title, known.values, *known.extremes)
    for oddity in _oddities[column]:
        if len(rows := inquiry.rows(np.isin(values, oddity.values))):
            yield _odd_values(inquiry, oddity, rows)


def _odd_values(inquiry: Inquiry, oddity: Oddity, rows: Indices) -> Doubt:
    odd = inquiry.column.measurements.values[rows]
    texts = [_short(value) if oddity.topic == "codes" else format_number(value) for value in np.unique(odd)]
    hint, missing = inquiry.as_missing(texts)
    facts = _("“{column}” is {values} in {rows}, and otherwise between {low} and {high}.").format(
        column=inquiry.column.title,
        values=listing(texts, 4),
        rows=in_rows(rows),
        low=_short(oddity.usual[0]),
        high=_short(oddity.usual[1]),
    )
    if oddity.topic != "slips":
        message = sentences(facts, _("Does that stand for “not measured”?"))
        return inquiry.doubt(oddity.topic, message, hint, rows, missing, as_is=_("It is a real value"))
    meant = [format_number(oddity.corrected[place]) for place in np.searchsorted(oddity.values, odd)]
    question = _("Is {value} a slip for {meant}?").format(value=format_number(odd[0]), meant=meant[0])
    correct = Answer(
        _("Correct to {values}").format(values=listing(list(dict.fromkeys(meant)), 3)),
        partial(edits.set_cells, rows=rows, column=inquiry.index, texts=meant),
    )
    return inquiry.doubt(
        "slips", sentences(facts, question), hint, rows, correct, missing, as_is=_("It is a real value")
    )


def _short(value: float) -> str:
    return format_number(float(f"{value:.7g}"))


def _labelled_unknown(inquiry: Inquiry) -> Iterator[Doubt]:
    column = inquiry.column
    labels = {code: label for code, label in column.value_labels if means_unknown(label)}
    if not labels:
        return
    if column.kind == "number":
        codes = [number for code in labels if (number := read_number(code)) is not None]
        rows = inquiry.rows(np.isin(column.measurements.values, codes))
    else:
        rows = inquiry.rows_of(list(labels.values()))
    if len(rows):
        hint, missing = inquiry.as_missing(list(labels))
        message = _("In {rows}, “{column}” has a value labelled “{labels}”. Is that a missing value?").format(
            rows=in_rows(rows), column=column.title, labels=listing(list(labels.values()), 4)
        )
        yield inquiry.doubt("codes", message, hint, rows, missing, as_is=_("It is a real value"))


def unknown_outcomes(inquiry: Inquiry) -> Iterator[Doubt]:
    """Values such as 9 or "lost to follow-up" among those that would count as no disease."""
    column = inquiry.column
    levels = column.levels
    numbers = [number for key in levels.keys if (number := read_number(key)) is not None]
    healthy = [place for place, meaning in enumerate(column.meanings) if meaning is False]

    def is_unknown(name: str, key: str) -> bool:
        is_code = re.fullmatch(r"-[1-9]|-?(?:[789]{2,}|[89])", name) and len(healthy) > 1
        return means_unknown(name) or bool(is_code and (float(key) < 0 or not {6, 7} & set(numbers)))

    unknown = [levels.names[place] for place in healthy if is_unknown(levels.names[place], levels.keys[place])]
    if unknown and len(rows := inquiry.rows_of(unknown)):
        hint, missing = inquiry.as_missing(unknown)
        message = _("The outcome, “{column}”, is “{values}” in {rows}. Is it unknown there?").format(
            column=column.title, values=listing(unknown, 4), rows=in_rows(rows)
        )
        yield inquiry.doubt("codes", message, hint, rows, missing, as_is=_("It means no event"))


def _nominal_codes(inquiry: Inquiry) -> Iterator[Doubt]:
    column = inquiry.column
    if not _NOMINAL_NAME.search(name_words(column.title)) or not column.has_at_most(_MOST_NOMINAL_CODES):
        return
    keys = column.levels.keys
    if 2 < len(keys) <= inquiry.size / 3 and all(map(str.isdecimal, keys)):
        message = _("“{column}” holds {values}. Are these codes for categories, or amounts?")
        hint = _("If they are codes, use --categorical {column}.").format(column=quoted(column.name))
        categories = Answer(_("Categories"), partial(edits.change_column, column=inquiry.index, kind="category"))
        message = message.format(column=column.title, values=listing(keys))
        yield inquiry.doubt("nominal", message, hint, NO_ROWS, categories, as_is=_("Amounts"))


def _synonyms(inquiry: Inquiry) -> Iterator[Doubt]:
    levels = inquiry.column.levels
    counts = dict(zip(levels.names, levels.counts, strict=True))
    targets: dict[str, str] = {}
    for first, second in combinations(sorted(counts, key=lambda name: (-len(name), -counts[name])), 2):
        rare, common = sorted((first, second), key=counts.__getitem__)
        if are_synonyms(first, second):
            targets.setdefault(second, targets.get(first, first))
        elif 10 * counts[rare] <= counts[common] and counts[rare] <= 3 and _is_misspelling(rare, common):
            targets.setdefault(rare, targets.get(common, common))
    if targets and len(rows := inquiry.rows_of(list(targets))):
        pairs = listing([f"{source} = {target}" for source, target in targets.items()], 4)
        message = _("“{column}” seems to spell a category in more than one way: {pairs}. Are they the same?")
        hint, merge = inquiry.as_merged(list(targets.items()), _("Merge them"))
        message = message.format(column=inquiry.column.title, pairs=pairs)
        yield inquiry.doubt("synonyms", message, hint, rows, merge, as_is=_("They are different"))


def _is_misspelling(rare: str, common: str) -> bool:
    rare, common = fold(rare), fold(common)
    if (
        not (rare + common).isalpha()
        or len(common) < 4
        or rare[0] != common[0]
        or rare.rstrip("i") == common.rstrip("i")
    ):
        return False
    return sorted(rare) == sorted(common) or SequenceMatcher(None, rare, common).ratio() >= 0.85


def _notes(inquiry: Inquiry) -> Iterator[Doubt]:
    """A category's name is saved with the model, so a remark about one patient must not become one unasked."""
    column = inquiry.column
    counts = dict(zip(column.levels.names, column.levels.counts, strict=True))
    common = [name for name, count in counts.items() if count > 2]
    if not common:
        return
    longest, wordy = max(map(len, common)), any(map(is_note, common))
    notes = [
        name
        for name, count in counts.items()
        if count <= 2 and is_note(name) and (not wordy or len(name) > 1.5 * longest)
    ]
    if all(count == 1 or count >= _WELL_USED for count in counts.values()):
        # Beside well-used categories, one patient's own may be a name, and no model could estimate it anyway.
        lone = [name for name, count in counts.items() if count == 1 and name not in notes and len(name) > 1]
        notes += [name for name in lone if not get_close_matches(name, common)]
    if notes and not column.value_labels and len(rows := inquiry.rows_of(notes)):
        message = _("Row {row} of “{column}” holds “{text}”. Is that a remark rather than a category?")
        hint, missing = inquiry.as_missing(notes)
        message = message.format(row=rows[0] + 1, column=column.title, text=column.text(rows[0]))
        yield inquiry.doubt("notes", message, hint, rows, missing, as_is=_("It is a category"))


def _dashes_in(column: Column) -> list[str]:
    """Those that now count as gaps, though nobody has said that they are."""
    settled = {*column.missing, *dict(column.merged), *column.levels.keys}
    return [dash for dash in _DASHES if dash in column.cells.as_coded.texts and dash not in settled]


def _dashes(inquiry: Inquiry) -> Iterator[Doubt]:
    column = inquiry.column
    names, coded = column.levels.names, column.cells.as_coded
    if len(names) < 2 or any(map(means_none, names)) or not (dashes := _dashes_in(column)):
        return
    rows = inquiry.rows(per_row([text in dashes for text in coded.texts], coded.codes, False, bool))
    if len(rows) >= max(3, inquiry.size / 10):
        message = _("“{column}” is “{dash}” in {rows}. Does that mean “none”?")
        hint, merge = inquiry.as_merged([(dash, _("None")) for dash in dashes], _("It means “none”"))
        message = message.format(column=column.title, dash=dashes[0], rows=in_rows(rows))
        yield inquiry.doubt("gaps", message, hint, rows, merge, as_is=_("It means “not recorded”"))


def gap_doubts(inquiry: Inquiry) -> Iterator[Doubt]:
    """A column that is ticked or left blank, or one that most patients lack."""
    column = inquiry.column
    if column.kind == "number" and column.measurements.complete:
        return
    rows = inquiry.rows(np.isnan(column.measurements.values) if column.kind == "number" else column.levels.codes < 0)
    if len(rows) and column.is_ticked:
        tick = column.levels.names[0]
        blank = "0" if column.kind == "number" or column.levels.keys == ("1",) else _("No") if tick.isascii() else "否"
        hint, merge = inquiry.as_merged([(gap, blank) for gap in ("", *_dashes_in(column))], _("Blank means “no”"))
        message = _("“{column}” is either “{tick}” or blank, and it is blank in {rows}. Does blank mean “no”?")
        message = message.format(column=column.title, tick=tick, rows=in_rows(rows))
        yield inquiry.doubt("gaps", message, hint, rows, merge, inquiry.as_unused()[1], as_is=_("Blank means missing"))
    elif 2 * len(rows) > inquiry.size >= 10 and column.role == "predictor":
        message = _("“{column}” is missing in {count:,} of {rows:,} rows. Should it be a predictor?")
        hint, unused = inquiry.as_unused()
        message = message.format(column=column.title, count=len(rows), rows=inquiry.size)
        yield inquiry.doubt("gaps", message, hint, rows, unused, as_is=_("Use it"))
