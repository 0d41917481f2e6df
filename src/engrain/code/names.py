"""Finding nodes by the last part of their names, in arrays that are quick to make anew."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from engrain.base.arrays import Ints, run_starts
from engrain.code.graph import CodeGraph
from engrain.code.tree import MANY_PATHS, module_of
from engrain.search.terms import hashed


class NameIndex:
    """A file goes by the name of its module."""

    def __init__(self, graph: CodeGraph) -> None:
        self._graph = graph

    def named(self, name: str) -> list[int]:
        order, keys = self._sorted
        key = np.uint64(hashed(name))
        found: list[int] = order[keys.searchsorted(key) : keys.searchsorted(key, "right")].tolist()
        return sorted(found)

    def holding(self, text: str) -> tuple[Ints, Ints]:
        """Whatever the case: the nodes whose name is the text, and all whose name contains it."""
        (names, ends), wanted = self._folded, text.casefold().encode()
        places, place = [], -1
        while "\0" not in text and (place := names.find(wanted, place + 1)) >= 0:
            places.append(place)
        nodes = ends.searchsorted(places) - 1
        nodes = nodes[run_starts(nodes)]
        return nodes[ends[nodes + 1] - ends[nodes] - 1 == len(wanted)], nodes

    def distinct(self) -> list[str]:
        """Each name once, in lower case."""
        return sorted(set(self._folded[0].decode().split("\0")) - {""})

    def warm(self) -> None:
        _ = self._sorted, self._folded

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        graph = self._graph
        keys = np.frombuffer(bytearray().join(e.last_keys for e in graph.extractions), np.uint64)
        keys[graph.first_nodes[:-1]] = [_stem(path)[0] for path in graph.paths]
        order = np.argsort(keys)
        return order, keys[order]

    @cached_property
    def _folded(self) -> tuple[bytes, Ints]:
        """Every name between two NULs, and where those are."""
        files = zip(self._graph.paths, self._graph.extractions, strict=True)
        names = b"\0".join([b"", *(_stem(path)[1] + own.last_names for path, own in files), b""])
        return names, np.flatnonzero(np.frombuffer(names, np.uint8) == 0)


@lru_cache(MANY_PATHS)
def _stem(path: str) -> tuple[int, bytes]:
    name = module_of(path).rpartition(".")[2]
    return hashed(name), name.casefold().encode()
