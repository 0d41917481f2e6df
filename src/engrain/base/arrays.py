"""NumPy idioms that the indexes and the graph share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

SCORE_DIGITS = 4
"""Scores are rounded before they are compared, so that the last bits of a sum decide nothing."""

_STRIDE = 32


class Column:
    """An array that grows at its end in amortised constant time."""

    def __init__(self, dtype: DTypeLike, fill: int = 0, width: int | None = None) -> None:
        self._fill = fill
        self._room: NDArray[Any] = np.empty((0,) if width is None else (0, width), dtype)
        self._size = 0

    def __getitem__(self, row: int) -> int:
        return int(self._room[row])

    def __setitem__(self, row: int, value: int) -> None:
        self._room[row] = value

    @property
    def values(self) -> NDArray[Any]:
        return self._room[: self._size]

    @property
    def size(self) -> int:
        """In bytes, with its room to grow."""
        return self._room.nbytes

    def grow(self, size: int) -> None:
        if size > len(self._room):
            room = np.zeros((size + size // 4 + 64, *self._room.shape[1:]), self._room.dtype)
            if self._fill:
                room[self._size :] = self._fill
            room[: self._size] = self.values
            self._room = room
        self._size = size


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every index in each `start:stop`, and beside it the number of the range that it is from."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners], owners


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    fresh = np.ones(len(ordered), bool)
    fresh[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(fresh)


def grouped(groups: Ints, size: int) -> tuple[Ints, Ints]:
    """The stable order of numbers from 0 to below `size`, and where in it each number starts."""
    packed = groups.astype(np.int64) << 32  # a plain sort is several times as fast as a stable one
    packed |= np.arange(len(groups))
    packed.sort()
    packed &= 2**32 - 1
    return packed, np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=size))])


def rounded(scores: Floats) -> Floats:
    return np.round(scores, SCORE_DIGITS)


def ranked(indexes: Ints, scores: Floats | Ints) -> Ints:
    """The indexes from the highest score to the lowest. A tie goes to the later index."""
    return indexes[np.lexsort((indexes, scores[indexes]))[::-1]]


def best(scores: Floats, count: int) -> Ints:
    """The indexes of the highest positive scores, ranked."""
    floor = 0
    if (
        len(sample := scores[::_STRIDE]) > 4 * count > 0
    ):  # the best of a sample rule most others out
        floor = np.partition(sample, -count)[-count]
    found = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    kept = scores[found]
    if len(found) > count:
        bar = np.partition(kept, -count)[-count]
        above = np.flatnonzero(kept > bar)
        chosen = np.concatenate([np.flatnonzero(kept == bar)[len(above) - count :], above])
        found = found[chosen]
    return ranked(found, scores)


def best_per_group(groups: Ints, scores: Floats, count: int = 1) -> Ints:
    """The indexes of each group's highest scores. A tie goes to the earlier index."""
    order = np.lexsort((-scores, groups))
    starts = run_starts(groups[order])
    first = np.repeat(starts, np.diff(starts, append=len(order)))
    return order[np.arange(len(order)) - first < count]
