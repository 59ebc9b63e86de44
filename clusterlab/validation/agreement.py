"""How far two partitions of the same rows agree: the Rand index, and Hubert and Arabie's adjustment for chance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.labels import NOISE, checked_labels, cluster_name
from clusterlab.core.observations import Ints
from clusterlab.core.steps import Shown
from clusterlab.core.working import Table, Working, formula, say
from clusterlab.validation.fitting import from_zero, given_labels


def pairs_within(labels: Ints) -> int:
    """How many pairs of rows share a cluster. Two noise rows share nothing."""
    sizes = np.unique(labels[labels != NOISE], return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Shown):
    """Two partitions, and the pairs of rows that are together in the first, in the second and in both."""

    first: Any
    second: Any
    in_first: int
    in_second: int
    in_both: int

    @property
    def pairs(self) -> int:
        """The number of pairs of rows."""
        return len(self.first) * (len(self.first) - 1) // 2

    @property
    def rand(self) -> float:
        """The share of pairs that are together in both partitions or apart in both."""
        return 1 - (self.in_first + self.in_second - 2 * self.in_both) / max(self.pairs, 1)

    @property
    def by_chance(self) -> float:
        """The pairs that would be together in both, on average, if one partition were shuffled."""
        return self.in_first * self.in_second / max(self.pairs, 1)

    @property
    def ari(self) -> float:
        """The adjusted Rand index: 1 for the same partition, and about 0 for unrelated ones."""
        if self.in_first == self.in_second == self.in_both:
            return 1.0
        return (self.in_both - self.by_chance) / ((self.in_first + self.in_second) / 2 - self.by_chance)

    @property
    def table(self) -> pd.DataFrame:
        """How many rows each cluster of the first partition (down) shares with each of the second (across)."""
        counts = pd.crosstab(self.first, self.second)
        return pd.DataFrame(counts.to_numpy(), _names(counts.index), _names(counts.columns))

    def working(self) -> Working:
        counts = {"n": self.pairs, "a": self.in_first, "b": self.in_second, "both": self.in_both, "e": self.by_chance}
        blocks = (
            Table(self.table, say("Rows in common: the first partition down, the second across")),
            say(
                "Of {n:,} pairs of rows, {a:,} are together in the first, {b:,} in the second and {both:,} in both.",
                **counts,
            ),
            formula("together in both by chance = {a:,} × {b:,} / {n:,} = {e}", **counts),
            formula("ARI = ({both:,} − {e}) / (({a:,} + {b:,})/2 − {e}) = {ari:.3f}", ari=self.ari, **counts),
        )
        title = say("Adjusted Rand index {ari:.3f} (unadjusted {rand:.3f})", ari=self.ari, rand=self.rand)
        return Working(title, blocks[:2] if self.ari == 1 else blocks)


def _names(labels: pd.Index) -> list[Any]:
    numbered = labels.dtype.kind in "iu" and labels.min() >= NOISE
    return list(map(cluster_name, from_zero(labels.to_numpy())) if numbered else labels)


def agreement(first: Any, second: Any) -> Agreement:
    """Compare two labellings of the same rows, pair by pair. Each noise row (-1) counts as a cluster of its own.

    >>> round(agreement([0, 0, 0, 1, 1, 1], ["a", "a", "b", "b", "c", "c"]).ari, 4)
    0.2424
    """
    first, second = given_labels(first, None), given_labels(second, first)
    if not (n := np.size(first)):
        raise ValueError("There are no labels to compare. Pass two labellings of the same rows.")
    a, b = checked_labels(first, n), checked_labels(second, n)
    cells = np.where((a == NOISE) | (b == NOISE), NOISE, pd.factorize(a)[0] * n + pd.factorize(b)[0])
    return Agreement(np.array(first), np.array(second), pairs_within(a), pairs_within(b), pairs_within(cells))
