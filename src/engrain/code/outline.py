"""One pass over a file's query matches, noting its definitions, bindings and uses of names."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter

from tree_sitter import Node

from engrain.code import routes
from engrain.code.binder import Binder, Captures
from engrain.code.definitions import Definition, Definitions, span_of
from engrain.code.extraction import ShapeKind, Span, Traits
from engrain.code.languages.syntax import Syntax
from engrain.code.routes import DEFINITION, Route
from engrain.code.scopes import Binding, Origin, Scope
from engrain.graph.relations import Relation

Handler = Callable[[Node, str, Captures], None]

_SYMBOLS: dict[str, ShapeKind] = {
    "class": "class",
    "interface": "interface",
    "function": "function",
    "module": "module",
    "alias": "alias",
}
_OPENS = {*_SYMBOLS, "lambda", "object", "extension", "namespace", "scope"}
_CALLS, _MENTIONS = Relation.CALLS, Relation.REFERENCES

Use = tuple[int, Relation | None, Route, Scope, int, int, Route]
"""A symbol; a relation, or None for a read; the route, its scope and its byte; a byte on its line;
and a fallback. There are too many to give them a class."""


class Outline:
    def __init__(
        self, syntax: Syntax, size: int, matches: list[tuple[int, Captures]], line_count: int
    ) -> None:
        self._syntax = syntax
        self.found = Definitions(size, line_count, syntax.attributes)
        self.uses: list[Use] = []
        self.exports: list[list[tuple[str, Binding]] | None] = []
        self.shares_wildcards = False
        self.import_spans: list[Span] = []
        self.scopes_by_node: dict[int, Scope] = {}  # of functions, classes and blocks
        self._taken: set[int] = set()  # nodes that an earlier pattern has defined or bound
        self.binder = Binder(syntax, self.found, self._taken)
        self._mentioned_at = -1
        for start, _, _, _, handle, node, role, captures in self._events(matches):
            if start >= self.found.scope.end or start >= self.found.owner.end:
                self.found.advance(start)
            handle(node, role, captures)
        self.binder.settle_assignments()

    def _events(
        self, matches: list[tuple[int, Captures]]
    ) -> list[tuple[int, int, int, int, Handler, Node, str, Captures]]:
        """In source order, which tree-sitter's own is not, and the outer before the inner."""
        handlers: dict[str, Handler] = dict.fromkeys(_SYMBOLS, self._define) | {
            "lambda": self._open_nameless,
            "object": self._open_nameless,
            "extension": self._open_extension,
            "namespace": self._open_namespace,
            "scope": self._open_block,
            "bind": self.binder.bind,
            "generic": self.binder.bind_generic,
            "assign": self.binder.assign,
            "field": self.binder.set_field,
            "return": self.binder.add_result,
            "outer": self.binder.declare_outer,
            "import": self._import,
            "export": self._export,
            "base": self._inherit,
            "call": self._call,
            "read": self._call,
            "reference": self._mention,
        }
        events = []
        roles: dict[int, tuple[str, Handler, int]] = {}
        for pattern, captures in matches:
            if pattern not in roles or roles[pattern][0] not in captures:
                role = next((role for role in captures if role in handlers), None)
                if role is None:
                    continue
                rank = 1 if role in _OPENS else 3 if role == "reference" else 2
                # What an expression is used for belongs to the scope around it.
                roles[pattern] = role, handlers[role], -1 if role in ("return", "base") else rank
            role, handle, rank = roles[pattern]
            for node in captures[role]:
                place = captures.get("extent", [node])[0] if role == "generic" else node
                start, end = place.byte_range
                events.append((start, -end, rank, pattern, handle, node, role, captures))
                if role in _SYMBOLS:  # it owns the calls in its decorators
                    start, end = self._extent(node, captures).byte_range
                    events.append((start, -end, 0, pattern, self._own, node, role, captures))
        events.sort(key=itemgetter(0, 1, 2, 3))
        return events

    # Definitions.

    def _extent(self, node: Node, captures: Captures) -> Node:
        return captures["extent"][0] if "extent" in captures else self._syntax.extent(node)

    def _own(self, node: Node, role: str, captures: Captures) -> None:
        found, extent = self.found, self._extent(node, captures)
        if node.id in found.by_node:
            return
        if "owner" in captures:
            head = captures.get("body", [extent])[0] if role == "class" else extent  # has the bases
            self._extend(captures["owner"][0], head.start_byte, extent.end_byte)
        name = self._syntax.name(captures["name"][0])
        around = found.by_name[found.container().shape].whole_name
        definition = found.symbol(name, _SYMBOLS[role], extent)
        found.by_node[node.id] = definition.name
        if captures["name"][0] != node:  # a definition may be just its name
            self._taken.add(captures["name"][0].id)
        traits = self._syntax.traits(node, name)
        if traits:
            definition.traits |= traits
        if role != "function":
            definition.whole_name = f"{around}.{name}" if around else name
        itself = Binding(Origin.DEFINED, (DEFINITION + definition.name,), bound_at=node.end_byte)
        for key in self._syntax.keys(name, role, node):
            found.scope.bind(key, itself)
        if traits and Traits.CONSTRUCTOR in traits:
            found.scope.bind(routes.CONSTRUCTOR, itself)
        if ("hoisted" in captures or "owner" in captures) and found.scope.parent:
            for key in self._syntax.outer_keys(name, node):
                found.scope.parent.bind(key, itself)

    def _define(self, node: Node, role: str, captures: Captures) -> None:
        if node.id not in self._taken:
            self._open(self.found.by_name[self.found.by_node[node.id]], node, role, captures)

    def _open_nameless(self, node: Node, role: str, captures: Captures) -> None:
        found = self.found
        if node.id in found.by_node:
            return
        definition = found.nameless("function" if role == "lambda" else "class")
        found.by_node[node.id] = definition.name
        if role == "object" and found.symbols[found.owner.symbol].symbol_kind == "class":
            found.own(node.end_byte, found.owner.symbol, f"{found.owner.prefix}<anonymous>.")
        self._open(definition, node, role, captures)

    def _open(self, definition: Definition, node: Node, role: str, captures: Captures) -> None:
        self._taken.add(node.id)
        around, body = self.found.scope, captures.get("body", [node])[0].start_byte
        scope = Scope("function", definition.name, around, body, node.end_byte)
        if role in ("class", "interface", "object", "module"):
            scope.kind = "module" if role == "module" else "object" if role == "object" else "class"
        self.found.enter(scope)
        self.scopes_by_node[node.id] = scope
        if "type" not in captures and (result := self._syntax.result_type(node)):
            captures = captures | {"type": [result]}
        if "type" in captures or "value" in captures:
            definition.yields.append(self.binder.binding(captures, node))
            name = self._syntax.name(captures["name"][0]) if role == "function" else ""
            if keys := name and self._syntax.keys(name, role, node):
                definition.results.setdefault(keys[0], []).append(definition.yields[-1])
        if role in ("function", "lambda"):
            in_class = role == "function" and around.kind == "class"
            for key, route in self._syntax.implicit(node, in_class):
                origin = Origin.DECLARED if route else Origin.ASSIGNED
                scope.bind(key, Binding(origin, route, around, node.start_byte))

    def _open_extension(self, node: Node, role: str, captures: Captures) -> None:
        self._extend(
            captures["owner"][0], captures.get("body", [node])[0].start_byte, node.end_byte
        )

    def _extend(self, owner: Node, body_start: int, end: int) -> None:
        found, route = self.found, self._syntax.value(owner) or ()
        name = routes.bare(route[-1]) if route and route[-1][:1].isidentifier() else ""
        name = name or "".join(self._syntax.name(owner).replace(".", " ").split())[:100]
        around = found.by_name[found.container().shape].whole_name
        definition = found.shape(f"<+{found.owner.prefix}{name}", "extension")
        definition.whole_name = ".".join(filter(None, [around, *filter(str.isidentifier, route)]))
        if not definition.yields:
            definition.yields.append(Binding(Origin.DECLARED, route, found.scope, owner.start_byte))
        found.own(end, found.owner.symbol, f"{found.qualified(name)}.")
        found.enter(Scope("class", definition.name, found.scope, body_start, end))

    def _open_namespace(self, node: Node, role: str, captures: Captures) -> None:
        found = self.found
        package = self._syntax.package(captures["name"][0], found.current().whole_name)
        definition = found.shape(f"<:{package}", "namespace")
        definition.whole_name = package
        end = node.end_byte if "body" in captures else found.scope.end
        found.enter(Scope("namespace", definition.name, found.scope, node.start_byte, end))

    def _open_block(self, node: Node, role: str, captures: Captures) -> None:
        around = self.found.scope
        if node.byte_range != (around.body_start, around.end):  # a function's body is its scope
            self.found.enter(Scope("block", around.shape, around, *node.byte_range))
            self.scopes_by_node[node.id] = self.found.scope

    # Imports and exports.

    def _import(self, node: Node, role: str, captures: Captures) -> None:
        span, scope, byte = span_of(node), self.found.scope, node.start_byte
        for route, name, bound, everywhere in self._syntax.imports(node):
            binding = Binding(Origin.IMPORTED, bound or route, scope, byte, node.end_byte)
            if name is None:
                container = self.found.container()
                self.found.by_name[container.shape].wildcards.append(binding)
                container.has_wildcards = True
                self.shares_wildcards |= everywhere
            elif name:
                scope.bind(name, binding)
            if not self.import_spans or self.import_spans[-1] != span:
                self.import_spans.append(span)
            if len(route) > 1 and route[0].startswith(routes.MODULE):
                self._use(Relation.IMPORTS, route[:1], byte, byte)
            self._use(Relation.IMPORTS, route, byte, byte)

    def _export(self, node: Node, role: str, captures: Captures) -> None:
        listed, scope = self._syntax.exports(node), self.found.scope
        if scope.kind != "module":
            self.exports.append(
                None
                if listed is None
                else [(n, Binding(Origin.ASSIGNED, r, scope, node.end_byte)) for n, r in listed]
            )

    # Uses.

    def _inherit(self, node: Node, role: str, captures: Captures) -> None:
        found, route = self.found, self._syntax.value(node) or ()
        scope = found.container()
        heir = found.by_name[scope.shape]
        if heir.kind in ("class", "interface", "extension"):
            byte = scope.body_start - 1 if "header" in captures else node.start_byte
            place = 0 if "mixin" in captures else len(heir.bases)
            heir.bases.insert(place, Binding(Origin.DECLARED, route, scope, byte))
            if (typed := self._syntax.instance_of(node)) and typed[-1][0] == "{":
                scope.bind(routes.CONTAINER, self.binder.binding({"type": [node]}, node))
            relation = Relation.INHERITS if heir.number > 0 else Relation.REFERENCES
            self._use(relation, route, byte, node.start_byte)
            self._mentioned_at = node.start_byte

    def _call(self, node: Node, role: str, captures: Captures) -> None:
        if route := self._syntax.callee(node):
            found, byte, fallback = self.found, node.start_byte, self._syntax.fallback(node)
            at = max(captures["name"][0].end_byte - 1, 0) if "name" in captures else byte
            relation = _CALLS if role == "call" else None
            self.uses.append((found.owner.symbol, relation, route, found.scope, byte, at, fallback))

    def _mention(self, node: Node, role: str, captures: Captures) -> None:
        byte = node.start_byte
        if byte != self._mentioned_at and node.id not in self._taken:
            self._mentioned_at, found = byte, self.found
            if route := self._syntax.value(node):
                self.uses.append(
                    (found.owner.symbol, _MENTIONS, route, found.scope, byte, byte, ())
                )

    def _use(self, relation: Relation, route: Route, byte: int, at: int) -> None:
        self.uses.append((self.found.owner.symbol, relation, route, self.found.scope, byte, at, ()))
