"""How often each way of choosing k is right, on simulated tables: `python -m benchmarks.quality_validation`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

import clusterlab as cl

TRIALS = 20
Made = tuple[np.ndarray, int]


def groups(rng: Generator, rows: int, variables: int, apart: float, uneven: bool = False) -> Made:
    """Two to eight Gaussian groups of about unit spread, whose two nearest centres are `apart` from each other."""
    k = int(rng.integers(2, 9))
    layouts = [rng.normal(size=(k, variables)) for _ in range(10)]
    gaps = [cl.distances(layout + 1).condensed for layout in layouts]
    best = int(np.argmax([d.min() / d.max() for d in gaps]))
    weights = rng.uniform(1, 5 if uneven else 1.01, k)
    label = np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(rows) + 0.5) / rows)
    spread = rng.uniform(0.6, 1.3, (k, variables)) if uneven else np.ones((k, variables))
    return (layouts[best] * apart / gaps[best].min())[label] + spread[label] * rng.normal(size=(rows, variables)), k


def cloud(rng: Generator, draw: str, mixed: bool = False) -> Made:
    """One cloud of 30 to 600 rows in 1 to 20 variables, which are correlated if it is `mixed`."""
    size = (int(rng.choice([30, 100, 600])), int(rng.choice([1, 2, 3, 5, 20])))
    x = rng.lognormal(0, 0.6, size) if draw == "lognormal" else getattr(rng, draw)(size=size)
    return (x @ rng.normal(size=(size[1], size[1])) if mixed else x), 1


def rounded(rng: Generator, make: Callable[[Generator], Made]) -> Made:
    X, k = make(rng)
    return X.round(), k


FAMILIES: dict[str, Callable[[Generator], Made]] = {
    "groups 6 σ apart, 300 × 2": partial(groups, rows=300, variables=2, apart=6),
    "groups 4 σ apart, 300 × 2": partial(groups, rows=300, variables=2, apart=4),
    "groups 8 σ apart, 150 × 1": partial(groups, rows=150, variables=1, apart=8),
    "groups 6 σ apart, 40 × 4": partial(groups, rows=40, variables=4, apart=6),
    "uneven groups 6 σ apart, 300 × 3": partial(groups, rows=300, variables=3, apart=6, uneven=True),
    "uneven groups 5 σ apart, 300 × 10": partial(groups, rows=300, variables=10, apart=5, uneven=True),
    "groups 6 σ apart, 200 × 50": partial(groups, rows=200, variables=50, apart=6),
    "groups 6 σ apart, rounded to 1 σ, 300 × 2": partial(rounded, make=partial(groups, rows=300, variables=2, apart=6)),
    "one Gaussian cloud": partial(cloud, draw="normal"),
    "one correlated Gaussian cloud": partial(cloud, draw="normal", mixed=True),
    "one uniform box": partial(cloud, draw="uniform"),
    "one skewed cloud": partial(cloud, draw="lognormal"),
    "one Gaussian cloud, rounded to 1 σ": partial(rounded, make=partial(cloud, draw="normal")),
}


def main() -> None:
    print(f"| Right, of {TRIALS} | elbow | silhouette | Calinski–Harabasz | gap | `n_clusters` |")
    print("|---|--:|--:|--:|--:|--:|")
    for seed, (name, make) in enumerate(FAMILIES.items(), start=300):
        rng = np.random.default_rng(seed)
        choices = [(cl.choose_k(X), k) for X, k in (make(rng) for _ in range(TRIALS))]
        right = pd.DataFrame([[vote == k for vote in (*c.votes.values(), c.n_clusters)] for c, k in choices]).sum()
        print(f"| {name} | {' | '.join(map(str, right))} |", flush=True)


if __name__ == "__main__":
    main()
