"""Settling many segments at once, by bounds on the kernel sum f. A bound never changes the answer of the test."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from clusterlab.algorithms.svc.segments import fractions
from clusterlab.algorithms.svc.sphere import AT_ONCE, FAINTEST, Sphere, kernel, squared_gaps
from clusterlab.core.observations import Floats, Ints

MARGIN = 1e-9  # for rounding: a bound must clear the contour by this much, relatively
NEGLIGIBLE = 1e-4  # the share of the contour's level that far vectors may hold and be counted as a lump


@dataclass(frozen=True, eq=False)
class Ball:
    """Some rows that lie close together, as offsets from their centre."""

    rows: Ints
    centre: Floats
    offsets: Floats
    radius: float

    @classmethod
    def around(cls, x: Floats, rows: Ints) -> Ball:
        centre = (x[rows].min(axis=0) + x[rows].max(axis=0)) / 2
        offsets = x[rows] - centre
        return cls(rows, centre, offsets, float(np.linalg.norm(offsets, axis=1).max()))


def strike_out(sphere: Sphere, A: Ball, B: Ball, m: int, open_pairs: NDArray[np.bool_]) -> None:
    """Clear the cells of `open_pairs` (A's rows by B's) whose segments certainly leave the sphere.

    At a fraction t of the way, every segment from A to B is in one ball. No term of f can exceed its value at the
    point of that ball which is nearest to its vector. If even those add up to too little, all the segments fail.
    """
    t = fractions(m)
    centres, radii = A.centre + np.outer(t, B.centre - A.centre), A.radius + t * (B.radius - A.radius)
    apart = np.sqrt(np.maximum(squared_gaps(centres, sphere.vectors, sphere.q), 0))
    clear = np.maximum(apart - np.sqrt(sphere.q) * radii[:, None] - 1e-5, 0)
    most = sphere.weights * np.exp(np.maximum(-(clear**2), FAINTEST))
    limit = sphere.floor * (1 - MARGIN)
    if most.sum(axis=1).min() < limit:
        open_pairs[:] = False
        return
    at_centres = np.exp(np.maximum(-(apart**2), FAINTEST)) @ sphere.weights
    for k in np.argsort(at_centres + limit * np.abs(t - 0.5) / 2):
        i, j = np.flatnonzero(open_pairs.any(axis=1)), np.flatnonzero(open_pairs.any(axis=0))
        if np.count_nonzero(open_pairs) <= len(i) + len(j):  # so few are left that testing them costs less
            return
        near = most[k] > limit * NEGLIGIBLE / len(sphere.vectors)
        local = Sphere(sphere.vectors[near] - centres[k], sphere.weights[near], sphere.q)
        sums = _sums_between(local, A.offsets[i], B.offsets[j], t[k])
        open_pairs[np.ix_(i, j)] &= sums >= limit - most[k, ~near].sum()


def _sums_between(sphere: Sphere, a: Floats, b: Floats, t: float) -> Floats:
    """f at (1 − t)a + tb for every a and every b, from one matrix product; or more than f, if q is very large.

    For that point x and any s, ‖x − s‖² = (1 − t)‖a − s‖² + t‖b − s‖² − t(1 − t)‖a − b‖². Where the factors would
    underflow, their r-th roots stand in for them, since Σu ≤ (Σu^(1/r))^r.
    """
    stretch = squared_gaps(a, b, t * (1 - t) * sphere.q)
    r = max(1.0, stretch.max() / (-0.95 * FAINTEST))
    from_a, from_b = kernel(a, sphere.vectors, (1 - t) * sphere.q / r), kernel(b, sphere.vectors, t * sphere.q / r)
    sums = (from_a * sphere.weights ** (1 / r)) @ from_b.T * np.exp(stretch / r)
    return sums if r == 1 else np.minimum(sums * (1 + MARGIN), 1) ** r


def stay_in_reach(sphere: Sphere, vectors: KDTree, a: Floats, b: Floats, m: int) -> Ints:
    """The segments that never stray far from all the vectors. The β add up to 1, so f(x) ≤ K(x, nearest vector)."""
    reach, kept = np.sqrt((MARGIN - np.log(sphere.floor)) / sphere.q), np.arange(len(a))
    for t in fractions(m)[np.argsort(np.arange(m) * 0.618 % 1)]:
        nearest, _ = vectors.query(a[kept] + t * (b[kept] - a[kept]), distance_upper_bound=reach)
        kept = kept[np.isfinite(nearest)]
    return kept


def inner_balls(sphere: Sphere, x: Floats) -> tuple[Floats, Floats]:
    """For each row of x, a ball that holds it and lies inside the contour: the centres and the squared radii.

    log f(y) + q‖y‖² is convex, so it lies above its tangent at x. The centre is the mean of the vectors, weighted by
    their terms of f(x).
    """
    origin = sphere.vectors.mean(axis=0)
    terms = np.column_stack([sphere.weights[:, None] * (sphere.vectors - origin), sphere.weights])
    rows = max(64, AT_ONCE // len(terms))
    sums = np.vstack([kernel(x[i : i + rows], sphere.vectors, sphere.q) @ terms for i in range(0, len(x), rows)])
    centres = origin + sums[:, :-1] / sums[:, -1:]
    spare = (np.log(sums[:, -1] / sphere.floor) - MARGIN) / sphere.q
    return centres, ((centres - x) ** 2).sum(axis=1) + spare
