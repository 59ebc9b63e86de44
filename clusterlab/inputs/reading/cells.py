"""What one cell holds: text, a number in any of its spellings, a date, or a mark for a missing value."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

HANZI = "\u3400-\u9fff"
INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")
PADDING = re.compile(f"(?<=[{HANZI}]) (?=[{HANZI}])")  # yearbooks space out short names: 辽  宁

# Full-width ASCII and the dashes that stand for minus. NFKC would do the first, but it also turns 10² into 102.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−–‐‑’￥", "----'¥")
GAPS = {
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "#null!", "?", "-", "--", "---", "—", "——"),
    *("缺失", "(空)", "(跳过)"),
}
GAPS_AMONG_NUMBERS = GAPS | {
    *(".", "..", "...", "…", "……", "/", "\\", "\\n", "*", ":", "none", "missing", "n.d.", "无", "空", "暂无", "缺考"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!"),
}

CURRENCY = "[$€£¥]"
UNITS = "%|‰|[$€£¥]|[万亿千]?元|万|亿|岁|人|次|天|分钟?|秒|小时|k?g|[kcm]?m|°C|℃|(?<= )[a-z]{1,5}"
PLAIN = re.compile(r"-?(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]+(\.[0-9]+)?")  # but not 1.250, which may be 1250
NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?)(?:(?P<currency>{CURRENCY}) ?(?P<inner>-?))?"
    rf"(?P<digits>[0-9]+(?:[.,' ][0-9]+)*\.?|[.,][0-9]+)(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?: ?(?P<unit>{UNITS}))?(?(open)\)|(?P<after>-?))"
)
SPELLINGS = {
    ".": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}([,' ])[0-9]{3}(?:\1[0-9]{3})*)(?:\.[0-9]*)?"),
    ",": re.compile(r"(?:[0-9]*|[1-9][0-9]{0,2}([.' ])[0-9]{3}(?:\1[0-9]{3})*)(?:,[0-9]+)?"),
}
BARE = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
ACCOUNTING = re.compile(rf"({CURRENCY}) ?(?:\((.*)\)|-)")  # $(12.50) is a loss, and $- is nothing
DIGITS = re.compile(r"-?[0-9]+[.,]?[0-9]*")
DAMAGED = re.compile(r"[-+<>~≈]? ?[.,]?[0-9][0-9.,' ]*[*²³Oo]?[0-9.,]*")
CODE = re.compile(r"0[0-9]+|[0-9]{16,}|[0-9]{17}[Xx]")  # digits that a float would change: 007, a card number
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|\d{4}年\d\d?月(?:\d\d?日)?"
    rf"|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(?::\d\d)?)(?:[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
TOTAL = re.compile(
    r"(?:(?:.* )?(?:sub-?)?totals?|total (?:for|of) .*|sum|summe|gesamt|average|mean|all|overall|world"
    r"|.{0,6}[合总小共]计|总和|汇总|世界|全球|全[国省市]|.{0,4}平均[值数]?|均值)(?: ?[(（].*[)）])?[:：]?",
    re.IGNORECASE,
)
REMARK = re.compile(
    r"(?:notes?|sources?|备?注释?\d?|说明|单位|[制填]表人?|(?:数据|资料)?来源) ?[:：]|# |```", re.IGNORECASE
)


def tidy(cell: Any) -> str:
    """A cell as text, with plain single spaces, composed accents and nothing invisible.

    >>> tidy(" 辽  宁 "), tidy("New\\u00a0York"), tidy(2019.0)
    ('辽宁', 'New York', '2019')
    """
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else str(cell).removesuffix(".0")
    if " " not in cell and cell.isascii() and cell.isprintable():
        return cell
    text = " ".join((cell if cell.isprintable() else INVISIBLE.sub("", cell)).split())
    return text if text.isascii() else PADDING.sub("", unicodedata.normalize("NFC", text))


def is_tidy(cells: Sequence[Any]) -> bool:
    """Whether `tidy` would change none of the cells. Looking at them all as one text is many times quicker."""
    try:
        text = "|".join(cells)
    except TypeError:
        return False
    letters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    gaps = np.concatenate([[True], (letters == ord(" ")) | (letters == ord("|")), [True]])
    if ((letters == ord(" ")) & (gaps[:-2] | gaps[2:])).any() or (letters < ord(" ")).any():
        return False
    if text.isascii():
        return "\x7f" not in text
    return text.isprintable() and unicodedata.is_normalized("NFC", text) and not (" " in text and PADDING.search(text))


def all_tidy(cells: Sequence[Any]) -> list[str]:
    """`tidy` for a whole column, which is quick when there is nothing to do."""
    return list(cells) if len(cells) > 40 and is_tidy(cells) else [tidy(cell) for cell in cells]


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point and if it is a comma (None where it cannot be), and its unit."""

    point: float | None
    comma: float | None
    unit: str = ""


def as_number(cell: Any) -> Number | None:
    """Both readings of a tidy cell, or None if it is no number.

    >>> as_number("1,250"), as_number("−7,9%"), as_number("10²")
    (Number(point=1250.0, comma=1.25, unit=''), Number(point=None, comma=-7.9, unit='%'), None)
    """
    if not isinstance(cell, str):
        return Number(cell, cell) if abs(cell) < float("inf") else None
    if plain := PLAIN.fullmatch(cell):
        return Number(value := float(cell), None if plain[1] else value)
    cell = cell if cell.isascii() else cell.translate(NARROW)
    if money := ACCOUNTING.fullmatch(cell):
        cell = f"-{money[1]}{money[2]}" if money[2] else f"{money[1]}0"
    if not (match := NUMBER.fullmatch(cell)):
        return None
    bracket, sign, currency, inner, digits, power, unit, after = match.groups("")
    minus = "-" if bracket or "-" in (sign, inner, after) else ""
    point, comma = (
        float(minus + digits.translate(BARE[mark]) + power) if spelling.fullmatch(digits) else None
        for mark, spelling in SPELLINGS.items()
    )
    return None if point is None and comma is None else Number(point, comma, currency + unit)


def proven_marks(numbers: Iterable[Number | None]) -> set[str]:
    """The decimal marks that some of these numbers cannot do without."""
    return {"." if n.comma is None else "," for n in numbers if n and (n.point is None or n.comma is None)}


def is_gap(text: str, among_numbers: bool = True) -> bool:
    """Whether a tidy cell marks a missing value. Some marks, such as "none", do so only among numbers."""
    return text.translate(NARROW).lower() in (GAPS_AMONG_NUMBERS if among_numbers else GAPS)


def looks_numeric(text: str) -> bool:
    """Whether a tidy cell was meant as a number, even a mistyped one."""
    return bool(DIGITS.fullmatch(text) or as_number(text) or (DAMAGED.fullmatch(text) and not DATE.fullmatch(text)))


def kind_of(text: str) -> str:
    """One letter for a tidy cell: n for a number, w for words, g for a missing-value mark, and a space if empty."""
    if DIGITS.fullmatch(text):
        return "n"
    return " " if not text else "n" if looks_numeric(text) else "g" if is_gap(text) else "w"


def brief(text: str, limit: int = 32) -> str:
    """A cell or a row, quoted and cut short for a message."""
    return f"'{text if len(text) <= limit else text[: limit - 1] + '…'}'"
