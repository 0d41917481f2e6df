"""Files and what they contain, as numbered nodes with word indexes. It never changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, ranges
from engrain.code.cache import Index
from engrain.code.columns import Columns
from engrain.code.extraction import Extraction, Symbol
from engrain.code.testfiles import is_test
from engrain.search.bags import Bags
from engrain.search.lexical import LexicalIndex
from engrain.search.terms import hashed

LENGTH_PENALTY = 0.75

_MEASURES = np.dtype([("characters", "u4"), ("branches", "u4"), ("traits", "u4")])
_LABEL_TOKENS = 15


class Words(NamedTuple):
    names: LexicalIndex
    bodies: LexicalIndex
    file_names: LexicalIndex
    folders: LexicalIndex


class Tree:
    """Nodes are numbered by path and then in source order, each file before its symbols."""

    def __init__(
        self, index: Index, before: Tree | None, edited: list[str] | None, *, of_documents: bool
    ) -> None:
        """What `before` has derived is carried over, for the files that have not changed."""
        self.paths: list[str]
        self.files: dict[str, int]
        self.extractions: list[Extraction]
        self._suspects: Sequence[int]
        if before and edited is not None:
            self.paths, self.files = before.paths, before.files
            self._suspects = [self.files[path] for path in edited if path in self.files]
            self._namesakes: Ints = np.arange(len(self.paths))
            self.extractions = before.extractions.copy()
            for file in self._suspects:
                self.extractions[file] = index.extractions[index.entries[self.paths[file]].digest]
        else:
            entries = {
                path: entry
                for path, entry in index.entries.items()
                if not entry.failure and (entry.links is None) == of_documents
            }
            self.paths, self._suspects = list(entries), range(len(entries))
            self.files = {path: file for file, path in enumerate(entries)}
            known = before.files if before else {}
            self._namesakes = np.array([known.get(path, -1) for path in entries], int)
            self.extractions = [index.extractions[entry.digest] for entry in entries.values()]
        extractions = self.extractions
        origins = self._origins(extractions, before.extractions if before else ())
        self.columns: Columns = Columns(origins, before.columns if before else None)
        kinds = self.columns.joined("kinds", lambda file: extractions[file].kinds)
        self.kinds: Ints = np.frombuffer(kinds.data, np.uint8)
        """Indexes into `KINDS`."""
        self.first_nodes: Ints = kinds.starts
        self.file_of: Ints = np.repeat(np.arange(len(extractions)), np.diff(kinds.starts))
        self.symbols_in = lru_cache(4096)(lambda file: extractions[file].symbols())
        self.lines_of = lru_cache(256)(lambda file: extractions[file].lines())
        self._earlier_nodes: Ints = before.first_nodes if before else np.zeros(1, int)
        self._earlier_words: Words | None = None
        if before and (before._earlier_words or "words" in vars(before)):
            self._earlier_words = before.words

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

    def files_where(self, name: str, test: Callable[[str], object]) -> Mask:
        """Which files' paths pass a test. The answers are kept under its name."""
        answers = self.columns.joined(name, lambda file: bytes([bool(test(self.paths[file]))]))
        return np.frombuffer(answers.data, bool)

    @cached_property
    def by_content(self) -> dict[str, list[int]]:
        files: dict[str, list[int]] = {}
        for file, extraction in enumerate(self.extractions):
            files.setdefault(extraction.content, []).append(file)
        return files

    @cached_property
    def keys(self) -> Ints:
        """The hash of each node's name."""
        return np.frombuffer(self._joined("keys"), np.uint64)

    def called(self, name: str) -> list[int]:
        """The nodes that have this whole name, in any file."""
        nodes: list[int] = np.flatnonzero(self.keys == np.uint64(hashed(name))).tolist()
        return nodes

    @cached_property
    def measures(self) -> np.ndarray:
        return np.frombuffer(self._joined("measures"), _MEASURES)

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
        local = np.frombuffer(self._joined("parents"), np.int32)
        parents: Ints = np.repeat(self.first_nodes[:-1], np.diff(self.first_nodes))
        parents += local
        parents[local < 0] = -1
        return parents

    @cached_property
    def in_tests(self) -> Mask:
        return self.files_where("tests", is_test)[self.file_of]

    @cached_property
    def words(self) -> Words:
        if (earlier := self._earlier_words) is None:
            return Words(*map(_indexed, self._bags(range(len(self.paths)))))
        origins, nodes = self.columns.origins, self._renumbering()
        files, fresh = np.full(len(earlier.folders), -1), np.flatnonzero(origins < 0)
        if not len(fresh) and len(files) == len(origins):
            return earlier
        files[origins[origins >= 0]] = np.flatnonzero(origins >= 0)
        new_nodes = ranges(self.first_nodes[fresh], self.first_nodes[fresh + 1])[0]
        names, bodies, file_names, folders = self._bags(fresh.tolist())
        return Words(
            earlier.names.revised(nodes, len(self), names, new_nodes),
            earlier.bodies.revised(nodes, len(self), bodies, new_nodes),
            earlier.file_names.revised(files, len(self.paths), file_names, fresh),
            earlier.folders.revised(files, len(self.paths), folders, fresh),
        )

    def _joined(self, field: str) -> bytes:
        return self.columns.joined(field, lambda file: getattr(self.extractions[file], field)).data

    def _origins(self, parts: Sequence[object], earlier: Sequence[object]) -> Ints:
        """Each file's number in the tree before, or -1 if it had not this very part there."""
        origins = self._namesakes.copy()
        for file in self._suspects:
            if (origin := origins.item(file)) >= 0 and parts[file] is not earlier[origin]:
                origins[file] = -1
        return origins

    def _renumbering(self) -> Ints:
        """For each node of the tree before, its number here, or -1 if its file has changed."""
        nodes = np.full(self._earlier_nodes[-1], -1)
        for start, end, origin in self.columns.runs():
            if origin >= 0:
                own = np.arange(self.first_nodes[start], self.first_nodes[end])
                nodes[self._earlier_nodes[origin] :][: len(own)] = own
        return nodes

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
