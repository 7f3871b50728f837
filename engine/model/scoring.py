"""Scoring every row of a table into a file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..cohort.matching import ColumnMap, patients_in
from ..errors import Refusal
from ..i18n import _, ngettext
from ..progress import checkpoint, subtask
from ..reading.opening import sha256_of
from ..table.export import write_table
from ..table.table import Table
from .model import Model
from .prediction import call, cautions, risks, too_large

# A model is never certain, so no probability is written as 0 or 1.
_LEAST = 1e-15


@dataclass(frozen=True)
class Scored:
    scored: int
    unscored: int
    flagged: int  # scored, with a caution

    def in_words(self) -> str:
        sentences = [ngettext("{count:,} row was scored.", "{count:,} rows were scored.", self.scored)]
        counts = [self.scored]
        if self.flagged:
            counts.append(self.flagged)
            sentences.append(
                ngettext(
                    "{count:,} of them has a caution in the “note” column.",
                    "{count:,} of them have a caution in the “note” column.",
                    self.flagged,
                )
            )
        if self.unscored:
            counts.append(self.unscored)
            sentences.append(
                ngettext(
                    "{count:,} row could not be scored; the “note” column says why.",
                    "{count:,} rows could not be scored; the “note” column says why.",
                    self.unscored,
                )
            )
        return " ".join(sentence.format(count=count) for sentence, count in zip(sentences, counts, strict=True))


def score_table(model: Model, table: Table, mapping: ColumnMap, path: Path) -> Scored:
    """Write `table`, which should have been read as typed, with each row's result beside it."""
    if _is_source(path, table):
        raise Refusal(
            _("{name} holds the patients being scored. Choose another name for the result.").format(name=path.name)
        )
    with subtask():
        patients = patients_in(table, model.variables, mapping)
        columns = patients.columns
        if not patients.usable.all():
            columns = tuple(np.where(patients.usable, values, 0) for values in columns)
        found = risks(model, columns)
        scored = patients.usable & ~np.isnan(found.probability)
        notes = np.array(patients.reasons(), object)
        notes[patients.usable & ~scored] = too_large()
        flagged = np.zeros(len(table), bool)
        for finding, flags in cautions(model, columns):
            for rows in np.array_split(np.flatnonzero(flags & scored), len(table) // 50_000 + 1):
                checkpoint()
                first = ~flagged[rows]
                notes[rows[first]] = finding.message
                notes[rows[~first]] += " " + finding.message
                flagged[rows] = True
    figures = {
        name: np.where(scored, values.clip(_LEAST, 1 - _LEAST), np.nan)
        for name, values in (("probability", found.probability), ("low", found.low), ("high", found.high))
    }
    calls = np.array(["", call(False), call(True)], object)[scored * (1 + (found.probability >= model.cutoff))]
    write_table(table, path, {**figures, "prediction": calls, "note": notes})
    count = int(scored.sum())
    return Scored(count, len(table) - count, int(flagged.sum()))


def _is_source(path: Path, table: Table) -> bool:
    """A table knows its file by name and checksum, which holds however the path is spelt."""
    try:
        same_name = path.resolve().name.casefold() == table.source.name.casefold()
        return same_name and path.is_file() and sha256_of(path) == table.source.sha256
    except OSError:
        return False
