"""Array types that the engine's signatures share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
# One predictor's values: floats for a number, integer positions in `levels` for a category.
Values = NDArray[Any]
