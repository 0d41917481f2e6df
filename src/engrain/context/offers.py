"""All that could go into a context: what belongs there whatever is asked, and what competes."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from engrain.base import moments
from engrain.base.arrays import Ints
from engrain.context.code_pieces import LEADERS, CodePieces, Taken
from engrain.context.layers import Forms, Piece
from engrain.context.memory_pieces import MemoryPieces
from engrain.context.notes import Notes
from engrain.context.prose import Prose
from engrain.context.request import Request
from engrain.context.worth import FAINT, FAINT_CODE

# The shares of the budget that are spent whatever the question. Past them, relevance decides.
IDENTITY_SHARE = 0.2
ENVIRONMENT_SHARE = 0.15
TURNS_SHARE = 0.3  # this and the next two only with a session
SUMMARIES_SHARE = 0.1
FRESH_FACTS_SHARE = 0.15

NOTES_SHARE = 0.25
"""For the memories about the focus, and again for those about the other code that is shown."""

FRESH_FOR = moments.DAY
"""A fact from this long before a session's latest turns is taken to be part of what is going on."""

# The packer chooses among the best-ranked items: at least so many, and so many budgets' worth.
LEAST_MEMORIES, LEAST_SYMBOLS = 150, 20
OFFERED_BUDGETS = 3
OFFERED_SOURCE = 1.3  # symbols come in order of promise for their size, so fewer will do

FOCUS_COMMENT_SHARE = 0.05
"""With a query, a longer comment before the focus is left off, to make room for the answer."""

_TURNS_DATED = 20


class Reserve(NamedTuple):
    """Pieces with a claim on a share of the budget, in the order of their claim."""

    pieces: Callable[[], Iterable[Piece]]
    share: float
    reason: str
    misfits: int = 50
    """How many may fail to fit before the rest are not tried."""


class Offers:
    def __init__(
        self,
        request: Request,
        memories: Sequence[MemoryPieces],
        code: CodePieces | None,
        prose: Prose | None,
        notes: Notes | None,
        count: Callable[[str], int],
    ) -> None:
        self._request, self._memories, self._count = request, memories, count
        self._code, share = code, FOCUS_COMMENT_SHARE if request.query else 0.5
        self.focus = (
            code.focused(lambda text: count(text) <= share * request.budget) if code else []
        )
        self._prose = prose
        self.focus += prose.sections.focused() if prose else []

        self._notes, self._noted = notes, set[tuple[int, int]]()
        constraints = [(part, node) for part in memories for node in part.constraints().tolist()]
        constraints.sort(key=lambda pair: -pair[0].found.view.state.fact(pair[1]).authority)
        self.constraints = [part.piece(node) for part, node in constraints]
        identity = [part.of_kind("identity") for part in memories]
        environment = [part.of_kind("environment") for part in memories]
        self.reserves = [
            Reserve(lambda: self.constraints, 1, "a constraint", len(constraints)),
            Reserve(lambda: self._merged(identity), IDENTITY_SHARE, "identity"),
            Reserve(lambda: self._merged(environment), ENVIRONMENT_SHARE, "environment"),
            *(self._of_session(request.session) if request.session else ()),
            self.notes_on(chain(*self.focus), "about the focus"),
        ]

        asked = request.is_asking
        ranked = [part.candidates() if asked else part.of_kind("fact") for part in memories]
        symbols = code.considered if code else np.empty(0, int)
        self._candidates = [
            np.unique(np.concatenate([*lists, part.constraints()]))
            for part, *lists in zip(memories, ranked, identity, environment, strict=True)
        ] + [symbols]
        if code and code.best >= FAINT_CODE:
            ranked = [
                nodes[p.scores[nodes] >= FAINT] for p, nodes in zip(memories, ranked, strict=True)
            ]
        recalled = map(self.forms, self._merged(ranked))
        self._recalled = list(self._leading(recalled, LEAST_MEMORIES, OFFERED_BUDGETS))

    def competing(self, packed: Sequence[Piece], room: int, spare: int) -> list[Forms]:
        """What may yet go in beside these pieces, the best first. Prose may have `spare` more."""
        nodes = {piece.node for piece in packed}
        items = [forms for forms in self._recalled if forms[0].node not in nodes]
        if self._code:
            source = self._code.competing(Taken(packed), lambda text: self._count(text) <= room)
            items += islice(source, LEADERS)
            items += self._leading(source, LEAST_SYMBOLS, OFFERED_SOURCE)
        if self._code and self._prose:
            share = self._prose.share(self._code.best) * self._request.budget
            items += self._prose.competing(min(share + spare, room), self._count)
        return sorted(items, key=lambda forms: -forms[0].score)

    def forms(self, memory: Piece) -> Forms:
        return self._memories[memory.node[0]].forms(memory)

    def notes_on(self, shown: Iterable[Piece], reason: str) -> Reserve:
        nodes = self._notes.on(shown) if self._notes else []
        self._noted.update(nodes)
        return Reserve(
            lambda: (self._memories[part].piece(node) for part, node in nodes),
            NOTES_SHARE,
            reason,
            5,
        )

    def candidates(self, shown: Iterable[tuple[int, int]]) -> int:
        """How many nodes were considered."""
        total, others = self._prose.candidates if self._prose else 0, {*shown, *self._noted}
        for part, nodes in enumerate(self._candidates):
            more = np.array([node for own, node in others if own == part], int)
            is_new = nodes.searchsorted(more) == nodes.searchsorted(more, "right")
            total += len(nodes) + int(np.count_nonzero(is_new))
        return total

    def _of_session(self, session: str) -> list[Reserve]:
        own = self._memories[0]
        times = [
            own.found.view.state.entry(n).at
            for n in islice(own.latest_turns(session), _TURNS_DATED)
        ]
        fresh = own.facts_since(min(times, default=own.found.now) - FRESH_FOR).tolist()
        return [
            Reserve(
                lambda: map(own.piece, own.latest_turns(session)), TURNS_SHARE, "a latest turn", 1
            ),
            Reserve(
                lambda: map(own.piece, own.summaries(session)), SUMMARIES_SHARE, "this session"
            ),
            Reserve(lambda: map(own.piece, fresh), FRESH_FACTS_SHARE, "recent"),
        ]

    def _merged(self, nodes: Sequence[Ints]) -> Iterator[Piece]:
        """Each namespace's nodes as one run of pieces, made only as they are taken."""
        runs = (map(p.piece, map(int, own)) for p, own in zip(self._memories, nodes, strict=True))
        return heapq.merge(*runs, key=lambda piece: -piece.score)

    def _leading(self, items: Iterable[Forms], least: int, budgets: float) -> Iterator[Forms]:
        budget, total = self._request.budget, 0
        for offers, forms in enumerate(items, 1):
            yield forms
            total += min(self._count(forms[0].text), budget)
            if offers >= least and total >= budgets * budget:
                return
