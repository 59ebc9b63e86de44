"""A simulated click log of an online farm-supply shop."""

from __future__ import annotations

import numpy as np
import pandas as pd

from clusterlab.core.checks import whole_number
from clusterlab.inputs.clicks import ACTIONS
from clusterlab.inputs.datasets.bundled import is_chinese

SHELVES = {  # each category, and its three items
    ("seed", "种子"): [("wheat seed", "小麦种子"), ("maize seed", "玉米种子"), ("tomato seed", "番茄种子")],
    ("fertiliser", "化肥"): [("urea", "尿素"), ("potash", "钾肥"), ("compound fertiliser", "复合肥")],
    ("pesticide", "农药"): [("insecticide", "杀虫剂"), ("fungicide", "杀菌剂"), ("herbicide", "除草剂")],
    ("tools", "农具"): [("hoe", "锄头"), ("pruning shears", "修枝剪"), ("sprayer", "喷雾器")],
    ("irrigation", "灌溉"): [("drip tape", "滴灌带"), ("pump", "水泵"), ("sprinkler", "喷头")],
    ("feed", "饲料"): [("pig feed", "猪饲料"), ("poultry feed", "鸡饲料"), ("salt lick", "舔砖")],
}
FARMS = {  # each kind of shopper's share of the shoppers, then its interest in each category
    ("grain", "粮食"): (0.30, [0.40, 0.38, 0.10, 0.05, 0.04, 0.03]),
    ("orchard", "果园"): (0.25, [0.03, 0.16, 0.45, 0.27, 0.07, 0.02]),
    ("greenhouse", "大棚"): (0.25, [0.22, 0.10, 0.12, 0.07, 0.47, 0.02]),
    ("livestock", "养殖"): (0.20, [0.08, 0.04, 0.03, 0.17, 0.05, 0.63]),
}
ACTION_SHARES = [0.70, 0.10, 0.11, 0.09]


def farm_supply_log(
    language: str = "en", *, n_customers: int = 240, truth: bool = False, random_state: int = 0
) -> pd.DataFrame:
    """A simulated log, one row for each click: the `customer`, the `item`, its `category` and the `behaviour`.

    The shoppers run four kinds of farm, each with its own mix of interests, and the busiest click many times as
    often as the quietest. `truth=True` adds the kind of `farm`, which a real log would not have. With
    `language="zh"` the values are Chinese, and the columns keep the names that `preference_vectors` expects.

    >>> farm_supply_log()["customer"].nunique()
    240
    """
    word, n = int(is_chinese(language)), whole_number("n_customers", n_customers)
    rng = np.random.default_rng(whole_number("random_state", random_state, 0))
    shares, interests = zip(*FARMS.values(), strict=True)
    farm = rng.choice(len(FARMS), n, p=shares)
    taste = np.array(interests)[farm] * rng.lognormal(0, 0.25, (n, len(SHELVES)))
    who = np.repeat(np.arange(n), 15 + rng.lognormal(3.4, 1.0, n).astype(int))
    who = np.concatenate([np.arange(n), rng.permutation(who)])  # customers are numbered by their first visit
    edges = np.cumsum(taste / taste.sum(axis=1, keepdims=True), axis=1)[who, :-1]
    shelf = (rng.random((len(who), 1)) > edges).sum(axis=1)
    log = {
        "customer": np.array([f"u{i + 1:03}" for i in range(n)])[who],
        "item": np.array(list(SHELVES.values()))[shelf, rng.integers(3, size=len(who)), word],
        "category": np.array(list(SHELVES))[shelf, word],
        "behaviour": rng.choice([words[word] for words in ACTIONS.values()], len(who), p=ACTION_SHARES),
    }
    return pd.DataFrame(log | ({"farm": np.array(list(FARMS))[farm[who], word]} if truth else {}))
