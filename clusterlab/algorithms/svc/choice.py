"""Choosing q: walk down from a narrow kernel, and stop at the first clusters that can be believed.

Clusters are believed if they part few near neighbours (a low leak), or last over a long range of q (a plateau).
Every length is measured against the distances between neighbours, so the choice does not depend on the unit.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from clusterlab.algorithms.svc.components import nearest_rows
from clusterlab.algorithms.svc.solution import BOUNDED, SUPPORT, Settings, Solution
from clusterlab.core.loops import chunks
from clusterlab.core.observations import Floats, Ints

SAMPLE = 1_000  # rows that the choice looks at
STEPS = 22  # values of q on the way down, each 1/√2 of the one before
CLEAN = 0.005  # the leak that is believed, for each step of √2 in q that the clusters last
DOUBTFUL = 0.02  # the same, if nothing better is found
THIN = 0.05  # the leak of a thin cluster when it is cut in half


def counting(total: int, task: str) -> Iterator[int]:
    """range(total), with a progress bar if it is slow."""
    for start, stop in chunks(total, task, first=1):
        yield from range(start, stop)


def speck_limit(n: int) -> int:
    """A component of fewer points is a speck: 2% of the rows, and at least 3 (2 in a table of under 12)."""
    return max(3 if n >= 12 else 2, -(-n // 50))


def neighbour_count(n: int) -> int:
    """Ten neighbours; fewer in a small table, where ten would reach beyond any cluster."""
    return int(np.clip(n // 8, 1, 10))


def crumbling_q(x: Floats) -> float:
    """A q at which clusters have begun to crumble: 8r₁/r₁₀³, from the mean distances to the 1st and 10th neighbours.

    In a plane that is about 2/r₁₀². In many dimensions, where r₁ is close to r₁₀, it must be larger.
    Repeated rows count once, and far strays not at all.
    """
    points = np.unique(x, axis=0)
    if len(points) == 1:
        return 1.0
    r = nearest_rows(points, points, neighbour_count(len(points)) + 1)[0]
    first, last = r[r[:, -1] <= 10 * np.median(r[:, -1])][:, [1, -1]].mean(axis=0).clip(1e-120)
    return float(8 * max(first / last, 0.1) / last**2)


def near_neighbours(x: Floats) -> Ints:
    """Each row's near neighbours. Its own repeats would hide every cut, so they count only if there is little else."""
    _, rows, copy_of = np.unique(x, axis=0, return_index=True, return_inverse=True)
    if len(rows) < 12:
        rows = copy_of = np.arange(len(x))
    count = max(neighbour_count(len(rows)), len(rows) // 40)
    return rows[nearest_rows(x[rows], x[rows], count + 1)[1][copy_of.ravel(), 1:]]


def leak(x: Floats, labels: Ints, neighbours: Ints) -> float:
    """The share of its points' near neighbours that a cluster has in other clusters, for the worst cluster.

    A thin chain can be cut anywhere with little leak, and a round cluster cannot. So the leak counts for less if
    cutting any of the clusters in half would part many neighbours.
    """
    sizes, together, far_half = np.bincount(labels), labels[neighbours] == labels[:, None], np.zeros(len(x), dtype=bool)
    worst = float((np.bincount(labels, 1 - together.mean(axis=1)) / sizes).max())
    if not 0 < worst < 0.2:
        return worst
    for cluster in range(len(sizes)):
        points = x[labels == cluster] - x[labels == cluster].mean(axis=0)
        along = points @ np.linalg.svd(points, full_matrices=False)[2][0]
        far_half[labels == cluster] = along > 0
    halved = np.bincount(labels, (together & (far_half[neighbours] != far_half[:, None])).mean(axis=1)) / sizes
    return worst / max(1.0, halved.min() / THIN)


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
    rough: bool

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    def agrees_with(self, other: Trial) -> bool:
        """Whether the two have the same clusters, but for one point in twenty."""
        if self.k != other.k:
            return False
        shared = np.bincount(self.labels * self.k + other.labels, minlength=self.k**2).reshape(self.k, self.k)
        return bool(min(shared.max(axis=0).sum(), shared.max(axis=1).sum()) >= 0.95 * len(self.labels))


class Search:
    """The trials made so far, on at most `SAMPLE` rows. Step s is q = crumbling_q / √2ˢ, and need not be whole."""

    def __init__(self, x: Floats, settings: Settings) -> None:
        self.x = x = x if len(x) <= SAMPLE else x[np.random.default_rng(0).choice(len(x), SAMPLE, replace=False)]
        self.settings = replace(settings, smallest=speck_limit(len(x)), assign_outliers=True)
        self.neighbours = near_neighbours(x)
        self.top = crumbling_q(x)
        self.trials: dict[float, Trial] = {}

    def at(self, step: float) -> Trial:
        """The trial at a step. It is solved roughly, and again with care if it looks promising."""
        if step not in self.trials and self.doubt(self._attempt(step, rough=True)) <= DOUBTFUL:
            self._attempt(step, rough=False)
        return self.trials[step]

    def _attempt(self, step: float, rough: bool) -> Trial:
        q = self.top / 2 ** (step / 2)
        labels = Solution.of(self.x, q, self.settings, rough).labels
        self.trials[step] = Trial(q, labels, leak(self.x, labels, self.neighbours), rough)
        return self.trials[step]

    def least_doubtful(self) -> Trial | None:
        """The best trial so far, if it is good enough and stays so when it is solved with care."""
        while True:
            step, best = min(self.trials.items(), key=lambda item: self.doubt(item[1]))
            if self.doubt(best) > DOUBTFUL:
                return None
            if not best.rough:
                return best
            self._attempt(step, rough=False)

    def doubt(self, trial: Trial) -> float:
        """The leak, over the number of whole steps that have the same clusters."""
        plateau = sum(trial.agrees_with(other) for step, other in self.trials.items() if step % 1 == 0)
        return trial.leak / max(1, plateau) if trial.k > 1 else np.inf

    def middle_of_plateau(self, start: int) -> Trial:
        """Follow the clusters of a step down to where they change, and go half of the way."""
        first, end = self.at(start), start
        while end < start + 6 and first.agrees_with(self.at(end + 1)):
            end += 1
        return self.at((start + end + 1) // 2)

    def look_between(self) -> None:
        """Noisy groups part only in a narrow range of q. Try closer values, above all where the first split comes."""
        for step in counting(8, "Choosing q"):
            if self.at(step + 1).k <= 4:
                for part in (0.25, 0.5, 0.75):
                    self.at(step + part)
        for _ in range(3):
            for high, low in pairwise(sorted(self.trials)):
                if self.at(low).k == 1 and self.at(high).k > 1 and self.doubt(self.at(high)) > 2 * CLEAN:
                    self.at((high + low) / 2)


def choose_q(x: Floats, settings: Settings) -> float:
    """The q to use when none is given. Where no clusters can be believed, it is one that gives a single cluster."""
    if not np.ptp(x, axis=0).any():
        return 1.0
    search = Search(x, settings)
    for step in counting(STEPS, "Choosing q"):
        if search.doubt(search.at(step)) <= CLEAN:
            return search.middle_of_plateau(step).q
    search.look_between()
    if best := search.least_doubtful():
        return best.q
    whole = [search.at(step).q for step in range(STEPS) if search.at(step).k == 1]
    for q in whole[len(whole) // 3 :]:
        if not Solution.of(search.x, q, search.settings).labels.any():
            return q
    return 0.5 / float((np.ptp(x, axis=0) ** 2).sum())  # so wide that f is concave across all the points
