"""Whether what differs between two indexes could change where an anchor leads."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from engrain.base.anchors import Anchor
from engrain.code.anchors.candidates import clues_of, file_mark, last_name_of
from engrain.code.cache import Index
from engrain.search.terms import hashed

FEW_FILES = 50
"""When more have changed, it is quicker to search again than to see whether there is need."""


class Edits:
    def __init__(self, before: Index, after: Index) -> None:
        self._indexes = before, after
        old, new = before.entries, after.entries
        self.paths = (old.keys() - new.keys()) | {
            path
            for path, entry in new.items()
            if (was := old.get(path)) is not entry
            and (was is None or (was.digest, was.failure) != (entry.digest, entry.failure))
        }

    def may_hold_a_candidate(self, anchor: Anchor) -> bool:
        """In a changed file as it was or as it is, by any of the ways that `Candidates` looks."""
        if len(self.paths) > FEW_FILES:
            return True
        name, clues = hashed(last_name_of(anchor.symbol)), clues_of(anchor)
        return any(
            mark == anchor.file or name in names or 0 < len(clues) <= 2 * len(terms & {*clues})
            for mark, names, terms in self._files
        )

    @cached_property
    def _files(self) -> list[tuple[str, set[int], set[int]]]:
        return [
            (
                file_mark(entry),
                {hashed(last_name_of(path)), *np.frombuffer(own.last_keys, np.uint64).tolist()},
                set(np.frombuffer(own.bodies.terms, np.uint64).tolist()),
            )
            for index in self._indexes
            for path in self.paths
            if (entry := index.entries.get(path)) and (own := index.extractions.get(entry.digest))
        ]
