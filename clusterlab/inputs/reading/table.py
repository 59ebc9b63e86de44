"""Reading a table of observations from a file as it is."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from clusterlab.core.observations import is_quantity
from clusterlab.core.render import plain
from clusterlab.core.working import Sentence
from clusterlab.inputs.reading import roles
from clusterlab.inputs.reading.body import read_body
from clusterlab.inputs.reading.cells import all_tidy, proven_marks, tidy
from clusterlab.inputs.reading.columns import Column, as_categories, as_text, is_wordy, without_sentinels
from clusterlab.inputs.reading.layout import find_layout
from clusterlab.inputs.reading.options import Options
from clusterlab.inputs.reading.sheets import kind_of_file, open_sheet
from clusterlab.inputs.reading.spss import read_spss
from clusterlab.inputs.reading.totals import computed_rows, labelled_totals

SET_ASIDE = {
    "names": "more names",
    "ID": "an ID",
    "dates": "dates",
    "total": "the sum of other columns",
    "empty": "empty",
    "remarks": "remarks",
    "survey": "the survey's own records",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, the `original` with every column, the place in the file of each of its `rows`, and the `notes`."""

    file: Path | None
    table: pd.DataFrame
    original: pd.DataFrame
    rows: pd.Index
    notes: list[Sentence]


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | Sequence[int] | None = None,
    rows: tuple[int, int] | None = None,
    names: str | Literal[False] | None = None,
    categorical: str | Sequence[str] = (),
    numeric: str | Sequence[str] = (),
    missing: Any = (),
    keep: str | Sequence[str] = (),
    quiet: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, typed text, xlsx, xls or SPSS file as a DataFrame, with the rows' names as its index.

    Titles, footnotes, totals and ID columns are left out, and a line or two says so. Amounts are floats, text is
    categories, and a missing value is NaN. Each option overrides one decision. Rows count from 1, as in a spreadsheet.

    Parameters
    ----------
    sheet
        A sheet's name or number. By default, the first that holds a table.
    sep, decimal
        The separator (a character, "tab" or "space") and the decimal mark ("." or ",").
    header
        The row or rows of column names; 0 if there is none.
    rows
        The first and the last row of data.
    names
        The column that names the rows; False for none.
    categorical, numeric
        Columns to read as categories, such as jobs coded 1 to 4, or as amounts.
    missing
        Further marks of a missing value, such as -999 or "refused".
    keep
        Columns, rows (by their label) or marks such as "NA" that would be set aside, but are data.
    quiet
        Do not print what was skipped. It is also in the result's `attrs["notes"]`.

    Examples
    --------
    >>> import clusterlab as cl
    >>> read_table(cl.datasets.messy_spreadsheet(), quiet=True).shape
    (60, 6)
    """
    reading = load_table(path, Options(sheet, sep, decimal, header, rows, names, categorical, numeric, missing, keep))
    reading.table.attrs["notes"] = tell(reading.notes, quiet)
    return reading.table


def tell(notes: list[Sentence], quiet: bool) -> list[str]:
    """The notes as text, printed unless `quiet`."""
    lines = [plain(note) for note in notes]
    if lines and not quiet:
        print("\n".join(lines))
    return lines


def load_table(path: str | os.PathLike[str], options: Options) -> Reading:
    """Read a file, keeping all that a report and a file of labels need."""
    file, kind = kind_of_file(path)
    if kind == "SPSS":
        cells, marks, sep = read_spss(file, options), set[str](), ""
        titles = list(cells.columns)
    else:
        sheet = open_sheet(file, kind, options)
        layout = find_layout(sheet, options)
        (cells, marks), titles, sep = read_body(sheet, layout, options), layout.titles, sheet.sep
    cells, untitled = _with_titles(cells, titles, options)
    totals = labelled_totals(cells, options)
    typed = _typed(cells.drop(list(totals)) if totals else cells, marks, sep, options)
    parts = {
        title: roles.role_of(title, typed[title], place, title in untitled, typed) for place, title in enumerate(typed)
    }
    names = _name_column(parts, options)
    if names is not None:
        _refuse_folded(typed, names, options)
    amounts = typed[[title for title in typed if parts[title] == "amounts" and title != names]]
    totals |= computed_rows(amounts, None if names is None else typed[names], options)
    original, typed = typed, typed.drop(list(totals), errors="ignore") if totals else typed
    if totals:
        found = [f"{label!r} (row {row})" if label else f"row {row}" for row, label in sorted(totals.items())]
        options.note("Totals set aside: {rows}; keep= overrides.", rows=found)
    panel = roles.year_of_panel(typed, parts) if options.names is None and "names" not in parts.values() else None
    if panel and not {*panel} & {*options.keep, *options.numeric, *options.categorical}:
        (place, year), names = panel, " ".join(panel)
        template = "Named the rows by {a} and {b} (keep= overrides). To cluster each {a} once, use one year's rows."
        options.note(template, a=repr(place), b=repr(year))
        both = as_text(typed[place].astype(object)) + " " + as_text(typed[year])
        typed = typed.drop(columns=[place, year]).assign(**{names: both})
    table = _variables(typed, parts, names, options)
    if names is not None:
        table.index = _index(typed[names], None if names in untitled else names, options)
    return Reading(file, table, original, typed.index, options.notes)


def _with_titles(cells: pd.DataFrame, titles: list[str], options: Options) -> tuple[pd.DataFrame, set[str]]:
    """Give each column a name of its own, and drop those with neither a name nor a value. Also gives the names
    that stand for a blank in the header."""
    given = dict(zip(cells.columns, titles + [""] * cells.shape[1], strict=False))
    used = [j for j in cells if given[j] or cells[j].dtype.kind in "if" or any(all_tidy(cells[j].tolist()))]
    unique: list[str] = []
    taken, untitled = set(), set()
    for place, j in enumerate(used, start=1):
        title = stem = given[j] or f"v{place}"
        copies = 1
        while title in taken:
            title = f"{stem} ({(copies := copies + 1)})"
        if copies > 1:
            options.note("A second column is called {old}, so it is now {new}.", old=repr(stem), new=repr(title))
        unique.append(title)
        taken.add(title)
        untitled |= {title} if any(titles) and not given[j] else set()
    for title in [*options.categorical, *options.numeric, *([options.names] if options.names else [])]:
        require_column(title, unique)
    return (cells if len(used) == cells.shape[1] else cells[used]).set_axis(unique, axis=1), untitled


def require_column(title: str, titles: Sequence[str]) -> None:
    """Refuse the name of a column that the table lacks, suggesting the nearest."""
    if title not in titles:
        offered = get_close_matches(title, titles, 1) or titles[:20]
        raise ValueError(f"There is no column {title!r}. Choose from: {', '.join(map(repr, offered))}.")


def _typed(cells: pd.DataFrame, marks: set[str], sep: str, options: Options) -> pd.DataFrame:
    """Each column as floats or as tidy text."""
    columns: dict[str, Any] = {}
    numeric = {}
    for title, column in cells.items():
        columns[title] = column
        if column.dtype != object:
            continue
        labels = title in options.categorical or title == options.names or roles.ID.fullmatch(title)
        if title in options.numeric or not is_wordy(column):
            read = Column.of(title, column)
            worded = read.words(options) or any(number and number.unit for number in read.numbers)
            if title in options.numeric or (read.is_numeric(options) and not (labels and worded)):
                numeric[title] = read
                continue
            if not labels and any(read.numbers):
                options.note("Read {column} as text, though it has numbers (numeric= overrides).", column=repr(title))
        columns[title] = as_text(column)
    marks = marks.union(*(proven_marks(column.numbers) for column in numeric.values()))
    for title, read in numeric.items():
        columns[title] = pd.Series(read.amounts(marks, sep, options), index=cells.index)
    if "," in marks and not options.decimal:
        options.note("Read commas as decimal marks.")
    return pd.DataFrame(columns, copy=False)


def _name_column(parts: dict[str, str], options: Options) -> str | None:
    """The first column of names or, failing that, of IDs or of dates."""
    if options.names is not None:
        return options.names or None
    free = [title for title in parts if title not in [*options.categorical, *options.numeric, *options.keep]]
    named = [title for title in free if parts[title] == "names"]
    ranked = [*filter(roles.NAME.fullmatch, named), *named, *(title for title in free if parts[title] == "ID")]
    return next(iter(ranked + [title for title in free[:1] if parts[title] == "dates"]), None)


def _refuse_folded(table: pd.DataFrame, names: str, options: Options) -> None:
    """A long table is often printed in two halves, side by side. Read as it stands, each row would be two things."""
    twins = [f"{title} (2)" for title in table if f"{title} (2)" in table]
    if options.names is None and len(twins) > 1 and f"{names} (2)" in twins:
        first, second = table[names], table[f"{names} (2)"]
        if not first.isin(second).any():
            raise ValueError(
                f"The header comes twice, so the table seems to go on to the right with {tidy(second.iloc[0])!r}. Move "
                f"that half under the first; or give names={names!r} if each row is really one thing."
            )


def _variables(typed: pd.DataFrame, parts: dict[str, str], names: str | None, options: Options) -> pd.DataFrame:
    """The columns that can be clustered, as floats and categories."""
    variables: dict[str, Any] = {}
    aside = []
    for title, column in typed.items():
        wanted = title in [*options.categorical, *options.numeric, *options.keep]
        if title == names:
            continue
        if parts[title] in SET_ASIDE and not wanted and not (options.names is False and parts[title] == "names"):
            aside.append(f"{title!r} ({SET_ASIDE[parts[title]]})")
        elif is_quantity(column.dtype) and title not in options.categorical and (wanted or parts[title] != "codes"):
            variables[title] = without_sentinels(title, column.to_numpy(float), options)
        else:
            variables[title] = as_categories(title, column, options)
            if parts[title] == "codes" and not wanted:
                options.note("Read the codes in {column} as categories (numeric= overrides).", column=repr(title))
    if aside:
        options.note("Columns set aside: {columns}; keep= overrides.", columns=aside)
    if not variables:
        raise ValueError(
            "The file has no column of numbers or of categories, so it is not a table that can be clustered. If its "
            "cells were split wrongly, give sep=; to use a column all the same, name it in keep=."
        )
    table, counts = pd.DataFrame(variables), {title: np.count_nonzero(pd.isna(x)) for title, x in variables.items()}
    if gaps := [f"{count:,} in {title!r}" for title, count in counts.items() if count]:
        options.note("Missing values: {counts}.", counts=gaps)
    return table


def _index(column: pd.Series, title: str | None, options: Options) -> pd.Index:
    """The rows' names. One that has none is named by its row in the file."""
    if is_quantity(column.dtype):
        options.note("Named the rows by {column} (names=False for none).", column=repr(column.name))
    if is_quantity(column.dtype) and not np.sum(column.to_numpy(float) % 1):
        index = pd.Index(column.to_numpy(np.int64), name=title)
    else:
        names = (column if column.dtype == object else as_text(column)).to_numpy(object)
        if not all(names.tolist()):
            names = np.array([name or f"row {row}" for name, row in zip(names, column.index, strict=True)], object)
        index = pd.Index(names, name=title)
    if not index.is_unique:
        twice = [repr(name) for name in index[index.duplicated()].unique()[:20].tolist()]
        options.note("More than one row is named {names}.", names=twice)
    return index
