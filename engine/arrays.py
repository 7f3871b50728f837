"""Arrays as the whole engine uses them."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
# One predictor's values: floats for a number, integer positions in `levels` for a category.
Values = NDArray[Any]


def any_of(flags: Iterable[Flags], rows: int) -> Flags:
    """The rows that any of them marks. `np.logical_or.reduce` would first copy them all into one array."""
    marked = np.zeros(rows, bool)
    for each in flags:
        marked |= each
    return marked


class _AsLists:
    """Tells pydantic to keep an array as lists of finite numbers, without importing it until a file is read."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> Any:
        from pydantic_core import core_schema

        schema: Any = core_schema.float_schema(allow_inf_nan=False)
        for _level in range(self.dimensions):
            schema = core_schema.list_schema(schema)
        return core_schema.no_info_after_validator_function(
            lambda lists: np.array(lists, dtype=float),
            schema,
            serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist),
        )


Vector = Annotated[Floats, _AsLists(1)]
Square = Annotated[Floats, _AsLists(2)]
