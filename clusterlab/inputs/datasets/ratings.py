"""A simulated survey of 50 customers, made to the design of a study by Xu, Zhu and Lu (2007)."""

from __future__ import annotations

import numpy as np
import pandas as pd

from clusterlab.core.observations import Floats, Ints
from clusterlab.inputs.datasets.bundled import is_chinese

# The first two groups differ only in price and weight, and the last two only in reliability and weight.
CENTRES = np.array([[84, 80, 22, 28], [82, 78, 62, 80], [28, 30, 84, 24], [70, 28, 84, 66]])
SIZES = (10, 12, 17, 11)
USUAL_IMPORTANCE = np.array([5.0, 7.0, 2.5, 4.0])
SPREAD = 5.5


def simulated_survey(seed: int = 0) -> tuple[Floats, Floats, Ints]:
    """The ratings, each customer's importance, and the group that each was drawn from."""
    rng = np.random.default_rng(seed)
    group = rng.permutation(np.repeat(np.arange(len(SIZES)), SIZES))
    ratings = rng.normal(CENTRES[group], SPREAD).round().clip(0, 100)
    return ratings, rng.normal(USUAL_IMPORTANCE[group], 1.5).round().clip(1, 10), group


def _customers(chinese: bool) -> pd.Index:
    return pd.Index([f"c{i + 1:02}" for i in range(sum(SIZES))], name="客户" if chinese else "customer")


def customer_ratings(language: str = "en") -> pd.DataFrame:
    """How much 50 simulated customers care about a product's reliability, efficiency, price and weight, from 0 to 100.

    >>> customer_ratings().shape
    (50, 4)
    """
    chinese = is_chinese(language)
    columns = ["可靠性", "效率", "价格", "重量"] if chinese else ["reliability", "efficiency", "price", "weight"]
    return pd.DataFrame(simulated_survey()[0].astype(np.int64), index=_customers(chinese), columns=columns)


def customer_importance(language: str = "en") -> pd.Series:
    """How much each of the simulated customers of `customer_ratings` matters to the firm, from 1 to 10.

    >>> customer_importance().index.equals(customer_ratings().index)
    True
    """
    chinese = is_chinese(language)
    name = "重要度" if chinese else "importance"
    return pd.Series(simulated_survey()[1].astype(np.int64), index=_customers(chinese), name=name)
