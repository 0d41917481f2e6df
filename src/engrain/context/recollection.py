"""What memory has to offer one context, whether it is held here or by a server."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from engrain.base.arrays import Floats, Ints
from engrain.code.codebase import Snapshot
from engrain.context.layers import Forms, Piece
from engrain.memory.enrichments import Enrichments

Node = tuple[int, int]


class Reserve(NamedTuple):
    """Pieces with a claim on a share of the budget, in the order of their claim."""

    pieces: Callable[[], Iterable[Piece]]
    share: float
    reason: str
    misfits: int = 50
    """How many may fail to fit before the rest are not tried."""


class Edges(NamedTuple):
    """One namespace's `about` edges, sorted, with two values of the memory beside each."""

    part: int
    memories: Ints
    symbols: Ints
    scores: Floats
    pulls: Floats


class Account(NamedTuple):
    namespaces: int
    frontier: int
    embedder: str | None
    expanded_past_core: int
    gated: int


class Recollection(Protocol):
    account: Account
    constraints: list[Piece]
    reserves: list[Reserve]
    enrichments: Enrichments

    def recalled(self, least: float) -> Iterable[Forms]:
        """The best of those that score so much, in order."""

    def piece(self, node: Node) -> Piece: ...

    def forms(self, piece: Piece) -> Forms: ...

    def why(self, node: Node) -> str: ...

    def edges(self, code: Snapshot) -> list[Edges]: ...

    def considered(self, others: Iterable[Node]) -> int:
        """How many were, if these were too."""


def leading(
    items: Iterable[Forms], least: int, tokens: float, size: Callable[[Piece], int]
) -> Iterator[Forms]:
    """At least so many, and at least so many tokens' worth."""
    total = 0
    for offers, forms in enumerate(items, 1):
        yield forms
        total += size(forms[0])
        if offers >= least and total >= tokens:
            return
