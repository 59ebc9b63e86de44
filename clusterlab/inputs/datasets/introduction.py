"""Small tables for a first look at clustering. `data/README.md` gives their sources."""

from __future__ import annotations

import numpy as np
import pandas as pd

from clusterlab.inputs.datasets.bundled import is_chinese


def iris_petals(language: str = "en") -> pd.DataFrame:
    """The petals of Anderson's 150 irises in centimetres, and their species, shuffled once.

    The measurements are Fisher's table of 1936, from scikit-learn's copy.

    >>> iris_petals().columns.tolist()
    ['petal length', 'petal width', 'species']
    """
    from sklearn.datasets import load_iris

    iris, chinese, rows = load_iris(), is_chinese(language), np.random.default_rng(1).permutation(150)
    species = np.array(["山鸢尾", "变色鸢尾", "维吉尼亚鸢尾"] if chinese else iris.target_names)[iris.target]
    names = ("花瓣长度", "花瓣宽度", "品种") if chinese else ("petal length", "petal width", "species")
    return pd.DataFrame(dict(zip(names, (iris.data[rows, 2], iris.data[rows, 3], species[rows]), strict=True)))


def loyalty_cards(language: str = "en") -> pd.DataFrame:
    """A simulated year of 120 loyalty cards, from three kinds of shopper: daily, weekly and occasional.

    >>> loyalty_cards().columns.tolist()
    ['visits a month', 'yuan a visit']
    """
    rng = np.random.default_rng(0)
    kinds = [((18, 45), (2.6, 14), 40), ((5, 260), (1.2, 38), 30), ((2.5, 70), (0.9, 22), 50)]
    cards = np.vstack([rng.normal(centre, spread, (count, 2)) for centre, spread, count in kinds])
    names = ["每月到店次数", "每次消费（元）"] if is_chinese(language) else ["visits a month", "yuan a visit"]
    return pd.DataFrame(rng.permutation(cards).clip(min=0.5).round(1), columns=names)


def shirt_customers(language: str = "en") -> pd.DataFrame:
    """The simulated height and chest of 200 customers, in centimetres: one cloud, with no groups in it.

    >>> shirt_customers().shape
    (200, 2)
    """
    tall, broad = np.random.default_rng(0).normal(size=(2, 200))
    names = ["身高", "胸围"] if is_chinese(language) else ["height", "chest"]
    return pd.DataFrame(np.column_stack([171 + 7 * tall, 94 + 4.5 * tall + 3.5 * broad]).round(1), columns=names)
