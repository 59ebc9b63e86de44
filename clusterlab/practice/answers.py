"""Reading a learner's answer, in whatever form it comes, as numbers or as groups."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from clusterlab.core.observations import Floats

Groups = frozenset[frozenset[int]]
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?(?:/\d+)?", re.IGNORECASE)


class Unreadable(Exception):
    """The answer is not in a form that can be compared. The message says which form is wanted."""


def is_blank(answer: Any) -> bool:
    """Whether the answer, or a part of it, is still the `...` that the exercise began with."""
    if isinstance(answer, Mapping):
        return any(map(is_blank, answer.values()))
    if isinstance(answer, list | tuple):
        return any(part is ... or (isinstance(part, list | tuple) and is_blank(part)) for part in answer)
    return answer is ... or answer is None or (isinstance(answer, str) and not answer.strip())


def as_numbers(answer: Any) -> Any:
    """Text such as "1.5, 3/4; 2" as a list of numbers, or as a list of rows if it has several. Other input is kept."""
    if not isinstance(answer, str):
        return answer
    text = answer.replace("−", "-").replace("，", ",").replace("；", ";")
    if re.sub(r"[\s,;()\[\]{}]", "", NUMBER.sub("", text)):
        raise Unreadable("Type numbers only, with commas or spaces between them.")
    rows = [[float(Fraction(x)) for x in NUMBER.findall(row)] for row in re.split(r"[;\n\])]", text)]
    rows = [row for row in rows if row]
    return rows[0] if len(rows) == 1 else rows


def as_array(answer: Any) -> Floats:
    """Numbers of any shape."""
    try:
        return np.asarray(as_numbers(answer), dtype=float)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise Unreadable("Give a number, or a list of numbers with as many in each row.") from error


def as_groups(answer: Any, names: Sequence[str]) -> Groups:
    """A partition of the rows, from labels under any numbering or from groups of names or of numbers from 1."""
    if isinstance(answer, str):
        answer = _groups_in_text(answer, names)
    if isinstance(answer, Mapping):  # either name → label, or label → members
        by_name = all(np.isscalar(label) for label in answer.values())
        answer = _grouped(answer.items()) if by_name else list(answer.values())
    if not isinstance(answer, Iterable):
        raise Unreadable("Give groups, such as [[1, 2], [3]], or one label for each row.")
    parts = list(answer)
    if all(np.isscalar(part) for part in parts):
        if len(parts) != len(names):
            raise Unreadable(f"Give one label for each of the {len(names)} rows, or groups such as [[1, 2], [3]].")
        parts = _grouped(enumerate(parts, start=1))
    groups = [[_row(member, names) for member in ([part] if np.isscalar(part) else part)] for part in parts]
    counts = np.bincount([row for group in groups for row in group], minlength=len(names))
    for row in np.flatnonzero(counts != 1)[:1]:
        raise Unreadable(f"Each row belongs to exactly one group, but {names[row]} is in {counts[row]} of yours.")
    return frozenset(frozenset(group) for group in groups if group)


def _grouped(pairs: Iterable[tuple[Any, Any]]) -> list[list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for member, label in pairs:
        groups.setdefault(label, []).append(member)
    return list(groups.values())


def _groups_in_text(text: str, names: Sequence[str]) -> list[Any]:
    """Either "{1, 2} {3}" or "1 2; 3" as groups, or a bare "0 0 1" as labels."""
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
    tokens = re.findall(rf"((?:{known})(?!\w)|\w+)|[;；|/\n}})\]]", text, re.IGNORECASE)  # "" where a group ends
    groups = [spelled_out(list(words), names) for are_words, words in groupby(tokens, bool) if are_words]
    is_labels = len(groups) == 1 and len(set(groups[0])) < len(groups[0])
    return groups[0] if is_labels else groups


def spelled_out(words: Sequence[str], names: Iterable[str]) -> list[str]:
    """The words, with each run of one-letter names taken apart, as they are written by hand.

    >>> spelled_out(["AC", "12", "Ann"], "ABC")
    ['A', 'C', '12', 'Ann']
    """
    known = {name.casefold() for name in names}
    runs = {word for word in words if word.isalpha() and word.casefold() not in known and set(word.casefold()) <= known}
    return [piece for word in words for piece in (word if word in runs else [word])]


def _row(member: Any, names: Sequence[str]) -> int:
    text = str(member).strip().casefold()
    folded = [name.casefold() for name in names]
    if text in folded:
        return folded.index(text)
    if (match := re.fullmatch(r"[gx]?(\d{1,6})(?:\.0)?", text)) and 1 <= int(match[1]) <= len(names):
        return int(match[1]) - 1
    raise Unreadable(f"There is no row {member!r}. Use the rows' names, or their numbers from 1 to {len(names)}.")
