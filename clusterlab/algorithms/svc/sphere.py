"""The smallest sphere round the points in the space of a Gaussian kernel.

Everything is said through the kernel sum f(x) = Σ βⱼ K(xⱼ, x). Since R²(x) = 1 − 2f(x) + βᵀKβ, a point is inside
the sphere where f is high, and the contour R(x) = R is a level line of f.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from clusterlab.core.observations import Floats

TOLERANCE = 1e-9  # the solver's
SLACK = 1e-7  # a kernel sum this close to the contour's, relatively, is on the contour
FAINTEST = -340.0  # the lowest exponent used: a product of two such kernels is still an ordinary float
AT_ONCE = 40_000  # kernel values that fit in the processor's cache


def squared_gaps(a: Floats, b: Floats, q: float) -> Floats:
    """q‖x − y‖² for each row x of a and y of b: by one matrix product, unless that would cancel away the digits."""
    u, v = a - a[:1], b - a[:1]
    uu, vv = q * np.einsum("ij,ij->i", u, u), q * np.einsum("ij,ij->i", v, v)
    if a.shape[1] <= 3 or np.abs(uu).max(initial=0) > 1e4:
        gaps = cdist(a, b, "sqeuclidean")
        return np.multiply(gaps, q, out=gaps)
    return np.column_stack([-2 * q * u, uu, np.ones(len(u))]) @ np.column_stack([v, np.ones(len(v)), vv]).T


def kernel(a: Floats, b: Floats, q: float) -> Floats:
    """K(x, y) = exp(−q‖x − y‖²) for each row x of a and y of b."""
    exponents = squared_gaps(a, b, -q)
    return np.exp(np.maximum(exponents, FAINTEST, out=exponents), out=exponents)


@dataclass(frozen=True, eq=False)
class Sphere:
    """A sphere whose centre is a weighted mean of the images of some `vectors`."""

    vectors: Floats  # the points with β > 0
    weights: Floats  # their β
    q: float
    level: float = 0.0  # the kernel sum on the contour
    floor: float = 0.0  # the lowest kernel sum that counts as inside: `level`, less the slack

    def kernel_sum(self, x: Floats) -> Floats:
        """f(x) for each row of x."""
        sums, rows = np.empty(len(x)), max(64, AT_ONCE // max(1, len(self.vectors)))
        for start in range(0, len(x), rows):
            sums[start : start + rows] = kernel(x[start : start + rows], self.vectors, self.q) @ self.weights
        return sums

    def contains(self, x: Floats) -> NDArray[np.bool_]:
        """Whether R(x) ≤ R, for each row of x."""
        return self.kernel_sum(x) >= self.floor

    @cached_property
    def centre_term(self) -> float:
        """βᵀKβ, the squared length of the centre."""
        return float(self.weights @ self.kernel_sum(self.vectors))

    @property
    def radius(self) -> float:
        """R."""
        return float(np.sqrt(max(0.0, 1 - 2 * self.level + self.centre_term)))

    def radius_at(self, x: Floats) -> Floats:
        """R(x) for each row of x."""
        return np.sqrt(np.maximum(0.0, 1 - 2 * self.kernel_sum(x) + self.centre_term))


def upper_bound(n: int, p: float) -> float:
    """C = 1/(pn). The β add up to 1, so any C of 1 or more is the hard margin."""
    return 1 / max(p * n, 1)


def smallest_sphere(x: Floats, q: float, p: float, tolerance: float = TOLERANCE) -> tuple[Sphere, Floats]:
    """The sphere and each row's β: the minimum of βᵀKβ with Σβ = 1 and 0 ≤ β ≤ C. Equal rows get equal β."""
    C = upper_bound(len(x), p)
    points, copy_of, copies = np.unique(x, axis=0, return_inverse=True, return_counts=True)
    beta = C * _shares_of_bound(points, copies, q, 1 / (C * len(x)), tolerance)
    used, unbounded = beta > 0, (beta < C) | (C == 1)
    weights = (beta * copies)[used]
    f = Sphere(points[used], weights, q).kernel_sum(points)
    lowest = f[unbounded].min()
    if (used & unbounded).any():
        level = f[used & unbounded].mean()
    else:  # no point is on the sphere, so any radius between the inside and the outside is as good
        level = (lowest + f[used].max()) / 2
    error = max(0.0, f[used].max() - lowest)  # 0 at the exact optimum; a shallower dip than this proves nothing
    floor = min(level * (1 - SLACK), lowest - 2 * error - level * 1e-10)
    return Sphere(points[used], weights, q, float(level), float(floor)), beta[copy_of.ravel()]


def _shares_of_bound(points: Floats, copies: NDArray[np.intp], q: float, nu: float, tolerance: float) -> Floats:
    """β/C for each distinct point. The dual is that of scikit-learn's one-class machine."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import OneClassSVM

    if len(points) == 1:
        return np.array([nu])
    # Where the points are dense and even, many β do almost equally well and the solver would creep on for minutes.
    rounds = max(100_000, 10 * len(points), 20_000_000 // len(points))
    machine = OneClassSVM(gamma=1.0, nu=nu, tol=tolerance, max_iter=rounds, shrinking=False)
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # the caller measures what error is left
        machine.fit(_in_kernel_widths(points, q), sample_weight=copies.astype(float))
    shares = np.zeros(len(points))
    shares[machine.support_] = machine.dual_coef_[0] / copies[machine.support_]
    return np.where(shares < 1e-11, 0.0, np.where(shares > 1 - 1e-11, 1.0, shares))


def _in_kernel_widths(points: Floats, q: float) -> Floats:
    """Points with the same β at q = 1, near enough to the origin for the solver, which expands ‖x − y‖²."""
    extent = float(np.linalg.norm(np.ptp(points, axis=0)))
    scale = max(np.sqrt(q), 0.01 / extent)  # a wider kernel rounds to 1 in the solver, and β has long stopped changing
    if scale * extent < 1e3:
        return (points - points.mean(axis=0)) * scale
    order, closed_up = np.argsort(points, axis=0), np.zeros_like(points)
    gaps = np.minimum(np.diff(np.sort(points, axis=0), axis=0) * scale, 8.0)  # across a gap of 8, K is under 1e-27
    np.put_along_axis(closed_up, order[1:], np.cumsum(gaps, axis=0), axis=0)
    return closed_up - closed_up.mean(axis=0)
