"""Bezdek's rounds: share each point among the centres, then move each centre to its weighted mean."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from operator import call

import numpy as np

from clusterlab.algorithms.kmeans.lloyd import CELLS, WIDE, distance_table, squared_lengths
from clusterlab.core.observations import Floats
from clusterlab.core.threads import in_parallel, pieces

TINY = np.finfo(float).tiny


def memberships(d: Floats, fuzziness: float) -> Floats:
    """Squared distances, with a row for each centre, turned into shares that add up to 1 in each column.

    >>> memberships(np.array([[1.0, 0.0], [4.0, 9.0]]), 2).round(6).tolist()
    [[0.8, 1.0], [0.2, 0.0]]
    """
    d = np.maximum(d, TINY)  # a point that sits on a centre goes wholly to it
    pull = (d.min(axis=0) / d) ** (1 / (fuzziness - 1))  # 1 for the nearest centre, so nothing can overflow
    return pull / pull.sum(axis=0)


def weighted_sums(points: Floats, lengths: Floats, centres: Floats, fuzziness: float) -> tuple[Floats, Floats, Floats]:
    """For each cluster: the sum of its weights, of the weighted points, and of their weighted squared distances."""
    d = distance_table(points, centres, lengths)  # the points' squared lengths only save time
    weights = memberships(d, fuzziness) ** fuzziness
    return weights.sum(axis=1), weights @ points, np.einsum("ji,ji->j", weights, d)


def fuzzy_rounds(points: Floats, centres: Floats, fuzziness: float) -> Iterator[tuple[Floats, Floats]]:
    """Yield each round's new centres and each cluster's radius, its points' weighted root-mean-square distance."""
    parts = [points[rows] for rows in pieces(len(points), CELLS // 4 // len(centres))]
    sums = [partial(weighted_sums, part, squared_lengths(part)) for part in parts]
    threaded = len(parts) > 3 and points.shape[1] < WIDE  # large matrix products have threads of their own
    while True:
        jobs = [partial(of_part, centres, fuzziness) for of_part in sums]
        totals = in_parallel(call, jobs) if threaded else map(call, jobs)
        weight, moment, cost = (np.sum(each, axis=0) for each in zip(*totals, strict=True))
        weight = np.maximum(weight, TINY)
        centres = np.where(weight[:, None] > TINY, moment / weight[:, None], centres)  # with no weight, it stays
        yield centres, np.sqrt(cost / weight)


def membership_matrix(points: Floats, centres: Floats, fuzziness: float) -> Floats:
    """U, with a row for each point and a column for each cluster."""

    def shares(rows: slice) -> Floats:
        return memberships(distance_table(points[rows], centres), fuzziness)

    return np.hstack(in_parallel(shares, pieces(len(points), CELLS // len(centres)))).T
