"""The `Recollection` of namespaces that this process holds."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np

from engrain.base import moments
from engrain.base.arrays import Floats, Ints
from engrain.code.codebase import Snapshot
from engrain.context.cache import Component, LayerCache, cached_ranking
from engrain.context.layers import Forms, Piece
from engrain.context.memory_pieces import MemoryPieces
from engrain.context.recollection import Account, Edges, Node, Reserve, leading
from engrain.context.request import Request
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage
from engrain.ties.edges import about_edges

# The shares of the budget that are spent whatever the question. Past them, relevance decides.
IDENTITY_SHARE = 0.2
ENVIRONMENT_SHARE = 0.15
TURNS_SHARE = 0.3  # this and the next two only with a session
SUMMARIES_SHARE = 0.1
FRESH_FACTS_SHARE = 0.15

FRESH_FOR = moments.DAY
"""A fact from this long before a session's latest turns is taken to be part of what is going on."""

# The packer chooses among the best-ranked: at least so many, and so many budgets' worth.
LEAST_MEMORIES, OFFERED_BUDGETS = 150, 3

TOKENS_PER_MEMORY = 25  # seeds grow with the budget: about as many as it could hold

FULL_PULL = 0.6
"""With an embedder, the score at which a memory counts as a full match for its code."""

MEMORY_RANKING = Component("memory ranking", (), durable=False)

_TURNS_DATED = 20


@contextmanager
def recalling(
    request: Request, vantage: Vantage, layers: LayerCache | None, code: Snapshot | None
) -> Iterator[Recalling]:
    """The log is held for the block."""
    seeds = request.budget // TOKENS_PER_MEMORY
    with searching(vantage, request.query, request.reader, request.now, seeds) as found:
        # An imported event has a fixed UUID, so a log may end just as an undone one did.
        undone = vantage.own.journal.shared.undone.total()
        rankings = (cached_ranking(layers, MEMORY_RANKING, request, own, undone) for own in found)
        yield Recalling(
            request, [MemoryPieces(n, found[n], own, code) for n, own in enumerate(rankings)]
        )


class Recalling:
    def __init__(self, request: Request, memories: Sequence[MemoryPieces]) -> None:
        self._request, self.parts, state = request, memories, memories[0].found.view.state
        self.enrichments = state.enrichments
        self.account = Account(
            namespaces=len(memories),
            frontier=state.frontier,
            embedder=next((own.found.embedder for own in memories if own.found.embedder), None),
            expanded_past_core=sum(own.ranking.expanded_past_core for own in memories),
            gated=sum(own.ranking.gated for own in memories),
        )
        constraints = [(part, node) for part in memories for node in part.constraints().tolist()]
        constraints.sort(key=lambda pair: -pair[0].found.view.state.fact(pair[1]).authority)
        self.constraints = [part.piece(node) for part, node in constraints]
        identity = [part.of_kind("identity") for part in memories]
        environment = [part.of_kind("environment") for part in memories]
        self.reserves = [
            Reserve(lambda: self._merged(identity), IDENTITY_SHARE, "identity"),
            Reserve(lambda: self._merged(environment), ENVIRONMENT_SHARE, "environment"),
            *(self._of_session(request.session) if request.session else ()),
        ]
        asked = request.is_asking
        self._ranked = [part.candidates() if asked else part.of_kind("fact") for part in memories]
        self._candidates = [
            np.unique(np.concatenate([*lists, part.constraints()]))
            for part, *lists in zip(memories, self._ranked, identity, environment, strict=True)
        ]

    def recalled(self, least: float) -> Iterable[Forms]:
        pairs, request = zip(self.parts, self._ranked, strict=True), self._request
        pieces = self._merged([nodes[part.scores[nodes] >= least] for part, nodes in pairs])
        tokens = OFFERED_BUDGETS * request.budget
        return leading(map(self.forms, pieces), LEAST_MEMORIES, tokens, request.size)

    def piece(self, node: Node) -> Piece:
        return self.parts[node[0]].piece(node[1])

    def forms(self, piece: Piece) -> Forms:
        return self.parts[piece.node[0]].forms(piece)

    def why(self, node: Node) -> str:
        return self.parts[node[0]].why(node[1])

    def edges(self, code: Snapshot) -> list[Edges]:
        return [
            Edges(part.part, memories, symbols, part.scores[memories], self.pulls(part, memories))
            for part in self.parts
            for memories, symbols in [about_edges(part.found, code)]
        ]

    @staticmethod
    def pulls(part: MemoryPieces, memories: Ints) -> Floats:
        """By words alone a score is the root of the share of the question that is matched."""
        scores = part.scores[memories] * part.found.view.current[memories]
        pulls: Floats = np.minimum(scores / FULL_PULL if part.found.embedder else scores**2, 1)
        return pulls

    def is_candidate(self, node: Node) -> bool:
        nodes = self._candidates[node[0]]
        return bool(nodes.searchsorted(node[1]) < nodes.searchsorted(node[1], "right"))

    def considered(self, others: Iterable[Node]) -> int:
        return sum(map(len, self._candidates)) + sum(not self.is_candidate(own) for own in others)

    def _of_session(self, session: str) -> list[Reserve]:
        own = self.parts[0]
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
        runs = (map(p.piece, map(int, own)) for p, own in zip(self.parts, nodes, strict=True))
        return heapq.merge(*runs, key=lambda piece: -piece.score)
