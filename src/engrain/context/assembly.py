"""Fitting the offers to the budget."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice
from typing import NamedTuple

from engrain.context.code_forms import CodeForms
from engrain.context.code_pieces import CodePieces
from engrain.context.document_pieces import DocumentPieces
from engrain.context.layers import Forms, Layer, Piece, arranged, render
from engrain.context.offers import Offers
from engrain.context.packing import PACKERS, Option
from engrain.context.prose import Prose
from engrain.context.recollection import Reserve
from engrain.context.request import Request, too_small
from engrain.context.worth import is_noise, worth

SPARE = 0.1  # of the budget: less is not worth packing again for

_Options = dict[Piece, Option]
_TOO_WEAK = "too weak a match for its size"


class Refusal(NamedTuple):
    value: int
    piece: Piece
    reason: str


class Basket:
    """Pieces that have been chosen, and what room they leave."""

    def __init__(self, count: Callable[[str], int], room: int) -> None:
        self._count, self.room = count, room
        self.pieces: list[Piece] = []
        self.reasons: dict[tuple[int, int], str] = {}  # for each node, any claim that it had
        self.refusals: list[Refusal] = []
        self._layers: set[Layer] = set()

    def opening_cost(self, layer: Layer) -> int:
        return 0 if layer in self._layers else self._count(f"\n{layer.heading}")

    def cost(self, piece: Piece) -> int:
        return self._count(piece.text) + self.opening_cost(piece.layer)

    def add(self, piece: Piece, reason: str = "") -> None:
        self.room -= self.cost(piece)
        self.pieces.append(piece)
        self._layers.add(piece.layer)
        self.reasons[piece.node] = reason


class Assembly:
    def __init__(
        self,
        request: Request,
        offers: Offers,
        code: CodePieces | None,
        prose: Prose | None,
        count: Callable[[str], int],
    ) -> None:
        self._request, self._offers, self._code, self._count = request, offers, code, count
        self._prose = prose

    def fitted(self) -> Basket:
        """Pack, then count the whole: a tokenizer's count need not be the sum of its parts'."""
        budget = room = self._request.budget
        squeeze, first = 0, self._packed(room)
        while room > 0 and (basket := self._packed(room) if squeeze else first).pieces:
            tokens = self._count(render(arranged(basket.pieces)))
            if tokens <= budget:
                return basket
            squeeze = 2 * squeeze + 1  # so that any count is met in a few rounds
            room = min((room - basket.room) * budget // tokens, room - squeeze)
        return self._best_single(first)

    def _best_single(self, tried: Basket) -> Basket:
        """The last resort of a tiny budget. What was refused as noise stays out."""
        basket, budget, offers = Basket(self._count, 0), self._request.budget, self._offers
        reserved = (islice(reserve.pieces(), reserve.misfits) for reserve in offers.reserves)
        long = (own.piece for own in tried.refusals if own.reason != _TOO_WEAK)
        pieces = list(map(self._shortest, chain(*reserved, *offers.focus, tried.pieces, long)))
        basket.refusals = [] if pieces else tried.refusals
        costs = [self._count(render([piece])) for piece in pieces]
        if pieces and min(costs) > budget:
            raise too_small(budget, min(costs))
        if fitting := [piece for piece, cost in zip(pieces, costs, strict=True) if cost <= budget]:
            basket.add(fitting[0])
        return basket

    def _shortest(self, piece: Piece) -> Piece:
        if piece.path is None:
            return piece if piece.is_prose else self._offers.memories.forms(piece)[-1]
        return min(piece, self._forms(piece).line(piece), key=lambda own: len(own.text))

    def _packed(self, room: int) -> Basket:
        """What nothing else can use goes to prose, beyond its share."""
        basket = self._filled(room, 0)
        if self._prose and self._prose.deserves_spare_room and basket.room > SPARE * room:
            return self._filled(room, basket.room)
        return basket

    def _filled(self, room: int, spare: int) -> Basket:
        basket = Basket(self._count, room)
        for reserve in self._offers.reserves:
            self._reserve(basket, reserve)
        self._focus(basket)
        room = basket.room - basket.opening_cost(Layer.CODE)
        self._compete(basket, self._offers.competing(basket.pieces, room, spare))
        return basket

    def _compete(self, basket: Basket, items: list[Forms]) -> None:
        budget, values = self._request.budget, worth(items, self._code.best if self._code else 0)
        options = [
            {
                piece: option
                for piece, value in zip(forms, own, strict=True)
                for option in [Option(value, self._count(piece.text))]
                if piece.layer is not Layer.CODE or not is_noise(*option, budget)
            }
            for forms, own in zip(items, values, strict=True)
        ]
        chosen, room = self._chosen(basket, dict(enumerate(options)))
        # What is known about the code comes with it, and the least of the rest makes way.
        packed = len(basket.pieces)
        self._reserve(basket, self._offers.notes_on(chosen.values(), "about code that was found"))
        if len(basket.pieces) > packed:
            left = (
                n for n, piece in chosen.items() if piece.path or piece.node not in basket.reasons
            )
            chosen, room = self._chosen(basket, {n: options[n] for n in left})
        for piece in chosen.values():
            basket.add(piece)
        for forms, own, (value, *_) in zip(items, options, values, strict=True):
            if all(piece.node not in basket.reasons for piece in forms):
                basket.refusals.append(Refusal(value, forms[0], _reason(own, room)))

    def _chosen(self, basket: Basket, items: dict[int, _Options]) -> tuple[dict[int, Piece], int]:
        """The packer's choice, and the room that it had."""
        layers = {piece.layer for own in items.values() for piece in own}
        room = basket.room - sum(map(basket.opening_cost, layers))
        choice = PACKERS[self._request.packing](
            [list(own.values()) for own in items.values()], room
        )
        places = enumerate(items.items())
        return {n: list(own)[choice[at]] for at, (n, own) in places if at in choice}, room

    def _reserve(self, basket: Basket, reserve: Reserve) -> None:
        allowance, taken, misfits = reserve.share * self._request.budget, 0, 0
        for piece in reserve.pieces():
            if piece.node in basket.reasons:
                continue
            cost = basket.cost(piece)
            # The first may overrun its share, or a small budget would never hold any.
            if cost <= min(basket.room, allowance if taken else max(allowance, basket.room / 2)):
                basket.add(piece, reserve.reason)
                allowance, taken = allowance - cost, taken + 1
            elif (misfits := misfits + 1) >= reserve.misfits:
                return

    def _focus(self, basket: Basket) -> None:
        """Several foci share the room evenly, and what a short one leaves goes to the longer."""
        foci = sorted(self._offers.focus, key=lambda own: sum(self._count(p.text) for p in own))
        for done, pieces in enumerate(foci):
            spared = basket.room - basket.room // (len(foci) - done)
            for piece in pieces:
                tokens = basket.room - spared - basket.opening_cost(Layer.CODE)
                if shown := self._within(piece, tokens):
                    basket.add(shown)

    def _within(self, piece: Piece, tokens: int) -> Piece | None:
        return self._forms(piece).clipped(piece, lambda text: self._count(text) <= tokens)

    def _forms(self, piece: Piece) -> CodeForms | DocumentPieces:
        assert self._code
        assert self._prose
        return self._prose.sections if piece.is_prose else self._code.forms


def _reason(options: _Options, room: int) -> str:
    if not options:
        return _TOO_WEAK
    if min(option.cost for option in options.values()) > room:
        return f"longer than the {max(room, 0):,} tokens that were free"
    return "others were worth more for their size"
