"""Edges as arrays over numbered nodes, and the graphs that yield them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, grouped, ranges


class Edges(NamedTuple):
    """Parallel arrays, with one entry for each way out of a node."""

    source: Ints
    target: Ints
    step: Ints  # an index into STEPS
    strength: Floats  # up to 1; less for a guess or a weak likeness

    @classmethod
    def of(cls, source: Ints, target: Ints, step: int, strength: Floats | float = 1) -> Edges:
        size = len(source)
        return cls(source, target, np.full(size, step), np.full(size, strength, float))

    def where(self, kept: Mask) -> Edges:
        return Edges(self.source[kept], self.target[kept], self.step[kept], self.strength[kept])

    @classmethod
    def joined(cls, parts: Sequence[Edges]) -> Edges:
        if not parts:
            return cls.of(np.empty(0, int), np.empty(0, int), 0)
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Graph(Protocol):
    def edges_from(self, nodes: Ints) -> Edges:
        """Every step out of these nodes, whichever way the edge points, in a repeatable order."""


class Adjacency:
    """A fixed graph in compressed sparse rows, which can be walked in both directions."""

    def __init__(
        self, size: int, source: Ints, target: Ints, relation: Ints, strength: Floats
    ) -> None:
        self._order, self._offsets = grouped(np.concatenate([source, target]), size)
        self._target, self._strength = np.concatenate([target, source]), strength
        self._step = np.concatenate([2 * relation, 2 * relation + 1])

    def edges_from(self, nodes: Ints) -> Edges:
        places, owner = ranges(self._offsets[nodes], self._offsets[nodes + 1])
        found = self._order[places]
        strength = self._strength.take(found, mode="wrap")  # the same both ways
        return Edges(nodes[owner], self._target[found], self._step[found], strength)
