"""The untidy workbook of the lesson on your own data."""

from __future__ import annotations

from pathlib import Path

from clusterlab.inputs.datasets.bundled import data_path, is_chinese


def messy_spreadsheet(language: str = "en") -> Path:
    """The path of a workbook on 60 simulated tea shops, laid out as an office would: titles, merged cells, a total.

    >>> messy_spreadsheet().name
    'tea_shops.xlsx'
    """
    return data_path("tea_shops_zh.xlsx" if is_chinese(language) else "tea_shops.xlsx")
