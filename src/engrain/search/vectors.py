"""A resident matrix of unit vectors, and their stored form."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from engrain.base.arrays import Column, Floats, Mask

_STORED = np.dtype("<f2")  # half the disk; a cosine moves by less than 0.001
_LENGTH_TOLERANCE = 0.02


def stored_form(vector: Floats) -> bytes:
    return vector.astype(_STORED).tobytes()


class VectorIndex:
    """Rows are filled from the stored form alone, so a new vector equals a reloaded one."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._rows = Column(np.float32, width=width)

    @property
    def matrix(self) -> Floats:
        return self._rows.values

    @property
    def size(self) -> int:
        """In bytes."""
        return self._rows.size

    def grow(self, size: int) -> None:
        self._rows.grow(size)

    def put(self, rows: Sequence[int], stored: Sequence[bytes]) -> Mask:
        """Set the rows and say which were whole. A damaged vector leaves its row at zero."""
        size = self.width * _STORED.itemsize
        damaged = np.full(self.width, np.nan, _STORED).tobytes()
        joined = b"".join(vector if len(vector) == size else damaged for vector in stored)
        with np.errstate(all="ignore"):
            vectors = np.frombuffer(joined, _STORED).reshape(-1, self.width).astype(np.float32)
            squares = np.einsum("ij,ij->i", vectors, vectors)
            whole: Mask = (abs(squares - 1) < _LENGTH_TOLERANCE) | (squares == 0)
        self.matrix[np.asarray(rows)[whole]] = vectors[whole]
        return whole
