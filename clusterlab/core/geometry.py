"""Small tricks that the compiled loops share."""

from __future__ import annotations

import numpy as np

from clusterlab.core.loops import helper
from clusterlab.core.observations import Floats


@helper
def squared_distances(columns: Floats, start: int, stop: int, x: Floats, out: Floats) -> Floats:
    """Squared distances from x to the points `start` to `stop`, written into the front of `out` and returned.

    The points are stored column by column (one row of `columns` for each variable), so that the processor can
    work on several at once.
    """
    result = out[: stop - start]
    result[:] = 0.0
    for v in range(len(x)):
        column, value = columns[v, start:stop], x[v]
        for k in range(len(result)):
            result[k] += (column[k] - value) ** 2
    return result


@helper
def smallest(values: Floats) -> float:
    """The least of some non-negative floats. Their bits sort as integers do, and integers compare faster."""
    return np.array([values.view(np.int64).min()]).view(np.float64)[0]


@helper
def first_at_most(values: Floats, limit: float) -> int:
    """The position of the first value that does not exceed the limit."""
    for k in range(len(values)):
        if values[k] <= limit:
            return k
    return -1


@helper
def nearest_of(values: Floats) -> int:
    """The position of the least of some non-negative floats: np.argmin, but quicker when compiled."""
    return first_at_most(values, smallest(values))
