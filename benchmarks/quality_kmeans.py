"""How low an SSE the default starts reach, beside scikit-learn's: `python -m benchmarks.quality_kmeans`."""

from __future__ import annotations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine

import clusterlab as cl
from benchmarks.harness import blobs

SEEDS = range(20)
TABLES = {
    "0, 1, 2, 6, 7, 8, 15": (np.array([[0.0], [1], [2], [6], [7], [8], [15]]), 2),
    "31 provinces, z-scores": (cl.standardize(cl.datasets.provinces_1999()).to_numpy(), 5),
    "iris": (load_iris().data, 6),
    "wine, z-scores": (cl.standardize(load_wine().data).to_numpy(), 6),
    "simulated groups, 2,000 × 8": (blobs(2_000, 8, 50), 50),
    "simulated groups that overlap, 2,000 × 2": (blobs(2_000, 2, 20), 20),
}


def main() -> None:
    print("| Table | k | `KMeans(k)` | scikit-learn, ten starts | scikit-learn, default |\n|---|--:|--:|--:|--:|")
    for name, (X, k) in TABLES.items():
        models = [
            [cl.KMeans(k, random_state=s), *(KMeans(k, n_init=n, random_state=s) for n in (10, 1))] for s in SEEDS
        ]
        sse = np.array([[model.fit(X).inertia_ for model in row] for row in models])
        print(f"| {name} | {k} | {' | '.join(f'{excess:z.2%}' for excess in sse.mean(axis=0) / sse.min() - 1)} |")


if __name__ == "__main__":
    main()
