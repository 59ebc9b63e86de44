"""Hierarchical clustering: one update, one matrix, a whole tree and a split."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from clusterlab.algorithms.hierarchical import linkages
from clusterlab.algorithms.hierarchical.agglomerative import Agglomerative
from clusterlab.algorithms.hierarchical.divisive import Divisive, SplitStep, splinter
from clusterlab.algorithms.hierarchical.merge_step import RULES
from clusterlab.core.distances import Distances
from clusterlab.core.observations import Floats, Ints
from clusterlab.core.working import Sentence, formula, say
from clusterlab.practice.dice import Dice, apart, clear_minimum, require
from clusterlab.practice.generated import kind, posed
from clusterlab.practice.keys import Choice, Matrix, Numbers, Partition
from clusterlab.practice.problem import Problem, Slip, in_full, numbered, to_two_decimals
from clusterlab.practice.problems.any_model import data_of, in_words

NAMES = list("ABCDE")
UPDATES = {  # what each linkage does to the two old distances
    "single": "keeps the smaller distance",
    "complete": "keeps the larger distance",
    "average": "weights the two distances by the clusters’ sizes",
    "weighted": "takes the plain mean of the two distances, whatever the sizes",
    "centroid": "measures between the clusters’ means",
    "median": "measures from the midpoint of the two centres, whatever the sizes",
    "ward": "measures the rise in the sum of squares",
    "flexible": "adds β times the distance just merged",
    "flexible_average": "weights by size and adds β times the distance just merged",
}
MERGING = "Merge the closest pair, work out the new cluster’s distance to each of the others, and repeat."


def _name(linkage: str) -> str:
    return linkage.replace("_", " ").replace("ward", "Ward’s")


def _wrong_linkage(used: str, wanted: str) -> Sentence:
    template = "That is {used} linkage, which {its_rule}; {wanted} linkage {rule}."
    return say(template, used=_name(used), its_rule=UPDATES[used], wanted=_name(wanted), rule=UPDATES[wanted])


def _heights(heights: Floats, terms: int = 1) -> Numbers:
    return to_two_decimals(heights, terms, numbered(len(heights), "step "))


@posed.register
def whole_tree(model: Agglomerative) -> Problem:
    """Every merge's height, and the clusters at the model's cut."""
    heights, linkage, squared = model.tree_.heights, model.linkage, model.metric == "sqeuclidean"
    as_sse = linkage == "ward" and model.ward_scale == "sse"
    sse = (heights if squared else heights**2) / 2
    slips: list[Slip] = []
    if as_sse:
        slips += [([np.sqrt(2 * sse)], "Those are SciPy’s heights, √(2·ΔSSE). The question asks for ΔSSE.")]
        slips += [([2 * sse], "Each is doubled: merging two points adds half their squared distance.")]
        slips += [([sse.cumsum()], "Those are running totals. The question asks what each merge adds.")]
    for other in ("complete", "single", "weighted", "average", "centroid"):
        with suppress(ValueError):  # centroid linkage refuses most metrics
            if other != linkage:
                slips.append(([model.refit(linkage=other).tree_.heights], _wrong_linkage(other, linkage)))
    if not (squared or as_sse):
        slips.append(([heights**2], "Those are squared distances: take their roots."))
    if linkage == "ward" and not as_sse:
        slips.append(([sse], "Those are the rises in the sum of squares. The question asks for the heights."))
    scale = "ΔSSE" if as_sse else "2·ΔSSE" if squared else "√(2·ΔSSE)"
    ask = "Cluster these by {linkage} linkage. Give the height of every merge in order, and the clusters at k = {k}."
    statement = [say(ask, linkage=_name(linkage), k=model.n_clusters_), *in_words(model)]
    if linkage == "ward":
        statement.append(say("Take {scale} as the height, where ΔSSE is the rise in the sum of squares.", scale=scale))
    statement += [say("Take β = {beta:g}.", beta=model.beta)] if linkage.startswith("flexible") else []
    if any(step.ties for step in model.steps_):
        statement.append(say("In a tie, name each cluster by its first row, and merge the pair that comes first."))
    return Problem(
        [*statement, data_of(model)],
        {
            "the heights": _heights(sse, terms=5) if as_sse else _heights(heights),
            "the clusters": Partition(model.labels_, model.data_.names),
        },
        lambda: [say("The rows start as clusters G1, G2 and so on."), *model.steps_],
        slips,
        rule=f"{MERGING} Here the linkage {UPDATES[linkage]}.",
    )


@posed.register
def whole_division(model: Divisive) -> Problem:
    """Every split's height, and the clusters at the model's cut."""
    heights = model.tree_.heights
    ask = "Split these by the splinter-group method. Give each split’s diameter in order, and the clusters at k = {k}."
    return Problem(
        [say(ask, k=model.n_clusters_), *in_words(model), data_of(model)],
        {"the diameters": _heights(heights[::-1]), "the clusters": Partition(model.labels_, model.data_.names)},
        lambda: model.steps_,
        [([heights], "Those run from the bottom up. Splitting starts with the whole set.")],
        rule=SPLINTER,
    )


def _matrix(dice: Dice, n: int = 5) -> Ints:
    """Whole distances, all different, that obey the triangle inequality."""
    while len(set(d := pdist(dice.integers(0, 12, n, 2), "cityblock")) - {0}) < len(d):
        pass
    return squareform(d).astype(np.int64)


def _without_ties(model: Agglomerative, margin: float = 0.05) -> Agglomerative:
    for step in model.steps_[:-1]:
        require(clear_minimum(squareform(step.before.to_numpy(), checks=False), margin))
    return model


def _tree_of_a_matrix(dice: Dice, linkage: str) -> Problem:
    D = _matrix(dice)
    model = Agglomerative(2, linkage=linkage).fit(Distances(D, NAMES))
    return replace(whole_tree(_without_ties(model) if linkage == "average" else model), given={"D": D})


@kind(2, "A tree by single linkage", 8, f"{MERGING} Single linkage {UPDATES['single']}.")
def single_tree(dice: Dice) -> Problem:
    return _tree_of_a_matrix(dice, "single")


@kind(2, "A tree by complete linkage", 8, f"{MERGING} Complete linkage {UPDATES['complete']}.")
def complete_tree(dice: Dice) -> Problem:
    return _tree_of_a_matrix(dice, "complete")


@kind(3, "A tree by average linkage", 10, f"{MERGING} Average linkage {UPDATES['average']}.")
def average_tree(dice: Dice) -> Problem:
    return _tree_of_a_matrix(dice, "average")


@kind(
    3,
    "A tree by Ward’s method",
    10,
    "Always make the cheapest merge. Merging clusters i and j adds ΔSSE = "
    "n<sub>i</sub>n<sub>j</sub>/(n<sub>i</sub> + n<sub>j</sub>) × (the distance between their means)².",
)
def ward_tree(dice: Dice) -> Problem:
    x = np.sort(dice.sample(range(1, 19), 5))
    require(len(set(np.diff(x))) == 4)
    model = Agglomerative(2, linkage="ward", ward_scale="sse").fit(pd.DataFrame({"x": x}, index=NAMES))
    return replace(whole_tree(_without_ties(model)), given={"x": x})


@kind(
    2,
    "The next distance matrix",
    5,
    "Merge the pair with the smallest entry. Only the new cluster’s distances "
    "change: each is the smaller of two old ones in single linkage, and the larger in complete.",
)
def next_matrix(dice: Dice) -> Problem:
    D, (linkage, other) = _matrix(dice), dice.shuffled(["single", "complete"])
    d = Distances(D, NAMES)
    step, *wrong = (Agglomerative(linkage=name).fit(d).steps_[0] for name in (linkage, other, "average"))
    pair = [NAMES[int(group[1:]) - 1] for group in step.pair]
    names = ["".join(pair), *(name for name in NAMES if name not in pair)]
    ask = (
        "Make one merge by {linkage} linkage. Write the next matrix with the new cluster first, then the rest in order."
    )
    return Problem(
        [say(ask, linkage=linkage), in_full(d.frame(), lower=True)],
        {"the pair": Choice(pair, NAMES), "the matrix": Matrix(pd.DataFrame(step.after.to_numpy(), names, names))},
        lambda: [step],
        [
            ([pair, theirs.after.to_numpy()], _wrong_linkage(name, linkage))
            for theirs, name in zip(wrong, (other, "average"), strict=True)
        ],
        {"D": D, "linkage": linkage},
    )


@kind(
    3,
    "A Lance–Williams update",
    4,
    "d(i + j, k) = α₁d(i, k) + α₂d(j, k) + βd(i, j). In average linkage each α is that cluster’s share of the new "
    "one, and β = 0. The others work on squared distances. Centroid has the same α, and β = −α₁α₂. Median has ½, ½ "
    "and −¼. Ward has (n<sub>i</sub> + n<sub>k</sub>)/n, (n<sub>j</sub> + n<sub>k</sub>)/n and −n<sub>k</sub>/n, with "
    "n the size of all three.",
)
def lance_williams(dice: Dice) -> Problem:
    linkage = dice.choice(["average", "centroid", "median", "ward"])
    n_i, n_j = dice.choice([(1, 4), (4, 1), (2, 3), (3, 2)])
    n_k, (ij, *others) = 5, sorted(dice.sample(range(2, 10), 3))  # sizes for which every coefficient is exact
    ik, jk = dice.shuffled(others)
    require(abs(ik - jk) < ij)

    def update(name: str, power: int, sizes: tuple[int, int] = (n_i, n_j)) -> float:
        return linkages.lance_williams(linkages.NAMES.index(name), ik**power, jk**power, ij**power, *sizes, n_k, 0)

    power = 1 if linkage == "average" else 2
    result, twin = update(linkage, power), {"average": "weighted", "centroid": "median"}.get(linkage, "centroid")
    slips: list[Slip] = [(update(twin, power) ** (1 / power), _wrong_linkage(twin, linkage))]
    slips.append((update(linkage, power, (n_j, n_i)) ** (1 / power), "You swapped the sizes of i and j."))
    if power == 2:
        slips.append((result, "That is the squared distance: take its root."))
        slips.append((update(linkage, 1), "This linkage updates squared distances. Square, update, and take the root."))
    sizes = {"n_i": n_i, "n_j": n_j, "n_k": n_k, "n": 5, "n_ik": n_i + n_k, "n_jk": n_j + n_k, "n_ijk": 5 + n_k}
    numbers = {"ik": ik, "jk": jk, "ij": ij, **sizes}
    ask = (
        "Clusters i, j and k have {n_i}, {n_j} and {n_k} members, with d(i, j) = {ij}, d(i, k) = {ik} and "
        "d(j, k) = {jk}, none of them squared. Now i and j merge. Find the distance from the new cluster to k by "
        "{linkage} linkage."
    )
    rule = say(RULES[linkage][1], ik=ik**power, jk=jk**power, ij=ij**power, **sizes)
    line = "d = {rule} = {result}" if power == 1 else "d² = {rule} = {result}, so d = {root}"
    return Problem(
        [say(ask, linkage=_name(linkage), **numbers)],
        {"the distance": Numbers(result ** (1 / power))},
        lambda: [say(RULES[linkage][0]), formula(line, rule=rule, result=result, root=np.sqrt(result))],
        slips,
        {"linkage": linkage, **numbers},
    )


@kind(
    3,
    "Clustering variables (R-type)",
    8,
    "Turn each correlation into a distance first. Under 1 − |r|, a strong "
    "negative correlation is as close as a strong positive one.",
)
def r_type(dice: Dice) -> Problem:
    loadings = dice.integers(-4, 4, 4, 3)
    require(loadings.any(axis=1).all())
    products = loadings @ loadings.T + np.eye(4)
    R = np.floor(100 * products / np.sqrt(np.outer(products.diagonal(), products.diagonal())) + 0.5001) / 100
    require(clear_minimum(np.append(np.diff(np.sort(squareform(np.abs(R), checks=False))), 0), 0.04))
    require(np.linalg.eigvalsh(R)[0] > 0.01)
    table = pd.DataFrame(R, NAMES[:4], NAMES[:4])
    model, signed = (
        Agglomerative(linkage="complete").fit(Distances.from_similarities(table, rule)) for rule in ("1-|c|", "1-c")
    )
    tree = whole_tree(model)
    ask = "These are the correlations of four variables. Cluster them by complete linkage on d = 1 − |r|. "
    return replace(
        tree,
        statement=[say(ask + "Give the height of every merge, and the clusters at k = 2."), in_full(table, lower=True)],
        slips=[
            ([signed.tree_.heights], "You used 1 − r, which puts variables that mirror each other far apart."),
            ([1 - model.tree_.heights], "Those are correlations. The heights are distances, 1 − |r|."),
            *tree.slips,
        ],
        given={"R": R},
    )


SPLINTER = (
    "The member with the largest mean distance to the others leaves first. Then whoever is farther, on average, "
    "from the rest than from the leavers follows, the largest gain first, until nobody gains."
)


@kind(3, "A divisive split", 8, SPLINTER)
def divisive_split(dice: Dice) -> Problem:
    D = _matrix(dice)
    for left, (_, a, b) in enumerate(splinter(D.astype(float))):
        gains = (a - b)[~np.isnan(a)]
        require(clear_minimum(-gains) and (left == 0 or apart(gains.max(), 0)))
    step = SplitStep.of(1, D.astype(float), NAMES)
    first, last = step.splinter[0], NAMES[int(np.argmin(D.sum(axis=1) + np.arange(5) / 10))]
    ask = "Split these in two by the splinter-group method. Who leaves first, and what are the two clusters?"
    return Problem(
        [say(ask), in_full(step.distances, lower=True)],
        {"the first to leave": Choice(first, NAMES), "the clusters": Partition([step.splinter, step.rest], NAMES)},
        lambda: [step],
        [
            (
                [first, [name == first for name in NAMES]],
                "You stopped after one. See whether anyone gains by following.",
            ),
            ([last], "That one has the smallest mean distance to the others. The most remote member leaves."),
        ],
        {"D": D},
    )
