"""How often the threshold sweep counts separate groups rightly, and how often it sees groups in a single cloud.

Run it with `python -m benchmarks.quality_sequential`. All the data is simulated.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist

import clusterlab as cl

TRIALS = 40


def separate_groups(rng: np.random.Generator, k: int, variables: int, gap: float) -> np.ndarray:
    """Gaussian groups of 15 to 40 rows and unit spread. The closest centres are `gap` apart, the farthest 4 gaps."""
    while True:
        centres = rng.uniform(size=(k, variables))
        if (d := pdist(centres)).max() <= 4 * d.min():
            break
    centres = np.repeat(centres * gap / d.min(), rng.integers(15, 41, size=k), axis=0)
    return (centres + rng.normal(size=centres.shape)) * 10.0 ** rng.integers(-4, 5)


def main() -> None:
    rng = np.random.default_rng(2)
    print(f"| Data, {TRIALS} tables each | Right, log scale | Right, even steps |\n|---|--:|--:|")

    def report(name: str, cases: list[tuple[np.ndarray, int]]) -> None:
        right = [sum(cl.threshold_sweep(X, scale=s).n_clusters == k for X, k in cases) for s in ("log", "linear")]
        print(f"| {name} | {right[0]} | {right[1]} |")

    counts = [2 + trial % 5 for trial in range(TRIALS)]
    for variables, gap in ((2, 12), (8, 12), (2, 8), (2, 6), (2, 4)):
        cases = [(separate_groups(rng, k, variables, gap), k) for k in counts]
        report(f"2 to 6 groups, {variables} variables, closest {gap} σ apart", cases)
    for rows, variables in ((100, 1), (20, 2), (100, 2), (100, 8)):
        report(f"One Gaussian cloud, {rows} × {variables}", [(rng.normal(size=(rows, variables)), 1) for _ in counts])
    report("One cloud, five times as long as wide, 100 × 2", [(rng.normal(size=(100, 2)) * (5, 1), 1) for _ in counts])
    report("A uniform square, 100 × 2", [(rng.uniform(size=(100, 2)), 1) for _ in counts])
    report("A uniform line, 100 × 1", [(rng.uniform(size=(100, 1)), 1) for _ in counts])


if __name__ == "__main__":
    main()
