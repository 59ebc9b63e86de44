"""Choosing q: walk down from a narrow kernel, and stop at the first clusters that can be believed.

Clusters are believed if they part few near neighbours (a low leak), or last over a long range of q (a plateau).
Every length is measured against the distances between neighbours, so the choice does not depend on the unit.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clusterlab.algorithms.svc.components import nearest_rows
from clusterlab.algorithms.svc.solution import BOUNDED, SUPPORT, Settings, Solution
from clusterlab.core.observations import Floats, Ints

SAMPLE = 1_000  # rows that the choice looks at
NARROWEST, WIDEST = 2.0, -7.0  # the range of log₂(q/q₀), for q₀ of the neighbour rule
CLEAN = 0.005  # the leak that is believed, for each step of √2 in q that the clusters last
DOUBTFUL = 0.02  # the same, if nothing better is found


def speck_limit(n: int) -> int:
    """A component of fewer points is a speck: 2% of the rows, and at least 3 (2 in a table of under 12)."""
    return max(3 if n >= 12 else 2, -(-n // 50))


def neighbour_count(n: int) -> int:
    """Ten neighbours; fewer in a small table, where ten would reach beyond any cluster."""
    return int(np.clip(n // 8, 1, 10))


def neighbour_rule(x: Floats) -> float:
    """q₀ = 1/(2r²), for r the mean distance to the tenth neighbour. Repeats count once, and far strays not at all."""
    points = np.unique(x, axis=0)
    r = nearest_rows(points, points, neighbour_count(len(points)) + 1)[0][:, -1]
    mean = r[r <= 10 * np.median(r)].mean()
    return float(0.5 / max(mean, 1e-150) ** 2) if len(points) > 1 else 1.0


def leak(labels: Ints, neighbours: Ints) -> float:
    """The share of its points' near neighbours that a cluster has in other clusters, for the worst cluster."""
    elsewhere = (labels[neighbours] != labels[:, None]).mean(axis=1)
    return float((np.bincount(labels, elsewhere) / np.bincount(labels)).max())


def path_table(solutions: Iterable[Solution]) -> pd.DataFrame:
    """The number of clusters, support vectors and bounded vectors at each q."""
    rows = {s.sphere.q: (s.labels.max() + 1, np.sum(s.roles == SUPPORT), np.sum(s.roles == BOUNDED)) for s in solutions}
    index = pd.Index(list(rows), name="q")
    return pd.DataFrame(list(rows.values()), index, ["clusters", "support", "bounded"]).sort_index()


@dataclass(frozen=True, eq=False)
class Trial:
    """The clusters at one q."""

    q: float
    labels: Ints
    leak: float

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def agrees_with(self, other: Trial) -> bool:
        """Whether the two have the same clusters, but for one point in twenty."""
        if self.k != other.k:
            return False
        shared = np.bincount(self.labels * self.k + other.labels, minlength=self.k**2).reshape(self.k, self.k)
        return bool(min(shared.max(axis=0).sum(), shared.max(axis=1).sum()) >= 0.95 * len(self.labels))


def choose_q(x: Floats, settings: Settings) -> float:
    """The q to use when none is given. Where no clusters can be believed, it is one that gives a single cluster."""
    if len(x) > SAMPLE:
        x = x[np.random.default_rng(0).choice(len(x), SAMPLE, replace=False)]
    settings, q0 = replace(settings, smallest=speck_limit(len(x)), assign_outliers=True), neighbour_rule(x)
    neighbours = nearest_rows(x, x, max(neighbour_count(len(x)), len(x) // 40) + 1)[1][:, 1:]
    if len(x) < 2:
        return q0

    def attempt(power: float) -> Trial:
        labels = Solution.of(x, q0 * 2**power, settings, tolerance=1e-5).labels
        return Trial(q0 * 2**power, labels, leak(labels, neighbours))

    trials: list[Trial] = []
    for power in np.arange(NARROWEST, WIDEST - 0.1, -0.5):
        trials.append(attempt(power))
        if _doubt(trials[-1], trials) <= CLEAN:
            wider = attempt(power - 0.5)  # step back from the edge of the plateau, if there is room
            return (
                wider.q if wider.agrees_with(trials[-1]) and wider.leak <= trials[-1].leak + CLEAN / 5 else trials[-1].q
            )
    between = (attempt(power) for power in np.arange(NARROWEST - 0.125, -2, -0.125) if power % 0.5)
    doubts = {}
    for trial in trials:
        doubts[trial.q] = _doubt(trial, trials)
    for trial in between:
        doubts[trial.q] = _doubt(trial, trials)
    best = min(doubts, key=doubts.__getitem__)
    if doubts[best] <= DOUBTFUL:
        return best
    whole = [trial.q for trial in trials if trial.k == 1] or [trials[-1].q]
    return whole[len(whole) // 3]


def _doubt(trial: Trial, trials: list[Trial]) -> float:
    """The leak, over the length of the plateau."""
    return trial.leak / max(1, sum(map(trial.agrees_with, trials))) if trial.k > 1 else np.inf
