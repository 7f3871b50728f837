"""A list of scored patients, who may have been scored by different models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..cohort.matching import ColumnMap
from ..cohort.typed import NOT_AVAILABLE
from ..i18n import _
from ..model.findings import doubts
from ..model.model import Model
from ..model.prediction import Prediction, call
from ..model.scoring import LEAST, ScoredRows
from ..table.cells import Coded, paced
from ..table.column import Column
from ..table.export import write_table
from ..table.names import sentences
from ..table.numbers import format_number
from ..table.table import Table
from .about import model_title
from .patient_text import entry_text

MOST_FROM_A_FILE = 5_000


@dataclass(eq=False)
class Case:
    """One patient as typed, with a result or the reason for having none."""

    model: Model
    label: str
    texts: tuple[str, ...]  # one for each of the model's inputs
    prediction: Prediction | None
    problem: str = ""
    confirmed: bool = False  # the user vouched for values that are far out

    @property
    def note(self) -> str:
        return sentences(*(each.message for each in self.prediction.findings)) if self.prediction else self.problem

    @property
    def entries(self) -> list[str]:
        given = zip(self.model.inputs, self.texts, strict=True)
        return [f"{field.title} = {entry_text(field, text)}" for field, text in given]

    def take_doubts_of(self, validated: Model) -> None:
        """The same model, whose validation ended after this patient was scored."""
        earlier, self.model = doubts(self.model), validated
        if self.prediction:
            own = (finding for finding in self.prediction.findings if finding not in earlier)
            self.prediction = replace(self.prediction, findings=(*doubts(validated), *own))


def cases_of(table: Table, mapping: ColumnMap, rows: ScoredRows, confirmed: bool = False) -> list[Case]:
    """The first rows of a scored file, labelled by its identifiers, or by a first column that is no input."""
    model, patients = rows.results.model, rows.patients
    spare = [column for position, column in enumerate(table.columns) if position not in mapping.values()]
    identifiers = [column for column in spare if column.role == "patient" or column.aside == "identifier"]
    first = [column for column in spare if column is table.columns[0] and column.name != model.outcome.name]
    names = next(iter(identifiers + first), None)
    gaps = [field.lacking(values) for field, values in zip(patients.inputs, patients.columns, strict=True)]

    def as_read(position: int, row: int) -> str:
        """The file's decimal mark, date order and unit no longer apply once a value is in the form."""
        if patients.faults[position][row]:
            return patients.sources[position].text(row)
        return NOT_AVAILABLE if gaps[position][row] else patients.inputs[position].text(patients.columns[position][row])

    return [
        Case(
            model,
            names.text(row) if names else _("Row {row}").format(row=row + 1),
            tuple(as_read(position, row) for position in range(len(gaps))),
            rows.results.prediction(row) if rows.scored[row] else None,
            "" if rows.scored[row] else rows.notes[row],
            confirmed,
        )
        for row in paced(range(min(len(table), MOST_FROM_A_FILE)))
    ]


def write_cases(cases: Sequence[Case], path: Path) -> None:
    """With the columns of a scored file."""
    given = [{field.caption: text for field, text in zip(case.model.inputs, case.texts, strict=True)} for case in cases]
    names = dict.fromkeys(name for values in given for name in values)
    table = Table(tuple(Column(name, Coded.of(values.get(name, "") for values in given), "text") for name in names))
    labels = Column("patient", Coded.of(case.label for case in cases), "text")
    added = [_result_cells(case) for case in cases]
    extra = {name: [cells[name] for cells in added] for name in added[0]}
    optional = {name for name in ("points", "risk_group") if not any(extra[name])}
    extra = {name: cells for name, cells in extra.items() if name not in optional}
    write_table(replace(table, columns=(labels, *table.columns)), path, extra)


def _result_cells(case: Case) -> dict[str, str]:
    result = case.prediction

    def share(value: float | None) -> str:
        return "" if value is None else format_number(np.clip(value, LEAST, 1 - LEAST))

    return {
        "model": model_title(case.model),
        **{name: share(getattr(result, name, None)) for name in ("probability", "low", "high")},
        "points": "" if result is None or result.points is None else str(result.points),
        "prediction": call(result.positive) if result else "",
        "risk_group": result.group.name if result and result.group else "",
        "note": case.note,
    }
