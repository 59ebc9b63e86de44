"""Putting variables on a common footing."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.checks import one_of, warn
from clusterlab.core.observations import Floats, Observations, is_constant, observations
from clusterlab.core.symmetric import first_cell

METHODS = ("zscore", "center", "range", "mean_range", "log", "robust", "row_share")


def standardize(X: Any, method: str = "zscore") -> pd.DataFrame:
    """Rescale a table, keeping its names.

    Parameters
    ----------
    X
        A table of numbers, one row for each observation.
    method
        `zscore`, (x − x̄)/s, where s divides by n − 1; `center`, x − x̄; `range`, (x − min)/R, from 0 to 1;
        `mean_range`, (x − x̄)/R; `robust`, (x − median)/IQR; `log`, ln x; `row_share`, x over its row's sum.
        A constant column has no spread to divide by: it becomes 0, with a warning.

    Examples
    --------
    >>> standardize([1, 2, 3])[0].tolist()
    [-1.0, 0.0, 1.0]
    """
    data = observations(X)
    if one_of("method", method, METHODS) == "log":
        scaled = _logarithms(data)
    elif method == "row_share":
        scaled = _row_shares(data)
    else:
        scaled = _rescaled(data, method)
    return pd.DataFrame(scaled, index=data.index, columns=data.header)


def _rescaled(data: Observations, method: str) -> Floats:
    x = data.values - data.values.min(axis=0)  # keeps the digits of values with a large offset
    if method == "center":
        return x - x.mean(axis=0)
    if method == "robust":
        lower, centre, upper = np.percentile(x, [25, 50, 75], axis=0)
        spread = upper - lower
    else:
        centre = 0 if method == "range" else x.mean(axis=0)
        spread = x.std(axis=0, ddof=min(1, len(x) - 1)) if method == "zscore" else x.max(axis=0)
    constant = is_constant(data.values)
    for j in np.flatnonzero(~constant & (spread == 0))[:1]:
        raise ValueError(f"The middle half of column {data.columns[j]!r} is one value, so its IQR is 0. Use 'zscore'.")
    for j in np.flatnonzero(constant):
        warn(f"Column {data.columns[j]!r} is constant, so it separates nothing. It was set to 0.")
    return (x - centre) / np.where(constant, np.inf, spread) + 0.0  # adding 0 turns −0 into 0


def _logarithms(data: Observations) -> Floats:
    if data.values.min() <= 0:
        cell = first_cell(data.frame(), data.values <= 0)
        raise ValueError(f"Logarithms need positive values, but {cell}. Add a constant, or use another method.")
    return np.log(data.values)


def _row_shares(data: Observations) -> Floats:
    if data.values.min() < 0:
        cell = first_cell(data.frame(), data.values < 0)
        raise ValueError(f"Shares need amounts of zero or more, but {cell}. Use another method.")
    totals = data.values.sum(axis=1, keepdims=True)
    for i in np.flatnonzero(totals == 0)[:1]:
        raise ValueError(f"Row {data.names[i]!r} sums to zero, so it has no shares. Drop that row.")
    return data.values / totals
