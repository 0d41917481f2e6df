"""One pass over a file's query matches, noting its definitions, scopes and uses of names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from engrain.code.extraction import Span, SymbolKind
from engrain.code.languages.language import Syntax
from engrain.code.routes import DEFINITION, GUESS, Route
from engrain.code.scopes import Binding, Origin, Scope
from engrain.graph.relations import Relation

Captures = dict[str, list[Node]]
Handler = Callable[[Node, Captures], None]

MAX_NESTING = 100
"""Python itself stops at this depth."""


class TooDeepError(Exception):
    pass


@dataclass(slots=True)
class Definition:
    """Everything of one qualified name: overloads, accessors and alternatives share it."""

    name: str
    kind: SymbolKind
    parent: int
    spans: list[Span] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    yields: list[Binding] = field(default_factory=list)
    is_property: bool = False


class Use(NamedTuple):
    symbol: int
    relation: Relation
    route: Route
    scope: Scope | None  # None if the route needs no looking up
    byte: int
    line: int


class Field(NamedTuple):
    receiver: str
    name: str
    binding: Binding
    scope: Scope


class Outline:
    def __init__(
        self, syntax: Syntax, source: bytes, matches: list[Captures], line_count: int
    ) -> None:
        self._syntax, self._source = syntax, source
        top = Scope("file", "", None, 0, len(source) + 1)
        self.definitions = [Definition("", "file", -1, [(1, line_count)], [top])]
        self.uses: list[Use] = []
        self.fields: list[Field] = []
        self.wildcards: list[str] = []
        self.exports: list[list[str] | None] = []
        self.import_spans: list[Span] = []
        self._numbers = {"": 0}
        self._scopes = [top]
        self._owners = [(top.end, 0)]  # the end byte and number of each enclosing symbol

        handlers: dict[str, Handler] = {
            "class": self._define,
            "function": self._define,
            "scope": self._open,
            "bind": self._bind,
            "field": self._set_field,
            "outer": self._declare_outer,
            "import": self._import,
            "exports": self._export,
            "base": self._inherit,
            "call": self._call,
        }
        events: list[tuple[int, int, Handler, Node, Captures]] = []
        for captures in matches:
            role = next(role for role in captures if role in handlers)
            node = captures[role][0]
            if role in ("class", "function"):  # it owns the calls in its decorators
                events.append((syntax.extent(node).start_byte, 0, self._own, node, captures))
            events.append((node.start_byte, 1, handlers[role], node, captures))
        events.sort(key=lambda event: event[:2])  # tree-sitter's own order is not the source's
        for start, _, handle, node, captures in events:
            while self._scopes[-1].end <= start:
                self._scopes.pop()
            while self._owners[-1][0] <= start:
                self._owners.pop()
            handle(node, captures)

    def _own(self, node: Node, captures: Captures) -> None:
        in_class = self._scopes[-1].kind == "class"
        kind: SymbolKind = "class" if "class" in captures else "method" if in_class else "function"
        self._add_symbol(self._text(captures["name"][0]), kind, self._syntax.extent(node))

    def _add_symbol(self, name: str, kind: SymbolKind, extent: Node) -> Definition:
        outer = self._scopes[-1].name
        qualified = f"{outer}.{name}" if outer else name or "?"  # a broken parse can lose a name
        number = self._numbers.setdefault(qualified, len(self.definitions))
        if number == len(self.definitions):
            self.definitions.append(Definition(qualified, kind, self._numbers[outer]))
        definition = self.definitions[number]
        if definition.kind == "variable":
            definition.kind = kind
        definition.spans.append(_span(extent))
        self._owners.append((extent.end_byte, number))
        return definition

    def _define(self, node: Node, captures: Captures) -> None:
        around, definition = self._scopes[-1], self.definitions[self._owners[-1][1]]
        itself = Binding(Origin.DEFINED, (DEFINITION + definition.name,), bound_at=node.end_byte)
        self._add_binding(self._text(captures["name"][0]), itself)
        body_start = captures["body"][0].start_byte
        is_class = "class" in captures
        scope = Scope(
            "class" if is_class else "function", definition.name, around, body_start, node.end_byte
        )
        self._push(scope)
        definition.scopes.append(scope)
        if "type" in captures:
            definition.yields.append(self._binding(captures, node))
        if around.kind == "class" and not is_class:
            definition.is_property |= self._syntax.is_property(node)
            if receiver := self._syntax.receiver(node):
                self._add_binding(receiver[0], Binding(Origin.DECLARED, receiver[1], scope))

    def _open(self, node: Node, captures: Captures) -> None:
        around = self._scopes[-1].reading_at(node.start_byte)
        self._push(Scope("function", around.name, around, node.start_byte, node.end_byte))

    def _push(self, scope: Scope) -> None:
        if len(self._scopes) > MAX_NESTING:
            raise TooDeepError
        self._scopes.append(scope)

    def _bind(self, node: Node, captures: Captures) -> None:
        scope, name, binding = self._scopes[-1], self._text(node), self._binding(captures, node)
        if "variable" in captures and scope.kind == "file" and name:
            earlier = scope.bindings.get(name)
            if not earlier and name not in self._numbers:
                self._add_symbol(name, "variable", captures["variable"][0]).yields.append(binding)
                binding = Binding(Origin.DEFINED, (DEFINITION + name,), bound_at=binding.bound_at)
            elif name in self._numbers and self.definitions[self._numbers[name]].kind == "variable":
                self.definitions[self._numbers[name]].yields.append(binding)
                return
        while "hoisted" in captures and scope.parent and scope.parent.name == scope.name:
            scope = scope.parent
        self._add_binding(name, binding, scope)

    def _binding(self, captures: Captures, name: Node) -> Binding:
        byte = name.start_byte
        scope = self._scopes[-1]
        if "type" in captures:
            annotation = captures["type"][0]
            if route := self._syntax.instance_of(annotation):
                at = annotation.start_byte
                return Binding(Origin.DECLARED, route, scope.reading_at(at), at, byte)
        given = captures.get("value") or captures.get("guess")
        if not given:
            return Binding(Origin.ASSIGNED, (), bound_at=byte)
        value = self._syntax.value(given[0])
        if value and "guess" in captures:
            value = (*value, GUESS)
        return Binding(Origin.ASSIGNED, value, scope, given[0].start_byte, given[0].end_byte)

    def _add_binding(self, name: str, binding: Binding, scope: Scope | None = None) -> None:
        scope = scope or self._scopes[-1]
        if name not in scope.outer_names:
            scope.bindings.setdefault(name, []).append(binding)

    def _set_field(self, node: Node, captures: Captures) -> None:
        receiver, binding = self._text(captures["receiver"][0]), self._binding(captures, node)
        self.fields.append(Field(receiver, self._text(node), binding, self._scopes[-1]))

    def _declare_outer(self, node: Node, captures: Captures) -> None:
        if self._scopes[-1].kind != "file":
            self._scopes[-1].outer_names.add(self._text(node))

    def _import(self, node: Node, captures: Captures) -> None:
        span, owner = _span(node), self._owners[-1][1]
        self.import_spans.append(span)
        for route, name, bound in self._syntax.imports(node):
            if name is None:
                self.wildcards.append(route[0])
            else:
                self._add_binding(
                    name, Binding(Origin.DEFINED, bound or route, bound_at=node.end_byte)
                )
            for target in dict.fromkeys([route[:1], route]):
                self.uses.append(Use(owner, Relation.IMPORTS, target, None, 0, span[0]))

    def _export(self, node: Node, captures: Captures) -> None:
        self.exports.append(self._syntax.exports(node))

    def _inherit(self, node: Node, captures: Captures) -> None:
        self._use(Relation.INHERITS, node, node.start_point.row)

    def _call(self, node: Node, captures: Captures) -> None:
        self._use(Relation.CALLS, node, node.end_point.row)  # where the callee's name stands

    def _use(self, relation: Relation, node: Node, row: int) -> None:
        route, byte = self._syntax.value(node) or (), node.start_byte
        scope = self._scopes[-1].reading_at(byte)
        self.uses.append(Use(self._owners[-1][1], relation, route, scope, byte, row + 1))

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _span(node: Node) -> Span:
    first, (last, column) = node.start_point.row, node.end_point
    return first + 1, last + 1 if column or last == first else last
