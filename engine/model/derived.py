"""From patients' raw inputs to the variables that a model's coefficients multiply."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Flags, Values
from ..cohort.cohort import Variable
from ..cohort.inputs import Input
from ..formulas.interpreter import Operand, interpret, numbers
from ..formulas.kinds import Use, result_kind, uses
from ..formulas.parsing import parse
from ..formulas.syntax import Formula
from ..table.cells import Coded, Numbers, per_row
from ..table.missing import declared_numbers
from .model import Model

GAP, UNKNOWN_LEVEL = -1, -2


def variable_columns(model: Model, entries: Sequence[Values]) -> list[Values]:
    """`entries` has one column per input. A formula's result that is no level of its variable is UNKNOWN_LEVEL."""
    given = {field.name: (field, values) for field, values in zip(model.inputs, entries, strict=True)}
    rows = len(entries[0])

    def column(position: int, variable: Variable) -> Values:
        if position in model.idle:
            typical = model.ranges.typical[position] if model.ranges else 0
            return np.full(rows, typical, np.intp if variable.levels else float)
        return _worked_out(variable, given, rows) if model.is_derived(variable) else given[variable.name][1]

    return [column(position, variable) for position, variable in enumerate(model.variables)]


def gaps_in(variable: Variable, values: Values) -> Flags:
    return np.asarray(values < 0 if variable.levels else np.isnan(values))


def formula_uses(formula: Formula, inputs: Sequence[Input]) -> dict[str, Use]:
    """How the formula reads each of its inputs."""
    held = {field.name: field.use for field in inputs}
    return uses(formula, held, result_kind(formula, held))


def _worked_out(variable: Variable, given: Mapping[str, tuple[Input, Values]], rows: int) -> Values:
    formula = parse(variable.formula)
    needed = formula_uses(formula, [given[name][0] for name in formula.names])
    result = interpret(formula.tree, {name: _operand(*given[name], use) for name, use in needed.items()}, rows)
    if not variable.levels:
        values = numbers(result)
        return np.where(declared_numbers(values, variable.missing), np.nan, values)
    coded = result if isinstance(result, Coded) else Numbers(result).as_coded
    positions = [UNKNOWN_LEVEL if (at := variable.position(text)) is None else at for text in coded.texts]
    return per_row(positions, coded.codes, GAP, np.intp)


def _operand(field: Input, values: Values, use: Use) -> Operand:
    if field.kind == "text":
        return Coded.of(text or "" for text in values.tolist())
    if field.kind != "category":
        return values.astype(float, copy=False)
    codes = values.astype(np.int32)
    if use == "number" and field.codes:
        return per_row(np.array(field.codes, float), codes, np.nan, float)
    return Coded(codes, field.levels)
