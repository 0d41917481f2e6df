"""The code graph as node-link JSON, the same bytes for the same files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct
from msgspec.json import Encoder

from engrain.code.cache import extractor_version
from engrain.code.graph import CodeGraph, symbol_id
from engrain.graph.relations import Confidence, Relation

FILE = "graph.json"
_END = b"]}\n"
_RELATIONS = [relation.name.lower() for relation in Relation]
_CONFIDENCES = [confidence.name for confidence in Confidence]
_encoder = Encoder()


class _Location(Struct, gc=False):
    start_line: int
    end_line: int


class _Node(Struct, gc=False):
    id: str
    label: str
    type: str
    source_file: str
    source_location: _Location


class _Link(Struct, gc=False):
    source: str
    target: str
    relation: str
    lines: list[int]
    confidence: str


def _opening(graph: CodeGraph) -> bytes:
    about = {"content_root": graph.content_root, "extractor": extractor_version()}
    return b'{"directed":true,"multigraph":true,"graph":%b,\n"nodes":[\n' % _encoder.encode(about)


def is_current(graph: CodeGraph, path: Path) -> bool:
    """Whether the file claims to be this graph, and is not cut short."""
    opening = _opening(graph)
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(len(opening))
            file.seek(-len(_END) - 1, os.SEEK_END)
            return start == opening and file.read() == b"\n" + _END
    except OSError:
        return False


def chunks(graph: CodeGraph) -> Iterator[bytes]:
    nodes = [
        _Node(
            symbol_id(path, symbol.name),
            symbol.name or path.rpartition("/")[2],
            symbol.kind,
            path,
            _Location(symbol.start_line, symbol.end_line),
        )
        for path, extraction in zip(graph.paths, graph.extractions, strict=True)
        for symbol in extraction.symbols()
    ]
    contained = (
        _Link(nodes[parent].id, node.id, "contains", [node.source_location.start_line], "EXTRACTED")
        for node, parent in zip(nodes, graph.parents.tolist(), strict=True)
        if parent >= 0
    )
    lines = chain.from_iterable(links.lines() for links in graph.file_links)
    linked = (
        _Link(nodes[source].id, nodes[target].id, _RELATIONS[relation], at, _CONFIDENCES[sureness])
        for source, target, relation, sureness, at in zip(
            *(column.tolist() for column in graph.links), lines, strict=True
        )
    )
    yield _opening(graph)
    yield from _rows(nodes)
    yield b'\n],\n"links":[\n'
    yield from _rows(chain(contained, linked))
    yield b"\n" + _END


def _rows(rows: Iterable[Struct]) -> Iterator[bytes]:
    """One row a line, so that line-based tools can search and compare the file."""
    remaining, separator = iter(rows), b""
    while batch := list(islice(remaining, 4096)):
        yield separator + _encoder.encode_lines(batch)[:-1].replace(b"\n", b",\n")
        separator = b",\n"
