"""What is not an observation or a variable: totals, names, IDs and dates."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.observations import is_quantity
from clusterlab.inputs.reading.cells import TOTAL, tidy
from clusterlab.inputs.reading.columns import is_dated
from clusterlab.inputs.reading.options import Options

ID = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|code)|(?:user|cust|customer|case|student|item|row)id|zip|post ?code|phone|unnamed: 0)"
    r"|.*[a-z]I[Dd]|.*(?:[序编学工卡账帐证]号|证号码|代码|编码|邮编|电话|手机号)|.*[\u3400-\u9fff](?i:id)"
)
COUNTER = re.compile(
    r"(?:.*[ _])?n[or]\.?|[#№]|index|case|obs|row|rank|number|subject|year|年份?|年度|排名|样[品本]号?", re.I
)
NAME = re.compile(r"(?:.*[ _])?name|.*(?:姓名|名称|名字)", re.I)
ALWAYS_TOTAL = re.compile(r"[合总小共]计|全国|subtotal|grand total", re.I)
WHEN = re.compile(r"(?<![a-z])(?:date|joined|born|birthday|created)(?![a-z])|日期", re.I)
SERIAL_DATES = (7_000, 60_000)  # a spreadsheet's day numbers, from 1919 to 2064
TOTAL_HINTS = ("total", "计")
EDGE = 3  # rows at either end of a table, where a total is expected


def labelled_totals(cells: pd.DataFrame, options: Options) -> dict[int, str]:
    """The rows whose label is a word such as Total or 合计. In a column of categories, "Average" is only a category."""
    found: dict[int, str] = {}
    n = len(cells)
    for j in [j for j in range(min(3, cells.shape[1])) if cells.dtypes.iloc[j].kind == "O"][::-1]:
        column = cells.iloc[:, j].to_numpy(object).tolist()
        places: Any = range(n)
        if n > 1000 and pd.api.types.infer_dtype(cells.iloc[:, j], skipna=False) == "string":
            text = "".join(column).lower()
            places = places if any(hint in text for hint in TOTAL_HINTS) else [*range(EDGE), *range(n - EDGE, n)]
        for i in places:
            if type(column[i]) is str and TOTAL.fullmatch(label := tidy(column[i])) and label not in options.keep:
                leading = not any(type(cell) is str and tidy(cell).isalpha() for cell in cells.iloc[i, :j])
                at_edge = (i == 0 or i >= n - EDGE) and column.count(column[i]) == 1
                plain = "total" in label.lower() or len(set(column)) > 0.75 * n
                if ALWAYS_TOTAL.search(label) or (leading and (at_edge and plain or label.lower().endswith(" total"))):
                    found[cells.index[i]] = label
    return dict(sorted(found.items())) if len(found) < n else {}


def summing_row(table: pd.DataFrame, names: pd.Series, options: Options) -> dict[int, str]:
    """A first or last row that adds up the others under some other label, such as the country's name, or none."""
    numbers = table.loc[:, [is_quantity(dtype) for dtype in table.dtypes]]
    for i in (0, -1) if len(table) > 3 and numbers.shape[1] else ():
        label, row = tidy(names.iloc[i]), numbers.iloc[i].to_numpy(float)
        if label in options.keep or (label and numbers.shape[1] < 3):
            continue
        sums = [np.nansum(column.to_numpy(float)) - own for (_, column), own in zip(numbers.items(), row, strict=True)]
        if np.allclose(row, sums, rtol=2e-3, atol=0) and (numbers.drop(table.index[i]).max() < row).all():
            return {table.index[i]: label}
    return {}


def is_total_column(title: str, table: pd.DataFrame) -> bool:
    """Whether a column is called a total, and is the sum of the columns just before it or just after it."""
    if not (TOTAL.fullmatch(title) or re.match("total|总", title, re.I)):
        return False
    numbers = table.loc[:, [is_quantity(dtype) for dtype in table.dtypes]].iloc[:1000]
    x, j = numbers.to_numpy(float), numbers.columns.get_loc(title)
    x = x[~np.isnan(x[:, j])]
    for parts in (x[:, :j][:, ::-1], x[:, j + 1 :]):
        sums = np.cumsum(parts, axis=1)[:, 1:]
        close = np.isclose(sums, x[:, [j]], rtol=2e-3)
        if ((close | np.isnan(sums)).all(axis=0) & (2 * close.sum(axis=0) > len(x))).any():
            return True
    return False


def role_of(title: str, column: pd.Series, place: int, untitled: bool, table: pd.DataFrame) -> str:
    """`names`, `ID`, `dates`, `total`, `empty`, `codes`, or else `amounts` or `categories`, which are variables."""
    if is_quantity(column.dtype):
        values = column.to_numpy(float)
        if np.isnan(values).all():
            return "empty"
        if WHEN.search(title) and SERIAL_DATES[0] < np.nanmin(values) and np.nanmax(values) < SERIAL_DATES[1]:
            return "dates"
        counting = COUNTER.fullmatch(title) or (place == 0 and untitled)
        if (
            (ID.fullmatch(title) or counting or place == 0)
            and table.shape[1] > 1
            and not (np.trunc(values) < values).any()
        ):
            steps = np.diff(values)
            if ID.fullmatch(title):
                return "ID" if column.nunique() > 0.75 * column.count() else "codes"
            if counting and place < 2 and ((steps > 0).all() or (steps == -1).all()):
                return "ID"
            if place == 0 and len(values) >= 10 and values[0] in (0, 1) and (steps == 1).all():
                return "ID"
        return "total" if is_total_column(title, table) else "amounts"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "categories"
    if is_dated(column):
        return "dates"
    cells = column.to_numpy()[:: 1 + len(column) // 5000].tolist()
    filled = list(filter(None, cells))
    if not filled:
        return "categories" if column.any() else "empty"
    share = len(set(filled)) / len(filled)
    if share > (0.5 if NAME.fullmatch(title) else 0.75 if place < 2 else 0.9):
        return "ID" if ID.fullmatch(title) else "names" if 2 * len(filled) > len(cells) else "remarks"
    return "categories"
