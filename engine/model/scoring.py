"""Scoring every row of a table, and writing it with its results."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import Flags, Values, any_of
from ..cohort.inputs import FEWEST_TO_JUDGE
from ..cohort.matching import ColumnMap, Patients, patients_in
from ..errors import Refusal
from ..i18n import _, ngettext
from ..progress import checkpoint, subtask
from ..reading.opening import sha256_of
from ..table.cells import paced
from ..table.export import write_table
from ..table.names import sentences
from ..table.table import Table
from .model import Model
from .new_patients import refuse_mostly_absurd, refuse_other_units
from .origin import PointsScore
from .prediction import call, total_points
from .results import Results, can_impute, imputes_by_default, results
from .risk_groups import group_positions

# A model is never certain, so no probability is written as 0 or 1.
LEAST = 1e-15


@dataclass(frozen=True)
class Scored:
    scored: int
    unscored: int
    flagged: int  # scored, with a caution

    def in_words(self) -> str:
        parts = [ngettext("{count:,} row was scored.", "{count:,} rows were scored.", self.scored)]
        counts = [self.scored]
        if self.flagged:
            counts.append(self.flagged)
            parts.append(
                ngettext(
                    "{count:,} of them has a caution in the “note” column.",
                    "{count:,} of them have a caution in the “note” column.",
                    self.flagged,
                )
            )
        if self.unscored:
            counts.append(self.unscored)
            parts.append(
                ngettext(
                    "{count:,} row could not be scored; the “note” column says why.",
                    "{count:,} rows could not be scored; the “note” column says why.",
                    self.unscored,
                )
            )
        return sentences(*(part.format(count=count) for part, count in zip(parts, counts, strict=True)))


@dataclass(frozen=True, eq=False)
class ScoredRows:
    patients: Patients
    results: Results

    @cached_property
    def scored(self) -> Flags:
        return self.results.scored & ~self.patients.faulty

    @cached_property
    def notes(self) -> Values:
        """Each row's cautions, or why it has no result."""
        faulty = self.patients.faulty
        notes, noted = np.full(len(faulty), "", object), np.zeros(len(faulty), bool)
        reasons = [(obstacle.finding, obstacle.rows & ~faulty) for obstacle in self.results.obstacles]
        for finding, flags in (*reasons, *((each, flags & self.scored) for each, flags in self.results.cautions)):
            for rows in np.array_split(np.flatnonzero(flags), len(flags) // 50_000 + 1):
                checkpoint()
                first = ~noted[rows]
                notes[rows[first]] = finding.message
                earlier = notes[rows[~first]].tolist()
                joined = {note: sentences(note, finding.message) for note in set(earlier)}
                notes[rows[~first]] = [joined[note] for note in earlier]
                noted[rows] = True
        for row in paced(np.flatnonzero(faulty).tolist()):
            notes[row] = self.patients.reason(row)
        return notes

    @cached_property
    def counts(self) -> Scored:
        scored = int(self.scored.sum())
        flagged = any_of((flags for _finding, flags in self.results.cautions), len(self.scored)) & self.scored
        return Scored(scored, len(self.scored) - scored, int(flagged.sum()))

    def columns(self) -> dict[str, Values]:
        """What a scored file and Python's `predict` add to the patients. NaN or "" where there is no result."""
        model, risks, scored = self.results.model, self.results.risks, self.scored
        added = {name: np.where(scored, values.clip(LEAST, 1 - LEAST), np.nan) for name, values in vars(risks).items()}
        if isinstance(model.origin, PointsScore):
            added["points"] = np.where(scored, total_points(model.origin, self.results.columns), np.nan)
        calls = np.array(["", call(False), call(True)], object)
        added["prediction"] = calls[scored * (1 + (risks.probability >= model.cutoff))]
        if model.risk_groups:
            names = np.array(["", *(group.name for group in model.risk_groups)], object)
            added["risk_group"] = names[scored * (1 + group_positions(model.risk_groups, risks.probability))]
        return added | {"note": self.notes}


def score_rows(
    model: Model, table: Table, mapping: ColumnMap, extrapolate: bool = False, impute: bool | None = None
) -> ScoredRows:
    """By default, rows with gaps are scored only by a model that was trained with imputation."""
    if impute and not can_impute(model):
        raise Refusal(_("This model cannot estimate missing values."))
    patients = patients_in(table, model.inputs, mapping)
    if not extrapolate and len(table) >= FEWEST_TO_JUDGE:
        refuse_other_units(patients)
    impute = imputes_by_default(model) if impute is None else impute
    scores = results(model, patients.columns, extrapolate, impute)
    if len(table) >= FEWEST_TO_JUDGE:
        refuse_mostly_absurd(patients, scores, ~patients.faulty)
    return ScoredRows(patients, scores)


def write_scored(table: Table, rows: ScoredRows, path: Path) -> None:
    """Write `table`, which should have been read as typed, with each row's result beside it."""
    if _is_source(path, table):
        raise Refusal(
            _("{name} holds the patients being scored. Choose another name for the result.").format(name=path.name)
        )
    with subtask():
        added = rows.columns()
    write_table(table, path, added)


def _is_source(path: Path, table: Table) -> bool:
    """A table knows its file by name and checksum, which holds however the path is spelt."""
    try:
        same_name = path.resolve().name.casefold() == table.source.name.casefold()
        return same_name and path.is_file() and sha256_of(path) == table.source.sha256
    except OSError:
        return False
