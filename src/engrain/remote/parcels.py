"""A `Recollection` as data, so that a caller can pack a server's memories with its own code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from msgspec import Struct

from engrain.base.anchors import About, described, unchecked
from engrain.base.arrays import ranked
from engrain.base.errors import logger
from engrain.base.text import one_line
from engrain.code.codebase import Snapshot
from engrain.context.layers import Forms, Piece
from engrain.context.recalling import Recalling
from engrain.context.recollection import Account, Edges, Node, Reserve, leading
from engrain.context.request import Request
from engrain.memory.enrichments import Enrichments

MOST_TIED = 5_000
"""Only the caller can tell which are about the code that it shows, so it is sent them all."""

_RESERVED_BUDGETS = 3  # the caller's tokens may be longer than the server's


class Offered(Struct, frozen=True, omit_defaults=True):
    forms: Forms
    why: str
    is_candidate: bool
    about: About = ()
    named: About | None = None
    """The ties that its label names, if they are another fact's."""
    pull: float = 0


class Parcel(Struct, frozen=True):
    account: Account
    considered: int
    offered: list[Offered]
    constraints: list[Node]
    reserves: list[tuple[list[Node], float, str, int]]
    recalled: list[Node]


def packed(memories: Recalling, request: Request, *, with_ties: bool) -> Parcel:
    def first(reserve: Reserve) -> list[Node]:
        tokens, items = _RESERVED_BUDGETS * request.budget, ((own,) for own in reserve.pieces())
        return [own.node for (own,) in leading(items, 2 * reserve.misfits, tokens, request.size)]

    def offered(node: Node) -> Offered:
        part = memories.parts[node[0]]
        about, named = part.ties(node[1])
        return Offered(
            forms=memories.forms(memories.piece(node)),
            why=memories.why(node),
            is_candidate=memories.is_candidate(node),
            about=about,
            named=None if named == about else named,
            pull=float(memories.pulls(part, np.array([node[1]]))[0]) if about else 0,
        )

    constraints = [piece.node for piece in memories.constraints]
    reserves = [(first(own), own.share, own.reason, own.misfits) for own in memories.reserves]
    recalled = [forms[0].node for forms in memories.recalled(0)]
    tied = _tied(memories) if with_ties else ()
    nodes = {*constraints, *chain(*(own for own, *_ in reserves)), *recalled, *tied}
    everything = list(map(offered, sorted(nodes)))
    return Parcel(
        memories.account, memories.considered(()), everything, constraints, reserves, recalled
    )


def _tied(memories: Recalling) -> Iterator[Node]:
    for part in memories.parts:
        rows = np.fromiter(part.found.view.state.tied, int)
        rows = ranked(rows[part.found.view.standing[rows]], part.scores)
        if len(rows) > MOST_TIED:
            logger.warning(
                "Only %d of the %d facts about code were considered.", MOST_TIED, len(rows)
            )
        yield from ((part.part, row) for row in rows[:MOST_TIED].tolist())


class Unpacked:
    """The `Recollection` again, with each label saying how its ties stand in this checkout."""

    def __init__(self, parcel: Parcel, code: Snapshot | None) -> None:
        self._parcel, self._code = parcel, code
        self._offered = {own.forms[0].node: own for own in parcel.offered}
        self.account, self.enrichments = parcel.account, Enrichments()
        self.constraints = list(map(self.piece, parcel.constraints))
        self.reserves = [self._reserve(*own) for own in parcel.reserves]

    def recalled(self, least: float) -> Iterable[Forms]:
        return (own for own in map(self._forms, self._parcel.recalled) if own[0].score >= least)

    def piece(self, node: Node) -> Piece:
        return self._forms(node)[0]

    def forms(self, piece: Piece) -> Forms:
        return self._forms(piece.node)

    def why(self, node: Node) -> str:
        return self._offered[node].why

    def edges(self, code: Snapshot) -> list[Edges]:
        found = []
        for part in range(self.account.namespaces):
            rows = {
                (node[1], place.node, own.forms[0].score, own.pull)
                for node, own in self._offered.items()
                for anchors in own.about
                if node[0] == part and (place := code.locator.place(anchors))
            }
            memories, symbols, scores, pulls = np.array(sorted(rows)).reshape(-1, 4).T
            found.append(Edges(part, memories.astype(int), symbols.astype(int), scores, pulls))
        return found

    def considered(self, others: Iterable[Node]) -> int:
        return self._parcel.considered + sum(not self._offered[own].is_candidate for own in others)

    def _reserve(self, nodes: list[Node], share: float, reason: str, misfits: int) -> Reserve:
        return Reserve(lambda: map(self.piece, nodes), share, reason, misfits)

    def _forms(self, node: Node) -> Forms:
        offered = self._offered[node]
        about = offered.about if offered.named is None else offered.named
        return tuple(
            own._replace(text=marked(own.text, about, self._code)) for own in offered.forms
        )


def marked(text: str, about: About, code: Snapshot | None) -> str:
    """A text with a label that a server wrote, which had no code to check the ties against."""
    if not (about and code):
        return text
    sent, here = (one_line(described(own)) for own in (unchecked(about), code.locator.ties(about)))
    return text.replace(f", {sent}]", f", {here}]" if here else "]", 1)
