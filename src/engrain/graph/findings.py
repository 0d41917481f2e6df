"""What a question found in one part of the graph, in the form that memory and code share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from engrain.base.arrays import Floats, Ints
from engrain.graph.edges import Graph

_WORDS_NAMED = 6


class Findings(Protocol):
    """The arrays are worked out on first use, so that a cached ranking never pays for them."""

    gate: float
    """Adaptive gather goes past the core only from nodes with this share of the best match."""

    @property
    def inputs(self) -> object:
        """All that the arrays and the graph depend on, as plain data."""

    @property
    def graph(self) -> Graph: ...

    @property
    def relevance(self) -> Floats:
        """For every node, from 0 to 1, how well it matches the question by itself."""

    @property
    def seeds(self) -> Ints: ...

    def adjusted(self, nodes: Ints, scores: Floats) -> Floats:
        """The nodes' activation, after whatever the question says of them that no edge carries."""

    def match(self, node: int, *, matched: bool) -> str:
        """What the node has in common with the question, or nothing."""

    def name(self, node: int) -> str: ...


def matched_words(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    named = ", ".join(f'"{word}"' for word in distinct[:_WORDS_NAMED])
    more = f" and {len(distinct) - _WORDS_NAMED} more" if len(distinct) > _WORDS_NAMED else ""
    return f"matches {named}{more}" if named else ""
