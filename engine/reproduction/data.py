"""The analysed patients as columns of numbers. No identifier, date or cell of text is among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import BinaryIO, Self

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from ..cohort.cohort import Cohort, Variable
from ..cohort.gaps import with_nan
from ..formulas.parsing import parse
from ..formulas.syntax import Call, band_names, walk
from ..progress import checkpoint
from . import r_code

OWN_COLUMNS = ("validation", "patient", "outcome", "logitdesk_logit", "copy", "row")
ROWS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Data:
    """The development set, then the validation set."""

    names: dict[str, str]  # each column's name in R, by its name in the table
    derived: dict[str, str]  # the R code of each predictor that the script works out, by its name in the table
    columns: dict[str, Floats]  # by their names in R

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        table, fit = analysis.table, analysis.fit
        sets = [cohort for cohort in analysis.sets if cohort]
        variables, rows = sets[0].variables, np.concatenate([cohort.rows for cohort in sets])
        values = {
            variable.name: with_nan(variable, np.concatenate([cohort.columns[position] for cohort in sets]))
            for position, variable in enumerate(variables)
        }
        sources = _sources(analysis, variables)
        used = dict.fromkeys(name for names in sources.values() for name in names if name not in values)
        names = r_code.identifiers([*values, *used], OWN_COLUMNS)
        values |= {name: table.columns[table.find(name)].measurements.values[rows] for name in used}
        derived = {each.name: code for each in variables if each.name in sources and (code := _code(each, names))}
        held_out = analysis.on_validation_set
        columns = {
            "validation": np.repeat([0.0, 1.0][: len(sets)], [len(cohort) for cohort in sets]),
            "outcome": np.concatenate([cohort.diseased for cohort in sets]).astype(float),
            **{names[name]: column for name, column in values.items() if name not in derived},
            "logitdesk_logit": np.concatenate([fit.logits(), held_out.logits if held_out else []]),
        }
        if sets[0].clustered:
            patients = np.concatenate([cohort.patient_ids for cohort in sets])
            columns["patient"] = np.unique(patients, return_inverse=True)[1] + 1.0
        return cls(names, derived, columns)

    def imputed(self, copy: Cohort, observed: Cohort, number: int) -> dict[str, Floats]:
        """The incomplete rows of one imputed copy."""
        assert observed.incomplete is not None
        rows = np.flatnonzero(observed.incomplete)
        pairs = zip(copy.variables, copy.columns, strict=True)
        values = {self.names[variable.name]: with_nan(variable, column[rows]) for variable, column in pairs}
        return {"copy": np.full(len(rows), float(number)), "row": rows + 1.0, **values}


def write_csv(columns: Mapping[str, Floats], stream: BinaryIO, header: bool = True) -> None:
    if header:
        stream.write((",".join(columns) + "\n").encode())
    for start in range(0, len(next(iter(columns.values()))), ROWS_AT_ONCE):
        texts = []
        for values in columns.values():
            checkpoint()
            texts.append(list(map(r_code.number, values[start : start + ROWS_AT_ONCE].tolist())))
        stream.write("".join(",".join(row) + "\n" for row in zip(*texts, strict=True)).encode())


def _sources(analysis: Analysis, variables: tuple[Variable, ...]) -> dict[str, list[str]]:
    """The measured numbers behind each derived predictor that R can work out. Dates and texts stay at home."""
    table, categories = analysis.table, {variable.name for variable in variables if variable.levels}
    measured = {
        column.name: column.name
        for column in table.columns
        if column.kind == "number"
        and column.role in ("predictor", "unused")
        and column.name not in categories
        and column.aside not in ("identifier", "row numbers")
    }
    return {
        variable.name: list(parse(variable.formula).names)
        for variable in variables
        if variable.formula and not variable.missing and _code(variable, measured)
    }


def _code(variable: Variable, names: Mapping[str, str]) -> str | None:
    tree = parse(variable.formula).tree
    bands = [node for node in walk(tree) if isinstance(node, Call) and node.function == "cut"]
    if (code := r_code.formula(tree, names)) is None or bands not in ([], [tree]):
        return None
    if not bands:
        return None if variable.levels else code
    codes = [np.nan if (level := variable.position(band)) is None else level for band in band_names(bands[0])]
    return f"{r_code.numbers(codes)}[1 + {code}]" if variable.levels else None
