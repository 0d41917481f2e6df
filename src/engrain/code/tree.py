"""Files and what they contain, as numbered nodes with word indexes. It never changes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, ranges
from engrain.code.cache import Index
from engrain.code.extraction import Symbol
from engrain.code.testfiles import is_test
from engrain.search.bags import Bags
from engrain.search.lexical import LexicalIndex
from engrain.search.terms import hashed

LENGTH_PENALTY = 0.75

MANY_PATHS = 200_000
"""What follows from a path alone is remembered for this many, since each update needs it again."""

_MEASURES = np.dtype([("characters", "u4"), ("branches", "u4"), ("traits", "u4")])
_LABEL_TOKENS = 15

_is_test = lru_cache(MANY_PATHS)(is_test)


class Words(NamedTuple):
    names: LexicalIndex
    bodies: LexicalIndex
    file_names: LexicalIndex
    folders: LexicalIndex


class Tree:
    """Nodes are numbered by path and then in source order, each file before its symbols."""

    def __init__(self, index: Index, before: Tree | None, *, of_documents: bool) -> None:
        """Whatever word indexes `before` has built are carried over, for the files in common."""
        entries = {
            path: entry
            for path, entry in index.entries.items()
            if not entry.failure and (entry.links is None) == of_documents
        }
        self.paths = list(entries)
        self.extractions = [index.extractions[entry.digest] for entry in entries.values()]
        sizes = [len(extraction) for extraction in self.extractions]
        self.first_nodes: Ints = np.cumsum([0, *sizes])
        self.file_of: Ints = np.repeat(np.arange(len(sizes)), sizes)
        extractions = self.extractions
        self.symbols_in = lru_cache(4096)(lambda file: extractions[file].symbols())
        self.lines_of = lru_cache(256)(lambda file: extractions[file].lines())
        if before and "words" in vars(before):
            self.words = self._words_since(before)

    def __len__(self) -> int:
        return len(self.file_of)

    def __bool__(self) -> bool:
        """An empty one is not the same as none."""
        return True

    def symbol(self, node: int) -> Symbol:
        file: int = self.file_of.item(node)
        return self.symbols_in(file)[node - self.first_nodes.item(file)]

    def path(self, node: int) -> str:
        return self.paths[self.file_of.item(node)]

    def id(self, node: int) -> str:
        return symbol_id(self.path(node), self.symbol(node).name)

    def members(self, node: int) -> Ints:
        file = self.file_of[node]
        first, end = self.first_nodes[file], self.first_nodes[file + 1]
        members: Ints = first + np.flatnonzero(self.parents[first:end] == node)
        return members

    def terms_of(self, node: int) -> tuple[Ints, Ints]:
        """The terms of a symbol's lines, and how often it has each."""
        file = int(self.file_of[node])
        bags, number = self.extractions[file].bodies, node - int(self.first_nodes[file])
        sizes = np.frombuffer(bags.sizes, np.uint32)
        start, size = int(sizes[:number].sum()), int(sizes[number])
        terms = np.frombuffer(bags.terms, np.uint64, size, 8 * start)
        return terms, np.frombuffer(bags.counts, np.uint8, size, start)

    @cached_property
    def files(self) -> dict[str, int]:
        return {path: file for file, path in enumerate(self.paths)}

    @cached_property
    def by_content(self) -> dict[str, list[int]]:
        files: dict[str, list[int]] = {}
        for file, extraction in enumerate(self.extractions):
            files.setdefault(extraction.content, []).append(file)
        return files

    @cached_property
    def keys(self) -> Ints:
        """The hash of each node's name."""
        return np.frombuffer(b"".join(own.keys for own in self.extractions), np.uint64)

    def called(self, name: str) -> list[int]:
        """The nodes that have this whole name, in any file."""
        nodes: list[int] = np.flatnonzero(self.keys == np.uint64(hashed(name))).tolist()
        return nodes

    @cached_property
    def measures(self) -> np.ndarray:
        return np.frombuffer(b"".join(own.measures for own in self.extractions), _MEASURES)

    @cached_property
    def tokens(self) -> Floats:
        """Roughly what each symbol costs in a context."""
        return np.asarray(self.measures["characters"] / 3.8 + _LABEL_TOKENS)

    @cached_property
    def folder_of(self) -> Ints:
        """A number for each file's folder."""
        numbers: dict[str, int] = {}
        folders = (path.rpartition("/")[0] for path in self.paths)
        return np.array([numbers.setdefault(own, len(numbers)) for own in folders], int)

    @cached_property
    def parents(self) -> Ints:
        """The node that contains each node, or -1 for a file."""
        local = np.frombuffer(b"".join(found.parents for found in self.extractions), np.int32)
        return np.where(local < 0, -1, local + self.first_nodes[self.file_of])

    @cached_property
    def in_tests(self) -> Mask:
        return np.array(list(map(_is_test, self.paths)), bool)[self.file_of]

    @cached_property
    def kinds(self) -> Ints:
        """Indexes into `KINDS`."""
        return np.frombuffer(b"".join(own.kinds for own in self.extractions), np.uint8)

    @cached_property
    def words(self) -> Words:
        return Words(*map(_indexed, self._bags(range(len(self.paths)))))

    def _words_since(self, before: Tree) -> Words:
        old = {path: file for file, path in enumerate(before.paths)}
        files, fresh = np.full(len(old), -1), []
        for file, (path, extraction) in enumerate(zip(self.paths, self.extractions, strict=True)):
            if path in old and before.extractions[old[path]] is extraction:
                files[old[path]] = file
            else:
                fresh.append(file)
        shifts = self.first_nodes[files] - before.first_nodes[:-1]
        nodes = np.arange(len(before)) + shifts[before.file_of]
        nodes[files[before.file_of] < 0] = -1
        new_files = np.array(fresh, int)
        new_nodes = ranges(self.first_nodes[new_files], self.first_nodes[new_files + 1])[0]
        names, bodies, file_names, folders = self._bags(fresh)
        return Words(
            before.words.names.revised(nodes, len(self), names, new_nodes),
            before.words.bodies.revised(nodes, len(self), bodies, new_nodes),
            before.words.file_names.revised(files, len(self.paths), file_names, new_files),
            before.words.folders.revised(files, len(self.paths), folders, new_files),
        )

    def _bags(self, files: Sequence[int]) -> tuple[Bags, Bags, Bags, Bags]:
        modules = [module_of(self.paths[file]).rpartition(".") for file in files]
        return (
            Bags.joined([self.extractions[file].names for file in files]),
            Bags.joined([self.extractions[file].bodies for file in files]),
            Bags.of(name for _, _, name in modules),
            Bags.of(folders for folders, _, _ in modules),
        )


def symbol_id(path: str, name: str) -> str:
    return f"{path}::{name}" if name else path


def module_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def _indexed(bags: Bags) -> LexicalIndex:
    index = LexicalIndex(LENGTH_PENALTY)
    index.add(bags)
    return index
