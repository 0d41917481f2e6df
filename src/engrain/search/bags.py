"""The terms of a run of documents, in a flat form that is cheap to store and to send."""

from __future__ import annotations

from array import array
from collections.abc import Iterable

from msgspec import Struct

from engrain.search.terms import count_terms

_MAX_COUNT = 255  # BM25 has long stopped rewarding repeats by then


class Bags(Struct, array_like=True, frozen=True, gc=False):
    sizes: bytes  # uint32: each document's number of distinct terms
    terms: bytes  # uint64
    counts: bytes  # uint8: how often each term occurs in its document

    @classmethod
    def of(cls, texts: Iterable[str]) -> Bags:
        sizes, terms, counts = array("I"), array("Q"), bytearray()
        for text in texts:
            bag = count_terms(text)
            sizes.append(len(bag))
            terms.extend(bag)
            try:
                counts += bytes(bag.values())
            except ValueError:
                counts.extend(min(count, _MAX_COUNT) for count in bag.values())
        return cls(sizes.tobytes(), terms.tobytes(), bytes(counts))

    @classmethod
    def joined(cls, parts: list[Bags]) -> Bags:
        return cls(
            b"".join(part.sizes for part in parts),
            b"".join(part.terms for part in parts),
            b"".join(part.counts for part in parts),
        )
