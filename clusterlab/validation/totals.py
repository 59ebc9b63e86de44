"""The total distance from rows to each cluster, without ever holding all the distances."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from clusterlab.core.distances import Distances, position
from clusterlab.core.observations import Floats, Ints
from clusterlab.measures.metrics import Measure
from clusterlab.measures.points import gower_terms

TILE = 256  # a square of distances this wide stays in the processor's cache


def totals_by_cluster(source: Measure | Distances, rows: Ints, clusters: list[Ints]) -> Iterator[Floats]:
    """For each cluster in turn, the sum of the distances from each of `rows` to its members."""
    if isinstance(source, Measure):
        points = source.points[rows]
        return (_totals(points, source.points[members], source.metric) for members in clusters)
    return iter(_from_matrix(source, clusters)[:, rows])


def _from_matrix(d: Distances, clusters: list[Ints]) -> Floats:
    n, k = len(d), len(clusters)
    cluster_of, totals = np.full(n, k), np.zeros((k + 1, n))  # the extra row collects the noise
    for c, members in enumerate(clusters):
        cluster_of[members] = c
    for i in range(n - 1):
        to_later_rows = d.condensed[position(n, i, i + 1) : position(n, i, n)]
        totals[cluster_of[i], i + 1 :] += to_later_rows
        totals[:, i] += np.bincount(cluster_of[i + 1 :], to_later_rows, k + 1)
    return totals[:k]


def _totals(points: Floats, members: Floats, metric: str) -> Floats:
    metric = "euclidean" if metric == "mahalanobis" else metric  # its points are whitened already
    if metric == "euclidean" and len(members) >= 16 and len(points) > TILE:
        points, members, metric = *_as_factors(points, members), "factors"
    totals, height = np.zeros(len(points)), TILE * TILE // min(TILE, len(members))
    for j in range(0, len(members), TILE):
        some = members[j : j + TILE]
        ones = np.ones(len(some))
        for i in range(0, len(points), height):
            totals[i : i + height] += _tile(points[i : i + height], some, metric) @ ones
    return totals


def _as_factors(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Two tables whose matrix product is |x|² − 2 x·y + |y|², the squared distances.

    The origin moves into the cluster first, or the subtraction would cancel the digits of data far from zero.
    """
    left, right = np.ones((len(x), x.shape[1] + 2)), np.ones((len(y), x.shape[1] + 2))
    x, y = np.subtract(x, y[0], out=left[:, 2:]), y - y[0]
    left[:, 0], right[:, 1], right[:, 2:] = np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", y, y), -2 * y
    return left, right


def _tile(x: Floats, y: Floats, metric: str) -> Floats:
    if metric == "factors":
        squares = x @ y.T
        return np.sqrt(np.abs(squares, out=squares), out=squares)
    return _gower(x, y) if metric == "gower" else cdist(x, y, metric)


def _gower(x: Floats, y: Floats) -> Floats:
    both_known = (~np.isnan(x)).astype(float) @ ~np.isnan(y).T
    if not both_known.all():
        raise ValueError("Some two rows have no variable that both have filled in. Drop the rows with most gaps.")
    terms = (gower_terms(a[:, None], b) for a, b in zip(x.T, y.T, strict=True))
    return sum(np.fmax(term, 0, out=term) for term in terms) / both_known  # fmax makes a gap count 0
