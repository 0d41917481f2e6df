"""Tying a write to code that only the caller has.

The server runs the write until it needs a decision. If the caller has not sent that one, the write
is undone and the question goes back, to be sent again with its answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from engrain.base.anchors import About, Anchors
from engrain.base.errors import EngrainError
from engrain.ties.tying import Tying

Step = Literal["new", "restated", "confirmed"]


class Question(Struct, frozen=True):
    step: Step
    old: tuple[Anchors, ...]


class Decision(Struct, frozen=True):
    question: Question
    new: About


class UndecidedError(EngrainError):
    def __init__(self, question: Question) -> None:
        super().__init__("The write needs its ties decided. Send it again with them.")
        self.question = question


class Relayed(Tying):
    def __init__(self, decisions: Sequence[Decision]) -> None:
        super().__init__(None)
        self._decided = {own.question: own.new for own in decisions}

    def for_new(self, replaced: About) -> About:
        return self._decision(Question("new", replaced))

    def for_restated(self, old: About) -> About:
        return self._decision(Question("restated", old))

    def for_confirmed(self, old: About) -> About:
        return self._decision(Question("confirmed", old))

    def _decision(self, question: Question) -> About:
        if question not in self._decided:
            raise UndecidedError(question)
        return self._decided[question]


def decided(tying: Tying, question: Question) -> Decision:
    steps = {"new": tying.for_new, "restated": tying.for_restated, "confirmed": tying.for_confirmed}
    return Decision(question, steps[question.step](question.old))
