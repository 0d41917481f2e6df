"""A resident inverted index that grows by segments, and BM25 over it."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from engrain.base.arrays import Column, Floats, Ints, Mask, ranges, run_starts
from engrain.search.bags import Bags

SATURATION = 1.2
"""BM25's k1: how long a repeated word keeps adding to the score."""

TELLING_TERMS = 4
"""Holding this many of a question's best terms is a full match, however long the question."""


class Matches(NamedTuple):
    scores: Floats
    ideal: float
    """The score of a document of average length with the question's most telling terms, once."""


class _Segment:
    """Postings sorted by term. Never changed once built."""

    def __init__(self, terms: Ints, documents: Ints, counts: Ints) -> None:
        self._numbers: Ints | None = None  # what each document is now numbered, or -1 if gone
        order = np.argsort(terms, kind="stable")  # a term's documents stay in order
        terms = terms[order]
        starts = run_starts(terms)
        self.terms, self.offsets = terms[starts], np.append(starts, len(terms))
        self._documents, self._counts = documents[order], counts[order]

    def __len__(self) -> int:
        return len(self._counts)

    def saved(self) -> list[memoryview]:
        assert self._numbers is None
        return [
            own.data.cast("B") for own in (self.terms, self.offsets, self._documents, self._counts)
        ]

    @classmethod
    def restored(cls, parts: Sequence[memoryview]) -> _Segment:
        segment, types = cls.__new__(cls), (np.uint64, np.int64, np.int32, np.uint8)
        arrays = [np.frombuffer(part, kind).copy() for part, kind in zip(parts, types, strict=True)]
        segment.terms, segment.offsets, segment._documents, segment._counts = arrays
        segment._numbers = None
        return segment

    def spans(self, terms: Ints) -> tuple[Ints, Ints]:
        return (
            self.offsets[self.terms.searchsorted(terms, "left")],
            self.offsets[self.terms.searchsorted(terms, "right")],
        )

    def postings(self, which: slice | Ints, beside: Ints | None = None) -> tuple[Ints, Ints]:
        """The documents at these places, each with its count or else its entry in `beside`."""
        documents, beside = (
            self._documents[which],
            self._counts[which] if beside is None else beside,
        )
        if self._numbers is None:
            return documents, beside
        documents = self._numbers[documents]
        kept = documents >= 0
        return documents[kept], beside[kept]

    def frequencies(self, terms: Ints) -> Ints:
        starts, stops = self.spans(terms)
        if self._numbers is None:
            return stops - starts
        return np.bincount(self.postings(*ranges(starts, stops))[1], minlength=len(terms))

    def renumbered(self, numbers: Ints) -> _Segment:
        """It shares the postings, so the cost is by the document. `numbers` ends with a -1."""
        segment = copy.copy(self)
        segment._numbers = numbers if self._numbers is None else numbers[self._numbers]
        return segment

    def without(self, gone: Mask) -> _Segment:
        if not gone[self.postings(slice(None))[0]].any():
            return self
        terms, documents, counts = self._flat()
        kept = ~gone[documents]
        return _Segment(terms[kept], documents[kept], counts[kept])

    def merged(self, other: _Segment) -> _Segment:
        return _Segment(*map(np.concatenate, zip(self._flat(), other._flat(), strict=True)))

    def _flat(self) -> tuple[Ints, Ints, Ints]:
        terms = self.postings(slice(None), np.repeat(self.terms, np.diff(self.offsets)))[1]
        return terms, *self.postings(slice(None))


_NO_POSTINGS = _Segment(np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.uint8))


class Among(NamedTuple):
    """The documents that a search is among. It is worked out once for many searches."""

    mask: Mask | None  # None if it leaves out no document that has a term
    size: int
    damping: Floats


class LexicalIndex:
    """Documents are numbered in the order they were added. Scores do not depend on the segments."""

    def __init__(self, length_penalty: float) -> None:
        """`length_penalty` is BM25's b: 0 ignores a document's length, 1 divides by it."""
        self._length_penalty = length_penalty
        self._segments: list[_Segment] = []
        self._lengths = Column(np.int64)

    def __len__(self) -> int:
        return len(self._lengths.values)

    @property
    def lengths(self) -> Ints:
        return self._lengths.values

    @property
    def size(self) -> int:
        """In bytes, about."""
        return sum(16 * len(own.terms) + 5 * len(own) for own in self._segments)

    def saved(self) -> object:
        segments = [segment.saved() for segment in self._segments if len(segment)]
        return self._length_penalty, self.lengths.data.cast("B"), segments

    @classmethod
    def restored(cls, data: Any) -> LexicalIndex:
        penalty, lengths, segments = msgspec.msgpack.decode(
            data, type=tuple[float, memoryview, list[list[memoryview]]]
        )
        index, values = cls(penalty), np.frombuffer(lengths, np.int64)
        index._lengths.grow(len(values))
        index.lengths[:] = values
        index._segments = list(map(_Segment.restored, segments)) or [_NO_POSTINGS]
        return index

    def add(self, bags: Bags) -> None:
        first = len(self)
        self._lengths.grow(first + len(bags.sizes) // 4)
        self._put(bags, np.arange(first, len(self)))

    def revised(self, numbers: Ints, size: int, bags: Bags, places: Ints) -> LexicalIndex:
        """Another index: each document renumbered, or dropped at -1, and more at `places`."""
        index, kept = LexicalIndex(self._length_penalty), numbers >= 0
        index._lengths.grow(size)
        index._lengths.values[numbers[kept]] = self._lengths.values[kept]
        numbers = np.append(numbers, -1).astype(np.int32)
        index._segments = [segment.renumbered(numbers) for segment in self._segments]
        index._put(bags, places)
        return index

    def _put(self, bags: Bags, places: Ints) -> None:
        sizes, counts = np.frombuffer(bags.sizes, np.uint32), np.frombuffer(bags.counts, np.uint8)
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self._lengths.values[places] = np.bincount(rows, counts, len(sizes))
        documents = places.astype(np.int32)[rows]
        segment = _Segment(np.frombuffer(bags.terms, np.uint64), documents, counts)
        # Merging segments of like size keeps them few, and re-sorts a posting only log(n) times.
        while self._segments and len(self._segments[-1]) <= 4 * len(segment):
            segment = self._segments.pop().merged(segment)
        self._segments.append(segment)

    def empty(self, documents: Sequence[int]) -> None:
        """Make these documents as if they had been added with no terms."""
        gone = np.zeros(len(self), bool)
        gone[documents] = True
        self._lengths.values[gone] = 0
        self._segments = [segment.without(gone) for segment in self._segments]

    def among(self, mask: Mask | None = None) -> Among:
        """It holds until the index changes."""
        lengths = self.lengths if mask is None else self.lengths * mask
        size, total = len(self) if mask is None else int(np.count_nonzero(mask)), int(lengths.sum())
        damping = lengths.astype(np.float32)
        damping *= SATURATION * self._length_penalty * size / max(total, 1)
        damping += SATURATION * (1 - self._length_penalty)
        return Among(None if mask is None or total == self.lengths.sum() else mask, size, damping)

    def search(self, terms: Mapping[int, float], among: Among | None = None) -> Matches:
        """BM25 for weighted terms, as if the documents outside `among` had never been added."""
        mask, size, damping = among or self.among()
        scores, worths = np.zeros(len(self), np.float32), []
        postings = self.postings(terms, mask)
        for weight, (documents, counts) in zip(terms.values(), postings, strict=False):
            holders = max(len(documents), 1)  # a word that no one holds is as rare as can be seen
            worth = weight * math.log(1 + (max(size - holders, 0) + 0.5) / (holders + 0.5))
            uses = counts.astype(np.float32)
            uses /= uses + damping.take(documents)
            uses *= worth * (SATURATION + 1)
            np.add.at(scores, documents, uses)
            worths.append(worth)
        return Matches(scores, sum(sorted(worths)[-TELLING_TERMS:]))

    def frequencies(self, terms: Ints) -> Ints:
        """How many documents hold each term."""
        found = (segment.frequencies(terms) for segment in self._segments)
        return sum(found, np.zeros(len(terms), int))

    def holders(self, terms: Ints, at_most: int) -> tuple[Ints, Ints]:
        """Pairs of an index into `terms` and a document that holds it, for the uncommon terms."""
        spans = [segment.spans(terms) for segment in self._segments]
        uncommon = sum(stops - starts for starts, stops in spans) <= at_most
        which, documents = [np.empty(0, int)], [np.empty(0, int)]
        for segment, (starts, stops) in zip(self._segments, spans, strict=True):
            found, owners = segment.postings(*ranges(starts, np.where(uncommon, stops, starts)))
            which.append(owners)
            documents.append(found)
        return np.concatenate(which), np.concatenate(documents)

    def postings(
        self, terms: Iterable[int], among: Mask | None = None
    ) -> Iterable[tuple[Ints, Ints]]:
        """For each term, the documents that hold it and how often."""
        if not self._segments:
            return
        wanted = np.fromiter(terms, np.uint64)
        spans = [(segment, *segment.spans(wanted)) for segment in self._segments]
        for n in range(len(wanted)):
            parts = [segment.postings(slice(a[n], b[n])) for segment, a, b in spans]
            documents = np.concatenate([part[0] for part in parts], dtype=int)
            counts = np.concatenate([part[1] for part in parts])
            if among is not None and not (kept := among[documents]).all():
                documents, counts = documents[kept], counts[kept]
            yield documents, counts
