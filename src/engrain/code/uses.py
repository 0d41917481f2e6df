"""The code graph as questions walk it: who uses a symbol, and what it uses, with the lines."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints, grouped
from engrain.code.extraction import Traits
from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.testfiles import is_test
from engrain.graph.relations import Confidence, Relation
from engrain.search.terms import hashed

_RELATIONS, _CONFIDENCES = list(Relation), list(Confidence)


class Edge(NamedTuple):
    source: int
    target: int
    relation: Relation
    confidence: Confidence
    number: int


class Loose(NamedTuple):
    """Calls of one name, by one symbol, that have no edge."""

    source: int
    lines: list[int]
    on_unknown: bool  # on a receiver whose type is not known


class _Index:
    """The positions in an array of each node."""

    def __init__(self, nodes: Ints, size: int) -> None:
        self._order, self._starts = grouped(nodes, size)

    def __getitem__(self, node: int) -> Ints:
        return self._order[self._starts[node] : self._starts[node + 1]]


class Uses:
    def __init__(self, graph: CodeGraph) -> None:
        self.graph = graph
        self._lines_in = lru_cache(1024)(lambda file: graph.file_links[file].lines())
        self._loose_in = cache(lambda file: graph.file_links[file].loose())

    def into(self, node: int, *relations: Relation) -> list[Edge]:
        return self._edges(self._by_target[node], relations)

    def out_of(self, node: int, *relations: Relation) -> list[Edge]:
        return self._edges(self._by_source[node], relations)

    def lines(self, edge: Edge) -> list[int]:
        file = int(self.graph.file_of[edge.source])
        return self._lines_in(file)[edge.number - int(self.graph.first_edges[file])]

    def members(self, node: int) -> list[int]:
        members: list[int] = self._by_parent[node + 1].tolist()
        return members

    def with_members(self, node: int) -> list[int]:
        found = [node]
        for own in found:
            found += self.members(own)
        return found

    def overridden(self, node: int) -> list[int]:
        """The methods through which a call may come to this one, the nearest first."""
        return self._closure(node, Relation.OVERRIDES, upwards=True)

    def overriding(self, node: int) -> list[int]:
        return self._closure(node, Relation.OVERRIDES, upwards=False)

    def ancestors(self, node: int) -> list[int]:
        """The bases of a class, the nearest first."""
        return self._closure(node, Relation.INHERITS, upwards=True)

    def may_dispatch(self, call: Edge) -> bool:
        """An override that calls what it overrides means that very method, as with `super`."""
        return call.target not in self.overridden(call.source)

    def constructors(self, node: int) -> list[int]:
        """Those that run when a class is called: its own, or else its nearest ancestor's."""
        if self.graph.symbol(node).kind == "class":
            for owner in (node, *self.ancestors(node)):
                if own := [n for n in self.members(owner) if self._has(n, Traits.CONSTRUCTOR)]:
                    return own
        return []

    def constructed(self, node: int) -> list[int]:
        """The classes that run this constructor when they are called."""
        if not self._has(node, Traits.CONSTRUCTOR):
            return []
        owner = int(self.graph.parents[node])
        heirs = self._closure(owner, Relation.INHERITS, upwards=False)
        return [own for own in (owner, *heirs) if node in self.constructors(own)]

    def is_test(self, node: int) -> bool:
        if self.graph.in_tests[node]:
            return True
        while node >= 0 and not self._has(node, Traits.TEST):
            node = int(self.graph.parents[node])
        return node >= 0

    def loose_calls(self, name: str, path: str) -> list[Loose]:
        """The unlinked calls of a name in the files that could reach this path."""
        graph, kin, is_public = self.graph, kin_of(path), not is_test(path)
        (keys, files), key = self._loose_keys, np.uint64(hashed(name))
        holders = files[keys.searchsorted(key) : keys.searchsorted(key, "right")]
        return [
            Loose(first + symbol, lines, spelling != name)
            for file in sorted(set(holders.tolist()))
            for first in [int(graph.first_nodes[file])]
            if kin_of(graph.paths[file]) == kin and (is_public or graph.in_tests[first])
            for spelling in (name, f".{name}")
            for symbol, lines in self._loose_in(file).get(spelling, ())
        ]

    def loose_calls_of(self, node: int) -> list[Loose]:
        """The unlinked calls that may be meant for a symbol."""
        symbol, path = self.graph.symbol(node), self.graph.path(node)
        if symbol.kind in ("file", "module", "type") or symbol.traits & Traits.CONSTRUCTOR:
            return []
        calls, language = self.loose_calls(symbol.name.rpartition(".")[2], path), language_of(path)
        needs_receiver = symbol.kind == "method" and language and language.class_names != "visible"
        return [call for call in calls if call.on_unknown or not needs_receiver]

    def loose_calls_by(self, node: int) -> list[tuple[str, Loose]]:
        file = int(self.graph.file_of[node])
        own = node - int(self.graph.first_nodes[file])
        return [
            (name.lstrip("."), Loose(node, lines, name[0] == "."))
            for name, calls in self._loose_in(file).items()
            for symbol, lines in calls
            if symbol == own
        ]

    def warm(self) -> None:
        _ = self._by_source, self._by_target, self._by_parent, self._steps, self._loose_keys

    def _has(self, node: int, trait: Traits) -> bool:
        return bool(self.graph.symbol(node).traits & trait.value)

    def _edges(self, numbers: Ints, relations: tuple[Relation, ...]) -> list[Edge]:
        columns = (column[numbers].tolist() for column in self.graph.links)
        return [
            Edge(source, target, _RELATIONS[relation], _CONFIDENCES[confidence], number)
            for source, target, relation, confidence, number in zip(
                *columns, numbers.tolist(), strict=True
            )
            if relation in relations
        ]

    def _closure(self, node: int, relation: Relation, *, upwards: bool) -> list[int]:
        (index, ends), found, seen = self._steps[relation][upwards], [node], {node}
        for own in found:
            fresh = [other for other in ends[index[own]].tolist() if other not in seen]
            seen.update(fresh)
            found += fresh
        return found[1:]

    @cached_property
    def _steps(self) -> dict[Relation, list[tuple[_Index, Ints]]]:
        """Downwards and then upwards: the edges by where they start, and where each ends."""
        links, size, steps = self.graph.links, len(self.graph), {}
        for relation in (Relation.OVERRIDES, Relation.INHERITS):
            own = np.flatnonzero(links.relation == relation.value)
            heirs, bases = links.source[own], links.target[own]
            steps[relation] = [(_Index(bases, size), heirs), (_Index(heirs, size), bases)]
        return steps

    @cached_property
    def _loose_keys(self) -> tuple[Ints, Ints]:
        """The hash of each name that a file calls without an edge, in order, and that file."""
        joined = self.graph.of_links("loose_keys")
        keys = np.frombuffer(joined.data, np.uint64)
        files = np.repeat(np.arange(len(self.graph.paths)), np.diff(joined.starts) // 8)
        order = np.argsort(keys)
        return keys[order], files[order]

    @cached_property
    def _by_source(self) -> _Index:
        return _Index(self.graph.links.source, len(self.graph))

    @cached_property
    def _by_target(self) -> _Index:
        return _Index(self.graph.links.target, len(self.graph))

    @cached_property
    def _by_parent(self) -> _Index:
        return _Index(self.graph.parents + 1, len(self.graph) + 1)


@lru_cache(100_000)
def kin_of(path: str) -> str | None:
    language = language_of(path)
    return language.kin if language else None
