"""Answer keys, one for each form that an answer can take.

A key never states the right answer. Its `slips` are the answers that known mistakes lead to, each with a diagnosis.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.working import Sentence, say
from clusterlab.practice.answers import Unreadable, as_groups, as_options, is_blank
from clusterlab.practice.number_keys import Matrix, Numbers
from clusterlab.practice.verdicts import Key, Verdict, changed

__all__ = ["Choice", "Function", "Key", "Matrix", "Numbers", "Partition", "Parts", "Verdict", "changed"]
MAX_PIECES = 200  # of one part, in an answer that runs its parts together


@dataclass(frozen=True, eq=False)
class Partition(Key):
    """Clusters under any numbering: labels, or groups of names or of row numbers from 1.

    >>> Partition([0, 0, 1], ["a", "b", "c"]).check([["c"], ["b", "a"]]).correct
    True
    """

    names: Sequence[str]

    def form(self) -> str:
        return "groups in braces, {…} {…}"

    def written(self) -> str:
        groups = sorted(map(sorted, as_groups(self.answer, self.names)))
        return " ".join("{" + ", ".join(self.names[row] for row in group) + "}" for group in groups)

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        yours, right = ({row: group for group in as_groups(p, self.names) for row in group} for p in (given, wanted))
        for i, j in sorted(combinations(range(len(self.names)), 2), key=lambda pair: pair[::-1]):
            if (j in yours[i]) != (j in right[i]):
                template = (
                    "Taking the rows in order, the first that is out of place is {j}: you have it with {i}."
                    if j in yours[i]
                    else "Taking the rows in order, the first that is out of place is {j}: it goes with an earlier row."
                )
                return say(template, i=self.names[i], j=self.names[j])
        return None


@dataclass(frozen=True, eq=False)
class Choice(Key):
    """One of some options, by its letter or word; or several, if the answer is a list. Give each wrong one a slip.

    >>> Choice("b", "abc", slips=[("a", "Units matter.")]).check("A")
    ✗ Not yet. It is not a. Units matter.
    """

    options: Sequence[str]

    def form(self) -> str:
        return f"{'one' if np.isscalar(self.answer) else 'some'} of {', '.join(map(str, self.options))}"

    def written(self) -> str:
        return ", ".join(sorted(as_options(self.answer, self.options)))

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        yours, right = as_options(given, self.options), as_options(wanted, self.options)
        if extra := sorted(yours - right):
            return say("It is not {option}.", option=extra[0])
        return None if yours == right else say("What you chose is right, but there is more.")


class Parts(Key):
    """Several answers in order, such as the steps of a run, each with its own key. The first wrong one is named."""

    def __init__(self, parts: Mapping[str, Key], **options: Any) -> None:
        super().__init__([key.answer for key in parts.values()], **options)
        self.parts = parts

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        if isinstance(given, Mapping) and given.keys() == self.parts.keys():
            given = [given[name] for name in self.parts]
        for i, ((name, key), yours, right) in enumerate(
            zip(self.parts.items(), self._split(given), wanted, strict=True)
        ):
            verdict = changed(key, answer=right).check(yours)
            if not verdict.answered:
                return say("Right so far. Now give {part}." if i else "Start with {part}.", part=name)
            if not verdict.correct:
                template = "Right so far, but look again at {part}. {why}" if i else "Look again at {part}. {why}"
                return say(template, part=name, why=verdict.diagnosis)
        return None

    def is_blank(self, given: Any) -> bool:
        return all(map(is_blank, given)) if isinstance(given, list | tuple) else is_blank(given)

    def _split(self, given: Any) -> list[Any]:
        """An answer for each part. The first part alone, or the first few, are taken too, and the rest left blank."""
        first, count = next(iter(self.parts.values())), len(self.parts)
        listed = list(given) if isinstance(given, list | tuple) or np.ndim(given) > 0 else []
        fits = 0 < len(listed) <= count
        if not (fits and first.check(listed[0]).understood):
            if found := self._run_together(given if isinstance(given, str) else listed):
                return found
            if first.can_read(given):
                listed = [given]
            elif not fits:
                forms = "; ".join(f"{name} ({key.form()})" for name, key in self.parts.items())
                raise Unreadable(f"Give a list of {count} answers: {forms}.")
        return [*listed, *[...] * count][:count]

    def _run_together(self, given: str | list[Any]) -> list[Any] | None:
        """All the parts from one line of text or one flat list. Each takes as little of it as it can read."""
        found = []
        for key in list(self.parts.values())[:-1]:
            ends: Sequence[int] = range(1, len(given))
            if isinstance(given, str):
                ends = [gap.end() for gap in re.finditer(r"[,;\s，；]+", given)]
            for end in ends[:MAX_PIECES]:
                if key.can_read(piece := given[0] if end == 1 else given[:end]):
                    found.append(piece)
                    given = given[end:]
                    break
            else:
                return None
        last = given[0] if isinstance(given, list) and len(given) == 1 else given
        return [*found, last] if list(self.parts.values())[-1].can_read(last) else None


@dataclass(frozen=True, eq=False)
class Function(Key):
    """A learner's own function, tried on `cases` (tuples of arguments) beside a right one, the `answer`.

    `key` makes the key for one case from its right result, and so names the first step that differs. Slips are
    functions that make a known mistake.

    >>> Function(abs, [(2,), (-3,)]).check(lambda x: x)
    ✗ Not yet. On test 2 of 2, with the input −3: −3 is too small.
    """

    cases: Sequence[tuple[Any, ...]]
    key: Callable[[Any], Key] = lambda result: Numbers(np.asarray(result, dtype=float), tolerance=1e-6)

    def is_blank(self, given: Any) -> bool:
        try:
            return is_blank(given(*copy.deepcopy(self.cases[0])) if callable(given) else given)
        except Exception as error:
            return isinstance(error, NotImplementedError) or "ellipsis" in str(error)

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        if not callable(given):
            raise Unreadable("Pass the function itself, by its name and with no brackets.")
        for i, case in enumerate(self.cases, start=1):
            try:
                result = given(*copy.deepcopy(case))
            except Exception as error:
                why = say("your function raised {kind}: {error}", kind=type(error).__name__, error=str(error))
            else:
                if (verdict := self.key(wanted(*copy.deepcopy(case))).check(result)).correct:
                    continue
                why = verdict.diagnosis if verdict.answered else say("your function returned nothing.")
            template = "On test {i} of {n}, with the input {case}: {why}"
            return say(template, i=i, n=len(self.cases), case=list(map(_brief, case)), why=why)
        return None


def _brief(value: Any) -> Any:
    """An argument, short enough for a sentence."""
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | list | tuple):
        text = str(value if isinstance(value, list | tuple) else _rounded(np.asarray(value)).tolist())
        return text if len(text) <= 90 else text[:86] + " …]"
    return getattr(value, "__name__", value)


def _rounded(values: Any) -> Any:
    return values.round(3) if values.dtype.kind == "f" else values
