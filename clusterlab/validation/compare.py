"""Several methods on one table, side by side."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.distances import Distances
from clusterlab.core.labels import NOISE, checked_labels
from clusterlab.core.steps import Shown
from clusterlab.core.working import Block, Table, Working, say, triangle
from clusterlab.measures.metrics import Measure, measure_or_distances
from clusterlab.validation.agreement import agreement
from clusterlab.validation.fitting import (
    fresh,
    given_labels,
    is_numeric,
    labels_from,
    last_step,
    table_or_distances,
    takes_distances,
)
from clusterlab.validation.silhouette import members_of, quick_silhouette


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Shown):
    """What each method made of the same rows.

    Attributes
    ----------
    labels
        A column of labels for each method.
    models
        The fitted copies, by name.
    truth
        The known classes, numbered from 0, or None.
    """

    source: Measure | Distances
    labels: pd.DataFrame
    models: dict[str, Any]
    truth: Any

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each method's clusters, their sizes, its noise, its silhouette and its ARI with the truth."""
        return pd.DataFrame([self._scores(labels.to_numpy()) for _, labels in self.labels.items()], self.labels.columns)

    def _scores(self, labels: Any) -> dict[str, Any]:
        sizes = [len(members) for members in members_of(labels).values()]
        return {
            "clusters": len(sizes),
            "largest": max(sizes, default=0),
            "smallest": min(sizes, default=0),
            "noise": np.count_nonzero(labels == NOISE),
            "silhouette": quick_silhouette(self.source, labels),
        } | ({} if self.truth is None else {"ARI with truth": agreement(self.truth, labels).ari})

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """The ARI between each two methods."""
        ari = np.eye(self.labels.shape[1])
        for i, j in combinations(range(len(ari)), 2):
            ari[i, j] = ari[j, i] = agreement(self.labels.iloc[:, i], self.labels.iloc[:, j]).ari
        return pd.DataFrame(ari, index=self.labels.columns, columns=self.labels.columns)

    def working(self) -> Working:
        blocks: list[Block] = [Table(self.table, decimals=2)]
        if len(self.table) > 1:
            blocks.append(triangle(self.agreement, say("Agreement between the methods (ARI)"), decimals=2))
        if self.table["noise"].any():
            blocks.append(say("The silhouette leaves noise out, which flatters a method that finds much of it."))
        if self.source.metric not in ("euclidean", None):
            blocks.append(say("Silhouettes are measured by {metric} distance.", metric=self.source.metric))
        return Working(say("Clusterings of {n:,} rows compared", n=len(self.labels)), tuple(blocks))


def _named(models: Any) -> dict[str, Any]:
    """Models in a list are named by their class and, where that repeats, by the settings in which they differ."""
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if not isinstance(models, list | tuple) or not all(hasattr(model, "get_params") for model in models):
        raise ValueError("Pass the models as a list, or as a dict from names to models or to ready-made labels.")
    steps, named = [last_step(fresh(model, 0)) for model in models], {}
    for i, step in enumerate(steps):
        kin = [other.get_params() for other in steps if type(other) is type(step)]
        settings = [f"{k}={v}" for k, v in step.get_params().items() if any(str(other[k]) != str(v) for other in kin)]
        name = type(step).__name__ + (f"({', '.join(settings)})" if settings else "")
        named[f"{name} {i + 1}" if name in named else name] = models[i]
    return named


def compare(
    X: Any, models: Any, *, truth: Any = None, metric: str | None = None, random_state: int | None = 0
) -> Comparison:
    """Run several methods on one table, and set their results side by side.

    Parameters
    ----------
    X
        A table or a `Distances`.
    models
        A list of estimators or pipelines, scikit-learn's too; or a dict from names to those, or to ready-made labels.
        The estimators are copied, and never changed.
    truth
        Each row's known class, if there is one.
    metric
        The distance for the silhouette: by default Euclidean, or Gower's for a table with categories or gaps.
    random_state
        The seed for any model that has none.

    Examples
    --------
    >>> from clusterlab import Agglomerative
    >>> from sklearn.cluster import DBSCAN
    >>> compare([1, 2, 3, 11, 12, 30], [Agglomerative(2), DBSCAN(2, min_samples=2)]).table["noise"].tolist()
    [0, 1]
    """
    if not (named := _named(models)):
        raise ValueError("There are no models to compare. Pass a list such as [KMeans(3), Agglomerative(3)].")
    data = table_or_distances(X, metric == "precomputed" or any(map(takes_distances, named.values())))
    usual = "euclidean" if isinstance(data, Distances) or is_numeric(data) else "gower"
    source = measure_or_distances(data, metric or usual)
    truth = None if truth is None else checked_labels(given_labels(truth, X), len(data))
    fitted = {name: fresh(model, random_state) for name, model in named.items() if hasattr(model, "fit")}
    labels = {}
    for name, given in named.items():
        try:
            found = labels_from(fitted[name], data) if name in fitted else given_labels(given, X)
            labels[name] = checked_labels(found, len(data))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return Comparison(source, pd.DataFrame(labels, index=data.index), fitted, truth)
