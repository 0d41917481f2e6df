"""Ranking memory and code together, as one graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from engrain.base.arrays import Floats
from engrain.graph.activation import spread
from engrain.graph.edges import Union
from engrain.graph.findings import Findings
from engrain.graph.gather import CORE_HOPS, gather

NOISE = 0.1
"""A match below this share of the best in its part of the graph is no match."""

GATE = 0.25
"""Adaptive gather goes past the core only from nodes that have this share of the best match."""


class Ranking:
    """The parts' nodes are numbered one part after another."""

    def __init__(self, parts: Sequence[Findings], depth: int, *, adaptive: bool) -> None:
        self._parts = parts
        sizes = [len(part.relevance) for part in parts]
        self._firsts = np.cumsum([0, *sizes])
        shares = np.concatenate([_share_of_best(part.relevance) for part in parts])
        relevance = np.concatenate([part.relevance for part in parts]) * (shares >= NOISE)
        seeds = np.concatenate([p.seeds + self._firsts[n] for n, p in enumerate(parts)])
        graph = Union([(part.graph, size) for part, size in zip(parts, sizes, strict=True)])
        gate = shares >= GATE if adaptive else None

        self.pool = gather(graph, len(relevance), seeds[relevance[seeds] > 0], depth, gate)
        self._activation = spread(self.pool, relevance, depth)
        self.scores: Floats = np.zeros(len(relevance))
        self.scores[self.pool.nodes] = self._activation.scores
        self.expanded_past_core = int(np.count_nonzero(self.pool.hops > CORE_HOPS))

    def why(self, node: int) -> str:
        index = int(self.pool.nodes.searchsorted(node))
        if index == len(self.pool.nodes) or self.pool.nodes[index] != node:
            return ""
        part, local = self._located(node)
        reason = self._activation.why(index, part.match(local), self._name)
        return reason or f"{self.pool.hops[index]} hops from a match"

    def _name(self, node: int) -> str:
        part, local = self._located(node)
        return part.name(local)

    def _located(self, node: int) -> tuple[Findings, int]:
        number = int(self._firsts.searchsorted(node, "right")) - 1
        return self._parts[number], node - int(self._firsts[number])


def _share_of_best(relevance: Floats) -> Floats:
    return relevance / (relevance.max(initial=0) or 1)
