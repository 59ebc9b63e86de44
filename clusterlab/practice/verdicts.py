"""What every answer key does: it judges an answer, and says where a wrong one first departs from the right one."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from clusterlab.core.steps import Shown
from clusterlab.core.working import Sentence, Working, say
from clusterlab.practice.answers import Unreadable, is_blank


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

    def can_read(self, given: Any) -> bool:
        """Whether this is an answer in the right form, be it right or wrong."""
        verdict = self.check(given)
        return verdict.answered and verdict.understood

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


def changed(key: Key, **fields: Any) -> Key:
    """The same kind of key, with another answer or other slips."""
    other = copy.copy(key)
    vars(other).update(fields)
    return other
