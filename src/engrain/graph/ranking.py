"""Seed, gather and spread: the one way that memories and symbols are ranked."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import SCORE_DIGITS, Floats, Ints, ranked, rounded
from engrain.graph.activation import spread
from engrain.graph.findings import Findings
from engrain.graph.gather import CORE_HOPS, gather
from engrain.graph.relations import STEPS

NOISE = 0.05
"""A match below this share of the best is no match."""

_UNIT = 10**SCORE_DIGITS
_ROW = np.dtype(
    [
        ("node", "<i4"),
        ("score", "<i4"),  # in units
        ("own", "?"),  # whether it matches the question by itself
        ("sender", "<i4"),  # the node that raised it most, or -1,
        ("step", "i1"),  # and over which kind of edge
        ("hops", "i1"),
    ]
)


class Ranking(NamedTuple):
    """The pool that a question gathered. It holds numbers and no text, so it can be kept."""

    rows: np.ndarray  # of `_ROW`, by node
    gated: int

    @property
    def nodes(self) -> Ints:
        return self.rows["node"].astype(int)

    @property
    def expanded_past_core(self) -> int:
        return int(np.count_nonzero(self.rows["hops"] > CORE_HOPS))

    @property
    def pool_scores(self) -> Floats:
        return np.asarray(self.rows["score"] / _UNIT)

    def scores(self, size: int) -> Floats:
        scores = np.zeros(size)
        scores[self.nodes] = self.pool_scores
        return scores

    def best_first(self) -> Ints:
        return self.nodes[ranked(np.arange(len(self.rows)), self.rows["score"])]

    def matched(self, node: int) -> bool:
        row = self._row(node)
        return row is not None and bool(row["own"])

    def why(self, node: int, found: Findings) -> str:
        """A node's own match with the question, then the route that raised it most."""
        if (row := self._row(node)) is None:
            return ""
        reasons = [found.match(node, matched=bool(row["own"]))]
        route, seen, link = list[str](), {node}, self._row(node)
        while link is not None and (sender := int(link["sender"])) >= 0 and sender not in seen:
            phrase = STEPS[link["step"]].phrase
            verb = "is " if route and phrase.endswith((" by", " of", " to")) else ""
            route.append(f"{verb}{phrase} {found.name(sender)}")
            seen.add(sender)
            link = None if self.matched(sender) else self._row(sender)
        reasons.append(", which ".join(route))
        return "; ".join(filter(None, reasons)) or f"{row['hops']} hops from a match"

    def packed(self) -> bytes:
        return self.gated.to_bytes(4) + self.rows.tobytes()

    @classmethod
    def unpacked(cls, packed: bytes) -> Ranking:
        return cls(np.frombuffer(packed, _ROW, offset=4), int.from_bytes(packed[:4]))

    def _row(self, node: int) -> np.void | None:
        index = bisect_left(self.rows["node"], node)  # `searchsorted` would copy the column
        found = index < len(self.rows) and self.rows[index]["node"] == node
        return self.rows[index] if found else None


def rank(found: Findings, depth: int, *, adaptive: bool) -> Ranking:
    top = float(found.relevance.max(initial=0)) or 1
    seeds = found.seeds[found.relevance[found.seeds] >= NOISE * top]
    gate = found.relevance >= found.gate * top if adaptive else None
    pool = gather(found.graph, len(found.relevance), seeds, depth, gate)
    own = found.relevance[pool.nodes]
    own = rounded(own.astype(float)) * (own >= NOISE * top)
    scores, via = spread(pool, own, depth)

    rows, reached = np.zeros(len(pool.nodes), _ROW), via >= 0
    rows["node"], rows["hops"], rows["own"] = pool.nodes, pool.hops, own > 0
    rows["score"] = np.rint(rounded(found.adjusted(pool.nodes, scores)) * _UNIT)
    rows["sender"] = -1
    rows["sender"][reached] = pool.nodes[pool.edges.source[via[reached]]]
    rows["step"][reached] = pool.edges.step[via[reached]]
    return Ranking(rows, pool.gated)
