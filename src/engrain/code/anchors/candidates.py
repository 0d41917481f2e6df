"""Shortlisting the symbols that an anchor may mean, from indexes alone: no source is read."""

from __future__ import annotations

import sys
from functools import cached_property
from posixpath import split

import numpy as np

from engrain.base.anchors import Anchor
from engrain.base.arrays import Ints, Mask, run_starts
from engrain.code.anchors.prints import chunks, last_name, members_of, syntax_of
from engrain.code.cache import Entry, Index
from engrain.code.extraction import KINDS
from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.names import NameIndex
from engrain.code.tree import module_of
from engrain.search.terms import count_terms, hashed

MOST_CLUES = 8
COMMON_WORD = 2_000
"""A word that more symbols hold is no clue: it says little, and is slow to follow."""

MEMBERS_READ = 20  # of a class or a file, for clues

_FAMILIES = {"method": "function", "type": "class"}  # a refactoring turns each into the other
_FAMILY_OF_KIND = np.array([KINDS.index(_FAMILIES.get(kind, kind)) for kind in KINDS])
_CLUE_DIGITS, _MARK_BYTES = 16, 6


class Candidates:
    def __init__(self, index: Index, graph: CodeGraph, names: NameIndex) -> None:
        self._entries, self._graph, self._names = index.entries, graph, names

    def with_id(self, symbol: str) -> int | None:
        path, name = parts_of(symbol)
        return None if (file := self._graph.files.get(path)) is None else self._in_file(file, name)

    def first_node(self, path: str) -> int:
        return self._first_nodes[self._graph.files[path]]

    def namesakes(self, anchor: Anchor, most: int) -> list[int]:
        """Those with its last name; if too many, with its whole name; then in its folder, or in
        a file of the same name.
        """
        graph, (path, name) = self._graph, parts_of(anchor.symbol)
        nodes = np.array(self._names.named(last_name_of(anchor.symbol)), int)
        nodes = nodes[self._are_like(nodes, anchor.kind)]
        if len(nodes) > most:
            nodes = nodes[graph.keys[nodes] == np.uint64(hashed(name))]
        if len(nodes) > most:
            places = np.array([split(graph.paths[file]) for file in graph.file_of[nodes]])
            in_folder, in_twin = (places == split(path)).T
            choices = in_folder | in_twin, in_folder, in_twin
            nodes = nodes[next((own for own in choices if 0 < own.sum() <= most), in_folder)]
        return self._in_language(nodes, path) if len(nodes) <= most else []

    def by_file(self, anchor: Anchor, most: int) -> list[int]:
        """Its namesakes in the files that are just as its own was."""
        files, name = self._by_mark.get(anchor.file, []), parts_of(anchor.symbol)[1]
        nodes = (self._in_file(file, name) for file in files if len(files) <= most)
        return [node for node in nodes if node is not None]

    def by_clues(self, anchor: Anchor, most: int) -> list[int]:
        """Those that hold half of its rarest words or more, the best first."""
        terms = np.array(clues_of(anchor), np.uint64)
        nodes = np.sort(self._holders(terms, anchor.kind, sys.maxsize)[1])
        starts = run_starts(nodes)
        nodes, held = nodes[starts], np.diff(starts, append=len(nodes))
        enough = 2 * held >= len(terms)
        best = nodes[enough][np.argsort(-held[enough], kind="stable")]
        return self._in_language(best[:most], parts_of(anchor.symbol)[0])

    def clues(self, node: int) -> str:
        """Its rarest words, apart from its name and its comments."""
        graph, symbol = self._graph, self._graph.symbol(node)
        parts = [node, *members_of(graph, node)[:MEMBERS_READ]]
        words = {token for part in parts for token in syntax_of(graph, part)}
        terms = np.array(sorted(count_terms(" ".join(words - {last_name(symbol.name)}))), np.uint64)
        which, holders = self._holders(terms, symbol.kind, COMMON_WORD)
        counts, own = np.bincount(which, minlength=len(terms)), which[holders == node]
        rarest = own[np.argsort(counts[own], kind="stable")][:MOST_CLUES]
        return "".join(f"{term:016x}" for term in terms[rarest].tolist())

    def _in_file(self, file: int, name: str) -> int | None:
        place = self._graph.extractions[file].keys.find(hashed(name).to_bytes(8, sys.byteorder))
        return None if place < 0 else self._first_nodes[file] + place // 8

    def _holders(self, terms: Ints, kind: str, at_most: int) -> tuple[Ints, Ints]:
        """Sorted pairs of an index into `terms` and a node of this kind that holds the term."""
        graph = self._graph
        if not len(terms):
            return np.empty(0, int), np.empty(0, int)
        which, nodes = graph.words.bodies.holders(terms, at_most)
        if kind == "file":
            nodes = graph.first_nodes[graph.file_of[nodes]]
        elif kind in ("class", "module"):  # which hold what their members do
            is_member = ~self._are_like(nodes, kind) & (graph.parents[nodes] >= 0)
            nodes = np.where(is_member, graph.parents[nodes], nodes)
        fit = self._are_like(nodes, kind)
        pairs = np.sort(which[fit] * len(graph) + nodes[fit])
        which, nodes = np.divmod(pairs[run_starts(pairs)], len(graph))
        return which, nodes

    def _are_like(self, nodes: Ints, kind: str) -> Mask:
        family = _FAMILY_OF_KIND[KINDS.index(kind)] if kind in KINDS else -1
        alike: Mask = _FAMILY_OF_KIND[self._graph.kinds[nodes]] == family
        return alike

    def _in_language(self, nodes: Ints, path: str) -> list[int]:
        return [node for node in nodes.tolist() if _kin(self._graph.path(node)) == _kin(path)]

    @cached_property
    def _first_nodes(self) -> list[int]:
        nodes: list[int] = self._graph.first_nodes.tolist()
        return nodes

    @cached_property
    def _by_mark(self) -> dict[str, list[int]]:
        files: dict[str, list[int]] = {}
        for file, path in enumerate(self._graph.paths):
            files.setdefault(file_mark(self._entries[path]), []).append(file)
        return files


def parts_of(symbol: str) -> tuple[str, str]:
    """The path and the name in an id. Either may itself hold the separator."""
    path, _, name = symbol.partition("::")
    while name and not language_of(path):
        more, _, name = name.partition("::")
        path += f"::{more}"
    return path, name


def last_name_of(symbol: str) -> str:
    path, name = parts_of(symbol)
    return last_name(name or module_of(path))


def clues_of(anchor: Anchor) -> list[int]:
    return [int(own, 16) for own in chunks(anchor.clues, _CLUE_DIGITS)]


def file_mark(entry: Entry) -> str:
    return entry.digest[:_MARK_BYTES].hex()


def _kin(path: str) -> str | None:
    language = language_of(path)
    return language.kin if language else None
