"""Citing a symbol, a section or a file, and finding it again if it is unchanged."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from engrain.base.enrichments import Cited
from engrain.code.codebase import Snapshot
from engrain.code.extraction import content_hash
from engrain.code.tree import Tree
from engrain.memory.redaction import redact


class Spot(NamedTuple):
    """A node of the code or of the documents."""

    tree: Tree
    node: int

    @property
    def file(self) -> int:
        return int(self.tree.file_of[self.node])

    @property
    def path(self) -> str:
        return self.tree.path(self.node)

    @property
    def id(self) -> str:
        return self.tree.id(self.node)

    @property
    def content(self) -> str:
        """A class or a section is taken with all that is in it."""
        tree, file = self.tree, self.file
        if tree.parents[self.node] < 0:
            return tree.extractions[file].content
        symbol = tree.symbol(self.node)
        spans = symbol.definitions or [(symbol.start_line, symbol.end_line)]
        lines = (line for first, last in spans for line in tree.lines_of(file)[first - 1 : last])
        return content_hash(dedent("\n".join(filter(None, map(str.rstrip, lines)))))

    def member(self, name: str) -> Spot | None:
        """What has this whole name in its file."""
        first, symbols = int(self.tree.first_nodes[self.file]), self.tree.symbols_in(self.file)
        nodes = (node for node, own in enumerate(symbols, first) if own.name == name)
        return next((Spot(self.tree, node) for node in nodes), None)


def file_at(code: Snapshot, path: str) -> Spot | None:
    for tree in (code.graph, code.documents):
        if path in tree.files:
            return Spot(tree, int(tree.first_nodes[tree.files[path]]))
    return None


def files_with(code: Snapshot, content: str) -> Iterator[Spot]:
    for tree in (code.graph, code.documents):
        yield from (Spot(tree, int(tree.first_nodes[n])) for n in tree.by_content.get(content, ()))


def named(code: Snapshot, spelling: str, unit: Spot) -> Spot:
    """A name is sought first in the file that is enriched."""
    if own := unit.member(spelling.strip().removesuffix("()")):
        return own
    section = code.documents.find(spelling)
    if section is None:
        return Spot(code.graph, code.lookup.one(spelling))
    return Spot(code.documents, section)


def cite(spot: Spot, unit: Spot) -> Cited:
    """A name that holds a secret could not be stored, so its file stands in for it."""
    if redact(spot.tree.symbol(spot.node).name)[1]:
        spot = Spot(spot.tree, int(spot.tree.first_nodes[spot.file]))
    path = "" if spot.path == unit.path else spot.path
    return Cited(path, spot.tree.symbol(spot.node).name, spot.content)


def found(code: Snapshot, cited: Cited, unit: Spot) -> Spot | None:
    """Where it is, with the same name and text. If it has left its file, it may be in any."""
    file = file_at(code, cited.path) if cited.path else unit
    if spot := file and file.member(cited.name):
        return spot if not cited.path or spot.content == cited.content else None
    if not cited.name:
        return next(files_with(code, cited.content), None)
    others = (
        Spot(tree, n) for tree in (code.graph, code.documents) for n in tree.called(cited.name)
    )
    return next((spot for spot in others if spot.content == cited.content), None)
