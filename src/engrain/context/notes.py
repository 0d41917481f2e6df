"""Crossing the `about` edges: from a memory to its code, and from code to what is known of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from engrain.base.arrays import ranked
from engrain.code.codebase import Snapshot
from engrain.code.extraction import WHOLES
from engrain.context.code_pieces import Pull
from engrain.context.layers import Piece
from engrain.context.recollection import Recollection

MEMBER_PULL, MEMBERS_PULLED = 0.5, 3  # on the likeliest members of a class or a file
PULLING = 20  # of each namespace's ties, the best


class Notes:
    def __init__(self, memories: Recollection, snapshot: Snapshot) -> None:
        self._memories, self._snapshot, self._code = memories, snapshot, snapshot.graph
        self._edges = memories.edges(snapshot)

    def pulls(self) -> dict[int, Pull]:
        pulls: list[tuple[Pull, int]] = []
        for part, memories, symbols, _, scores in self._edges:
            for edge in ranked(np.flatnonzero(scores), scores)[:PULLING].tolist():
                node, score = int(symbols[edge]), round(float(scores[edge]), 4)
                name = self._memories.piece((part, int(memories[edge]))).id
                pulls.append((Pull(score, f"{name} is about it"), node))
                if (kind := self._code.symbol(node).kind) in WHOLES:
                    weaker = Pull(MEMBER_PULL * score, f"{name} is about its {kind}")
                    members = ranked(self._code.members(node), self._snapshot.priors.chances)
                    pulls += [(weaker, member) for member in members[:MEMBERS_PULLED].tolist()]
        return {node: pull for pull, node in sorted(pulls)}

    def on(self, shown: Iterable[Piece]) -> list[tuple[int, int]]:
        """The memories about these pieces, in their order, then about their classes and files."""
        if not any(len(edges.symbols) for edges in self._edges):
            return []
        pieces = [piece for piece in shown if piece.is_source]
        nodes = [inner for piece in pieces for inner in self._within(piece)]
        for node in nodes:  # it grows, so the nearer come first
            nodes += [parent] if (parent := int(self._code.parents[node])) >= 0 else []
        places = {node: place for place, node in enumerate(dict.fromkeys(nodes))}
        found = [
            (places[symbol], -score, part, -memory)
            for part, *columns, _ in self._edges
            for held in [np.isin(columns[1], nodes)]
            for memory, symbol, score in zip(*(own[held].tolist() for own in columns), strict=True)
        ]
        return list(dict.fromkeys((part, -memory) for *_, part, memory in sorted(found)))

    def _within(self, piece: Piece) -> Iterator[int]:
        node, (first, last) = piece.node[1], piece.span
        yield node
        file = int(self._code.file_of[node])
        for inner, own in enumerate(self._code.symbols_in(file), int(self._code.first_nodes[file])):
            if inner > node and first <= own.start_line <= last:
                yield inner
