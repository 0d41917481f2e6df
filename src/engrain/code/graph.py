"""The code graph of one index: the tree of its source files, and their edges. It never changes."""

from __future__ import annotations

import sys
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints
from engrain.code.cache import Index
from engrain.code.columns import Columns, Joined
from engrain.code.linker import Links as FileLinks
from engrain.code.linker import symbol_key
from engrain.code.tree import Tree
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
    def __init__(
        self, index: Index, before: CodeGraph | None = None, edited: list[str] | None = None
    ) -> None:
        super().__init__(index, before, edited, of_documents=False)
        self.content_root = index.summary.content_root
        self.file_links: list[FileLinks]
        if before and edited is not None:
            self.file_links = before.file_links.copy()
            for file in self._suspects:
                links = index.entries[self.paths[file]].links
                assert links
                self.file_links[file] = links
        else:
            self.file_links = [entry.links for entry in index.entries.values() if entry.links]
        origins = self._origins(self.file_links, before.file_links if before else ())
        self._edges: Columns = Columns(origins, before._edges if before else None)
        self._earlier_targets: tuple[Ints, Ints] | None = None
        if before and "targets" in vars(before):
            self._earlier_targets = before.targets, before.first_edges

    def of_links(self, field: str) -> Joined:
        return self._edges.joined(field, lambda file: getattr(self.file_links[file], field))

    @property
    def first_edges(self) -> Ints:
        return self.of_links("relations").starts

    @cached_property
    def popularity(self) -> Ints:
        """How many edges lead to each node."""
        return np.bincount(self.targets, minlength=len(self))

    @cached_property
    def links(self) -> Links:
        """The linker's edges, file by file. Containment is in `parents`."""
        firsts = np.repeat(self.first_nodes[:-1], np.diff(self.first_edges))
        return Links(
            source=np.frombuffer(self.of_links("sources").data, np.int32) + firsts,
            target=self.targets,
            relation=np.frombuffer(self.of_links("relations").data, np.uint8),
            confidence=np.frombuffer(self.of_links("confidences").data, np.uint8),
        )

    @cached_property
    def targets(self) -> Ints:
        """Only the edges from or to a changed file are looked up. The rest are renumbered."""
        firsts = self.first_edges
        targets = np.full(firsts[-1], -1)
        if self._earlier_targets:
            (earlier, earlier_firsts), nodes = self._earlier_targets, self._renumbering()
            for start, end, origin in self._edges.runs():
                if origin >= 0:
                    own = targets[firsts[start] : firsts[end]]
                    own[:] = nodes[earlier[earlier_firsts[origin] :][: len(own)]]
        sought = np.flatnonzero(targets < 0)
        keys = np.frombuffer(self.of_links("targets").data, np.uint64)
        targets[sought] = self._nodes_with(keys[sought])
        return targets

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

    def _nodes_with(self, wanted: Ints) -> Ints:
        """By `symbol_key`. The keys' low bits sift the nodes, so that few have to be sorted."""
        of_paths = self.columns.joined("path keys", lambda file: _key_of_path(self.paths[file]))
        keys = self.keys ^ np.frombuffer(of_paths.data, np.uint64)[self.file_of]
        sieve = np.zeros(2**16, bool)
        sieve[wanted.astype(np.uint16)] = True
        nodes = np.flatnonzero(sieve[keys.astype(np.uint16)])
        nodes = nodes[np.argsort(keys[nodes])]
        return nodes[keys[nodes].searchsorted(wanted)]


def _key_of_path(path: str) -> bytes:
    return (symbol_key(path, "") ^ hashed("")).to_bytes(8, sys.byteorder)
