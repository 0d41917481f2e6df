"""The prose that a context may hold beside source, and how much of it."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator

from engrain.context.code_pieces import Pull
from engrain.context.document_pieces import DocumentPieces
from engrain.context.layers import Forms
from engrain.context.remark_pieces import RemarkPieces
from engrain.context.worth import prose_share

MISFITS = 10


class Prose:
    def __init__(
        self, sections: DocumentPieces, remarks: RemarkPieces, *, is_question: bool
    ) -> None:
        self.sections, self.remarks, self._is_question = sections, remarks, is_question

    @property
    def candidates(self) -> int:
        return len({*self.sections.considered.tolist(), *self.sections.in_focus}) + len(
            self.remarks
        )

    def pulls(self) -> Iterator[tuple[int, Pull]]:
        """What a task's words find in documents misleads more often than it helps."""
        yield from self.sections.pulls(by_words=self._is_question).items()
        yield from self.remarks.pulls().items()

    def competing(
        self, best_symbol: float, budget: int, count: Callable[[str], int]
    ) -> Iterator[Forms]:
        """The best, as far as their share of the budget goes."""
        best = max(self.sections.best, self.remarks.best)
        room, misfits = budget * prose_share(best, best_symbol, is_question=self._is_question), 0
        sources = self.sections.competing(), self.remarks.competing()
        for forms in heapq.merge(*sources, key=lambda own: -own[0].score):
            if fitting := tuple(piece for piece in forms if count(piece.text) <= room):
                room -= count(fitting[0].text)
                yield fitting
            elif (misfits := misfits + 1) == MISFITS:
                return
