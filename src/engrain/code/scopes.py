"""Lexical scopes: replacing the names that a file binds by what they were bound to."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from engrain.code.routes import DEFINITION, GUESS, MAX_STEPS, THIS, UNBOUND, Route


class Origin(Enum):
    DEFINED = auto()  # by a definition or an import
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
    kind: Literal["file", "class", "function"]
    name: str  # of its symbol, qualified
    parent: Scope | None
    body_start: int
    end: int
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    outer_names: set[str] = field(default_factory=set)

    def reading_at(self, byte: int) -> Scope:
        """Defaults, annotations and bases are read in the scope around a definition."""
        return self.parent if self.parent and byte < self.body_start else self


class Names:
    """Resolves routes once every binding of the file is known."""

    def __init__(self, has_wildcards: bool) -> None:
        self._has_wildcards = has_wildcards
        self._depth = 0
        # By the list's identity. Holding the list keeps that identity from being given to another.
        self._meanings: dict[int, tuple[list[Binding], Route]] = {}

    def resolve(self, route: Route, scope: Scope, byte: int) -> Route:
        if not route:
            return ()
        head = self._head(route[0], scope, byte)
        return (*head, *route[1:]) if head and len(head) + len(route) <= MAX_STEPS else ()

    def meaning(self, bindings: list[Binding]) -> Route:
        """What a name means to code that may run at any time after its scope has."""
        if len(bindings) == 1:
            return self.route_of(bindings[0])
        if id(bindings) not in self._meanings:
            self._meanings[id(bindings)] = bindings, ()  # for one that leads back to its own name
            self._meanings[id(bindings)] = bindings, self._agreed(bindings)
        return self._meanings[id(bindings)][1]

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
        ordered = sorted(bindings, key=lambda binding: binding.origin is not Origin.DEFINED)
        routes = [self.route_of(binding) for binding in ordered if binding.route is not None]
        first = next(filter(None, routes), ())
        return first if not first or all(route == first for route in routes) else (*first, GUESS)

    def _head(self, name: str, start: Scope, byte: int) -> Route:
        scope: Scope | None = start
        while scope is not None:
            if name == THIS:
                if scope.kind == "class":
                    return (DEFINITION + scope.name,)
            elif bindings := scope.bindings.get(name):
                if scope is start:
                    if (route := self._here(bindings, scope, byte)) is not None:
                        return route
                elif scope.kind != "class":  # a method does not see its class's names
                    return self.meaning(bindings)
            scope = scope.parent
        return (UNBOUND + name,) if self._has_wildcards and name != THIS else ()

    def _here(self, bindings: list[Binding], scope: Scope, byte: int) -> Route | None:
        """What a name means at one point of its own scope; None if it is not bound there yet."""
        earlier = bisect_right(bindings, byte, key=lambda binding: binding.bound_at)
        if not earlier and scope.kind == "class":
            return None
        agreed = self.meaning(bindings)
        if not earlier or (agreed and agreed[-1] != GUESS):
            return agreed
        latest = self.route_of(bindings[earlier - 1])
        return (*latest, GUESS) if latest and len(bindings) > 1 else latest
