"""The prose that a context may hold beside source, and how much of it."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator

from engrain.context.code_pieces import Pull
from engrain.context.document_pieces import DocumentPieces
from engrain.context.layers import Forms
from engrain.context.remark_pieces import RemarkPieces
from engrain.context.worth import prose_share

WORTH_SPARE_ROOM = 0.45  # beside a task, a weaker match would only be padding
MISFITS = 10


class Prose:
    def __init__(
        self, sections: DocumentPieces, remarks: RemarkPieces, *, is_question: bool, has_focus: bool
    ) -> None:
        self.sections, self.remarks, self._is_question = sections, remarks, is_question
        self._has_focus = has_focus
        self._best = max(sections.best, remarks.best)

    @property
    def candidates(self) -> int:
        return len({*self.sections.considered.tolist(), *self.sections.in_focus}) + len(
            self.remarks
        )

    def pulls(self) -> Iterator[tuple[int, Pull]]:
        """What a task's words find in documents misleads more often than it helps."""
        yield from self.sections.pulls(by_words=self._is_question).items()
        yield from self.remarks.pulls().items()

    @property
    def deserves_spare_room(self) -> bool:
        return bool(self.candidates) and (self._is_question or self._best >= WORTH_SPARE_ROOM)

    def share(self, best_symbol: float) -> float:
        if self._has_focus and not self._is_question:
            return 0
        return prose_share(self._best, best_symbol, is_question=self._is_question)

    def competing(self, room: float, count: Callable[[str], int]) -> Iterator[Forms]:
        """The best, as far as they could all be shown in this room."""
        sources, misfits = (self.sections.competing(), self.remarks.competing()), 0
        for forms in heapq.merge(*sources, key=lambda own: -own[0].score) if room else ():
            if fitting := tuple(piece for piece in forms if count(piece.text) <= room):
                room -= count(fitting[0].text)
                yield fitting
            elif (misfits := misfits + 1) == MISFITS:
                return
