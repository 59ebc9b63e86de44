"""Divisive clustering (分解法) by splinter groups, known as DIANA."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from clusterlab.algorithms.hierarchical.base import Hierarchy
from clusterlab.core.checks import cluster_count, within_limit
from clusterlab.core.distances import Distances
from clusterlab.core.loops import chunks
from clusterlab.core.observations import Floats, Ints
from clusterlab.core.steps import Note, Step, Steps
from clusterlab.core.tree import TIE, MergeTree
from clusterlab.core.working import Block, Sentence, Table, Working, decimals_for, say, triangle
from clusterlab.measures.metrics import Measure, measure_or_distances

MAX_ROWS = 5_000
ROUNDS_SHOWN = 4


def splinter(D: Floats) -> Iterator[tuple[int | None, Floats, Floats]]:
    """Split one cluster. Each round yields who leaves, and everyone's mean distance to the rest and to the leavers.

    The member farthest from the others leaves first. Then whoever gains most by following does so, while anyone gains.
    """
    to_rest, to_leavers, noise = D.sum(axis=1), np.zeros(len(D)), TIE * D.max()
    staying = np.ones(len(D), dtype=bool)
    for left in range(len(D) - 1):
        a = np.where(staying, to_rest / (len(D) - left - 1), np.nan)
        b = np.where(staying, to_leavers / max(left, 1), np.nan)
        best = np.nanmax(a - b)
        if left > 0 and best <= noise:
            yield None, a, b
            return
        mover = int(np.argmax(a - b >= best - noise))
        yield mover, a, b
        staying[mover] = False
        to_rest, to_leavers = to_rest - D[mover], to_leavers + D[mover]


def splits(D: Floats) -> Iterator[tuple[int, int, float]]:
    """Split the widest cluster until none is left. Yields a member of each part, and the cluster's diameter."""
    waiting: list[tuple[float, int, Ints, Floats]] = []

    def wait(rows: Ints, block: Floats) -> None:
        if len(rows) > 1:
            heapq.heappush(waiting, (-float(f"{block.max():.12g}"), rows[0], rows, block))

    wait(np.arange(len(D)), D)
    while waiting:
        _, _, rows, block = heapq.heappop(waiting)
        diameter = block.max()
        if diameter == block[~np.eye(len(rows), dtype=bool)].min():  # all equally far apart: they leave in order
            yield from ((a, b, diameter) for a, b in zip(rows, rows[1:], strict=False))
            continue
        leaves = np.isin(np.arange(len(rows)), [mover for mover, _, _ in splinter(block) if mover is not None])
        yield rows[leaves][0], rows[~leaves][0], diameter
        for part in (leaves, ~leaves):
            wait(rows[part], block[part][:, part])


@dataclass(frozen=True, eq=False, repr=False)
class SplitStep(Step):
    """The widest cluster splits: its `members`, its diameter as `height`, and the `splinter` group that leaves."""

    members: tuple[str, ...]
    height: float
    splinter: tuple[str, ...]
    rest: tuple[str, ...]
    distances: pd.DataFrame

    @classmethod
    def of(cls, number: int, D: Floats, names: Sequence[str]) -> SplitStep:
        moved = dict.fromkeys(mover for mover, _, _ in splinter(D) if mover is not None)
        leavers, rest = tuple(names[i] for i in moved), tuple(x for i, x in enumerate(names) if i not in moved)
        return cls(number, tuple(names), float(D.max()), leavers, rest, pd.DataFrame(D, index=names, columns=names))

    def _given(self) -> list[Block]:
        template = "The widest cluster is {{{members}}}, with diameter {height}."
        table = [triangle(self.distances)] if len(self.members) <= 12 else []
        return [say(template, members=self.members, height=self.height), *table]

    def question(self) -> Note:
        return Note(*self._given(), say("Who leaves first, and who follows?"), title=say("Step {n}", n=self.number))

    def working(self) -> Working:
        rounds = zip(range(ROUNDS_SHOWN), splinter(self.distances.to_numpy()), strict=False)
        blocks = [*self._given(), *(self._round(left, *state) for left, state in rounds)]
        if len(self.splinter) >= ROUNDS_SHOWN:
            blocks.append(say("Later rounds go on in the same way."))
        blocks.append(say("It splits into {{{splinter}}} and {{{rest}}}.", splinter=self.splinter, rest=self.rest))
        template = "Step {step}: a cluster of {size:,} splits at height {height}"
        return Working(say(template, step=self.number, size=len(self.members), height=self.height), tuple(blocks))

    def _round(self, left: int, mover: int | None, a: Floats, b: Floats) -> Table:
        columns = {"mean to the rest": a} | ({"mean to the leavers": b, "gain": a - b} if left else {})
        staying = np.flatnonzero(~np.isnan(a))
        frame = pd.DataFrame(columns, index=self.members).iloc[staying]
        if mover is None:
            return Table(frame, say("Nobody else gains by leaving."), decimals=decimals_for(frame), max_rows=8)
        caption = say("{name} gains most, and follows." if left else "{name} leaves first.", name=self.members[mover])
        marked = [(int(np.searchsorted(staying, mover)), len(columns) - 1)]
        return Table(frame, caption, marked, decimals=decimals_for(frame), max_rows=8)


class Divisive(Hierarchy):
    """Hierarchical clustering by splitting: the cluster of largest diameter sheds a splinter group.

    Parameters
    ----------
    n_clusters
        Where to cut the tree for `labels_`; k in the books.
    metric, p
        The distance between two rows, as in `distances`, or `precomputed`. `fit` also takes a `Distances`.

    Attributes
    ----------
    labels_, n_clusters_, steps_, linkage_matrix_, schedule_, tree_
        The steps run from the top of the tree down. The matrix and the schedule run upwards, as merges.

    Examples
    --------
    >>> [step.height for step in Divisive().fit([1, 2, 6, 8, 11]).steps_]
    [10.0, 5.0, 2.0, 1.0]
    """

    def __init__(self, n_clusters: int = 2, *, metric: str = "euclidean", p: float | None = None) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.p = p

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the whole tree of a table or a `Distances`, and cut it."""
        source = measure_or_distances(X, self.metric, self.p)
        k = cluster_count(self.n_clusters, len(source))
        within_limit("Divisive", len(source), MAX_ROWS, "Use Agglomerative with Ward's linkage, or KMeans.")
        made, found = np.empty((len(source) - 1, 3)), splits(_square(source))
        for start, stop in chunks(len(made), "Splitting", first=1):
            made[start:stop] = [next(found) for _ in range(start, stop)]
        self._keep_tree(source, MergeTree.from_merges(made[::-1, :2], np.maximum.accumulate(made[::-1, 2])), k)
        return self

    def _steps(self) -> Steps[SplitStep]:
        tree, names, D = self.tree_, self.data_.names, cache(partial(_square, self._source))

        def step(i: int) -> SplitStep:
            rows = tree.members(2 * tree.n_leaves - 2 - i)
            return SplitStep.of(i + 1, D()[np.ix_(rows, rows)], [names[row] for row in rows])

        return Steps.each(tree.n_leaves - 1, step)

    def _headline(self) -> Sentence:
        return say("Divisive clustering of {n:,} rows, cut at k = {k}", n=len(self.labels_), k=self.n_clusters_)


def _square(source: Measure | Distances) -> Floats:
    return np.asarray(source.distances() if isinstance(source, Measure) else source)
