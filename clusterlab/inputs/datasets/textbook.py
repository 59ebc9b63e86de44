"""The textbook tables of the lessons on distances and trees. `data/README.md` gives their sources."""

from __future__ import annotations

import pandas as pd

from clusterlab.inputs.datasets.bundled import data_path, is_chinese

SPENDING_1999 = [
    "食品",
    "衣着",
    "家庭设备用品及服务",
    "医疗保健",
    "交通和通信",
    "娱乐教育文化服务",
    "居住",
    "杂项商品和服务",
]


def _named_rows(file: str, chinese: bool, titles: tuple[str, str]) -> pd.DataFrame:
    """A table whose first two columns name the rows in Chinese and in English."""
    table = pd.read_csv(data_path(file), encoding="utf-8")
    names = pd.Index(table.iloc[:, 0 if chinese else 1], name=titles[0 if chinese else 1])
    return table.iloc[:, 2:].set_axis(names)


def five_provinces(language: str = "en") -> pd.DataFrame:
    """Spending by the urban residents of five Chinese provinces in 1991, on eight items x1 to x8.

    The lecture that uses this table does not name the items. By convention they are grain, non-staple food,
    tobacco-liquor-tea, other food, clothing, daily goods, fuel and non-commodity spending, which is unconfirmed.

    >>> five_provinces().index.tolist()
    ['Liaoning', 'Zhejiang', 'Henan', 'Gansu', 'Qinghai']
    """
    return _named_rows("five_provinces.csv", is_chinese(language), ("省份", "province"))


def provinces_1999(language: str = "en") -> pd.DataFrame:
    """Spending by the urban residents of China's 31 provinces in 1999, in yuan a person, on eight items.

    >>> provinces_1999().shape
    (31, 8)
    """
    table = _named_rows("provinces_1999.csv", is_chinese(language), ("省份", "province"))
    return table.set_axis(SPENDING_1999, axis=1) if is_chinese(language) else table


def body_measures(language: str = "en") -> pd.DataFrame:
    """The correlations between eight measurements of 305 girls, from Harman's *Modern Factor Analysis*.

    >>> float(body_measures().loc["height", "weight"])
    0.473
    """
    table = _named_rows("body_measures.csv", is_chinese(language), ("指标", "measure"))
    return table.set_axis(table.index.tolist(), axis=1)
