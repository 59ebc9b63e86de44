"""Turning each column of cells into numbers or text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.observations import Floats
from clusterlab.inputs.reading.cells import (
    CODE,
    DATE,
    NARROW,
    Number,
    all_tidy,
    as_number,
    brief,
    is_gap,
    is_tidy,
    looks_numeric,
    proven_marks,
    tidy,
)
from clusterlab.inputs.reading.options import Options

SENTINELS = {-99999, -9999, -999, -99, 99, 999, 9999, 99999, 999999}
CURRENCIES = {"", "$", "€", "£", "¥", "元"}
OPEN_ENDED = re.compile(r"\d+ ?(?:\+|or (?:more|less|fewer)|.?[及或]?以[上下])|\d+ ?[-~] ?\d+.?")  # 3+, 3-5
PROBED = 500  # a column with no number among this many cells, spread through it, is text


@dataclass
class Column:
    """A column's distinct cells, each read once. `codes` says which of them each row holds."""

    title: str
    rows: pd.Index
    codes: Any
    cells: list[Any]  # tidy text, or a workbook's own numbers
    numbers: list[Number | None]

    @classmethod
    def of(cls, title: str, column: pd.Series) -> Column:
        codes, distinct = pd.factorize(column.to_numpy(object), use_na_sentinel=False)
        cells = [tidy(cell) if isinstance(cell, str) or cell != cell else cell for cell in distinct]
        return cls(title, column.index, codes, cells, [as_number(cell) for cell in cells])

    def where(self, k: int) -> str:
        """Words for the first cell that holds the k-th distinct value."""
        row = self.rows[np.argmax(self.codes == k)]
        return f"{brief(tidy(self.cells[k]))} in row {row}, column {self.title!r}"

    def remedy(self, k: int) -> str:
        return (
            f"Correct it; or give missing={tidy(self.cells[k])!r} if it marks a missing value, "
            f"categorical={self.title!r} if the column holds categories, names= if it holds names, or header= and "
            "rows= if its row is not data."
        )

    def words(self, options: Options) -> list[int]:
        """The distinct cells that are neither numbers nor marks of a missing value."""
        unread = (k for k, number in enumerate(self.numbers) if number is None)
        return [k for k in unread if not is_gap(text := tidy(self.cells[k])) and text not in options.missing]

    def is_numeric(self, options: Options) -> bool:
        """Whether it was meant to hold amounts. One mistyped cell does not make it text."""
        words, counts = self.words(options), np.bincount(self.codes)
        meant = [k for k, number in enumerate(self.numbers) if number]
        codes = [k for k in meant if isinstance(self.cells[k], str) and CODE.fullmatch(self.cells[k])]
        if any(len(self.cells[k]) > 2 for k in codes):
            return False
        if len(self.cells) <= 12 and any(counts[k] > 1 and OPEN_ENDED.fullmatch(tidy(self.cells[k])) for k in words):
            return False  # the choices of a questionnaire
        damaged = {k for k in words if looks_numeric(tidy(self.cells[k]))}
        meant, words = [*meant, *damaged], [k for k in words if k not in damaged]
        return len(meant) > len(words) or counts[meant].sum() >= counts[words].sum()

    def amounts(self, marks: set[str], sep: str, options: Options) -> Floats:
        """Its numbers, with NaN for the missing. `marks` are the decimal marks that the whole file proves."""
        for k in self.words(options)[:1]:
            raise ValueError(f"The value {self.where(k)} is not a number. {self.remedy(k)}")
        self._one_unit(options)
        comma = self._decimal_mark(marks, sep, options) == ","
        values = np.array([number[comma] if number else np.nan for number in self.numbers], dtype=object)
        for k in (k for k, value in enumerate(values) if value is None or abs(value) == np.inf):
            raise ValueError(
                f"The value {self.where(k)} is not a number as the others are written, with a decimal "
                f"{'comma' if comma else 'point'}. Correct it, or give decimal={'.' if comma else ','!r}."
            )
        return values.astype(float)[self.codes]

    def _one_unit(self, options: Options) -> None:
        units = {number.unit: k for k, number in reversed(list(enumerate(self.numbers))) if number}
        if len(units.keys() - {""}) > 1 or (len(units) > 1 and not units.keys() <= CURRENCIES):
            first, second = sorted(units.values())[:2]
            raise ValueError(f"The values {self.where(first)} and {self.where(second)} differ in unit. Use one unit.")
        for unit in units.keys() - {""}:
            options.note("Read {column} as numbers of {unit}.", column=repr(self.title), unit=unit)

    def _decimal_mark(self, marks: set[str], sep: str, options: Options) -> str:
        if options.decimal:
            return options.decimal
        if own := proven_marks(self.numbers):
            votes = [number.point is None for number in self.numbers if number and None in number[:2]]
            return own.pop() if len(own) == 1 else "," if 2 * sum(votes) > len(votes) else "."
        for k, number in enumerate(self.numbers):
            if number and number.point != number.comma and len(marks) != 1:
                usual = "," not in self.cells[k].translate(NARROW) and sep != ";"
                if marks or not (sep == "," or usual):
                    raise ValueError(
                        f"The value {self.where(k)} is {number.point:g} if the decimal mark is a point, and "
                        f"{number.comma:g} if it is a comma. Give decimal='.' or decimal=','."
                    )
        return min(marks, default=".")


def is_wordy(column: pd.Series) -> bool:
    """Whether a column is plainly text, so that its cells need not be read one by one."""
    cells = set(all_tidy(column.to_numpy()[:: 1 + len(column) // PROBED].tolist()))
    return not any(map(looks_numeric, cells)) and not all(map(is_gap, cells))


def is_dated(column: pd.Series) -> bool:
    """Whether a column of text holds dates or times."""
    cells = [cell for cell in all_tidy(column.iloc[:100].tolist()) if not is_gap(cell)]
    return bool(cells) and sum(bool(DATE.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)


def as_text(column: pd.Series) -> pd.Series:
    """A column as tidy text."""
    cells = column.to_numpy(object).tolist()
    return column if is_tidy(cells) else pd.Series(list(map(tidy, cells)), index=column.index, dtype=object)


def as_categories(title: str, column: pd.Series, options: Options) -> pd.Categorical:
    """A column as categories, with the marks of missing values made missing and one spelling for each."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, labels = column.cat.codes.to_numpy(), list(column.cat.categories)
    else:
        codes, distinct = pd.factorize(column.to_numpy(), sort=column.dtype.kind in "if")
        labels = all_tidy(distinct.tolist())
    gaps = {c for c in labels if (is_gap(c, among_numbers=False) or c in options.missing) and c not in options.keep}
    if marks := [repr(gap) for gap in sorted(gaps) if gap and gap not in options.missing]:
        options.note("Took {marks} in {column} as missing (keep= overrides).", marks=marks, column=repr(title))
    keys = [c if c in options.keep else c.translate(NARROW).casefold().rstrip(".。") for c in labels]
    usual: dict[str, str] = {}
    for k in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(labels)), kind="stable"):
        usual.setdefault(keys[k], labels[k])
    spelled = [None if c in gaps else usual[key] for c, key in zip(labels, keys, strict=True)]
    if changes := [f"{old!r} as {new!r}" for old, new in zip(labels, spelled, strict=True) if new not in (None, old)]:
        options.note("In {column}, read {changes} (keep= overrides).", column=repr(title), changes=changes)
    merged, categories = pd.factorize(np.array(spelled, dtype=object))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], list(categories))


def without_sentinels(title: str, values: Floats, options: Options) -> Floats:
    """Make the caller's codes for a missing value NaN, and point out a value such as 999 that may be another."""
    if codes := [float(mark) for mark in options.missing if re.fullmatch(r"-?\d+(\.\d+)?", mark)]:
        values = np.where(np.isin(values, codes), np.nan, values)
    for extreme in SENTINELS & {np.fmin.reduce(values), np.fmax.reduce(values)}:
        rest = values[(values != extreme) & ~np.isnan(values)]
        if len(rest) > 2 and np.abs(rest - extreme).min() > 2 * np.ptp(rest):
            template = "{column} holds {code}, far from its other values. If that means missing, give missing={code}."
            options.note(template, column=repr(title), code=str(int(extreme)))
    return values
