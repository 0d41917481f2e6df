"""The graph as node-link JSON, the same bytes for the same files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.json import Encoder

from engrain.code.cache import extractor_version
from engrain.code.graph import CodeGraph
from engrain.export.contents import Contents

FILE = "graph.json"
_END = b"]}\n"
_encoder = Encoder()


def _opening(graph: CodeGraph, **more: int) -> bytes:
    about = {"content_root": graph.content_root, "extractor": extractor_version(), **more}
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


def chunks(contents: Contents) -> Iterator[bytes]:
    stored = len(contents.stored.nodes)
    yield _opening(contents.code.graph, **({"stored": stored} if stored else {}))
    yield from _rows(contents.nodes)
    yield b'\n],\n"links":[\n'
    yield from _rows(contents.links())
    yield b"\n" + _END


def _rows(rows: Iterable[Struct]) -> Iterator[bytes]:
    """One row a line, so that line-based tools can search and compare the file."""
    remaining, separator = iter(rows), b""
    while batch := list(islice(remaining, 4096)):
        yield separator + _encoder.encode_lines(batch)[:-1].replace(b"\n", b",\n")
        separator = b",\n"
