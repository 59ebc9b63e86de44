"""Distances and similarities between the rows, or the columns, of a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from clusterlab.core.checks import one_of, real_number, within_limit
from clusterlab.core.distances import MAX_ROWS, Distances, position
from clusterlab.core.geometry import squared_distances
from clusterlab.core.loops import core_loop
from clusterlab.core.observations import LAST_DIGITS, Floats, MixedTable, Observations, mixed_table, observations
from clusterlab.core.threads import in_threads
from clusterlab.core.working import Block
from clusterlab.measures import points, terms

METRICS = (
    "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "mahalanobis", "canberra",
    "cosine", "correlation", "hamming", "jaccard", "gower",
)  # fmt: skip
SCIPY_SUFFICES = 3_000  # rows; past this, Euclidean distances are worth compiling and sharing between cores
MINKOWSKI_CASES = {1.0: "cityblock", 2.0: "euclidean", np.inf: "chebyshev"}
EUCLIDEAN = ("euclidean", "mahalanobis", "sqrt(2(1-c))", "sqrt(1-c^2)", "covariance")  # straight lines in some space


@core_loop
def fill_rows(condensed: Floats, columns: Floats, take_root: bool, start: int, stop: int) -> None:
    """Write the Euclidean distances from each of some rows to the rows after it."""
    n = columns.shape[1]
    for i in range(start, stop):
        d = squared_distances(columns, i + 1, n, columns[:, i], condensed[position(n, i, i + 1) :])
        if take_root:
            np.sqrt(d, d)


def checked_metric(metric: Any, p: Any = None) -> tuple[str, float | None]:
    """The metric under SciPy's name, and its order p if it still needs one."""
    metric = one_of("metric", "cityblock" if metric == "manhattan" else metric, METRICS)
    if metric != "minkowski":
        if p is not None:
            raise ValueError(
                f"p={p!r} is the order of metric='minkowski', and means nothing for any other. Leave it out."
            )
        return metric, None
    if p is None or (p != np.inf and real_number("p", p) < 1):
        raise ValueError(f"metric='minkowski' needs an order p of at least 1, such as p=3, not {p!r}.")
    return (MINKOWSKI_CASES[p], None) if p in MINKOWSKI_CASES else (metric, float(p))


@dataclass(frozen=True, eq=False)
class Measure:
    """A table and a metric that is known to be defined on it. `points` is the table as that metric sees it."""

    data: Observations | MixedTable
    metric: str
    p: float | None
    points: Floats

    def __len__(self) -> int:
        return len(self.points)

    def condensed(self) -> Floats:
        """Every distance, in a fresh array in SciPy's condensed form."""
        within_limit("A matrix of distances", len(self), MAX_ROWS, "Take a sample, or use KMeans, BSAS or TwoStep.")
        if self.metric == "gower":
            assert isinstance(self.data, MixedTable)
            return self._row_by_row(points.gower_rows(self.data, self.points))
        if (p := self.p) is not None:
            return self._row_by_row(lambda i: points.minkowski(self.points[i + 1 :] - self.points[i], p))
        if self.metric in ("cosine", "correlation"):
            d = pdist(self.points, self.metric)
            d[d < LAST_DIGITS] = 0  # rows of one shape are tied at 0, however 1 − c was rounded
            return d
        metric, n = "euclidean" if self.metric == "mahalanobis" else self.metric, len(self)
        if metric not in ("euclidean", "sqeuclidean") or n <= SCIPY_SUFFICES:
            return pdist(self.points, metric)
        condensed, columns = np.empty(n * (n - 1) // 2), np.array(self.points.T, order="C")
        in_threads(partial(fill_rows.compiled, condensed, columns, metric == "euclidean"), n - 1, "Measuring")
        return condensed

    def _row_by_row(self, to_later_rows: Callable[[int], Floats]) -> Floats:
        n = len(self)
        condensed = np.empty(n * (n - 1) // 2)
        for i in range(n - 1):
            condensed[position(n, i, i + 1) : position(n, i, n)] = to_later_rows(i)
        return condensed

    def distances(self) -> Distances:
        return Distances.computed(self.condensed(), self.data.index, self.metric, self)

    def terms(self, i: int, j: int) -> Sequence[Block]:
        return terms.explain(self.data, self.points, self.metric, self.p, i, j)


def measure(X: Any, metric: str = "euclidean", p: float | None = None, of: str = "rows") -> Measure:
    """Check that the metric is defined on the table, without yet computing a distance."""
    metric, p = checked_metric(metric, p)
    if one_of("of", of, ("rows", "columns")) == "columns":
        X = observations(X).transposed()
    if metric in ("gower", "hamming"):
        table = mixed_table(X)
        return Measure(table, metric, p, points.coded(table, metric))
    data = observations(X)
    return Measure(data, metric, p, points.for_metric(data, metric, of.removesuffix("s")))


def measure_or_distances(X: Any, metric: str = "euclidean", p: float | None = None) -> Measure | Distances:
    """The input of a method that needs only distances: a table with its metric, or the distances themselves."""
    if metric in ("precomputed", "euclidean"):
        checked_metric("euclidean", p)
    if not isinstance(X, Distances):
        return Distances(X) if metric == "precomputed" else measure(X, metric, p)
    if metric not in ("precomputed", "euclidean") and checked_metric(metric, p)[0] != X.metric:
        raise ValueError(f"These are distances already, so metric={metric!r} cannot be applied. Leave it out.")
    return X


def distances(X: Any, metric: str = "euclidean", *, p: float | None = None, of: str = "rows") -> Distances:
    """The distances d_ij between all rows (Q-type clustering) or all columns (R-type).

    Parameters
    ----------
    X
        A table, one row for each observation. Only `gower` and `hamming` take categories.
    metric
        `euclidean`, `sqeuclidean`, `cityblock` (or `manhattan`), `chebyshev`, `minkowski`, `mahalanobis`,
        `canberra` (Lance's distance), `cosine`, `correlation`, `hamming`, `jaccard` or `gower`.
    p
        The order of the Minkowski distance, which many Chinese textbooks call q.
    of
        `rows` or `columns`.

    Examples
    --------
    >>> distances([[0, 0], [3, 4]], "cityblock")[0, 1]
    7.0
    """
    return measure(X, metric, p, of).distances()


def similarities(X: Any, measure: str = "correlation", *, of: str = "columns") -> pd.DataFrame:
    """The similarity coefficients c_ij between all columns, or all rows: Pearson's `correlation` or the `cosine`.

    >>> similarities([[1, 6], [2, 4], [3, 2]]).round(6).iloc[0].tolist()
    [1.0, -1.0]
    """
    d = distances(X, one_of("measure", measure, ("correlation", "cosine")), of=of)
    return pd.DataFrame(1 - squareform(d.condensed), index=d.names, columns=d.names)
