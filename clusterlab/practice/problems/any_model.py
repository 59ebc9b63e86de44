"""What every question made from a fitted model has: its data, its settings and its clusters."""

from __future__ import annotations

from typing import Any

import pandas as pd

from clusterlab.core.distances import Distances
from clusterlab.core.estimator import Clusterer
from clusterlab.core.observations import MixedTable
from clusterlab.core.working import Block, Table, say
from clusterlab.practice.generated import posed
from clusterlab.practice.keys import Partition
from clusterlab.practice.problem import Problem, in_full


def data_of(model: Clusterer) -> Table:
    """What the model was fitted to, in full."""
    data = model.data_
    if isinstance(data, Distances):
        return in_full(data.frame(), lower=True)
    table = data.table if isinstance(data, MixedTable) else pd.DataFrame(data.values)
    return in_full(table.set_axis(data.names).set_axis(data.columns, axis=1))


def in_words(model: Any) -> list[Block]:
    """Which distance the model uses."""
    if isinstance(model.data_, Distances):
        return [
            say(
                "The table holds the distances."
                if model.data_.metric != "sqeuclidean"
                else "The table holds squared distances."
            )
        ]
    metric = getattr(model, "metric", "euclidean")
    names = {"sqeuclidean": "squared Euclidean", "cityblock": "city-block", "euclidean": "Euclidean"}
    template = "Use {metric} distance of order {p}" if metric == "minkowski" else "Use {metric} distance"
    return [say(template + " on the values as they stand.", metric=names.get(metric, metric), p=getattr(model, "p", 2))]


@posed.register
def clusters_of(model: Clusterer) -> Problem:
    """The final clusters, for a method that has no more searching question."""
    chosen = {name: getattr(model, f"{name}_") for name in ("q", "c") if hasattr(model, f"{name}_")}
    options = {name: value for name, value in (model.get_params() | chosen).items() if value is not None}
    settings = [
        f"{name} = {value:g}" if isinstance(value, float) else f"{name} = {value}" for name, value in options.items()
    ]
    ask = "Cluster these by {method}, with {settings}. Put any rows that are noise in one group."
    return Problem(
        [say(ask, method=type(model).__name__, settings=settings), data_of(model)],
        {"the clusters": Partition(model.labels_, model.data_.names)},
        lambda: [*model.steps_, model.summary()],
        rule="Take the method one step at a time, and write down each step’s table before you decide anything.",
    )
