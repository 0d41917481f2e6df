"""From what a question found to the text that fits its budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np

from engrain.base.arrays import Ints, ranked
from engrain.base.errors import logger
from engrain.base.text import counted
from engrain.code.search import CodeFindings
from engrain.context import memory_pieces
from engrain.context.code_pieces import CodePieces
from engrain.context.fingerprints import fingerprint_context
from engrain.context.layers import Layer, Piece, arranged, render
from engrain.context.packing import PACKERS
from engrain.context.ranking import Ranking
from engrain.context.request import Request, too_small
from engrain.context.results import Context, GraphState, Item, Reach
from engrain.context.worth import FAINT, worth
from engrain.memory.events import memory_id
from engrain.memory.search import MemoryFindings

# The shares of the budget that are spent whatever the question. Past them, relevance decides.
IDENTITY_SHARE = 0.2
ENVIRONMENT_SHARE = 0.15
SESSION_SHARE = 0.3

# The packer chooses among the best-ranked items: at least so many, and so many budgets' worth.
LEAST_OFFERS = 150
OFFERED_BUDGETS = 3

_MISFITS = 50  # how many pinned memories may fail to fit before the rest are not tried


class _Basket:
    """Pieces that have been chosen, and what room they leave."""

    def __init__(self, count: Callable[[str], int], room: int) -> None:
        self._count, self.room = count, room
        self.pieces: list[Piece] = []
        self.reasons: dict[int, str] = {}
        self._layers: set[Layer] = set()

    def opening_cost(self, layer: Layer) -> int:
        return 0 if layer in self._layers else self._count(f"\n{layer.heading}")

    def cost(self, piece: Piece) -> int:
        return self._count(piece.text) + self.opening_cost(piece.layer)

    def add(self, piece: Piece, reason: str) -> None:
        self.room -= self.cost(piece)
        self.pieces.append(piece)
        self._layers.add(piece.layer)
        self.reasons[piece.node] = reason


class Assembly:
    """Memory takes the first node numbers, and code the rest."""

    def __init__(self, request: Request, memory: MemoryFindings, code: CodeFindings | None) -> None:
        self._request, self._memory, self._view, self._code = request, memory, memory.view, code
        self._count = cache(request.count_tokens)
        self._first_symbol = len(memory.relevance)
        self._ranking = Ranking(
            [memory, code] if code else [memory],
            request.depth,
            adaptive=request.gather == "adaptive",
        )
        self._scores = self._ranking.scores
        self._code_pieces = CodePieces(code, self._first_symbol) if code else None
        self._constraints = memory_pieces.constraints(self._view, self._scores)
        self._background = {
            kind: memory_pieces.of_kind(self._view, kind, self._scores)
            for kind in ("identity", "environment")
        }
        focus = [node + self._first_symbol for node in code.focus] if code else []
        self._focus = [piece for node in focus for piece in self._pieces(node)]
        self._ranked = self._candidates()
        self._offers = self._offered()

    def context(self, graph_state: GraphState) -> Context:
        request, basket = self._request, self._fitted()
        pieces = arranged(basket.pieces)
        text = render(pieces)
        pinned = [*self._background.values(), self._constraints, np.array([*basket.reasons], int)]
        candidates = len(np.unique(np.concatenate([self._ranked, *pinned])))
        dropped = [node for node in self._constraints.tolist() if node not in basket.reasons]
        if dropped:
            logger.warning(
                "%s did not fit in %s. Raise the budget.",
                counted(len(dropped), "constraint"),
                counted(request.budget, "token"),
            )
        return Context(
            text=text,
            tokens=self._count(text),
            budget=request.budget,
            items=tuple(self._item(piece, basket.reasons[piece.node]) for piece in pieces),
            omitted=candidates - len(basket.reasons),
            omitted_constraints=tuple(map(memory_id, dropped)),
            gather=request.gather,
            packing=request.packing,
            reach=Reach(
                candidates=candidates,
                expanded_past_core=self._ranking.expanded_past_core,
                gated_at_core=self._ranking.pool.gated,
            ),
            graph_state=graph_state,
            frontier=self._view.state.frontier,
            content_root=self._code.code.content_root if self._code else None,
            embedder=self._memory.embedder,
            fingerprint=fingerprint_context(text),
        )

    def _candidates(self) -> Ints:
        """The nodes that could be shown, best first."""
        if self._request.query is None and not self._request.focus:  # nothing asked: the latest
            return memory_pieces.of_kind(self._view, "fact", self._scores)
        nodes = self._ranking.pool.nodes
        memories = nodes[nodes < self._first_symbol]
        nodes = np.concatenate([memories[self._view.standing[memories]], nodes[len(memories) :]])
        return ranked(nodes, self._scores)

    def _offered(self) -> list[Piece]:
        is_code = self._ranked >= self._first_symbol
        symbols, memories = self._ranked[is_code], self._ranked[~is_code]
        if len(symbols):
            memories = memories[self._scores[memories] >= FAINT]
        offers = [*self._best_of(memories), *self._best_of(symbols)]
        return sorted(offers, key=lambda piece: -piece.score)

    def _best_of(self, nodes: Ints) -> Iterator[Piece]:
        budget, offers, total = self._request.budget, 0, 0
        for node in nodes.tolist():
            for piece in self._pieces(node):
                yield piece
                offers, total = offers + 1, total + min(self._count(piece.text), budget)
            if offers >= LEAST_OFFERS and total >= OFFERED_BUDGETS * budget:
                return

    def _pieces(self, node: int) -> list[Piece]:
        score = float(self._scores[node])
        if node < self._first_symbol:
            return [memory_pieces.memory_piece(self._view, node, score)]
        assert self._code_pieces
        return self._code_pieces.of(node, score)

    def _fitted(self) -> _Basket:
        """Pack, then count the whole: a tokenizer's count need not be the sum of its parts'."""
        budget = room = self._request.budget
        squeeze = 0
        while room > 0:
            basket = self._packed(room)
            if not basket.pieces:
                break
            tokens = self._count(render(arranged(basket.pieces)))
            if tokens <= budget:
                return basket
            squeeze = 2 * squeeze + 1  # so that even a hostile count is met in a few rounds
            room = min((room - basket.room) * budget // tokens, room - squeeze)
        return self._best_single()

    def _best_single(self) -> _Basket:
        """The last resort of a tiny budget."""
        basket, budget = _Basket(self._count, 0), self._request.budget
        pinned = [
            piece
            for nodes in (self._constraints, *self._background.values(), self._session())
            for node in list(nodes)[:_MISFITS]
            for piece in self._pieces(int(node))
        ]
        pieces = [*self._focus, *self._offers, *pinned]
        costs = [self._count(render([piece])) for piece in pieces]
        if pieces and min(costs) > budget:
            raise too_small(budget, min(costs))
        for piece, cost in zip(pieces, costs, strict=True):
            if cost <= budget:
                basket.add(piece, "")
                break
        return basket

    def _session(self) -> Iterable[int]:
        session = self._request.session
        return memory_pieces.latest_turns(self._view, session) if session else ()

    def _packed(self, room: int) -> _Basket:
        basket = _Basket(self._count, room)
        self._pin(basket, self._constraints, 1, "a constraint")
        self._pin(basket, self._background["identity"], IDENTITY_SHARE, "identity")
        self._pin(basket, self._background["environment"], ENVIRONMENT_SHARE, "environment")
        self._pin(basket, self._session(), SESSION_SHARE, "a latest turn", misfits=1)
        for piece in self._focus:
            if shown := self._within(piece, basket.room - basket.opening_cost(Layer.CODE)):
                basket.add(shown, "")

        offers = [piece for piece in self._offers if piece.node not in basket.reasons]
        capacity = basket.room - sum(map(basket.opening_cost, {piece.layer for piece in offers}))
        if offers and self._count(offers[0].text) > capacity:  # the best match is not lost to size
            offers[0] = self._within(offers[0], capacity // 2) or offers[0]
        costs = [self._count(piece.text) for piece in offers]
        values = worth(offers, costs)
        for chosen in PACKERS[self._request.packing](values, costs, capacity):
            basket.add(offers[chosen], "")
        return basket

    def _pin(
        self,
        basket: _Basket,
        nodes: Iterable[int],
        share: float,
        reason: str,
        misfits: int = _MISFITS,
    ) -> None:
        allowance, pinned = share * self._request.budget, 0
        for node in map(int, nodes):
            if node in basket.reasons:
                continue
            (piece,) = self._pieces(node)
            cost = basket.cost(piece)
            # The first may overrun its share, or a small budget would never hold any.
            if cost <= min(basket.room, allowance if pinned else max(allowance, basket.room / 2)):
                basket.add(piece, reason)
                allowance, pinned = allowance - cost, pinned + 1
            elif not (misfits := misfits - 1):
                return

    def _within(self, piece: Piece, tokens: int) -> Piece | None:
        if self._count(piece.text) <= tokens:
            return piece
        if piece.layer is not Layer.CODE or self._code_pieces is None:
            return None
        return self._code_pieces.clipped(piece, lambda text: self._count(text) <= tokens)

    def _item(self, piece: Piece, reason: str) -> Item:
        return Item(
            id=piece.id,
            kind=piece.kind,
            layer=piece.layer.value,
            tokens=self._count(piece.text),
            why="; ".join(filter(None, [reason, self._ranking.why(piece.node)])) or "recent",
            path=piece.path,
            start_line=piece.start_line,
            end_line=piece.end_line,
        )
