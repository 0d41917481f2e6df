"""All that could go into a context: what belongs there whatever is asked, and what competes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

import numpy as np

from engrain.context.code_pieces import LEADERS, CodePieces, Taken
from engrain.context.layers import Forms, Piece
from engrain.context.notes import Notes
from engrain.context.prose import Prose
from engrain.context.recollection import Node, Recollection, Reserve, leading
from engrain.context.request import Request
from engrain.context.worth import FAINT, FAINT_CODE

NOTES_SHARE = 0.25
"""For the memories about the focus, and again for those about the other code that is shown."""

LEAST_SYMBOLS, OFFERED_SOURCE = 20, 1.3
"""The packer gets at least so many, and so many budgets' worth, by their promise for their size."""

FOCUS_COMMENT_SHARE = 0.05
"""With a query, a longer comment before the focus is left off, to make room for the answer."""


class Offers:
    def __init__(
        self,
        request: Request,
        memories: Recollection,
        code: CodePieces | None,
        prose: Prose | None,
        notes: Notes | None,
        count: Callable[[str], int],
    ) -> None:
        self._request, self.memories, self._count = request, memories, count
        self._code, self._prose, self._notes, self._noted = code, prose, notes, set[Node]()
        share = FOCUS_COMMENT_SHARE if request.query else 0.5
        self.focus = (
            code.focused(lambda text: count(text) <= share * request.budget) if code else []
        )
        self.focus += prose.sections.focused() if prose else []
        self.reserves = [
            Reserve(lambda: memories.constraints, 1, "a constraint", len(memories.constraints)),
            *memories.reserves,
            self.notes_on(chain(*self.focus), "about the focus"),
        ]
        self._recalled = list(memories.recalled(FAINT if code and code.best >= FAINT_CODE else 0))

    def competing(self, packed: Sequence[Piece], room: int, spare: int) -> list[Forms]:
        """What may yet go in beside these pieces, the best first. Prose may have `spare` more."""
        nodes, request = {piece.node for piece in packed}, self._request
        items = [forms for forms in self._recalled if forms[0].node not in nodes]
        if self._code and self._prose:
            source = self._code.competing(Taken(packed), lambda text: self._count(text) <= room)
            items += islice(source, LEADERS)
            items += leading(source, LEAST_SYMBOLS, OFFERED_SOURCE * request.budget, request.size)
            share = self._prose.share(self._code.best) * request.budget
            items += self._prose.competing(min(share + spare, room), self._count)
        return sorted(items, key=lambda forms: -forms[0].score)

    def notes_on(self, shown: Iterable[Piece], reason: str) -> Reserve:
        nodes = self._notes.on(shown) if self._notes else []
        self._noted.update(nodes)
        return Reserve(lambda: map(self.memories.piece, nodes), NOTES_SHARE, reason, 5)

    def candidates(self, shown: Iterable[Node]) -> int:
        """How many nodes were considered."""
        others, parts = {*shown, *self._noted}, self.memories.account.namespaces
        total = self.memories.considered(node for node in others if node[0] < parts)
        if self._code and self._prose:
            symbols = np.array([node for part, node in others if part == parts], int)
            total += len(np.union1d(self._code.considered, symbols)) + self._prose.candidates
        return total
