"""Binding names in the scope that is open, as a pass over a file meets them."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from engrain.code import routes
from engrain.code.definitions import Definitions
from engrain.code.languages.syntax import Syntax
from engrain.code.routes import DEFINITION, then
from engrain.code.scopes import Binding, Origin, Scope

Captures = dict[str, list[Node]]


class Field(NamedTuple):
    receiver: Binding
    keys: tuple[str, ...]
    binding: Binding


class Binder:
    def __init__(self, syntax: Syntax, found: Definitions, taken: set[int]) -> None:
        self._syntax, self._found, self._taken = syntax, found, taken
        self.fields: list[Field] = []
        self._assignments: list[tuple[Scope, str, Binding]] = []

    def bind(self, node: Node, role: str, captures: Captures) -> None:
        if node.id in self._taken:
            return
        self._taken.add(node.id)
        scope, whole = self._found.scope, self.binding(captures, node)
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
                scope.bind(key, binding)

    def _parameter(self, scope: Scope, given: Binding, node: Node) -> Binding:
        function, position = self._found.current(), scope.parameters
        scope.parameters += 1
        if given.origin is Origin.DECLARED:
            function.parameters.setdefault(position, []).append(given)
            return given
        whole = node.parent
        for _ in range(3):  # the parameter, its list and the function
            if whole is None or whole.id in self._found.by_node:
                break
            whole = whole.parent
        if given.route or not whole or not (expected := self._syntax.expected(whole)):
            return given
        route = (*expected, f"{routes.PARAMETER}{position}")
        return Binding(Origin.DECLARED, route, scope.parent, whole.start_byte, given.bound_at)

    def _variable(self, name: str, is_bound: bool, value: Binding, captures: Captures) -> Binding:
        """The first binding of a name makes the symbol, and later ones add to what it may hold."""
        definition = self._found.by_name.get(self._found.qualified(name))
        if definition is None and not is_bound:
            statement, owner = captures["variable"][0], self._found.owner
            definition = self._found.symbol(name, "variable", statement)
            definition.traits = self._syntax.traits(statement, name)
            if self._syntax.name(captures["bind"][0]) != name or len(captures["bind"]) > 1:
                self._found.own(statement.end_byte, owner.symbol, owner.prefix)  # one of several
        if definition is None or definition.kind != "variable":
            return value
        definition.yields.append(value)
        return Binding(Origin.DEFINED, (DEFINITION + definition.name,), bound_at=value.bound_at)

    def bind_generic(self, node: Node, role: str, captures: Captures) -> None:
        scope, name = self._found.scope, self._syntax.name(node)
        if scope.parent and name not in (scope.generics or ()):
            scope.bindings[name] = [self.binding(captures, node)]
            scope.generics = {**(scope.generics or {}), name: scope.bindings[name]}

    def assign(self, node: Node, role: str, captures: Captures) -> None:
        if node.id not in self._taken:
            binding = self.binding(captures, node)
            self._assignments.append((self._found.scope, self._syntax.name(node), binding))

    def settle_assignments(self) -> None:
        touched = {}
        for start, name, binding in self._assignments:
            scope = start
            while scope.parent and (
                name not in scope.bindings or scope.kind in ("class", "object")
            ):
                scope = scope.parent
            bindings = (scope if name in scope.bindings else start).bindings.setdefault(name, [])
            held = (
                bindings and bindings[0].route and self._found.by_name.get(bindings[0].route[0][1:])
            )
            if held and held.kind == "variable" and bindings[0].origin is Origin.DEFINED:
                held.yields.append(binding)
            else:
                bindings.append(binding)
                touched[id(bindings)] = bindings
        for bindings in touched.values():
            bindings.sort(key=lambda binding: binding.bound_at)

    def set_field(self, node: Node, role: str, captures: Captures) -> None:
        given = captures.get("receiver")
        route = self._syntax.value(given[0]) if given else (routes.THIS,)
        receiver = Binding(Origin.ASSIGNED, route, self._found.scope, node.start_byte)
        keys = self._syntax.keys(self._syntax.name(node), role, node)
        self.fields.append(Field(receiver, tuple(keys), self.binding(captures, node)))

    def add_result(self, node: Node, role: str, captures: Captures) -> None:
        function = self._found.current()
        declared = function.yields and function.yields[-1].origin is Origin.DECLARED
        if function.kind == "function" and not declared:
            function.yields.append(self.binding({"value": [node]}, node))

    def binding(self, captures: Captures, name: Node) -> Binding:
        scope, byte = self._found.scope, name.start_byte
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

    def declare_outer(self, node: Node, role: str, captures: Captures) -> None:
        if self._found.scope.kind != "file":
            self._found.scope.outer_names += (self._syntax.name(node),)
