"""Symbols as items of a context, with each source line in one item at most."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Ints, best
from engrain.code.excerpts import Body
from engrain.code.extraction import WHOLES
from engrain.code.search import SHARPNESS, CodeFindings
from engrain.context.code_forms import CodeForms, Fits
from engrain.context.layers import Forms, Piece
from engrain.graph.ranking import Ranking

INNER_FUNCTION = 0.5
"""What a function is worth without the one around it, whose variables it uses."""

LEADERS = 5
"""The best symbols are offered whatever their size, and are searched for their relevant part."""


class Pull(NamedTuple):
    """A memory's claim on the code that it is about."""

    score: float
    why: str


class Taken:
    """The source lines that some item may show."""

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self._lines: dict[str | None, int] = defaultdict(int)  # by path, a bit for each line
        self.add(pieces)

    def add(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            self._lines[piece.path] |= _bits(*piece.span)

    def spares(self, piece: Piece) -> bool:
        return not self._lines[piece.path] & _bits(*piece.span)


class CodePieces:
    def __init__(
        self, part: int, found: CodeFindings, ranking: Ranking, pulls: Mapping[int, Pull]
    ) -> None:
        self.part, self.found, self.ranking, self._code = part, found, ranking, found.code
        self.scores = ranking.scores(len(found.code))
        self._pulls = {
            n: pull for n, pull in pulls.items() if pull.score > self.scores[n] and found.allowed[n]
        }
        self.scores[list(self._pulls)] = [pull.score for pull in self._pulls.values()]
        considered = self.scores > 0
        considered[ranking.nodes] = True
        self.considered: Ints = np.flatnonzero(considered & found.allowed)
        self.best = float(self.scores.max(initial=0))
        self.forms = CodeForms(part, found, self.scores)

    def why(self, node: int) -> str:
        if node in self._pulls:
            return self._pulls[node].why
        return self.ranking.why(node, self.found) or "a function within it was found"

    def focused(self, wants_comment: Fits) -> list[list[Piece]]:
        """The pieces of each focus."""
        taken, foci = Taken(), []
        for node in self.found.focus:  # in source order, so a function comes before those inside it
            pieces = (self.forms.whole(node, b, wants_comment) for b in self.forms.bodies(node))
            foci.append(list(filter(taken.spares, pieces)))
            taken.add(foci[-1])
        return foci

    def competing(self, taken: Taken, fits: Fits) -> Iterator[Forms]:
        """The leaders, then the rest with the most promising for their size first."""
        scores, offered = self.scores.copy(), set(self.found.focus)
        scores[list(offered)] = 0
        promise, leaders = scores**SHARPNESS / self._code.tokens, best(scores, LEADERS).tolist()
        for node in chain(leaders, _descending(promise)):
            unit = self._outermost(node, taken, fits)
            if unit not in offered:
                offered.add(unit)
                for forms in self._items(unit, node, fits, leaders):
                    if free := tuple(filter(taken.spares, forms)):
                        taken.add(own for own in free if fits(own.text))
                        yield free

    def _items(self, unit: int, node: int, fits: Fits, leaders: list[int]) -> Iterator[list[Piece]]:
        """`unit` is the node, or else the function around it."""
        bodies = self.forms.bodies(unit, matching=True)
        inner = node if node != unit else self._best_inner(node)
        for body in bodies:
            whole = self.forms.whole(unit, body)
            forms = [whole, *self.forms.others(unit, body, with_part=node in leaders)]
            if inner is not None and (held := self._inside(inner, body)):
                score = (whole.score**SHARPNESS + held.share * held.score**SHARPNESS) ** (
                    1 / SHARPNESS
                )
                forms = [
                    *(p._replace(score=score) if p.form == "whole" else p for p in forms),
                    held,
                ]
            # A leader that is too long stays on offer, so that its refusal is reported.
            kept = [own for own in forms if fits(own.text) or (node in leaders and own is forms[0])]
            if node == leaders[0] and not fits(whole.text):  # the best match is not lost to size
                cut = self.forms.clipped(whole, lambda text: fits(text * 2))
                kept += filter(None, [cut or self.forms.clipped(whole, fits)])
            share = _length(body) / max(map(_length, bodies))
            yield [own._replace(share=own.share * share) for own in kept]

    def _inside(self, node: int, body: Body) -> Piece | None:
        own = self.forms.bodies(node)[-1]
        if not body.first <= own.opening <= own.last <= body.last:
            return None
        is_named = node in self._pulls or node in self.found.lines
        return self.forms.whole(node, own)._replace(share=1 if is_named else INNER_FUNCTION)

    def _best_inner(self, node: int) -> int | None:
        code = self._code
        is_leaf = node + 1 == len(code) or code.parents[node + 1] != node
        if is_leaf or code.symbol(node).kind in WHOLES:
            return None
        members = self._code.members(node)
        return next(iter(members[best(self.scores[members], 1)].tolist()), None)

    def _outermost(self, node: int, taken: Taken, fits: Fits) -> int:
        """The widest definition around the node that could be shown whole."""
        line, above = self._code.symbol(node).start_line, node
        while (above := int(self._code.parents[above])) >= 0:
            if self._code.symbol(above).kind not in WHOLES:
                around = (b for b in self.forms.bodies(above) if b.first <= line <= b.last)
                whole = next((self.forms.whole(above, body) for body in around), None)
                if whole is None or not taken.spares(whole) or not fits(whole.text):
                    break
                node = above
        return node


def _descending(values: Floats) -> Iterator[int]:
    """The indexes of the positive values, sorted only as far as they are taken."""
    done, count = 0, 256
    while len(nodes := best(values, count)) > done:
        yield from nodes[done:].tolist()
        done, count = len(nodes), 8 * count


def _length(body: Body) -> int:
    return body.last - body.first + 1


def _bits(first: int, last: int) -> int:
    return (2 << last) - (1 << first)
