"""What each section names, worked out when it is asked. Any doubt means no link."""

from __future__ import annotations

import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from msgspec.msgpack import Decoder

from engrain.base.arrays import Ints
from engrain.code.documents.mentions import Marking, Mention, key_of, split_place
from engrain.code.extraction import KINDS
from engrain.code.graph import CodeGraph
from engrain.code.names import NameIndex
from engrain.code.tree import Tree, module_of
from engrain.code.uses import Uses
from engrain.graph.relations import Confidence
from engrain.search.terms import hashed

_unpacked = Decoder(list[tuple[int, Mention, list[int]]]).decode
_SIDES: tuple[Literal["left", "right"], ...] = "left", "right"


class Target(NamedTuple):
    node: int
    confidence: Confidence
    is_document: bool = False


class Link(NamedTuple):
    section: int
    target: Target
    lines: list[int]
    is_declared: bool


class _Candidate(NamedTuple):
    node: int
    module: str  # with a dot at each end
    name: str
    dotted: str  # the two together
    is_plain: bool
    """Whether an everyday word in backticks may mean it."""


class Linking:
    def __init__(self, documents: Tree, uses: Uses, names: NameIndex) -> None:
        self._documents, self._graph, self._uses, self._names = documents, uses.graph, uses, names
        self._candidates: dict[str, list[_Candidate]] = {}
        self._endings: dict[str, list[str]] = {}
        self._targets: dict[Mention, Target | None] = {}

    def of_section(self, section: int) -> list[Link]:
        return self.of_file(int(self._documents.file_of[section]), section=section)

    def to(self, node: int) -> list[Link]:
        """The links to a symbol or a source file."""
        path, name = self._graph.path(node), self._graph.symbol(node).name
        keys = {posixpath.basename(path), (name or module_of(path)).rpartition(".")[2]}
        marks, files = self._mentioned
        ranges = (
            marks.searchsorted(np.uint64(hashed(key)), side) for key in keys for side in _SIDES
        )
        holders = {
            file for a, b in zip(ranges, ranges, strict=True) for file in files[a:b].tolist()
        }
        return [
            link
            for file in sorted(holders)
            for link in self.of_file(file, keys=keys)
            if link.target.node == node and not link.target.is_document
        ]

    def of_file(
        self, file: int, *, section: int | None = None, keys: set[str] | None = None
    ) -> list[Link]:
        """One for each section and target."""
        documents, found = self._documents, dict[tuple[int, int, bool], Link]()
        first, folder = int(documents.first_nodes[file]), posixpath.dirname(documents.paths[file])
        packed = documents.extractions[file].packed_references
        if keys is None:
            mentions = _unpacked(zlib.decompress(packed))
        else:
            mentions = [own for key in sorted(keys) for own in _by_key(packed).get(key, ())]
        for number, mention, lines in mentions:
            if section not in (None, first + number):
                continue
            is_path = mention.marking == Marking.PATH
            target = self._by_path(mention.spelling, folder) if is_path else self._by_name(mention)
            if target and not (target.is_document and documents.file_of[target.node] == file):
                link = Link(first + number, target, lines, mention.marking == Marking.DECLARED)
                key = link.section, target.node, target.is_document
                found[key] = _merged(link, found[key]) if key in found else link
        return list(found.values())

    def _by_path(self, spelling: str, folder: str) -> Target | None:
        path, place = split_place(spelling)
        known = self._files.get(posixpath.basename(path), {})
        exact = (posixpath.normpath(posixpath.join(own, path)).lstrip("/") for own in (folder, ""))
        found, confidence = [own for own in exact if own in known][:1], Confidence.EXTRACTED
        if not found:
            if path not in self._endings:
                ending = f"/{path}"
                self._endings[path] = [own for own in known if own.endswith(ending)]
            found, confidence = self._endings[path], Confidence.INFERRED
        if len(found) != 1:
            return None
        tree, file = known[found[0]]
        first = int(tree.first_nodes[file])
        if confidence == Confidence.INFERRED and tree.in_tests[first]:
            return None
        symbols = enumerate(tree.symbols_in(file) if place else ())
        named = next((number for number, own in symbols if own.name == place), 0)
        return Target(first + named, confidence, tree is self._documents)

    def _by_name(self, mention: Mention) -> Target | None:
        if mention not in self._targets:
            nodes = next(filter(None, self._readings(mention)), [])
            is_sure = len(nodes) == 1
            self._targets[mention] = Target(nodes[0], Confidence.INFERRED) if is_sure else None
        return self._targets[mention]

    def _readings(self, mention: Mention) -> Iterator[list[int]]:
        """What it may mean, in the order that Sphinx would look."""
        spelling, marking, within = mention
        if not (candidates := self._named(key_of(mention))):
            return
        module, _, owner = within.partition(" ")
        for prefix in dict.fromkeys([f"{module}.{owner}".strip("."), module, owner, ""]):
            if "." in (name := f"{prefix}.{spelling}" if prefix else spelling):
                ending = f".{name}"
                yield [own.node for own in candidates if own.dotted.endswith(ending)]
                yield [
                    own.node
                    for own in candidates
                    if name.endswith(own.name) and _is_exported_as(own, name)
                ]
        if "." in spelling:
            holder = self._by_name(Mention(spelling.rpartition(".")[0], Marking.SHAPED, within))
            for base in self._uses.ancestors(holder.node) if holder else ():
                yield [own.node for own in candidates if self._graph.parents[own.node] == base]
        else:
            package = f".{module.partition('.')[0]}." if module else "."
            rivals = [own for own in candidates if own.name and package in own.module]
            outer = [own for own in rivals if "." not in own.name]
            if len(outer) == 1 and spelling[0].isupper():  # a class, and not its constructor
                rivals = outer
            if all(own.is_plain or marking != Marking.QUOTED for own in rivals):
                yield [own.node for own in rivals]

    def _named(self, name: str) -> list[_Candidate]:
        """Documents do not speak of tests, or of what is local to a function."""
        if name not in self._candidates:
            graph, found = self._graph, self._candidates.setdefault(name, [])
            for node in self._names.named(name):
                parent = graph.parents.item(node)
                if graph.in_tests.item(node) or (parent >= 0 and _is_function(graph, parent)):
                    continue
                symbol, module = graph.symbol(node), f".{module_of(graph.path(node))}."
                is_plain = symbol.kind in ("class", "function", "type") or name.isupper()
                dotted = (module + symbol.name).rstrip(".")
                found.append(_Candidate(node, module, symbol.name, dotted, is_plain))
        return self._candidates[name]

    @cached_property
    def _mentioned(self) -> tuple[Ints, Ints]:
        """The hash of each name that a document has, in order, and that document."""
        each = [own.mentioned for own in self._documents.extractions]
        marks = np.frombuffer(b"".join(each), np.uint64)
        files, order = (
            np.repeat(np.arange(len(each)), [len(own) // 8 for own in each]),
            marks.argsort(),
        )
        return marks[order], files[order]

    @cached_property
    def _files(self) -> dict[str, dict[str, tuple[Tree, int]]]:
        """By their names, and then their paths."""
        files: dict[str, dict[str, tuple[Tree, int]]] = defaultdict(dict)
        for tree in (self._graph, self._documents):
            for file, path in enumerate(tree.paths):
                files[path.rpartition("/")[2]][path] = tree, file
        return files


@lru_cache(1024)
def _by_key(packed: bytes) -> dict[str, list[tuple[int, Mention, list[int]]]]:
    found = defaultdict(list)
    for own in _unpacked(zlib.decompress(packed)):
        found[key_of(own[1])].append(own)
    return found


def _is_function(graph: CodeGraph, node: int) -> bool:
    return KINDS[graph.kinds.item(node)] in ("function", "method")


def _is_exported_as(candidate: _Candidate, name: str) -> bool:
    """A package often exports what one of its modules defines, as with flask.Flask."""
    package = name.removesuffix(f".{candidate.name}")
    return package != name and f".{package}." in candidate.module


def _merged(link: Link, other: Link) -> Link:
    lines, is_declared = sorted({*link.lines, *other.lines}), link.is_declared or other.is_declared
    return Link(link.section, min(link.target, other.target), lines, is_declared)
