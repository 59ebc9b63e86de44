"""One pass over some rows, for each scheme. Each starts with k clusters and returns how many there are after it."""

from __future__ import annotations

from clusterlab.algorithms.sequential.clusters import Clusters, exceeds, join, nearest
from clusterlab.core.loops import core_loop
from clusterlab.core.observations import Ints


@core_loop
def bsas(C: Clusters, k: int, rows: Ints, threshold: float, q: int) -> int:
    """Each row joins the nearest of the k clusters, or opens another."""
    for i in rows:
        j, d = nearest(C, k, C.X[i])
        if exceeds(d, threshold) and k < q:
            j, k = k, k + 1  # a new cluster, empty so far
        join(C, i, j)
        C.gaps[i] = d
    return k


@core_loop
def open_only(C: Clusters, k: int, rows: Ints, threshold: float, q: int) -> int:
    """The first pass of MBSAS: a row opens a cluster, or waits."""
    for i in rows:
        _, d = nearest(C, k, C.X[i])
        if exceeds(d, threshold) and k < q:
            join(C, i, k)
            k += 1
        C.gaps[i] = d
    return k


@core_loop
def two_thresholds(C: Clusters, k: int, rows: Ints, low: float, high: float) -> int:
    """A pass of TTSAS: a row joins if it is clearly near, opens a cluster if it is clearly far, or waits."""
    for i in rows:
        j, d = nearest(C, k, C.X[i])
        if exceeds(low, d):
            join(C, i, j)
        elif exceeds(d, high):
            join(C, i, k)
            k += 1
    return k
