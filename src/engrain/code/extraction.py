"""What is known of one file from its bytes alone.

The bulky parts stay encoded until they are needed, so that a large project is quick to load and
small to hold.
"""

from __future__ import annotations

import zlib
from enum import IntFlag, auto
from hashlib import sha256
from typing import Literal, NamedTuple, get_args

import msgspec
from msgspec import Struct

from engrain.code.routes import Route
from engrain.search.bags import Bags

SymbolKind = Literal[
    "file", "module", "class", "function", "method", "type", "variable", "document", "section"
]
ShapeKind = Literal[
    "file",
    "namespace",
    "module",
    "class",
    "interface",
    "extension",
    "function",
    "property",
    "alias",
    "variable",
]
Span = tuple[int, int]  # first and last line, from 1

KINDS = get_args(SymbolKind)
WHOLES = ("file", "module", "class")
"""The kinds of symbol that are made of members, and are shown without them."""


class Traits(IntFlag):
    NONE = 0
    CONSTRUCTOR = auto()
    PROPERTY = auto()  # a function that is read like a field
    PRIVATE = auto()  # unseen by the other files of its package
    STATIC = auto()  # a method that overrides nothing
    OPEN = auto()  # a class that other files may define more of
    TEST = auto()  # a test, or a module of tests, in a file that is not all tests


class Symbol(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str  # qualified within its file, and empty for the file itself
    kind: SymbolKind
    start_line: int
    end_line: int
    passages: list[Span]
    """What is shown for it: a function whole, a class or a file without its members."""
    traits: int = 0
    definitions: tuple[Span, ...] = ()
    """Without their comments, and only if there are several, as with overloads."""


class Reference(NamedTuple):
    """A use of a name. For OVERRIDES and IMPLEMENTS the route leads to the symbol's own class."""

    symbol: int
    relation: int
    route: Route
    name: str
    """What a call or a read names, after a dot if it has a receiver; an overriding key; an heir."""
    fallback: Route
    lines: list[int]


class Shape(Struct, array_like=True, omit_defaults=True, gc=False):
    """All that linking may read of a symbol, or of something with no name. It has no lines."""

    kind: ShapeKind
    yields: Route = ()  # what it returns, holds, stands for or extends
    parameters: tuple[Route, ...] = ()
    members: dict[str, Route] | None = None  # by key; an empty route is unknown
    bases: tuple[Route, ...] = ()
    outer: str = ""  # the class, module or namespace in which its free names are sought next
    wildcards: tuple[Route, ...] = ()
    whole_name: str = ""  # of a namespace or an open class, with its package
    results: dict[str, Route] | None = None  # by key, if its overloads return different types


class Interface(Struct, array_like=True, frozen=True, gc=False):
    shapes: dict[str, Shape]  # a symbol's is under its name, and any other's starts with `<`
    exports: dict[str, Route] | None  # if the file says


class Declared(Struct, array_like=True, frozen=True, gc=False):
    """Keys that other files can find without naming this one: see `registry`."""

    space: str
    shape: str
    keys: list[str]


class Extraction(Struct, array_like=True, frozen=True, gc=False):
    """Each array has one entry for each symbol, in source order, the file first."""

    content: str  # the `content_hash` of its text
    keys: bytes  # uint64: the hash of the symbol's name
    last_keys: bytes  # uint64: the same of its last part
    last_names: bytes  # those parts, case-folded, with a NUL between each two
    kinds: bytes  # indexes into KINDS
    parents: bytes  # int32
    measures: bytes  # three uint32: the characters and the branches of its code, and its traits
    names: Bags
    bodies: Bags
    error_line: int  # of the first syntax error, or 0
    declared: list[Declared]
    packed_symbols: bytes
    packed_interface: bytes
    packed_references: bytes
    packed_source: bytes
    mentioned: bytes = b""  # uint64: of a document, the hash of each name or file that it names

    def __len__(self) -> int:
        return len(self.parents) // 4

    def symbols(self) -> list[Symbol]:
        return _symbols(self.packed_symbols)

    def interface(self) -> Interface:
        return _interface(zlib.decompress(self.packed_interface))

    def references(self) -> list[Reference]:
        return _references(zlib.decompress(self.packed_references))

    def lines(self) -> list[str]:
        """The source as it was indexed, so that it always matches the line numbers."""
        return zlib.decompress(self.packed_source).decode().split("\n")


def content_hash(text: str) -> str:
    """The same however the file is named or saved. Enrichments store it, so it cannot change."""
    return sha256(text.encode()).hexdigest()[:24]


_symbols = msgspec.msgpack.Decoder(list[Symbol]).decode
_interface = msgspec.msgpack.Decoder(Interface).decode
_references = msgspec.msgpack.Decoder(list[Reference]).decode
