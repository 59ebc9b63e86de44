"""The rows under the header, without the blank rows, headings and footnotes among them."""

from __future__ import annotations

import io
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.inputs.reading.cells import CODE, REMARK, all_tidy, as_number, brief, is_gap, kind_of, proven_marks
from clusterlab.inputs.reading.layout import Layout
from clusterlab.inputs.reading.options import Options
from clusterlab.inputs.reading.separators import TYPED, split
from clusterlab.inputs.reading.sheets import SAMPLE, Sheet


def read_body(sheet: Sheet, layout: Layout, options: Options) -> tuple[pd.DataFrame, set[str]]:
    """The cells, indexed by their rows in the file from 1, and the decimal marks of any that are already numbers."""
    if plain := _plain_body(sheet, layout, options):
        return plain
    rows = dict(enumerate(sheet.rows(options.rows[1] if options.rows else None)[layout.start :], layout.start + 1))
    rows = _data_rows(rows, sheet, layout, options)
    if not rows:
        raise ValueError("The file has a header but no rows of data under it, so it is not a table to cluster.")
    width = _even_width(rows, sheet, layout)
    cells = [row if len(row) == width else (row + [""] * width)[:width] for row in rows.values()]
    return pd.DataFrame(cells, index=list(rows), dtype=object), set()


def _data_rows(rows: dict[int, list[Any]], sheet: Sheet, layout: Layout, options: Options) -> dict[int, list[Any]]:
    headers = [sheet.sample[i] for i in layout.header if i < len(sheet.sample)]
    width = max(len(layout.numeric), sum(map(bool, layout.titles)))
    probe, kept, skipped = layout.numeric[-1] if layout.numeric else 0, {}, {}
    at_end = True
    for number, row in reversed(rows.items()):
        cell = row[probe] if probe < len(row) else ""
        if not at_end and (type(cell) is float or ("." in cell and cell[-1].isdigit() if type(cell) is str else True)):
            kept[number] = row
            continue
        cells = all_tidy(row)
        if not (filled := [cell for cell in cells if cell]):
            continue
        if not options.rows and filled[0] not in options.keep:
            kinds = [kind_of(cells[j]) for j in layout.numeric if j < len(cells)]
            words = "n" not in kinds and "g" not in kinds and kind_of(filled[0]) == "w"
            if sheet.sep in TYPED and len(filled) > 1:  # a sentence falls into many cells
                prose = 2 * [*map(kind_of, filled)].count("w") > len(filled) and len(row) != width
                aside = at_end and bool(layout.numeric) and (words or prose and "w" in kinds)
            elif len(filled) == 1:
                aside = words and (width > 2 or (at_end and (len(row) < width or width == 1 or " " in filled[0])))
            else:
                aside = words and at_end and (len(row) < width and bool(layout.numeric) or 2 * len(filled) < width)
            remark = REMARK.match(filled[0]) and (at_end or words)
            if aside or remark or cells in headers or (width > 1 and all(map(is_gap, filled))):
                skipped[number] = " ".join(filled)
                continue
        kept[number], at_end = row, False
    if skipped:
        options.note(
            "Rows skipped as notes or headings: {rows} ({text}); rows= overrides.",
            rows=sorted(skipped),
            text=brief(skipped[min(skipped)]),
        )
    return dict(reversed(kept.items()))


def _even_width(rows: dict[int, list[Any]], sheet: Sheet, layout: Layout) -> int:
    """The table's width. A row of text with another is refused: its values may be under the wrong headings."""
    lengths = Counter(map(len, rows.values()))
    if sheet.cells is not None:
        return max(lengths)
    named = max((j + 1 for j, title in enumerate(layout.titles) if title), default=0)
    least, most = (named, len(layout.titles)) if named else (lengths.most_common(1)[0][0],) * 2
    if all(least <= length <= most for length in lengths):
        return most
    for number, row in rows.items():
        if len(row) < least or any(all_tidy(row[most:])):
            raise ValueError(
                f"Row {number}, {brief(' '.join(all_tidy(row)))}, has {len(row)} cells where "
                f"{'the header has' if named else 'most rows have'} {least}. Give every row the same: mark a missing "
                "value NA, and put quotes round text that holds the separator. If the separator was mistaken, give "
                "sep=; for a triangle of distances, use read_distances."
            )
    return most


def _plain_body(sheet: Sheet, layout: Layout, options: Options) -> tuple[pd.DataFrame, set[str]] | None:
    """A long, regular text through pandas' parser. None if anything in it needs a closer look."""
    text, sep, sample = sheet.text, sheet.sep, [row for row in sheet.sample[layout.start :] if row]
    if len(sep) != 1 or not sep.isascii() or options.rows or "\0" in text or len(text) < 100 * SAMPLE:
        return None
    width = len(sample[0]) if len(set(map(len, sample))) == 1 else 0
    numeric = [j for j in layout.numeric if j < width and not any(CODE.fullmatch(row[j]) for row in sample)]
    marks = proven_marks(as_number(row[j]) for row in sample[:30] for j in numeric)
    doubtful = len(marks) > 1 or (not marks and sep == ";" and "." in text)
    start, end = _ends_of_body(text, sep, layout.start, width)
    if not numeric or doubtful or len(layout.titles) not in (0, width) or '"' in text[end:] or start >= end:
        return None
    if any(line.count('"') % 2 for line in text[:start].split("\n")):
        return None
    try:
        body = pd.read_csv(
            io.BytesIO((text := text[start:end]).encode()),
            sep=sep,
            decimal=options.decimal or min(marks, default="."),
            header=None,
            dtype={j: float if j in numeric else object for j in range(width)},
            keep_default_na=False,
            na_values=dict.fromkeys(numeric, ["", "NA", "NaN", "nan"]),
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError:
        return None
    if body.shape[1] != width or not _is_regular(body, numeric, text, sep):
        return None
    body.index += layout.start + 1
    tail, notes = dict(enumerate(split(sheet.text[end + 1 :], sep), body.index[-1] + 1)), Options(keep=options.keep)
    if _data_rows(tail, sheet, layout, notes):
        return None
    options.notes += notes.notes
    return body, marks


def _ends_of_body(text: str, sep: str, header_lines: int, width: int) -> tuple[int, int]:
    """Where in a text the rows under the header begin, and where the last full one ends."""
    start, end = 0, len(text)
    for _ in range(header_lines):
        start = text.find("\n", start) + 1
    for _ in range(SAMPLE):
        line = text[(previous := text.rfind("\n", start, end)) + 1 : end]
        full = line.count(sep) >= width - 1 and line.split(sep, width > 1)[-1].strip(sep)
        if previous < 0 or (full and not REMARK.match(line)):
            break
        end = previous
    return start, end


def _is_regular(body: pd.DataFrame, numeric: list[int], text: str, sep: str) -> bool:
    """Whether each line was one full row with some number in it. Pandas pads a short row and says nothing."""
    blank = np.ones(len(body), dtype=bool)
    for values in (body[j].to_numpy() for j in numeric):
        blank &= np.isnan(values)
        if np.fmax.reduce(values) >= 1e15 or np.fmin.reduce(values) <= -1e15:
            return False
    words = "".join("".join(body[j].tolist()) for j in body if j not in numeric) if '"' in text else ""
    last = body.iloc[:, -1].to_numpy()
    full = not np.isnan(last).any() if last.dtype == float else all(last.tolist())
    even = full or text.count(sep) - words.count(sep) == len(body) * (body.shape[1] - 1)
    return even and not blank.any() and "\n" not in words
