"""Cluster profiles (类的特征): what each cluster is like, in the table's own variables and units."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.labels import NOISE, checked_labels, cluster_name, clusters_in
from clusterlab.core.observations import Floats, Ints, as_floats, is_quantity, mixed_table, refuse_unusable
from clusterlab.core.steps import Shown
from clusterlab.core.working import Block, Sentence, Table, Working, decimals_for, joined, say
from clusterlab.validation.fitting import from_zero, given_labels

ALL = "all rows"
MAX_CATEGORIES = 12  # past it, the rarest are pooled
NOTABLE = 0.4  # standard deviations from the overall mean


@dataclass(frozen=True, eq=False, repr=False)
class Profiles(Shown):
    """The clusters described. Each table has a column for each cluster, and leaves gaps in the data out.

    Attributes
    ----------
    sizes
        The rows in each cluster.
    means
        The mean of each numeric variable, with a last column for all rows.
    shares
        The share of each (variable, category), with a last column for all rows.
    mean_scores, share_scores
        How far each of those lies from the figure for all rows, in standard deviations of the variable.
    separation
        The share of each variable's variation that lies between the clusters, from 0 to 1, largest first: η² for a
        number, and Goodman and Kruskal's τ for categories. Noise is left out of it.
    """

    sizes: pd.Series
    means: pd.DataFrame
    shares: pd.DataFrame
    mean_scores: pd.DataFrame
    share_scores: pd.DataFrame
    separation: pd.Series

    def traits(self, cluster: str, most: int = 3) -> list[Sentence]:
        """What sets a cluster such as "C1" apart, the most marked first."""
        found: list[tuple[float, str, Sentence]] = []
        for name, z in self.mean_scores[cluster].dropna().items():
            found.append((abs(z), name, say("high {name}" if z > 0 else "low {name}", name=name)))
        for (name, category), z in self.share_scores[cluster].dropna().items():
            share = self.shares.loc[(name, category), cluster]
            found.append((z, name, say("{name}: {category} ({share:.0%})", name=name, category=category, share=share)))
        best: dict[str, Sentence] = {}
        for size, name, words in sorted(found, key=lambda trait: -round(trait[0], 9)):
            if size >= NOTABLE:
                best.setdefault(name, words)
        return list(best.values())[:most]

    def working(self) -> Working:
        blocks: list[Block] = []
        for cluster, size in self.sizes.iloc[:12].items():
            traits = joined(self.traits(cluster) or [say("near the average in everything")], "; ")
            template = "<b>{cluster}</b> (n = {size:,}, {share:.0%}): {traits}."
            blocks.append(say(template, cluster=cluster, size=size, share=size / self.sizes.sum(), traits=traits))
        if len(self.means):
            blocks.append(self._means_table())
        if len(self.shares):
            percent = Table(
                100 * self.shares, say("Categories, in per cent"), (), _notable(self.share_scores), 0, 60, 14
            )
            blocks.append(percent)
        if len(clusters := self.sizes.drop("noise", errors="ignore")) > 1 and len(self.separation):
            leading = [say("{name} {share:.0%}", name=name, share=x) for name, x in self.separation.iloc[:6].items()]
            blocks.append(say("Share of the variation that lies between the clusters: {leading}.", leading=leading))
        return Working(say("Profiles of the clusters (k = {k})", k=len(clusters)), tuple(blocks))

    def _means_table(self) -> Table:
        """Each variable has its own unit, so the one with the smallest values sets the decimals."""
        caption = say(
            "Means. Shaded ones are {z:.1f} standard deviations or more from the mean of all rows.", z=NOTABLE
        )
        decimals = max(map(decimals_for, self.means.to_numpy()))
        return Table(self.means, caption, (), _notable(self.mean_scores), decimals, 60, 14)


def _notable(scores: pd.DataFrame) -> list[tuple[int, int]]:
    return [(i, j) for i, j in np.argwhere(np.abs(scores.to_numpy()) >= NOTABLE).tolist()]


def _ratio(top: Any, bottom: Any) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)


def _between(sums: Floats, counts: Floats) -> float:
    """The sum of squares between groups, from their sums (a row for each variable) and sizes."""
    return float(np.nansum(_ratio(sums**2, counts)) - np.nansum(_ratio(sums.sum(axis=-1) ** 2, counts.sum())))


def _quantity(x: Floats, group: Ints, width: int, k: int) -> tuple[Floats, Floats, float]:
    """One numeric variable's means, their standard scores, and η² among the first k groups."""
    origin = x[0]
    x = x - origin  # keeps the digits of values with a large offset
    counts, sums, squares = (np.bincount(group, weights, width).astype(float) for weights in (None, x, x * x))
    means, spread = _ratio(sums, counts), x.std(ddof=min(1, len(x) - 1))
    total = squares[:k].sum() - sums[:k].sum() ** 2 / max(counts[:k].sum(), 1)
    separation = _between(sums[:k], counts[:k]) / total if total > 0 else 0.0
    return origin + np.append(means, x.mean()), (means - x.mean()) / (spread or 1), separation


def _categories(column: pd.Series, group: Ints, width: int, k: int) -> tuple[list[str], Floats, Floats, float]:
    """One categorical variable's categories, their shares and standard scores, and τ among the first k groups."""
    codes, found = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype) or is_quantity(column.dtype))
    if len(found) > MAX_CATEGORIES:
        kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: MAX_CATEGORIES - 1])
        codes, found = (
            np.where(np.isin(codes, kept), np.searchsorted(kept, codes), len(kept)),
            [*found[kept], "(others)"],
        )
    counts = np.bincount(codes * width + group, minlength=len(found) * width).reshape(-1, width).astype(float)
    shares, overall = _ratio(counts, counts.sum(axis=0)), counts.sum(axis=1, keepdims=True) / len(codes)
    scores = _ratio(shares - overall, np.sqrt(overall * (1 - overall)))
    inside = counts[:, :k]
    total = inside.sum() - (inside.sum(axis=1) ** 2).sum() / max(inside.sum(), 1)
    separation = _between(inside, inside.sum(axis=0)) / total if total > 0 else 0.0
    return list(map(str, found)), np.hstack([shares, overall]), scores, separation


def profiles(X: Any, labels: Any, *, categorical: Collection[Any] | None = None) -> Profiles:
    """Describe each cluster by its means and its shares of each category.

    Parameters
    ----------
    X
        A table of numbers and categories. Give it in its own units, even if it was standardized for clustering.
        It may hold variables that the clustering never saw.
    labels
        Each row's cluster, or a fitted model. Noise (-1) gets a column of its own, and labels that are words are kept.
    categorical
        The names of numeric columns that are really codes for categories.

    Examples
    --------
    >>> people = pd.DataFrame({"age": [20, 24, 60, 64], "job": ["student", "student", "retired", "clerk"]})
    >>> profiles(people, [0, 0, 1, 1]).means.loc["age"].tolist()
    [22.0, 62.0, 42.0]
    """
    data, given = mixed_table(X), np.asarray(given_labels(labels, X))
    labels = from_zero(checked_labels(given, len(data)))
    coded = [categorical] if isinstance(categorical, str) else categorical
    for name in (name for name in (() if coded is None else coded) if name not in data.header):
        raise ValueError(f"categorical names {name!r}, which is not a column. They are: {', '.join(data.columns)}.")
    for name in data.header[pd.Index(data.columns).duplicated()][:1]:
        raise ValueError(f"Two columns are named {str(name)!r}. Give each its own name.")
    found = clusters_in(labels)
    group, names, k = pd.Index(found).get_indexer(labels), list(map(cluster_name, found)), len(set(found) - {NOISE})
    if given.dtype.kind not in "iuf":  # clusters that have names keep them
        names = [str(given[np.argmax(labels == label)]) for label in found]
    means, mean_scores, shares, share_scores, separation = {}, {}, {}, {}, {}
    for name, (title, column) in zip(data.columns, data.table.items(), strict=True):
        if not (known := column.notna().to_numpy()).any():
            continue
        if is_quantity(column.dtype) and (coded is None or title not in list(coded)):
            x = as_floats(column.to_frame())
            refuse_unusable(column.to_frame(), np.where(np.isnan(x), 0, x))
            means[name], mean_scores[name], separation[name] = _quantity(x[known, 0], group[known], len(found), k)
        else:
            categories, share, score, separation[name] = _categories(column[known], group[known], len(found), k)
            for i, category in enumerate(categories):
                shares[name, category], share_scores[name, category] = share[i], score[i]
    return Profiles(
        sizes=pd.Series(np.bincount(group), names),
        means=_stacked(means, [*names, ALL]),
        shares=_stacked(shares, [*names, ALL]),
        mean_scores=_stacked(mean_scores, names),
        share_scores=_stacked(share_scores, names),
        separation=pd.Series(separation, dtype=float).clip(0, 1).round(12).sort_values(ascending=False, kind="stable"),
    )


def _stacked(rows: dict[Any, Floats], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows)), columns=columns, dtype=float)
