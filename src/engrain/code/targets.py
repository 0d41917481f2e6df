"""The symbols that each use of a name in one file makes an edge to."""

from __future__ import annotations

from engrain.code import registry, routes
from engrain.code.follower import Follower
from engrain.code.languages.language import Language
from engrain.code.project_view import ProjectView
from engrain.code.routes import Route
from engrain.code.values import UNKNOWN, Form, Value
from engrain.graph.relations import Confidence, Relation

_METHODS = ("function", "property")

Edges = list[tuple[int, Value]]  # each a relation and its target

Use = tuple[int, Route, str, Route]
"""A `Reference` less its place, on which its targets do not depend."""

_CALLS, _REFERENCES = Relation.CALLS, Relation.REFERENCES  # an enum's members are slow to read


class Targets:
    def __init__(self, view: ProjectView, path: str, language: Language) -> None:
        self._view, self._path, self._language = view, path, language
        self._follower = Follower(view, language)
        self._classes = self._follower.classes

    def of(self, use: Use) -> tuple[Edges, str]:
        """Also the name under which it is counted, if it is a call that could not be linked."""
        relation, route, name, _ = use
        value = self._follower.follow(self._path, route)
        if relation == _CALLS:
            return self._called(use, value)
        if relation == _REFERENCES:
            if name:
                return self._read(use, value)
            found = self._mentioned(route, value)
        elif relation == Relation.IMPORTS:
            found = self._imported(route, value)
            return [(relation, v) for v in found if v.form == Form.MODULE or _is_symbol(v)], ""
        elif relation == Relation.OVERRIDES:
            found = self._overridden(self._follower.held(value), name)
        elif relation == Relation.IMPLEMENTS:
            found = self._implemented(value)
        else:
            found = [self._classes.as_class(value)]
            is_interface = self._view.shape(self._path, name).kind == "interface"
            if self._follower.kind(found[0]) == "interface" and not is_interface:
                relation = Relation.IMPLEMENTS
        return [(relation, target) for target in found if _is_symbol(target)], ""

    def _called(self, use: Use, value: Value) -> tuple[Edges, str]:
        follower, (_, route, name, fallback) = self._follower, use
        callee = follower.invoked(value) if value.path else value
        if fallback and not value.path:
            guess = follower.follow(self._path, fallback)
            if follower.kind(guess) in _METHODS and self._may_receive(route, name, guess):
                callee = guess.doubted()
        edges: Edges = []
        if callee is not value and _is_symbol(value):
            if _is_symbol(callee) and self._is_alias(value):
                edges.append((Relation.REFERENCES, value))
            else:  # a variable that holds something callable
                callee = value
        if callee.form == Form.SHAPE:
            return edges + _calls(callee), ""
        is_outside = name[:1] == "." and self._is_outside(route[:-1])
        return edges, name[is_outside:]

    def _may_receive(self, route: Route, name: str, method: Value) -> bool:
        """An extension of a project's class is not called on what is known to be something else."""
        follower, block = self._follower, f"<+{method.name.rpartition('.')[0]}"
        if name[:1] != "." or not self._view.has(method.path, block):
            return True
        extended = follower.held(Value(Form.SHAPE, method.path, block))
        if extended.name == block:  # a type from outside
            return True
        receiver = follower.held(follower.follow(self._path, route[:-1]))
        if receiver.containers or receiver.form not in (Form.SHAPE, Form.INSTANCE):
            return receiver is UNKNOWN
        return any(ancestor[1:3] == extended[1:3] for ancestor in self._classes.lineage(receiver))

    def _is_alias(self, value: Value) -> bool:
        """What a factory has made goes by the variable's name, not by the factory's inner one."""
        if self._follower.kind(value) != "variable":
            return True
        return routes.CALL not in self._view.shape(value.path, value.name).yields[-2:]

    def _read(self, use: Use, value: Value) -> tuple[Edges, str]:
        _, _, name, _ = use
        if self._follower.kind(value) in _METHODS:
            return _calls(value), ""
        if not value.path and name[0] == ".":
            return self._called(use, value)
        return [(Relation.REFERENCES, value)] if _is_symbol(value) else [], ""

    def _is_outside(self, receiver: Route) -> bool:
        value = self._follower.held(self._follower.follow(self._path, receiver))
        return bool(value.containers) or value.form in (Form.OUTSIDE, Form.PACKAGE, Form.MODULE)

    def _mentioned(self, route: Route, value: Value) -> list[Value]:
        """The last symbol that is named, as `Color` is by `Color.RED`."""
        while len(route) > 1 and routes.is_name(route[-1]) and not _is_symbol(value):
            route = route[:-1]
            value = self._follower.follow(self._path, route)
        return [value] if routes.is_name(route[-1]) else []

    def _imported(self, route: Route, value: Value) -> list[Value]:
        if value.form == Form.PACKAGE and route[0][0] == routes.MODULE:
            holders = self._view.holders(registry.PACKAGES, value.name)
            return [Value(Form.MODULE, path) for path, _ in holders if not self._view.is_test(path)]
        is_file = value.form == Form.MODULE
        return [] if is_file and (value.path == self._path or value.path[-1] == "/") else [value]

    def _overridden(self, owner: Value, key: str) -> list[Value]:
        bases = [base for base in self._classes.bases(owner) if base is not UNKNOWN]
        bases += self._satisfied(owner, [key])
        found = (self._follower.finder.member(base, key) for base in bases)
        return [method for method in found if method and self._follower.kind(method) in _METHODS]

    def _implemented(self, heir: Value) -> list[Value]:
        """Interfaces that the class's own definition does not name."""
        added = self._classes.added_bases(heir)
        found = [base for base in added if self._follower.kind(base) == "interface"]
        if self._language.structural:
            found += self._satisfied(heir, sorted(self._classes.keys_of(heir)))
        return found

    def _satisfied(self, heir: Value, keys: list[str]) -> list[Value]:
        if not self._language.structural or self._follower.kind(heir) != "class":
            return []
        has = self._classes.keys_of(heir)
        holders = dict.fromkeys(h for k in keys for h in self._view.holders(registry.INTERFACES, k))
        interfaces = (Value(Form.SHAPE, *holder, Confidence.INFERRED) for holder in holders)
        return [
            interface
            for interface in interfaces
            if UNKNOWN not in self._classes.lineage(interface)
            and has >= self._classes.keys_of(interface)
        ]


def _calls(callee: Value) -> Edges:
    if not callee.rivals:
        return [(_CALLS, callee)] if _is_symbol(callee) else []
    found = [callee, *(rival.doubted(Confidence.AMBIGUOUS) for rival in callee.rivals)]
    return [(Relation.CALLS, target) for target in found if _is_symbol(target)]


def _is_symbol(value: Value) -> bool:
    return value.form == Form.SHAPE and not value.containers and not value.name.startswith("<")
