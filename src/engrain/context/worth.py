"""What each item is worth to the packer: roughly, the chance that the reader will need it.

Scores rank memories, symbols and prose each among their own sort, but compare only loosely
between sorts. So each gets a stake from how well its best item matches, and shares it out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engrain.code.search import SHARPNESS
from engrain.context.layers import Forms, Piece


class _Sort(NamedTuple):
    clear: float
    """The score of a clear match. A sort whose best is lower has a smaller stake,"""
    doubt: float
    """by this power of the shortfall."""
    sharpness: float
    """Worth falls with this power of the score: one strong match, against several weak ones."""
    crowding: float
    """How much each better item lessens the next, so that many small ones cannot take it all."""


_MEMORY = _Sort(clear=0.3, doubt=2, sharpness=3, crowding=0.2)
_CODE = _Sort(clear=0.7, doubt=16, sharpness=SHARPNESS, crowding=0)
_PROSE = _Sort(clear=0.8, doubt=3, sharpness=4, crowding=0.3)

# The most of the budget that prose may take beside clear code, by the score of its best item. A
# task is done in the code, however well a document describes it.
_PROSE_SCORES = (0.6, 0.7, 1.0, 1.5)
_BESIDE_A_TASK = (0, 0.06, 0.06, 0.3)
_BESIDE_A_QUESTION = (0.35, 0.35, 0.35, 0.45)
_PROSE_ALONE = 0.9

FAINT, FAINT_CODE = 0.11, 0.5
"""A memory under the first is left out if code scores the second: it would always fit."""

LEAST_RETURN, PER_TOKENS = 0.03, 4000
"""Code is noise unless so many tokens of its like, or a greater budget, have this chance of use."""

DISTRACTION = 50
"""The tokens that an item is charged for being one more thing to read, in telling noise."""

_UNITS = 10**12  # whole numbers, so that sums are exact


def worth(items: Sequence[Forms], best_symbol: float) -> list[list[int]]:
    """For each form of each item. The items come best first, and that order settles ties."""
    values = [[len(items) - n] * len(forms) for n, forms in enumerate(items)]
    for sort in (_MEMORY, _CODE, _PROSE):
        own = [n for n, forms in enumerate(items) if _sort_of(forms[0]) is sort]
        shares = [
            [p.share * p.score**sort.sharpness / (1 + sort.crowding * rank) for p in items[n]]
            for rank, n in enumerate(own)
        ]
        if total := math.fsum(map(max, shares)):
            top = best_symbol if sort is _CODE else items[own[0]][0].score
            stake = min(top / sort.clear, 1) ** sort.doubt / total
            for n, each in zip(own, shares, strict=True):
                values[n] = [values[n][0] + round(_UNITS * stake * share) for share in each]
    return values


def prose_share(best_prose: float, best_symbol: float, *, is_question: bool) -> float:
    shares = _BESIDE_A_QUESTION if is_question else _BESIDE_A_TASK
    least = float(np.interp(best_prose, _PROSE_SCORES, shares))
    lead = min(max(1 - best_symbol / min(best_prose or 1, _CODE.clear), 0), 1)
    return least + (_PROSE_ALONE - least) * lead


def _sort_of(piece: Piece) -> _Sort:
    return _PROSE if piece.is_prose else _CODE if piece.is_source else _MEMORY


def is_noise(value: int, cost: int, budget: int) -> bool:
    return value * max(budget, PER_TOKENS) < LEAST_RETURN * _UNITS * (cost + DISTRACTION)
