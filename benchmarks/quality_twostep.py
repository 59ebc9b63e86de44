"""How well TwoStep finds planted groups and far outliers in simulated tables: python -m benchmarks.quality_twostep"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import clusterlab as cl

SEEDS = range(2)


def planted(rows: int, groups: int, continuous: int, categorical: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Unequal groups of unit spread, about 8 apart. Each categorical variable tells all but two groups apart."""
    rng = np.random.default_rng(seed)
    shares = rng.uniform(1, 2, groups)
    labels = rng.choice(groups, rows, p=shares / shares.sum())
    if continuous >= groups:
        centres = np.linalg.qr(rng.normal(size=(continuous, groups)))[0].T * 8 / np.sqrt(2)
    else:
        angles = 2 * np.pi * np.arange(groups) / groups + rng.random()
        centres = (
            np.cos(angles[:, None] + np.arange(continuous) * np.pi / max(continuous, 1)) * 4 / np.sin(np.pi / groups)
        )
    table = pd.DataFrame(centres[labels] + rng.normal(size=(rows, continuous))).add_prefix("x")
    for c in range(categorical):
        codes = np.where(labels == c % groups, (c + 1) % groups, labels)
        table[f"c{c}"] = pd.Categorical.from_codes(codes, [f"kind {j}" for j in range(groups)])
    return table, labels


def with_outliers(table: pd.DataFrame, share: float, far: float, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Move some rows in random directions, to between `far` and twice `far` times the clean rows' reach."""
    rng, numbers = np.random.default_rng(seed), table.select_dtypes("number").columns
    x, outlier = table[numbers].to_numpy(copy=True), np.zeros(len(table), dtype=bool)
    outlier[rng.choice(len(table), max(2, round(share * len(table))), replace=False)] = True
    direction, reach = rng.normal(size=x[outlier].shape), np.linalg.norm(x - x.mean(axis=0), axis=1).max()
    length = rng.uniform(far, 2 * far, (len(direction), 1)) * reach / np.linalg.norm(direction, axis=1, keepdims=True)
    x[outlier] = x.mean(axis=0) + direction * length
    return table.assign(**dict(zip(numbers, x.T, strict=True))), outlier


def in_chunks(table: pd.DataFrame, count: int = 20, **options: object) -> cl.TwoStep:
    model = cl.TwoStep(**options)  # type: ignore[arg-type]
    for rows in np.array_split(np.arange(len(table)), count):
        model.partial_fit(table.iloc[rows])
    return model


ORDERS: dict[str, Callable[[pd.DataFrame], cl.TwoStep]] = {
    "shuffled": lambda table: cl.TwoStep().fit(table),
    "sorted by a column": lambda table: cl.TwoStep().fit(table.sort_values(table.columns[0])),
    "sorted by a column, in 20 chunks": lambda table: in_chunks(table.sort_values(table.columns[0])),
    "sorted by the last, in 20 chunks": lambda table: in_chunks(table.sort_values(table.columns[-1])),
}


def groups_table() -> Iterator[str]:
    yield "| 100,000 rows | Order | Right k | Lowest ARI |\n|---|---|--:|--:|"
    for (k, p, q), order in product([(4, 4, 3), (6, 8, 2), (5, 50, 0)], ORDERS):
        results = []
        for seed in SEEDS:
            table, labels = planted(100_000, k, p, q, seed)
            model = ORDERS[order](table)
            results.append((model.n_clusters_ == k, adjusted_rand_score(labels, model.predict(table))))
        right, scores = zip(*results, strict=True)
        yield f"| {k} groups, {p} + {q} variables | {order} | {sum(right)} of {len(right)} | {min(scores):.3f} |"


def awkward(shape: str, rows: int, p: int, seed: int) -> pd.DataFrame:
    """Three groups in p continuous variables, with something that may pass for noise."""
    table, labels = planted(rows, 3, p, 0, seed)
    rng = np.random.default_rng(seed)
    if shape == "one group of 5%":
        return table[(labels > 0) | (rng.random(rows) < 0.05 / 0.95 * np.mean(labels > 0) / np.mean(labels == 0))]
    if shape == "mixed, 10% odd categories":
        odd = np.where(rng.random((3, rows)) < 0.1, rng.integers(5, size=(3, rows)), labels)
        return table.assign(**{f"c{c}": pd.Categorical(codes) for c, codes in enumerate(odd)})
    if shape == "lognormal, no groups":
        return pd.DataFrame(rng.lognormal(size=(rows, p))).add_prefix("x")
    return table


def noise_table() -> Iterator[str]:
    yield "| Clean rows | Distance | Tables | Outliers found (worst) | Clean rows lost (worst) |\n|---|---|--:|--:|--:|"
    shapes = ("normal groups", "one group of 5%", "mixed, 10% odd categories", "lognormal, no groups")
    for shape, metric in product(shapes, ("log-likelihood", "euclidean")):
        if shape.startswith("mixed") and metric == "euclidean":
            continue
        found, lost, designs = [], [], product((100, 1_000, 20_000), (2, 8), (0.01, 0.05), (3, 100), (1, 5))
        for seed, (rows, p, share, far, copies) in enumerate(designs):
            table, outlier = with_outliers(awkward(shape, rows, p, seed), share, far, seed)
            noise = cl.TwoStep(metric=metric, noise=0.25).fit_predict(table.loc[table.index.repeat(copies)]) == -1
            found.append(noise[outlier.repeat(copies)].mean())
            lost.append(noise[~outlier.repeat(copies)].mean())
        cells = f"{np.mean(found):.1%} ({min(found):.1%}) | {np.mean(lost):.2%} ({max(lost):.2%})"
        yield f"| {shape} | {metric} | {len(found)} | {cells} |"


if __name__ == "__main__":
    for table in (noise_table(), groups_table()):
        print(*table, sep="\n", end="\n\n", flush=True)
