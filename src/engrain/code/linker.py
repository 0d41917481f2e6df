"""Following one file's routes through the interfaces of the others, to make its edges.

A file's edges depend on nothing but the interfaces and module lookups that are recorded with them.
So they stay valid until one of those changes, and never depend on the order of updates.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from engrain.code import routes
from engrain.code.extraction import Extraction, Interface
from engrain.code.languages import LANGUAGES, language_of
from engrain.code.routes import Route
from engrain.graph.relations import Confidence, Relation
from engrain.search.terms import hashed

_MAX_DEPTH = 60  # of aliases, re-exports and bases followed for one route


class Basis(Struct, array_like=True, frozen=True):
    interfaces: dict[str, int]
    modules: list[tuple[str, str, str | None]]  # an importer, what it imports, and the answer


class Links(Struct, array_like=True, frozen=True, gc=False):
    """The edges out of one file's symbols, as parallel arrays."""

    sources: bytes  # int32: the symbol's number in its file
    targets: bytes  # uint64: see `symbol_key`
    relations: bytes
    confidences: bytes
    packed_lines: bytes
    packed_basis: bytes

    def lines(self) -> list[list[int]]:
        return _lines(self.packed_lines)


_lines = Decoder(list[list[int]]).decode
_basis = Decoder(Basis).decode


def symbol_key(path: str, name: str) -> int:
    return hashed(f"/{path}") ^ hashed(name)


class Linker:
    def __init__(self, files: Mapping[str, Extraction], manifests: Collection[str]) -> None:
        self.files = files
        self.interface = cache(lambda path: files[path].interface())
        self._key = cache(symbol_key)
        self._resolver = cache(
            lambda name: LANGUAGES[name].resolver(
                [path for path in files if language_of(path) is LANGUAGES[name]],
                [path for path in manifests if path.endswith(LANGUAGES[name].manifests)],
            )
        )
        self.resolve = cache(self._resolve)

    def still_holds(self, path: str, links: Links, layout_changed: bool) -> bool:
        basis = _basis(links.packed_basis)
        for other, interface_hash in basis.interfaces.items():
            if other not in self.files or self.files[other].interface_hash != interface_hash:
                return False
        language = _language_name(path)
        return not layout_changed or all(
            self.resolve(language, importer, module) == answer
            for importer, module, answer in basis.modules
        )

    def link(self, path: str) -> Links:
        follower = _Follower(self, _language_name(path))
        found: dict[tuple[int, int, int], tuple[bool, set[int]]] = {}
        for reference in self.files[path].references():
            if target := follower.target(path, reference.route, reference.relation):
                edge = reference.symbol, self._key(target.path, target.name), reference.relation
                guessed, lines = found.get(edge, (True, set()))
                found[edge] = guessed and target.guessed, lines.union(reference.lines)
        return Links(
            sources=array("i", (edge[0] for edge in found)).tobytes(),
            targets=array("Q", (edge[1] for edge in found)).tobytes(),
            relations=bytes(edge[2] for edge in found),
            confidences=bytes(
                Confidence.INFERRED if guessed else Confidence.EXTRACTED
                for guessed, _ in found.values()
            ),
            packed_lines=encode([sorted(lines) for _, lines in found.values()]),
            packed_basis=encode(follower.basis()),
        )

    def _resolve(self, language: str, importer: str, module: str) -> str | None:
        return self._resolver(language).resolve(importer, module)


def _language_name(path: str) -> str:
    language = language_of(path)
    assert language
    return language.name


class _Form(Enum):
    MODULE = auto()
    SYMBOL = auto()
    INSTANCE = auto()
    SUPER = auto()


class _Value(NamedTuple):
    form: _Form
    path: str
    name: str = ""
    guessed: bool = False


class _Follower:
    """Links one file. What it remembers is its own, so that cycles break the same way each time."""

    def __init__(self, linker: Linker, language: str) -> None:
        self._linker, self._language = linker, language
        self._interfaces: dict[str, Interface] = {}
        self._modules: dict[tuple[str, str], str | None] = {}
        self._values: dict[tuple[str, Route], _Value | None] = {}
        self._lineages: dict[tuple[str, str], list[_Value | None]] = {}
        self._depth = 0

    def basis(self) -> Basis:
        return Basis(
            {path: self._linker.files[path].interface_hash for path in self._interfaces},
            [(*question, answer) for question, answer in self._modules.items()],
        )

    def target(self, path: str, route: Route, relation: int) -> _Value | None:
        value = self._follow(path, route)
        if value is None or value.path.endswith("/"):
            return None
        if relation == Relation.IMPORTS:
            is_itself = value.form is _Form.MODULE and value.path == path
            return None if is_itself or value.form is _Form.INSTANCE else value
        meant = self._held(value)
        if relation == Relation.INHERITS:
            return meant if meant and self._kind(meant) == "class" else None
        if meant and meant.form is _Form.INSTANCE:
            meant = self._member(meant, "__call__")
        if meant and self._kind(meant):
            return meant
        return value if self._kind(value) else None  # a variable that holds something callable

    def _follow(self, path: str, route: Route) -> _Value | None:
        if not route or self._depth > _MAX_DEPTH:
            return None
        key = path, route
        if key in self._values:
            return self._values[key]
        self._values[key] = None  # for a route that leads back to itself
        self._depth += 1
        value = self._start(path, route[0])
        for step in route[1:]:
            if value is None:
                break
            value = self._step(value, step)
        self._depth -= 1
        self._values[key] = value
        return value

    def _start(self, path: str, head: str) -> _Value | None:
        if head[0] == routes.DEFINITION:
            return _Value(_Form.SYMBOL, path, head[1:])
        if head[0] == routes.MODULE:
            return self._module(path, head[1:])
        for module in reversed(self._interface(path).wildcards):  # a later import wins
            source = self._module(path, module[1:])
            exported = source and self._exports(source.path, head[1:])
            if exported and (value := self._follow(path, (module, head[1:]))):
                return value
        return None

    def _exports(self, path: str, name: str) -> bool:
        listed = [] if path.endswith("/") else self._interface(path).exports
        return not name.startswith("_") if listed is None else name in listed

    def _step(self, start: _Value, step: str) -> _Value | None:
        if step == routes.GUESS:
            return start._replace(guessed=True)
        value = self._held(start)
        if value is None:
            return None
        if step not in (routes.CALL, routes.INSTANCE, routes.SUPER):
            return self._member(value, step)
        kind = self._kind(value)
        if kind == "class":
            form = _Form.SUPER if step == routes.SUPER else _Form.INSTANCE
            return _Value(form, value.path, value.name, value.guessed)
        return self._yielded(value) if kind and step == routes.CALL else None

    def _held(self, value: _Value | None) -> _Value | None:
        """What a variable holds; anything else is itself."""
        for _ in range(_MAX_DEPTH):
            if value is None or self._kind(value) != "variable":
                return value
            value = self._yielded(value)
        return None

    def _yielded(self, symbol: _Value) -> _Value | None:
        route = self._interface(symbol.path).yields.get(symbol.name, ())
        return _doubted(self._follow(symbol.path, route), symbol.guessed)

    def _member(self, owner: _Value, name: str) -> _Value | None:
        if owner.form is _Form.MODULE:
            return _doubted(self._module_member(owner.path, name), owner.guessed)
        if owner.form is _Form.SYMBOL and self._kind(owner) != "class":
            return None
        guessed = owner.guessed
        for ancestor in self._lineage(owner)[owner.form is _Form.SUPER :]:
            if ancestor is None:  # a base from outside the project might have answered first
                guessed = True
                continue
            route = self._interface(ancestor.path).members[ancestor.name].get(name)
            if route is not None:
                return _doubted(self._follow(ancestor.path, route), guessed or ancestor.guessed)
        return None

    def _module_member(self, path: str, name: str) -> _Value | None:
        if not path.endswith("/"):
            route = self._interface(path).members[""].get(name, (routes.UNBOUND + name,))
            if value := self._follow(path, route):
                return value
        return self._module(path, routes.SUBMODULE + name)

    def _lineage(self, of: _Value) -> list[_Value | None]:
        """A class and its ancestors in the order that members are looked up; None is unknown."""
        key = of.path, of.name
        if key not in self._lineages:
            itself = _Value(_Form.SYMBOL, *key)
            self._lineages[key] = [itself]
            self._depth += 1
            ancestors = [found for found in self._ancestors(of) if found != itself]
            self._depth -= 1
            # A shared base comes after all that inherit from it.
            self._lineages[key] = [itself, *reversed(dict.fromkeys(reversed(ancestors)))]
        return self._lineages[key]

    def _ancestors(self, of: _Value) -> Iterator[_Value | None]:
        for route in self._interface(of.path).bases.get(of.name, ()):
            base = self._held(self._follow(of.path, route))
            if base and self._kind(base) == "class":
                yield from (_doubted(found, base.guessed) for found in self._lineage(base))
            else:
                yield None

    def _kind(self, value: _Value) -> str | None:
        return self._interface(value.path).kinds[value.name] if value.form is _Form.SYMBOL else None

    def _interface(self, path: str) -> Interface:
        if path not in self._interfaces:
            self._interfaces[path] = self._linker.interface(path)
        return self._interfaces[path]

    def _module(self, importer: str, module: str) -> _Value | None:
        path = self._modules[importer, module] = self._linker.resolve(
            self._language, importer, module
        )
        return None if path is None else _Value(_Form.MODULE, path)


def _doubted(value: _Value | None, guessed: bool) -> _Value | None:
    return value._replace(guessed=True) if value and guessed else value
