"""The protocol for embedding models, and the guard that keeps their failures from a read."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from engrain.base.arrays import Floats
from engrain.base.errors import logger

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

RETRY_SECONDS = 300
"""How long reads go on with words alone before a failed embedder is tried again."""

WORDS_ALONE = "Searching by words alone: the embedder failed: %s."


@runtime_checkable
class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors are stored under this name, so it must change whenever they would."""

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector for each text. A text's vector must not depend on the other texts.

        Questions go to `embed_questions(texts)` instead, if the object has that method.
        """


class GuardedEmbedder:
    """Yields unit vectors, or None while the embedder is failing, and reports a failure once."""

    def __init__(self, embedder: Embedder, note: Callable[[str, str | None], None]) -> None:
        """`note` is told the embedder's name and its failure, or None, whenever that changes."""
        self._embedder, self._note = embedder, note
        self.width: int | None = None
        self._retry_at = 0.0
        self._name: str | None = None
        self.failure: str | None = None

    @property
    def name(self) -> str:
        """Fixed by the first vectors: until it is downloaded, a model's revision is unknown."""
        return self._name or self._embedder.name

    @property
    def is_resting(self) -> bool:
        return bool(self.failure) and time.monotonic() < self._retry_at

    def embed(self, texts: Sequence[str], *, are_questions: bool = True) -> Floats | None:
        if self.is_resting:
            return None
        is_first, embed = self.width is None, self._embedder.embed
        if are_questions:
            embed = getattr(self._embedder, "embed_questions", embed)
        try:
            vectors = self._checked(embed(texts), len(texts))
        except Exception as error:  # someone else's code, which may raise anything
            failure = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            # An embedder that many engines share marks a failure that it has already reported.
            if not self.failure and not getattr(error, "reported", False):
                logger.warning(WORDS_ALONE, failure)
            self.failure, self._retry_at = failure, time.monotonic() + RETRY_SECONDS
            self._note(self.name, failure)
            return None
        if self.failure or is_first:
            self.failure = None
            self._note(self.name, None)
        return vectors

    def _checked(self, result: ArrayLike, count: int) -> Floats:
        vectors = np.asarray(result, np.float32)
        if vectors.ndim != 2 or vectors.shape != (count, self.width or vectors.shape[1] or 1):
            raise ValueError(f"it returned an array of shape {vectors.shape} for {count} texts")
        if not np.isfinite(vectors).all():
            raise ValueError("it returned numbers that are not finite")
        self._name, self.width = self.name, vectors.shape[1]
        return unit(vectors)


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
