"""One pass over a file's query matches, noting its definitions, bindings and uses of names."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node

from engrain.code import routes
from engrain.code.definitions import Definition, Definitions, span_of
from engrain.code.extraction import ShapeKind, Span, Traits
from engrain.code.languages.syntax import Syntax
from engrain.code.routes import DEFINITION, Route, then
from engrain.code.scopes import Binding, Origin, Scope
from engrain.graph.relations import Relation

Captures = dict[str, list[Node]]
Handler = Callable[[Node, str, Captures], None]

_SYMBOLS: dict[str, ShapeKind] = {
    "class": "class",
    "interface": "interface",
    "function": "function",
    "module": "module",
    "alias": "alias",
}
_OPENS = {*_SYMBOLS, "lambda", "object", "extension", "namespace", "scope"}


class Use(NamedTuple):
    symbol: int
    relation: Relation
    route: Route
    scope: Scope
    byte: int
    line: int
    fallback: Route = ()
    is_read: bool = False  # a mention, unless it proves to name a method


class Field(NamedTuple):
    receiver: Binding
    keys: tuple[str, ...]
    binding: Binding


class Outline:
    def __init__(
        self, syntax: Syntax, size: int, matches: list[tuple[int, Captures]], line_count: int
    ) -> None:
        self._syntax = syntax
        self.found = Definitions(size, line_count)
        self.uses: list[Use] = []
        self.fields: list[Field] = []
        self.exports: list[list[tuple[str, Binding]] | None] = []
        self.shares_wildcards = False
        self.import_spans: list[Span] = []
        self._assignments: list[tuple[Scope, str, Binding]] = []
        self._taken: set[int] = set()  # nodes that an earlier pattern has defined or bound
        self._mentioned_at = -1
        for start, _, _, _, handle, node, role, captures in self._events(matches):
            if start >= self.found.scope.end or start >= self.found.owner.end:
                self.found.advance(start)
            handle(node, role, captures)
        self._settle_assignments()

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
            "bind": self._bind,
            "generic": self._bind_generic,
            "assign": self._assign,
            "field": self._set_field,
            "return": self._return,
            "outer": self._declare_outer,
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
                place = (
                    captures["extent"][0] if role == "generic" and "extent" in captures else node
                )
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
        self._taken |= {captures["name"][0].id} - {node.id}  # a definition may be just its name
        traits = self._syntax.traits(node, name)
        if traits:
            definition.traits |= traits
        if role != "function":
            definition.whole_name = f"{around}.{name}" if around else name
        itself = Binding(Origin.DEFINED, (DEFINITION + definition.name,), bound_at=node.end_byte)
        for key in self._syntax.keys(name, role, node):
            self._add(found.scope, key, itself)
        if traits and Traits.CONSTRUCTOR in traits:
            self._add(found.scope, routes.CONSTRUCTOR, itself)
        if ("hoisted" in captures or "owner" in captures) and found.scope.parent:
            for key in self._syntax.outer_keys(name, node):
                self._add(found.scope.parent, key, itself)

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
        if "type" not in captures and (result := self._syntax.result_type(node)):
            captures = captures | {"type": [result]}
        if "type" in captures or "value" in captures:
            definition.yields.append(self._binding(captures, node))
            if role == "function":
                for key in self._syntax.keys(self._syntax.name(captures["name"][0]), role, node)[
                    :1
                ]:
                    definition.results.setdefault(key, []).append(definition.yields[-1])
        if role in ("function", "lambda"):
            in_class = role == "function" and around.kind == "class"
            for key, route in self._syntax.implicit(node, in_class):
                origin = Origin.DECLARED if route else Origin.ASSIGNED
                self._add(scope, key, Binding(origin, route, around, node.start_byte))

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

    # Bindings.

    def _bind(self, node: Node, role: str, captures: Captures) -> None:
        if node.id in self._taken:
            return
        self._taken.add(node.id)
        scope, whole = self.found.scope, self._binding(captures, node)
        if "parameter" in captures and scope.kind == "function":
            whole = self._parameter(scope, whole, captures["parameter"][0])
        while "hoisted" in captures and scope.kind == "block" and scope.parent:
            scope = scope.parent
        is_symbol = "variable" in captures and scope.kind in ("file", "namespace", "module")
        for name, steps in self._syntax.pattern(node):
            binding = whole
            if steps != ():
                route = whole.route + steps if whole.route and steps else ()
                binding = Binding(whole.origin, route, whole.scope, whole.read_at, whole.bound_at)
            keys = self._syntax.keys(name, role, node) if name else ()
            if is_symbol and keys:
                binding = self._variable(name, keys[0] in scope.bindings, binding, captures)
            for key in keys:
                self._add(scope, key, binding)

    def _parameter(self, scope: Scope, given: Binding, node: Node) -> Binding:
        function, position = self.found.current(), scope.parameters
        scope.parameters += 1
        if given.origin is Origin.DECLARED:
            function.parameters.setdefault(position, []).append(given)
            return given
        whole = node.parent
        for _ in range(3):  # the parameter, its list and the function
            if whole is None or whole.id in self.found.by_node:
                break
            whole = whole.parent
        if given.route or not whole or not (expected := self._syntax.expected(whole)):
            return given
        route = (*expected, f"{routes.PARAMETER}{position}")
        return Binding(Origin.DECLARED, route, scope.parent, whole.start_byte, given.bound_at)

    def _variable(self, name: str, is_bound: bool, value: Binding, captures: Captures) -> Binding:
        """The first binding of a name makes the symbol, and later ones add to what it may hold."""
        definition = self.found.by_name.get(self.found.qualified(name))
        if definition is None and not is_bound:
            statement, owner = captures["variable"][0], self.found.owner
            definition = self.found.symbol(name, "variable", statement)
            definition.traits = self._syntax.traits(statement, name)
            if self._syntax.name(captures["bind"][0]) != name or len(captures["bind"]) > 1:
                self.found.own(statement.end_byte, owner.symbol, owner.prefix)  # one of several
        if definition is None or definition.kind != "variable":
            return value
        definition.yields.append(value)
        return Binding(Origin.DEFINED, (DEFINITION + definition.name,), bound_at=value.bound_at)

    def _bind_generic(self, node: Node, role: str, captures: Captures) -> None:
        scope, name = self.found.scope, self._syntax.name(node)
        if scope.parent and name not in (scope.generics or ()):
            scope.bindings[name] = [self._binding(captures, node)]
            scope.generics = {**(scope.generics or {}), name: scope.bindings[name]}

    def _assign(self, node: Node, role: str, captures: Captures) -> None:
        if node.id not in self._taken:
            binding = self._binding(captures, node)
            self._assignments.append((self.found.scope, self._syntax.name(node), binding))

    def _settle_assignments(self) -> None:
        touched = {}
        for start, name, binding in self._assignments:
            scope = start
            while scope.parent and (
                name not in scope.bindings or scope.kind in ("class", "object")
            ):
                scope = scope.parent
            bindings = (scope if name in scope.bindings else start).bindings.setdefault(name, [])
            held = (
                bindings and bindings[0].route and self.found.by_name.get(bindings[0].route[0][1:])
            )
            if held and held.kind == "variable" and bindings[0].origin is Origin.DEFINED:
                held.yields.append(binding)
            else:
                bindings.append(binding)
                touched[id(bindings)] = bindings
        for bindings in touched.values():
            bindings.sort(key=lambda binding: binding.bound_at)

    def _set_field(self, node: Node, role: str, captures: Captures) -> None:
        given = captures.get("receiver")
        route = self._syntax.value(given[0]) if given else (routes.THIS,)
        receiver = Binding(Origin.ASSIGNED, route, self.found.scope, node.start_byte)
        keys = self._syntax.keys(self._syntax.name(node), role, node)
        self.fields.append(Field(receiver, tuple(keys), self._binding(captures, node)))

    def _return(self, node: Node, role: str, captures: Captures) -> None:
        function = self.found.current()
        declared = function.yields and function.yields[-1].origin is Origin.DECLARED
        if function.kind == "function" and not declared:
            function.yields.append(self._binding({"value": [node]}, node))

    def _binding(self, captures: Captures, name: Node) -> Binding:
        scope, byte = self.found.scope, name.start_byte
        if "type" in captures:
            annotation = captures["type"][0]
            if route := self._syntax.instance_of(annotation):
                return Binding(Origin.DECLARED, route, scope, annotation.start_byte, byte)
        given = captures.get("value") or captures.get("guess") or captures.get("each")
        if not given:
            return Binding(Origin.ASSIGNED, (), bound_at=byte)
        value = self._syntax.value(given[0])
        if "value" not in captures:
            value = then(value, routes.GUESS if "guess" in captures else routes.ITEM)
        start, end = given[0].byte_range
        # A comprehension names its variable after using it.
        return Binding(Origin.ASSIGNED, value, scope, start, byte if "each" in captures else end)

    def _add(self, scope: Scope, key: str, binding: Binding) -> None:
        if key not in scope.outer_names:
            scope.bindings.setdefault(key, []).append(binding)

    def _declare_outer(self, node: Node, role: str, captures: Captures) -> None:
        if self.found.scope.kind != "file":
            self.found.scope.outer_names += (self._syntax.name(node),)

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
                self._add(scope, name, binding)
            if not self.import_spans or self.import_spans[-1] != span:
                self.import_spans.append(span)
            for target in dict.fromkeys(
                [route[:1] if route[0][0] == routes.MODULE else route, route]
            ):
                self._use(Relation.IMPORTS, target, byte, span[0])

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
                self._add(scope, routes.CONTAINER, self._binding({"type": [node]}, node))
            relation = Relation.INHERITS if heir.number > 0 else Relation.REFERENCES
            self._use(relation, route, byte, node.start_point.row + 1)
            self._mentioned_at = node.start_byte

    def _call(self, node: Node, role: str, captures: Captures) -> None:
        route, byte = self._syntax.callee(node), node.start_byte
        if route:
            row = captures["name"][0].end_point.row if "name" in captures else node.start_point.row
            fallback = self._syntax.fallback(node)
            self._use(Relation.CALLS, route, byte, row + 1, fallback)
            if role == "read":
                self.uses[-1] = self.uses[-1]._replace(relation=Relation.REFERENCES, is_read=True)

    def _mention(self, node: Node, role: str, captures: Captures) -> None:
        byte = node.start_byte
        if byte != self._mentioned_at and node.id not in self._taken:
            self._mentioned_at = byte
            if route := self._syntax.value(node):
                self._use(Relation.REFERENCES, route, byte, node.start_point.row + 1)

    def _use(
        self, relation: Relation, route: Route, byte: int, line: int, fallback: Route = ()
    ) -> None:
        found = self.found
        self.uses.append(
            Use(found.owner.symbol, relation, route, found.scope, byte, line, fallback)
        )
