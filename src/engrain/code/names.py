"""Finding nodes by the last part of their names, in arrays that are quick to make anew."""

from __future__ import annotations

import sys
from array import array
from functools import cached_property

import numpy as np

from engrain.base.arrays import Ints, run_starts
from engrain.code.graph import CodeGraph
from engrain.code.tree import module_of
from engrain.search.terms import hashed

_SCANS = 50
"""Sorting the names costs about as much as looking through them all this many times."""


class NameIndex:
    """A file goes by the name of its module."""

    def __init__(self, graph: CodeGraph) -> None:
        self._graph, self._asked = graph, 0

    def named(self, name: str) -> list[int]:
        key = np.uint64(hashed(name))
        self._asked += 1
        if self._asked <= _SCANS:
            return sorted(np.flatnonzero(self._keys == key).tolist())
        order, keys = self._sorted
        return sorted(order[keys.searchsorted(key) : keys.searchsorted(key, "right")].tolist())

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
        self._asked = _SCANS

    @cached_property
    def _keys(self) -> Ints:
        def keys_in(file: int) -> bytes:
            own = hashed(self._stem(file)).to_bytes(8, sys.byteorder)
            return own + self._graph.extractions[file].last_keys[8:]

        return np.frombuffer(self._graph.columns.joined("last keys", keys_in).data, np.uint64)

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._keys)
        return order, self._keys[order]

    @cached_property
    def _folded(self) -> tuple[bytes, Ints]:
        """Every name after a NUL, and where those are, and then the end."""

        def names_in(file: int) -> bytes:
            own = self._stem(file).casefold().encode()
            return b"\0" + own + self._graph.extractions[file].last_names

        def sizes_in(file: int) -> bytes:
            return array("I", [len(own) + 1 for own in names_in(file).split(b"\0")[1:]]).tobytes()

        columns = self._graph.columns
        sizes = np.frombuffer(columns.joined("name sizes", sizes_in).data, np.uint32)
        places = np.zeros(len(sizes) + 1, int)
        np.cumsum(sizes, out=places[1:])
        return columns.joined("last names", names_in).data, places

    def _stem(self, file: int) -> str:
        return module_of(self._graph.paths[file]).rpartition(".")[2]
