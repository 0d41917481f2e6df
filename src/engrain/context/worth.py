"""What each item is worth to the packer: roughly, the chance that the reader will need it.

Scores rank memories among memories and symbols among symbols, but compare only loosely between
the two. So each sort gets a stake from how well its best item matches, and shares it out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from engrain.code.search import SHARPNESS
from engrain.context.layers import Forms, Layer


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
    for sort in (_MEMORY, _CODE):
        own = [n for n, it in enumerate(items) if (it[0].layer is Layer.CODE) == (sort is _CODE)]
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


def is_noise(value: int, cost: int, budget: int) -> bool:
    return value * max(budget, PER_TOKENS) < LEAST_RETURN * _UNITS * (cost + DISTRACTION)
