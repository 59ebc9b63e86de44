"""A table as each metric sees it: whitened, coded or as it is. A metric that is undefined there is refused."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from clusterlab.core.observations import (
    LARGEST,
    Floats,
    MixedTable,
    Observations,
    as_floats,
    cell_name,
    is_constant,
    is_quantity,
)
from clusterlab.core.symmetric import first_cell


def for_metric(data: Observations, metric: str, thing: str = "row") -> Floats:
    """The points to measure between. `thing` is what the user calls them, for the messages."""
    x = data.values
    if metric == "mahalanobis":
        return whitened(data)
    if metric == "cosine":
        for i in np.flatnonzero(np.abs(x).max(axis=1) < LARGEST**-1.5)[:1]:
            raise ValueError(f"The {thing} {data.names[i]!r} is all zeros, so it has no angle and no cosine. Drop it.")
    if metric == "correlation":
        for i in np.flatnonzero(is_constant(x, axis=1))[:1]:
            raise ValueError(f"The {thing} {data.names[i]!r} is constant, so it has no correlation. Drop it.")
    if metric == "jaccard" and (cell := first_cell(data.frame(), (x != 0) & (x != 1))):
        raise ValueError(f"Jaccard's distance needs 0 or 1 in every cell, but {cell}. Pass table > 0 for presence.")
    return x


def whitened(data: Observations) -> Floats:
    """The points stretched until their covariance is the identity. Mahalanobis distance is Euclidean among them."""
    n, variables = data.values.shape
    if n <= variables:
        raise ValueError(
            f"Mahalanobis distance needs more points than variables, but there are {n} and {variables}, so the "
            "covariance matrix has no inverse. Use fewer variables, or Euclidean distance on z-scores."
        )
    x = data.values - data.values[0]
    for j in np.flatnonzero(is_constant(data.values))[:1]:
        raise ValueError(f"Column {data.columns[j]!r} is constant, so the covariance matrix has no inverse. Drop it.")
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    _, spreads, directions = np.linalg.svd(z, full_matrices=False)
    if spreads[-1] < 1e-7 * spreads[0]:
        names = ", ".join(repr(data.columns[j]) for j in np.flatnonzero(np.abs(directions[-1]) > 1e-5))
        raise ValueError(
            f"One of the columns {names} can be computed from the others, as a total can, so the covariance matrix "
            "has no inverse. Drop one of them."
        )
    return z @ (np.sqrt(n - 1) * directions.T / spreads)


def coded(data: MixedTable, metric: str) -> Floats:
    """Categories as numeric codes and, for Gower's distance, quantities scaled to 0..1. Gaps are NaN."""
    table, codes = data.table, np.empty(data.table.shape)
    for j in range(table.shape[1]):
        column = table.iloc[:, j]
        if column.dtype.kind in "mM" and column.notna().any():  # dates and durations are quantities of time
            column = (column - column.min()).dt.total_seconds()
        if metric == "gower" and is_quantity(column.dtype) and column.notna().any():
            x = as_floats(column.to_frame())[:, 0]
            for i in np.flatnonzero(np.isinf(x))[:1]:
                raise ValueError(f"The value in {cell_name(table, i, j)} is infinite. Correct it.")
            codes[:, j] = (x - np.nanmin(x)) / (np.inf if is_constant(x) else np.nanmax(x) - np.nanmin(x))
        else:
            codes[:, j] = np.where(column.isna(), np.nan, pd.factorize(column)[0])
    if metric == "hamming":
        for i, j in np.argwhere(np.isnan(codes))[:1]:
            raise ValueError(f"The value in {cell_name(table, i, j)} is missing. Fill it in, or use metric='gower'.")
    return codes


def minkowski(differences: Floats, p: float) -> Floats:
    """The Minkowski distance of order p, for each row of differences between two points."""
    gaps = np.abs(differences)
    largest = gaps.max(axis=1, keepdims=True)
    ratios = gaps / np.where(largest > 0, largest, 1)  # at most 1, so no power can overflow
    return largest[:, 0] * (ratios**p).sum(axis=1) ** (1 / p)


def gower_terms(a: Floats, b: Floats) -> Floats:
    """Each variable's share of Gower's distance: the scaled difference, or 1 for a mismatch. NaN at a gap."""
    return np.minimum(np.abs(a - b), 1)  # different category codes are at least 1 apart


def gower_rows(data: MixedTable, codes: Floats) -> Callable[[int], Floats]:
    """A function that gives Gower's distance from row i to each later row."""

    def to_later_rows(i: int) -> Floats:
        shares = gower_terms(codes[i + 1 :], codes[i])
        for k in np.flatnonzero(np.isnan(shares).all(axis=1))[:1]:
            a, b = data.names[i], data.names[i + 1 + k]
            raise ValueError(f"Rows {a!r} and {b!r} have no variable that both have filled in. Drop one of them.")
        return np.nanmean(shares, axis=1)

    return to_later_rows
