"""Following one file's references through the interfaces of the others, to make its edges.

A file's edges depend on nothing but the interfaces and lookups that are recorded with them. So they
stay valid until one of those changes, and never depend on the order of updates.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from engrain.code import registry, routes
from engrain.code.extraction import Extraction, Reference
from engrain.code.follower import Follower
from engrain.code.languages import language_of
from engrain.code.languages.language import Language
from engrain.code.project_view import Basis, Project, ProjectView
from engrain.code.values import UNKNOWN, Form, Value
from engrain.graph.relations import Confidence, Relation
from engrain.search.terms import hashed

Loose = dict[str, list[tuple[int, list[int]]]]
"""Calls that have no edge, as symbols and lines, by name. A dot marks an unknown receiver."""


class Links(Struct, array_like=True, frozen=True, gc=False):
    """The edges out of one file's symbols, as parallel arrays."""

    sources: bytes  # int32: the symbol's number in its file
    targets: bytes  # uint64: see `symbol_key`
    relations: bytes
    confidences: bytes
    packed_lines: bytes
    packed_loose: bytes
    packed_basis: bytes

    def lines(self) -> list[list[int]]:
        return _lines(self.packed_lines)

    def loose(self) -> Loose:
        return _loose(self.packed_loose)


_lines = Decoder(list[list[int]]).decode
_loose = Decoder(Loose).decode
_basis = Decoder(Basis).decode


def symbol_key(path: str, name: str) -> int:
    return hashed(f"/{path}") ^ hashed(name)


class Linker:
    def __init__(self, files: Mapping[str, Extraction], manifests: Mapping[str, str]) -> None:
        self._files, self._key = files, cache(symbol_key)
        self._project = cache(lambda kin: Project(kin, files, manifests))

    def still_holds(self, path: str, links: Links, layout_changed: bool) -> bool:
        project = self._project(_language(path).kin)
        return project.still_gives(_basis(links.packed_basis), layout_changed)

    def link(self, path: str) -> Links:
        view = ProjectView(self._project(_language(path).kin), path)
        targets = _Targets(view, path)
        found: dict[tuple[int, int, int], tuple[int, list[int]]] = {}
        for reference in self._files[path].references():
            for relation, target in targets.of(reference):
                edge = reference.symbol, self._key(target.path, target.name), relation
                if known := found.get(edge):
                    lines = sorted({*known[1], *reference.lines})
                    found[edge] = min(known[0], target.confidence), lines
                else:
                    found[edge] = target.confidence, sorted(set(reference.lines))
        own_keys = array("Q", self._files[path].keys)
        for symbol, key, relation in list(found):  # a mention adds nothing to a stronger edge
            if relation == Relation.REFERENCES and (
                key == own_keys[symbol] ^ self._key(path, "") ^ own_keys[0]
                or any((symbol, key, other) in found for other in _STRONGER)
            ):
                del found[symbol, key, relation]
        return Links(
            sources=array("i", (edge[0] for edge in found)).tobytes(),
            targets=array("Q", (edge[1] for edge in found)).tobytes(),
            relations=bytes(edge[2] for edge in found),
            confidences=bytes(confidence for confidence, _ in found.values()),
            packed_lines=encode([lines for _, lines in found.values()]),
            packed_loose=encode(targets.loose),
            packed_basis=encode(view.basis()),
        )


_STRONGER = (Relation.CALLS, Relation.INHERITS, Relation.IMPLEMENTS)
_METHODS = ("function", "property")


def _language(path: str) -> Language:
    language = language_of(path)
    assert language
    return language


class _Targets:
    """The symbols that each reference of one file makes an edge to."""

    def __init__(self, view: ProjectView, path: str) -> None:
        self._view, self._path, self._language = view, path, _language(path)
        self._follower = Follower(view, self._language)
        self._classes = self._follower.classes
        self.loose: Loose = {}

    def of(self, reference: Reference) -> Iterator[tuple[int, Value]]:
        relation, value = reference.relation, self._follower.follow(self._path, reference.route)
        if relation == Relation.CALLS:
            found = self._called(reference, value)
            if _is_symbol(value) and value[1:3] != found[0][1:3]:
                yield Relation.REFERENCES, value  # the alias that it is called by
        elif relation == Relation.REFERENCES and reference.name:
            relation, found = self._read(reference, value)
        elif relation == Relation.REFERENCES:
            found = self._mentioned(reference.route, value)
        elif relation == Relation.IMPORTS:
            found = self._imported(reference.route, value)
        elif relation == Relation.OVERRIDES:
            found = self._overridden(self._follower.held(value), reference.name)
        elif relation == Relation.IMPLEMENTS:
            found = self._implemented(value)
        else:
            found = [self._classes.as_class(value)]
            if self._follower.kind(found[0]) == "interface" and not self._is_interface(reference):
                relation = Relation.IMPLEMENTS
        for target in found:
            if _is_symbol(target) or (target.form is Form.MODULE and relation == Relation.IMPORTS):
                yield relation, target

    def _called(self, reference: Reference, value: Value) -> list[Value]:
        follower = self._follower
        callee = follower.invoked(value)
        if reference.fallback and value.form in (Form.UNKNOWN, Form.OUTSIDE):
            guess = follower.follow(self._path, reference.fallback)
            callee = guess.doubted() if follower.kind(guess) in _METHODS else callee
        if _is_symbol(value) and not (_is_symbol(callee) and self._is_alias(value)):
            callee = value  # a variable that holds something callable
        if callee.form is not Form.SHAPE and reference.name:
            name = reference.name
            if name[0] == "." and self._is_outside(reference.route[:-1]):
                name = name[1:]
            self.loose.setdefault(name, []).append((reference.symbol, reference.lines))
        return [callee, *(rival.doubted(Confidence.AMBIGUOUS) for rival in callee.rivals)]

    def _is_alias(self, value: Value) -> bool:
        """What a factory has made goes by the variable's name, not by the factory's inner one."""
        if self._follower.kind(value) != "variable":
            return True
        return routes.CALL not in self._view.shape(value.path, value.name).yields[-2:]

    def _read(self, reference: Reference, value: Value) -> tuple[int, list[Value]]:
        if self._follower.kind(value) in _METHODS:
            rivals = (rival.doubted(Confidence.AMBIGUOUS) for rival in value.rivals)
            return Relation.CALLS, [value, *rivals]
        if value.form in (Form.UNKNOWN, Form.OUTSIDE) and reference.name[0] == ".":
            return Relation.CALLS, self._called(reference, value)
        return Relation.REFERENCES, [value]

    def _is_outside(self, receiver: routes.Route) -> bool:
        value = self._follower.held(self._follower.follow(self._path, receiver))
        return bool(value.containers) or value.form in (Form.OUTSIDE, Form.PACKAGE, Form.MODULE)

    def _mentioned(self, route: routes.Route, value: Value) -> list[Value]:
        """The last symbol that is named, as `Color` is by `Color.RED`."""
        while len(route) > 1 and routes.is_name(route[-1]) and not _is_symbol(value):
            route = route[:-1]
            value = self._follower.follow(self._path, route)
        return [value] if routes.is_name(route[-1]) else []

    def _imported(self, route: routes.Route, value: Value) -> list[Value]:
        if value.form is Form.PACKAGE and route[0][0] == routes.MODULE:
            holders = self._view.holders(registry.PACKAGES, value.name)
            return [Value(Form.MODULE, path) for path, _ in holders if not self._view.is_test(path)]
        is_file = value.form is Form.MODULE
        return [] if is_file and (value.path == self._path or value.path[-1] == "/") else [value]

    def _is_interface(self, reference: Reference) -> bool:
        return self._view.shape(self._path, reference.name).kind == "interface"

    def _overridden(self, owner: Value, key: str) -> list[Value]:
        bases = [base for base in self._classes.bases(owner) if base is not UNKNOWN]
        found = (
            self._classes.member(base, key) for base in [*bases, *self._satisfied(owner, [key])]
        )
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


def _is_symbol(value: Value) -> bool:
    return value.form is Form.SHAPE and not value.containers and not value.name.startswith("<")
