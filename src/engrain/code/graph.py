"""The code graph of one index: the tree of its source files, and their edges. It never changes."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints
from engrain.code.cache import Index
from engrain.code.linker import symbol_key
from engrain.code.tree import MANY_PATHS, Tree
from engrain.graph.edges import Adjacency
from engrain.graph.relations import Relation
from engrain.search.terms import hashed

STRENGTHS = (1.0, 0.7, 0.3)
"""How much of an edge's activation crosses it, by its `Confidence`."""


class Links(NamedTuple):
    source: Ints
    target: Ints
    relation: Ints
    confidence: Ints


class CodeGraph(Tree):
    def __init__(self, index: Index, before: CodeGraph | None = None) -> None:
        super().__init__(index, before, of_documents=False)
        self.content_root = index.summary.content_root
        self.file_links = [entry.links for entry in index.entries.values() if entry.links]

    @cached_property
    def popularity(self) -> Ints:
        """How many edges lead to each node."""
        return np.bincount(self.links.target, minlength=len(self))

    @cached_property
    def links(self) -> Links:
        """The linker's edges, file by file. Containment is in `parents`."""

        def column(name: str, dtype: type[np.integer]) -> Ints:
            return np.frombuffer(b"".join(getattr(links, name) for links in self.file_links), dtype)

        of_paths = np.array(list(map(_key_of_path, self.paths)), np.uint64)
        keys = self.keys ^ of_paths[self.file_of]
        order = np.argsort(keys)
        counts = [len(links.relations) for links in self.file_links]
        return Links(
            source=column("sources", np.int32) + np.repeat(self.first_nodes[:-1], counts),
            target=order[keys[order].searchsorted(column("targets", np.uint64))],
            relation=column("relations", np.uint8),
            confidence=column("confidences", np.uint8),
        )

    @cached_property
    def adjacency(self) -> Adjacency:
        links, members = self.links, np.flatnonzero(self.parents >= 0)
        strength = np.array(STRENGTHS)[links.confidence]
        return Adjacency(
            len(self),
            np.concatenate([self.parents[members], links.source]),
            np.concatenate([members, links.target]),
            np.concatenate([np.full(len(members), Relation.CONTAINS, np.uint8), links.relation]),
            np.concatenate([np.ones(len(members)), strength]),
        )


@lru_cache(MANY_PATHS)
def _key_of_path(path: str) -> int:
    return symbol_key(path, "") ^ hashed("")
