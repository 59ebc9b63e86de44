"""From a shop's click log to one row of preferences for each customer."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.observations import Floats, as_frame

ACTIONS = {  # each score's usual English word, then its Chinese one, then other spellings
    1: ("view", "浏览"),
    2: ("favourite", "收藏", "favorite"),
    3: ("cart", "加入购物车", "add to cart", "加购"),
    4: ("buy", "购买", "purchase"),
}
MAX_CELLS = 200_000_000


def preference_vectors(
    log: Any,
    *,
    customer: Hashable = "customer",
    category: Hashable = "category",
    behaviour: Hashable = "behaviour",
    categories: Mapping[Any, Any] | pd.Series | pd.DataFrame | None = None,
    item: Hashable = "item",
) -> pd.DataFrame:
    """Add up each customer's actions in each category: view 1, favourite 2, cart 3, buy 4.

    Parameters
    ----------
    log
        A table with one row for each action. Actions are those words, 浏览, 收藏, 加入购物车 and 购买, in any case and
        spacing, or the numbers 1 to 4.
    customer, category, behaviour, item
        The names of the log's columns.
    categories
        Each item's category, for a log that names items: a dict, a Series indexed by item, or a table with the
        columns `item` and `category`.

    Returns
    -------
    DataFrame
        Customers by categories, both in order of first appearance.

    Examples
    --------
    >>> log = {"customer": ["Li", "Li", "Wu"], "category": ["seed", "seed", "tools"], "behaviour": ["view", "buy", 3]}
    >>> preference_vectors(log).to_dict("index")
    {'Li': {'seed': 5, 'tools': 0}, 'Wu': {'seed': 0, 'tools': 3}}
    """
    log = as_frame(log)
    rows, customers = pd.factorize(_column(log, customer, "customer"))
    if categories is None:
        columns, kinds = pd.factorize(_column(log, category, "category"))
    else:
        codes, items = pd.factorize(_column(log, item, "item"))
        of_item, kinds = pd.factorize(_categories_of(items, categories, item, category))
        columns = of_item[codes]
    scores, shape = _scores(_column(log, behaviour, "behaviour")), (len(customers), len(kinds))
    if shape[0] * shape[1] > MAX_CELLS:
        raise ValueError(
            f"{shape[0]:,} customers by {shape[1]:,} categories is more than {MAX_CELLS:,} cells. If those are items, "
            "group them with categories=."
        )
    sums = np.bincount(rows * shape[1] + columns, scores, shape[0] * shape[1]).reshape(shape).astype(np.int64)
    return pd.DataFrame(sums, pd.Index(np.asarray(customers), name=customer), pd.Index(np.asarray(kinds)))


def _column(table: pd.DataFrame, name: Hashable, role: str, title: str = "log") -> pd.Series:
    """A column that must be there once, with no gaps. `read_table` may have made it the index."""
    if name not in table.columns and name is not None and name in table.index.names:
        table = table.reset_index(name)
    if (count := list(table.columns).count(name)) != 1:
        raise ValueError(
            f"The {title} has {count or 'no'} columns named {name!r}. Its columns are "
            f"{', '.join(map(repr, table.columns[:20]))}. Say which one holds the {role} with {role}=."
        )
    for i in np.flatnonzero(table[name].isna())[:1]:
        raise ValueError(f"Row {i + 1} of the {title} has nothing in column {name!r}. Fill it in, or drop that row.")
    return table[name]


def _categories_of(items: pd.Index, categories: Any, item: Hashable, category: Hashable) -> pd.Series:
    if not isinstance(categories, Mapping | pd.Series | pd.DataFrame):
        raise ValueError("categories must give each item's category: pass a dict, a Series or a table.")
    if not isinstance(categories, pd.DataFrame):
        known = pd.Series(categories)
        categories = pd.DataFrame({item: known.index, category: known.to_numpy()})
    keys, kinds = (
        _column(categories, name, role, "table of categories").to_numpy()
        for name, role in ((item, "item"), (category, "category"))
    )
    known = pd.DataFrame({"item": keys, "category": kinds}).drop_duplicates().set_index("item")["category"]
    for twice in known.index[known.index.duplicated()][:1].tolist():
        raise ValueError(f"The item {twice!r} is given more than one category. Keep one.")
    for missing in items[~items.isin(known.index)][:1].tolist():
        raise ValueError(f"The item {missing!r} is in the log but has no category. Add it to categories.")
    return known.loc[items]


def _spelling(action: Any) -> str:
    return re.sub(r"[\s_-]+(?=\D)|\s+|\.0+$", "", unicodedata.normalize("NFKC", str(action))).casefold()


def _scores(actions: pd.Series) -> Floats:
    known = {_spelling(word): score for score, words in ACTIONS.items() for word in (score, *words)}
    codes, words = pd.factorize(actions)
    scores = np.array([known.get(_spelling(word), np.nan) for word in words])
    for unknown in np.flatnonzero(np.isnan(scores))[:1]:
        raise ValueError(
            f"The action {str(words[unknown])!r} in row {np.argmax(codes == unknown) + 1} of column {actions.name!r} "
            "is not known. Use view, favourite, cart or buy (浏览, 收藏, 加入购物车, 购买), or 1 to 4."
        )
    return scores[codes]
