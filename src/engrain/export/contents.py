"""What an export holds, as plain nodes and links in a fixed order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from msgspec import Struct

from engrain.code.codebase import Snapshot
from engrain.code.tree import symbol_id
from engrain.graph.relations import Confidence, Relation

_RELATIONS = [relation.name.lower() for relation in Relation]
_CONFIDENCES = [confidence.name for confidence in Confidence]


class Location(Struct, gc=False):
    start_line: int
    end_line: int


class Node(Struct, gc=False, omit_defaults=True):
    """What is in a file has the first two of the optional fields, and what is stored the rest."""

    id: str
    label: str
    type: str
    source_file: str | None = None
    source_location: Location | None = None
    text: str | None = None
    key: str | None = None
    speaker: str | None = None
    at: str | None = None

    def flat(self) -> dict[str, str | int]:
        """For formats whose values do not nest."""
        values = {name: getattr(self, name) for name in self.__struct_fields__}
        if where := values.pop("source_location"):
            values |= {"start_line": where.start_line, "end_line": where.end_line}
        return {name: value for name, value in values.items() if value is not None}


class Link(Struct, gc=False):
    source: str
    target: str
    relation: str
    lines: list[int]
    confidence: str


@dataclass(frozen=True)
class Stored:
    """The part of an export that comes from the store."""

    nodes: list[Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Contents:
    code: Snapshot
    stored: Stored = field(default_factory=Stored)
    symbol: str | None = None
    """Where a call flow starts."""
    depth: int | None = None

    @cached_property
    def nodes(self) -> list[Node]:
        """Those of the code come first, each at its number in the graph, and then the documents."""
        of_files = (
            Node(
                symbol_id(path, symbol.name),
                symbol.name or path.rpartition("/")[2],
                symbol.kind,
                path,
                Location(symbol.start_line, symbol.end_line),
            )
            for tree in (self.code.graph, self.code.documents)
            for path, extraction in zip(tree.paths, tree.extractions, strict=True)
            for symbol in extraction.symbols()
        )
        return [*of_files, *self.stored.nodes]

    def links(self) -> Iterator[Link]:
        graph, documents, nodes = self.code.graph, self.code.documents, self.nodes
        sections = nodes[len(graph) :]
        for tree, own in ((graph, nodes), (documents, sections)):
            for node, parent in zip(own, tree.parents.tolist(), strict=False):
                if parent >= 0 and (where := node.source_location):
                    yield Link(own[parent].id, node.id, "contains", [where.start_line], "EXTRACTED")
        lines = chain.from_iterable(links.lines() for links in graph.file_links)
        for source, target, relation, sureness, at in zip(
            *(column.tolist() for column in graph.links), lines, strict=True
        ):
            yield Link(
                nodes[source].id, nodes[target].id, _RELATIONS[relation], at, _CONFIDENCES[sureness]
            )
        for file in range(len(documents.paths)):
            for section, named, at, _ in documents.links.of_file(file):
                end = (sections if named.is_document else nodes)[named.node]
                yield Link(sections[section].id, end.id, "mentions", at, named.confidence.name)
        yield from self.stored.links
