"""What is known of one file from its bytes alone.

The bulky parts stay encoded until they are needed, so that a large project is quick to load and
small to hold.
"""

from __future__ import annotations

import zlib
from typing import Literal

import msgspec
from msgspec import Struct

from engrain.code.routes import Route
from engrain.search.bags import Bags

SymbolKind = Literal["file", "class", "function", "method", "variable"]
Span = tuple[int, int]  # first and last line, from 1


class Symbol(Struct, array_like=True, gc=False):
    name: str  # qualified within its file, and empty for the file itself
    kind: SymbolKind
    start_line: int
    end_line: int
    passages: list[Span]
    """What is shown for it: a function whole, a class or a file without its members."""


class Reference(Struct, array_like=True, frozen=True, gc=False):
    symbol: int
    relation: int
    route: Route
    lines: list[int]


class Interface(Struct, array_like=True, frozen=True):
    """All that linking another file may read of this one. It holds no line numbers."""

    kinds: dict[str, SymbolKind]
    members: dict[str, dict[str, Route]]  # of the file and of each class; an empty route is unknown
    bases: dict[str, list[Route]]
    yields: dict[str, Route]  # what a function returns or a variable holds
    wildcards: list[str]  # the modules of which every name is imported
    exports: list[str] | None  # what a wildcard import of this file takes, if it says


class Extraction(Struct, array_like=True, frozen=True, gc=False):
    """Each array has one entry for each symbol, in source order, the file first."""

    keys: bytes  # uint64: the hash of the symbol's name
    parents: bytes  # int32
    names: Bags
    bodies: Bags
    error_line: int  # of the first syntax error, or 0
    interface_hash: int
    packed_symbols: bytes
    packed_interface: bytes
    packed_references: bytes
    packed_source: bytes

    def __len__(self) -> int:
        return len(self.parents) // 4

    def symbols(self) -> list[Symbol]:
        return _symbols(self.packed_symbols)

    def interface(self) -> Interface:
        return _interface(self.packed_interface)

    def references(self) -> list[Reference]:
        return _references(zlib.decompress(self.packed_references))

    def lines(self) -> list[str]:
        """The source as it was indexed, so that it always matches the line numbers."""
        return zlib.decompress(self.packed_source).decode().split("\n")


_symbols = msgspec.msgpack.Decoder(list[Symbol]).decode
_interface = msgspec.msgpack.Decoder(Interface).decode
_references = msgspec.msgpack.Decoder(list[Reference]).decode
