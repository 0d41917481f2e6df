"""What each item is worth to the packer: roughly, the chance that the reader will need it.

Scores rank memories among memories and symbols among symbols, but compare only loosely between
the two. So each sort gets a stake from how well its best item matches, and shares it out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from engrain.context.layers import Layer, Piece


class _Sort(NamedTuple):
    clear: float
    """The score of a clear match. A sort whose best is lower has a smaller stake."""
    sharpness: float
    """Worth falls with this power of the score: one strong match, against several weak ones."""
    size_exponent: float
    """Longer code is likelier to hold what a task needs. At 0, one-liners crowd it out."""
    crowding: float
    """How much each better item lessens the next, so that many small ones cannot take it all."""


_MEMORY = _Sort(clear=0.3, sharpness=3, size_exponent=0, crowding=0.2)
_CODE = _Sort(clear=0.8, sharpness=6, size_exponent=0.5, crowding=0)

FAINT = 0.11
"""Beside code, a memory that scores less is left out: it is so cheap that it would always fit."""

_UNITS = 10**12  # whole numbers, so that sums are exact


def worth(pieces: Sequence[Piece], costs: Sequence[int]) -> list[int]:
    """The pieces come best first, and that order settles ties."""
    values = list(range(len(pieces), 0, -1))
    for sort in (_MEMORY, _CODE):
        own = [
            n for n, piece in enumerate(pieces) if (piece.layer is Layer.CODE) == (sort is _CODE)
        ]
        if top := max((pieces[n].score for n in own), default=0):
            shares = [
                (pieces[n].score / top) ** sort.sharpness
                * max(costs[n], 1) ** sort.size_exponent
                / (1 + sort.crowding * rank)
                for rank, n in enumerate(own)
            ]
            stake = min(top / sort.clear, 1) ** 2 / math.fsum(shares)
            for n, share in zip(own, shares, strict=True):
                values[n] += round(_UNITS * stake * share)
    return values
