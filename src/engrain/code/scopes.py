"""Lexical scopes: replacing the names that a file binds by what they were bound to."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from engrain.code import routes
from engrain.code.languages.language import Language
from engrain.code.routes import BUILTIN, DEFINITION, GUESS, MAX_STEPS, OR, TAG, THIS, Route

_SETTLED = (DEFINITION, routes.MODULE, routes.PACKAGE, BUILTIN)


class Origin(Enum):
    DEFINED = auto()
    IMPORTED = auto()
    DECLARED = auto()  # with a type
    ASSIGNED = auto()


@dataclass(slots=True, eq=False)
class Binding:
    origin: Origin
    route: Route | None  # None for the null value
    scope: Scope | None = None  # where the route's head is looked up; None once that is done
    read_at: int = 0  # the byte at which it is looked up
    bound_at: int = 0  # the byte from which the name has this meaning


@dataclass(slots=True, eq=False)
class Scope:
    kind: Literal["file", "namespace", "module", "class", "object", "function", "block"]
    shape: str  # its own, or for a block the enclosing one
    parent: Scope | None
    body_start: int
    end: int
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    generics: dict[str, list[Binding]] | None = None  # all that is seen before the body
    outer_names: tuple[str, ...] = ()
    has_wildcards: bool = False
    parameters: int = 0  # how many have been bound
    settled: dict[str, Route] = field(default_factory=dict)  # names that mean one thing in the body

    def bind(self, key: str, binding: Binding) -> None:
        if key not in self.outer_names:
            self.bindings.setdefault(key, []).append(binding)

    @property
    def is_local(self) -> bool:
        return self.kind in ("function", "block")


class Names:
    """Resolves routes once every binding of the file is known."""

    def __init__(self, language: Language, shapes_by_node: dict[int, str]) -> None:
        self._language, self._shapes_by_node = language, shapes_by_node
        self._sees_members = language.class_names == "visible"
        self._all_open = language.packages or language.free_names
        self._depth = 0
        self._varies = False  # whether the last name to be looked up depended on the place
        # By the list's identity. Holding the list keeps that identity from being given to another.
        self._meanings: dict[int, tuple[list[Binding], Route]] = {}

    def resolve(self, route: Route, scope: Scope, byte: int) -> Route:
        if not route:
            return ()
        head = scope.settled.get(route[0]) if byte >= scope.body_start else None
        if head is None:
            self._varies = False
            head = self._head(route[0], scope, byte)
            if not (self._varies or self._depth) and byte >= scope.body_start:
                scope.settled[route[0]] = head
        if len(route) == 1:
            return head
        if not head and "{" in "".join(route):  # it may still be known to be a container
            head = (routes.UNKNOWN,)
        return head + route[1:] if head and len(head) + len(route) <= MAX_STEPS else ()

    def meaning(self, bindings: list[Binding]) -> Route:
        """What a name means to code that may run at any time after its scope has."""
        if len(bindings) == 1:
            return self.route_of(bindings[0])
        if id(bindings) not in self._meanings:
            self._meanings[id(bindings)] = bindings, ()  # for one that leads back to its own name
            self._meanings[id(bindings)] = bindings, self._agreed(bindings)
        return self._meanings[id(bindings)][1]

    def result(self, bindings: list[Binding]) -> Route:
        """What a function returns. Unlike assignments, returns that differ leave no best guess."""
        declared = [binding for binding in bindings if binding.origin is Origin.DECLARED]
        given = [self.route_of(b) for b in declared or bindings if b.route is not None]
        known = [route for route in dict.fromkeys(given) if route]
        if not known or (len(known) > 1 and not declared):
            return ()
        return known[0] if len(known) == 1 and all(given) else (*known[0], GUESS)

    def route_of(self, binding: Binding) -> Route:
        if binding.scope is not None and binding.route:
            if self._depth >= MAX_STEPS:
                return ()
            route, scope = binding.route, binding.scope
            binding.route, binding.scope = (), None  # for a binding that leads back to itself
            self._depth += 1
            binding.route = self.resolve(route, scope, binding.read_at)
            self._depth -= 1
        return binding.route or ()

    def _agreed(self, bindings: list[Binding]) -> Route:
        for binding in bindings:
            if binding.origin is Origin.DECLARED:
                return self.route_of(binding)
        ordered = sorted(bindings, key=lambda binding: binding.origin is Origin.ASSIGNED)
        found = [self.route_of(binding) for binding in ordered if binding.route is not None]
        if all(route == found[0] for route in found):
            return found[0] if found else ()
        first = next((route for route in found if route and route[0] != BUILTIN), ())
        return first and (*first, GUESS)

    def _head(self, name: str, start: Scope, byte: int) -> Route:
        if name.startswith(_SETTLED):
            return (name,)
        if not name or name == routes.UNKNOWN:
            return ()
        if name[0] == routes.NODE and name[1:].isdecimal():
            shape = self._shapes_by_node.get(int(name[1:]))
            return () if shape is None else (DEFINITION + shape,)
        scope: Scope | None = start
        innermost, varies, has_tags = True, False, TAG in name or OR in name
        opening: Scope | None = None  # the first scope that other files may have added names to
        while scope is not None:
            table: dict[str, list[Binding]] | None = scope.bindings
            is_class = scope.kind == "class" or scope.kind == "object"
            if byte < scope.body_start:
                table = scope.generics
            elif is_class:
                if name == THIS and (self._sees_members or scope.kind == "class"):
                    return (DEFINITION + scope.shape,)
                if not (self._sees_members or (innermost and self._language.class_names == "body")):
                    table = scope.generics
            if table and (bindings := _find(table, name) if has_tags else table.get(name)):
                if bindings[0].origin is Origin.IMPORTED and has_tags:
                    imported, self._varies = self.meaning(bindings), varies
                    return _retagged(imported, name)
                if opening and not scope.is_local and bindings[0].origin is Origin.DEFINED:
                    break
                route = self._bound(bindings, scope, byte, innermost)
                varies |= (
                    len(bindings) > 1 or scope.kind == "class" or self._language.declares_locals
                )
                self._varies = varies
                if route is not None:
                    return route
            if table is scope.bindings:
                innermost = False
                if not opening and (scope.has_wildcards or scope.kind == "namespace" or is_class):
                    opening = None if is_class and not self._sees_members else scope
            scope = scope.parent
        if name == THIS:
            return ()
        if opening or self._all_open:
            return (f"{routes.FREE}{name}\n{opening.shape if opening else ''}",)
        return (BUILTIN,)

    def _bound(
        self, bindings: list[Binding], scope: Scope, byte: int, innermost: bool
    ) -> Route | None:
        """What a name of a scope means at one point; None if it is not bound there yet."""
        if self._language.declares_locals:
            if not scope.is_local or bindings[0].origin in (Origin.DEFINED, Origin.IMPORTED):
                return self.meaning(bindings)
            earlier = bisect_right(bindings, byte, key=_bound_at)
            return self.route_of(bindings[earlier - 1]) if earlier else None
        if not innermost or (len(bindings) == 1 and scope.kind != "class"):
            return self.meaning(bindings)
        earlier = bisect_right(bindings, byte, key=_bound_at)
        if not earlier and scope.kind == "class" and not self._sees_members:
            return None
        agreed = self.meaning(bindings)
        if not earlier or (agreed and agreed[-1] != GUESS):
            return agreed
        latest = self.route_of(bindings[earlier - 1])
        return (*latest, GUESS) if latest and len(bindings) > 1 else latest


def _bound_at(binding: Binding) -> int:
    return binding.bound_at


def _find(table: dict[str, list[Binding]], name: str) -> list[Binding] | None:
    """An import does not know the tags of what it names, so it answers to all of them."""
    for key in name.split(OR):
        if key in table:
            return table[key]
    plain = table.get(routes.bare(name))
    return plain if plain and plain[0].origin is Origin.IMPORTED else None


def _retagged(imported: Route, name: str) -> Route:
    if len(imported) < 2 or not routes.is_name(last := imported[-1]) or TAG in last:
        return imported
    keys = (last + key[len(routes.bare(key)) :] for key in name.split(OR))
    return *imported[:-1], routes.either(*keys)
