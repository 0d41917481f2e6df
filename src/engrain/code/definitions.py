"""The definitions of a file and the scopes around them, as a pass over the file opens them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from engrain.code.extraction import ShapeKind, Span, SymbolKind, Traits
from engrain.code.scopes import Binding, Scope

MAX_NESTING = 100

_SYMBOL_KINDS: dict[ShapeKind, SymbolKind] = {
    "file": "file",
    "module": "module",
    "class": "class",
    "interface": "class",
    "function": "function",
    "alias": "type",
    "variable": "variable",
}


class TooDeepError(Exception):
    pass


@dataclass(slots=True, eq=False)
class Definition:
    """Everything of one qualified name: overloads, accessors and alternatives share it."""

    name: str
    kind: ShapeKind
    outer: str
    number: int = -1  # among the symbols, if it is one
    is_member: bool = False
    traits: Traits = Traits.NONE
    whole_name: str = ""
    spans: list[tuple[Span, int]] = field(default_factory=list)  # each with the symbol around it
    scopes: list[Scope] = field(default_factory=list)
    yields: list[Binding] = field(default_factory=list)
    results: dict[str, list[Binding]] = field(default_factory=dict)  # by each overload's first key
    parameters: dict[int, list[Binding]] = field(default_factory=dict)
    bases: list[Binding] = field(default_factory=list)
    wildcards: list[Binding] = field(default_factory=list)

    @property
    def symbol_kind(self) -> SymbolKind:
        return "method" if self.is_member and self.kind == "function" else _SYMBOL_KINDS[self.kind]


class Owner(NamedTuple):
    end: int
    symbol: int  # to which the uses in here belong
    prefix: str  # of the names of the symbols in here


class Definitions:
    def __init__(self, size: int, line_count: int, attributes: Collection[str]) -> None:
        self._attributes = attributes
        self.scope = Scope("file", "", None, 0, size + 1)
        file = Definition("", "file", "", 0, spans=[((1, line_count), -1)], scopes=[self.scope])
        self.by_name, self.symbols = {"": file}, [file]
        self.by_node: dict[int, str] = {}
        self.owner = Owner(size + 1, 0, "")
        self._outer_owners: list[Owner] = []
        self._nameless: Counter[str] = Counter()
        self._depth = 0

    def advance(self, byte: int) -> None:
        """Close all that ends before this point."""
        while self.scope.end <= byte and self.scope.parent:
            self.scope, self._depth = self.scope.parent, self._depth - 1
        while self.owner.end <= byte:
            self.owner = self._outer_owners.pop()

    def current(self) -> Definition:
        return self.by_name[self.scope.shape]

    def container(self) -> Scope:
        """The nearest scope that is not part of a function."""
        scope = self.scope
        while scope.is_local and scope.parent:
            scope = scope.parent
        return scope

    def qualified(self, name: str) -> str:
        name = name.lstrip("<") if not self.owner.prefix else name  # `<` marks what is no symbol
        return self.owner.prefix + (name or "?")  # a broken parse can lose a name

    def symbol(self, name: str, kind: ShapeKind, extent: Node) -> Definition:
        definition = self.shape(self.qualified(name), kind)
        if definition.number < 0:
            definition.number = len(self.symbols)
            definition.is_member = self.scope.kind in ("class", "object")
            self.symbols.append(definition)
        if definition.kind in ("variable", "alias") or kind in ("class", "interface"):
            definition.kind = definition.kind if definition.kind == "class" else kind
        definition.spans.append((self._span(extent), self.owner.symbol))
        self.own(extent.end_byte, definition.number, f"{definition.name}.")
        return definition

    def _span(self, extent: Node) -> Span:
        first, last = span_of(extent)
        above = extent.prev_named_sibling if self._attributes else None
        while above and (above.is_extra or above.type in self._attributes):
            first = first if above.is_extra else span_of(above)[0]
            above = above.prev_named_sibling
        return first, last

    def nameless(self, kind: ShapeKind) -> Definition:
        """Numbered within its symbol, so that an edit elsewhere does not rename it."""
        self._nameless[self.owner.prefix] += 1
        return self.shape(f"<{self.owner.prefix}{self._nameless[self.owner.prefix]}", kind)

    def shape(self, name: str, kind: ShapeKind) -> Definition:
        if name not in self.by_name:
            self.by_name[name] = Definition(name, kind, self.container().shape)
        return self.by_name[name]

    def own(self, end: int, symbol: int, prefix: str) -> None:
        self._outer_owners.append(self.owner)
        self.owner = Owner(end, symbol, prefix)

    def enter(self, scope: Scope) -> None:
        if self._depth >= MAX_NESTING:
            raise TooDeepError
        self.scope, self._depth = scope, self._depth + 1
        if scope.kind != "block":
            self.by_name[scope.shape].scopes.append(scope)

    def parent_of(self, definition: Definition) -> int:
        """The symbol that its name says it is part of, or else the one that it stands in."""
        named = self.by_name.get(definition.name.rpartition(".")[0])
        return named.number if named and named.number > 0 else definition.spans[0][1]


def span_of(node: Node) -> Span:
    first, (last, column) = node.start_point.row, node.end_point
    return first + 1, last + 1 if column or last == first else last
