"""Answer keys. Each compares one kind of answer with the right one, and says where a wrong one first departs.

A key never states the right answer. Its `slips` are the answers that known mistakes lead to, each with a diagnosis.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from clusterlab.core.observations import Floats
from clusterlab.core.render import number
from clusterlab.core.steps import Shown
from clusterlab.core.working import Sentence, Working, decimals_for, say
from clusterlab.practice.answers import Unreadable, as_array, as_groups, as_numbers, is_blank, spelled_out


@dataclass(frozen=True, repr=False)
class Verdict(Shown):
    """Whether an answer is `correct`. It prints as the diagnosis."""

    correct: bool
    diagnosis: Sentence
    answered: bool = True
    understood: bool = True  # False if the answer could not be read, and so was not judged

    def __bool__(self) -> bool:
        return self.correct

    def working(self) -> Working:
        template = (
            "<b>✓ Correct.</b> {why}" if self.correct else "<b>✗ Not yet.</b> {why}" if self.answered else "{why}"
        )
        return Working(None, (say(template, why=self.diagnosis),))


UNANSWERED = Verdict(False, say("Not answered yet."), answered=False)


@dataclass(frozen=True, eq=False)
class Key:
    """A right answer, the known ways to go wrong, and a `remark` for those who get it right."""

    answer: Any
    _: KW_ONLY
    slips: Sequence[tuple[Any, str | Sentence]] = ()
    remark: str = ""

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        """Where `given` first differs from `wanted`; None if it does not."""
        raise NotImplementedError

    def form(self) -> str:
        """The form that the answer takes, in a few words."""
        return "your answer"

    def written(self) -> str:
        """The right answer as a learner would type it."""
        return str(self.answer)

    def check(self, given: Any) -> Verdict:
        """Judge an answer. This never raises, however odd the answer is."""
        try:
            return UNANSWERED if self.is_blank(given) else self.judge(given)
        except Unreadable as reason:
            return Verdict(False, say("{reason}", reason=str(reason)), understood=False)
        except Exception:
            why = say("That {kind} is not in the form that is asked for.", kind=type(given).__name__)
            return Verdict(False, why, understood=False)

    def is_blank(self, given: Any) -> bool:
        return is_blank(given)

    def judge(self, given: Any) -> Verdict:
        where = self.departure(given, self.answer)
        if where is None:
            return Verdict(True, say("{remark}", remark=self.remark))
        for wrong, why in self.slips:
            if self.matches(given, wrong):
                return Verdict(False, say("{where} {why}", where=where, why=why))
        return Verdict(False, where)

    def matches(self, given: Any, wanted: Any) -> bool:
        """Whether `given` would pass for `wanted`."""
        try:
            return self.departure(given, wanted) is None
        except Unreadable:
            return False


@dataclass(frozen=True, eq=False)
class Numbers(Key):
    """A number, a list or a table. Integers must be exact, and floats within `tolerance` plus 0.1%.

    The default tolerance allows for rounding to two decimals by hand. `labels` names the entries of a list; a Series
    or a DataFrame brings its own.

    >>> Numbers([2.203, 3.504], labels=["step 1", "step 2"]).check("2.20, 2.22")
    ✗ Not yet. You are right until step 2, where 2.22 is too small.
    """

    _: KW_ONLY
    tolerance: float = 0.015
    labels: Sequence[str] | None = None

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        right = np.asarray(wanted, dtype=float)
        yours = self.read(given, right.shape)
        allowed = 0 if np.asarray(self.answer).dtype.kind in "iub" else self.tolerance + 1e-3 * np.abs(right)
        wrong = np.flatnonzero(~(np.abs(yours - right) <= allowed + 1e-9) & self.counted(right))
        if not len(wrong):
            return None
        value, target = yours.flat[wrong[0]], right.flat[wrong[0]]
        verdict = "too large" if value > target else "too small" if value < target else "not a number"
        if right.size == 1:
            return say("{value:.10g} is {verdict}.", value=value, verdict=verdict)
        first = wrong[0] == np.argmax(self.counted(right))
        template = (
            "At {place}, {value:.6g} is {verdict}."
            if first
            else "You are right until {place}, where {value:.6g} is {verdict}."
        )
        return say(template, place=self.place(wrong[0], right.shape), value=value, verdict=verdict)

    def form(self) -> str:
        return _how_many(np.shape(self.answer))

    def written(self) -> str:
        right = np.atleast_2d(np.asarray(self.answer, dtype=float))
        decimals = min(decimals_for(right), max(2, 1 - int(np.log10(self.tolerance or 1e-9))))
        rows = (row[wanted] for row, wanted in zip(right, self.counted(right), strict=True) if wanted.any())
        return "; ".join(", ".join(number(x, decimals) for x in row) for row in rows)

    def counted(self, right: Floats) -> Any:
        """Which entries are compared."""
        return np.ones(right.shape, dtype=bool)

    def read(self, given: Any, shape: tuple[int, ...]) -> Floats:
        yours, size = as_array(self.aligned(given)), int(np.prod(shape))
        if yours.size != size or (yours.squeeze().ndim > 1 and len(shape) > 1 and yours.shape != shape):
            raise Unreadable(f"Give {_how_many(shape)}; your answer has {_how_many(yours.shape)}.")
        return yours.reshape(shape)

    def aligned(self, given: Any) -> Any:
        """A labelled answer in the key's order, if it has the key's labels."""
        given = pd.Series(given) if isinstance(given, Mapping) else given
        labelled = type(given) is type(self.answer) and isinstance(given, pd.Series | pd.DataFrame)
        same = labelled and all(
            a.is_unique and set(a) == set(b) for a, b in zip(given.axes, self.answer.axes, strict=True)
        )
        return given.reindex_like(self.answer) if same else given

    def place(self, flat: int, shape: tuple[int, ...]) -> str:
        if self.labels:
            return self.labels[flat]
        axes = getattr(self.answer, "axes", None) or [range(1, length + 1) for length in shape]
        names = [axis[i] for axis, i in zip(axes, np.unravel_index(flat, shape), strict=True)]
        return f"row {names[0]}, column {names[1]}" if len(names) == 2 else f"entry {names[0]}"


def _how_many(shape: tuple[int, ...]) -> str:
    return "one number" if np.prod(shape) == 1 else f"{' rows of '.join(map(str, shape))} numbers"


@dataclass(frozen=True, eq=False)
class Matrix(Numbers):
    """A symmetric matrix, which may be given in full or as its lower triangle, with or without the diagonal."""

    def form(self) -> str:
        return "its lower triangle, row by row"

    def counted(self, right: Floats) -> Any:
        return np.tri(len(right), k=0 if right.diagonal().any() else -1, dtype=bool)

    def read(self, given: Any, shape: tuple[int, ...]) -> Floats:
        rows, n = as_numbers(self.aligned(given)), shape[0]
        flat = (
            np.concatenate([as_array(row).ravel() for row in rows])
            if isinstance(rows, list | tuple)
            else as_array(rows).ravel()
        )
        yours = np.diag(np.asarray(self.answer, dtype=float).diagonal())
        if flat.size == n * n:
            full = flat.reshape(n, n)
            return full if np.nan_to_num(np.tril(full, -1)).any() else full.T
        for k in (0, -1):
            if flat.size == len(np.tril_indices(n, k)[0]):
                yours[np.tril_indices(n, k)] = flat
                return yours
        raise Unreadable(f"Give the lower triangle of a {n} by {n} matrix, row by row; you gave {flat.size} numbers.")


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
        return ", ".join(sorted(self._chosen(self.answer)))

    def departure(self, given: Any, wanted: Any) -> Sentence | None:
        yours, right = self._chosen(given), self._chosen(wanted)
        if extra := sorted(yours - right):
            return say("It is not {option}.", option=extra[0])
        return None if yours == right else say("What you chose is right, but there is more.")

    def _chosen(self, given: Any) -> set[str]:
        known = {str(option).casefold(): str(option) for option in self.options}
        parts = list(given) if isinstance(given, list | tuple | set | frozenset | np.ndarray | pd.Index) else [given]
        if len(parts) == 1 and str(parts[0]).strip(" ().").casefold() not in known:
            parts = re.findall(r"[^\s,;，、{}\[\]]+", str(parts[0]))
        words = spelled_out([str(part).strip(" ().").casefold() for part in parts], known)
        if not words or not set(words) <= known.keys():
            raise Unreadable(f"Choose from: {', '.join(known.values())}.")
        return {known[word] for word in words}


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
            if not (verdict := changed(key, answer=right).check(yours)).correct:
                wrong = "You are right until {part}. {why}" if i else "Look again at {part}. {why}"
                blank = "Right so far. Now give {part}." if i else "Start with {part}."
                return say(wrong if verdict.answered else blank, part=name, why=verdict.diagnosis)
        return None

    def is_blank(self, given: Any) -> bool:
        return all(map(is_blank, given)) if isinstance(given, list | tuple) else is_blank(given)

    def _split(self, given: Any) -> list[Any]:
        """An answer for each part. The first part alone, or the first few, are taken too, and the rest left blank."""
        first, count = next(iter(self.parts.values())), len(self.parts)
        listed = list(given) if isinstance(given, list | tuple) or np.ndim(given) > 0 else []
        fits = 0 < len(listed) <= count
        if not (fits and first.check(listed[0]).understood) and first.check(given).understood:
            listed = [given]
        elif not fits:
            raise Unreadable(f"Give a list of {count} answers: {'; '.join(self.parts)}.")
        return [*listed, *[...] * count][:count]


def changed(key: Key, **fields: Any) -> Key:
    """The same kind of key, with another answer or other slips."""
    other = copy.copy(key)
    vars(other).update(fields)
    return other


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
