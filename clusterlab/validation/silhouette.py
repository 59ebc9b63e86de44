"""The silhouette (轮廓系数; Rousseeuw 1987): is each row nearer to its own cluster than to the next best?"""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.checks import whole_number, within_limit
from clusterlab.core.distances import Distances
from clusterlab.core.labels import NOISE, checked_labels, cluster_name
from clusterlab.core.observations import Floats, Ints, names_of
from clusterlab.core.steps import Note, Shown
from clusterlab.core.working import Block, Sentence, Table, Working, formula, joined, say
from clusterlab.measures.metrics import Measure, measure_or_distances
from clusterlab.validation.fitting import from_zero, generator, given_labels
from clusterlab.validation.totals import totals_by_cluster

MAX_ROWS = 200_000
READINGS = (  # Kaufman and Rousseeuw's rule of thumb
    (0.7, say("Above 0.7 is usually read as strong structure.")),
    (0.5, say("From 0.5 to 0.7 is usually read as reasonable structure.")),
    (
        0.25,
        say("From 0.25 to 0.5 is weak: data with no clusters, or with clusters that are not round, can score this."),
    ),
    (-np.inf, say("Under 0.25, the clusters overlap or are far from round.")),
)


def members_of(labels: Ints) -> dict[int, Ints]:
    """The positions of each cluster's rows, in the order of the labels. Noise is no cluster."""
    order = np.argsort(labels, kind="stable")
    found, starts = np.unique(labels[order], return_index=True)
    return {int(c): rows for c, rows in zip(found, np.split(order, starts[1:]), strict=True) if c != NOISE}


def own_and_nearest(
    source: Measure | Distances, labels: Ints, clusters: dict[int, Ints], rows: Ints
) -> tuple[Floats, Floats, Ints]:
    """Each row's mean distance a to the rest of its cluster, b to the nearest other cluster, and which that is."""
    a, b, neighbour = np.zeros(len(rows)), np.full(len(rows), np.inf), np.zeros(len(rows), dtype=np.int64)
    totals, own_label = totals_by_cluster(source, rows, list(clusters.values())), labels[rows]
    for (label, members), total in zip(clusters.items(), totals, strict=True):
        inside, mean = own_label == label, total / len(members)
        a[inside] = total[inside] / max(len(members) - 1, 1)  # a row is not its own neighbour
        nearer = ~inside & (mean < b)
        b[nearer], neighbour[nearer] = mean[nearer], label
    return a, b, neighbour


@dataclass(frozen=True, eq=False, repr=False)
class Silhouettes(Shown):
    """The silhouette of each row that was scored.

    Attributes
    ----------
    rows
        The positions of the scored rows: all but the noise, or a sample of those.
    a, b, neighbour, values
        For each of them, a(i), b(i), the cluster that gives b(i), and s(i).
    labels
        The cluster of every row, scored or not.
    """

    source: Measure | Distances
    labels: Ints
    rows: Ints
    a: Floats
    b: Floats
    neighbour: Ints
    values: Floats

    @property
    def mean(self) -> float:
        """The mean silhouette."""
        return float(self.values.mean())

    @property
    def names(self) -> list[str]:
        """The names of all the rows."""
        return names_of((self.source.data if isinstance(self.source, Measure) else self.source).index)

    @property
    def table(self) -> pd.DataFrame:
        """Each scored row's cluster, a, b, neighbouring cluster and s."""
        own, other = (list(map(cluster_name, labels)) for labels in (self.labels[self.rows], self.neighbour))
        columns = {"cluster": own, "a": self.a, "b": self.b, "neighbour": other, "s": self.values}
        return pd.DataFrame(columns, index=pd.Index(self.names)[self.rows])

    @property
    def by_cluster(self) -> pd.DataFrame:
        """Each cluster's scored rows, their mean silhouette, and how many are nearer to another cluster."""
        groups = pd.DataFrame({"s": self.values, "negative": self.values < 0}).groupby(self.labels[self.rows])
        columns = {"rows": groups.size(), "mean s": groups["s"].mean(), "s < 0": groups["negative"].sum()}
        return pd.DataFrame(columns).rename(cluster_name)

    def explain(self, row: str | int) -> Note:
        """One row's silhouette worked out. The row is given by name, or by position from 0."""
        names = self.names
        i = names.index(row) if isinstance(row, str) and names.count(row) == 1 else row
        if not isinstance(i, Integral) or i not in self.rows:
            raise ValueError(
                f"{row!r} is not one row with a silhouette. Give a position from 0, or a name such as "
                f"{names[self.rows[0]]!r}. Noise has no silhouette."
            )
        at, title = np.searchsorted(self.rows, int(i)), say("The silhouette of {name}", name=names[int(i)])
        if np.count_nonzero(self.labels == self.labels[i]) == 1:
            return Note(say("It is alone in its cluster, so by convention s = 0."), title=title)
        a, b, s = self.a[at], self.b[at], self.values[at]
        nearest = say("The nearest other cluster is {c}, so b = {b}.", c=cluster_name(self.neighbour[at]), b=b)
        result = formula("s = (b − a) / max(a, b) = ({b} − {a}) / {larger} = {s:.3f}", a=a, b=b, larger=max(a, b), s=s)
        return Note(*self._mean_distances(int(i)), nearest, result, title=title)

    def _mean_distances(self, i: int) -> list[Sentence]:
        lines: list[Sentence] = []
        clusters, own = members_of(self.labels), self.labels[i]
        others = [members[members != i] for members in clusters.values()]
        means = np.ravel(list(totals_by_cluster(self.source, np.array([i]), list(clusters.values()))))
        means /= [len(members) for members in others]
        for c in sorted(range(len(others)), key=lambda c: (self.labels[others[c][0]] != own, means[c]))[:6]:
            label, count = self.labels[others[c][0]], len(others[c])
            shown = others[c] if count <= 6 else others[c][[0, 1, 2, 3, 4, 5, -1]]
            terms = np.ravel(list(totals_by_cluster(self.source, np.array([i]), list(shown[:, None]))))
            template = (
                "To the rest of its own {c}:  a = ({terms}) / {count} = {mean}"
                if label == own
                else "To {c}:  ({terms}) / {count} = {mean}"
            )
            lines.append(
                formula(template, c=cluster_name(label), terms=joined(terms, " + ", 6), count=count, mean=means[c])
            )
        return lines

    def working(self) -> Working:
        noise, small = int(np.count_nonzero(self.labels == NOISE)), len(self.rows) <= 12
        blocks: list[Block] = [Table(self.table if small else self.by_cluster, decimals={"s": 3, "mean s": 3})]
        if noise:
            blocks.append(say("Rows left out as noise: {noise:,}.", noise=noise))
        if len(self.rows) < len(self.labels) - noise:
            blocks.append(say("A random {rows:,} rows were scored, each against all the others.", rows=len(self.rows)))
        blocks.append(next(reading for least, reading in READINGS if self.mean > least))
        return Working(say("Mean silhouette {mean:.3f}, over {n:,} rows", mean=self.mean, n=len(self.rows)), (*blocks,))


def silhouettes(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    p: float | None = None,
    sample: int | None = None,
    random_state: int | None = 0,
) -> Silhouettes:
    """Each row's silhouette s(i) = (b(i) − a(i)) / max(a(i), b(i)), with its working.

    Parameters
    ----------
    X
        A table or a `Distances`.
    labels
        Each row's cluster, or a fitted model. Noise (-1) is left out, and a row alone in its cluster scores 0.
    metric, p
        As in `distances`, or `precomputed`.
    sample, random_state
        Score only this many rows, drawn at random, each against all the others. Their mean is an unbiased estimate.

    Examples
    --------
    >>> silhouettes([1, 2, 6, 8], [0, 0, 1, 1]).values.round(3).tolist()
    [0.833, 0.8, 0.556, 0.692]
    """
    source = measure_or_distances(X, metric, p)
    return _scored(source, from_zero(checked_labels(given_labels(labels, X), len(source))), sample, random_state)


def _scored(source: Measure | Distances, labels: Ints, sample: int | None, random_state: int | None) -> Silhouettes:
    clusters, rows = members_of(labels), np.flatnonzero(labels != NOISE)
    if len(clusters) < 2:
        raise ValueError(
            f"The silhouette compares a row's cluster with another, but the labels have {len(clusters)}, not counting "
            "noise. To ask whether there are clusters at all, use choose_k."
        )
    if sample is not None and whole_number("sample", sample) < len(rows):
        rows = np.sort(generator(random_state).choice(rows, sample, replace=False))
    within_limit("The silhouette", len(rows), MAX_ROWS, "Pass sample=2000 to estimate it.")
    if source.metric == "minkowski" and isinstance(source, Measure):
        source = source.distances()
    a, b, neighbour = own_and_nearest(source, labels, clusters, rows)
    alone = np.isin(labels[rows], [label for label, members in clusters.items() if len(members) == 1])
    values = np.divide(b - a, np.maximum(a, b), out=np.zeros(len(rows)), where=~alone & (a != b))
    return Silhouettes(source, labels, rows, a, b, neighbour, values)


def silhouette(X: Any, labels: Any, **options: Any) -> float:
    """The mean silhouette, from −1 to 1. It takes the options of `silhouettes`, which gives each row's.

    >>> round(silhouette([0, 1, 10, 11, -20, 30], [0, 0, 1, 1, -1, -1]), 4)
    0.8997
    """
    return silhouettes(X, labels, **options).mean


def quick_silhouette(source: Measure | Distances, labels: Ints) -> float:
    """The mean silhouette for a table of scores: estimated on large data, and blank where it is undefined."""
    if len(members_of(labels)) < 2:
        return np.nan
    return _scored(source, labels, sample=max(500, 25_000_000 // len(source)), random_state=0).mean
