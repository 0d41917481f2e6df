"""Finding a name in a module, in a package, or in the scopes around its use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engrain.code import registry, routes
from engrain.code.languages.language import Language, upwards
from engrain.code.registry import Holder
from engrain.code.routes import Route
from engrain.code.values import UNKNOWN, Form, Value
from engrain.graph.relations import Confidence

if TYPE_CHECKING:
    from engrain.code.follower import Follower

MAX_RIVALS = 5
"""A name with more equally likely meanings than this is left unresolved."""


class Finder:
    """A search gives None if the name is not there, and UNKNOWN if it cannot be followed."""

    def __init__(self, follower: Follower, language: Language) -> None:
        self._follower, self._view, self._language = follower, follower.view, language
        self._sources: dict[Holder, list[Value]] = {}
        self._units: dict[str, list[str]] = {}
        self._searching: set[tuple[str, str, str]] = set()

    def module(self, importer: str, module: str) -> Value | None:
        if (found := self._view.module(importer, module)) is None:
            return None
        is_package = found.startswith(routes.PACKAGE)
        return Value(Form.PACKAGE, importer, found[1:]) if is_package else Value(Form.MODULE, found)

    def member(self, owner: Value, name: str) -> Value | None:
        for key in name.split(routes.OR):
            if owner.form == Form.PACKAGE:
                found = self._in_package(owner.path, owner.name, key)
            elif owner.form == Form.MODULE:
                found = self._in_module(owner.path, key)
            elif owner.form in (Form.SHAPE, Form.INSTANCE, Form.SUPER) and not owner.containers:
                found = self._follower.classes.member(owner, key)
            else:
                return None
            if found:
                return found.doubted(owner.confidence)
        return None

    def seen_in(self, path: str, name: str) -> Value | None:
        """What a type's name means at the top of a file."""
        return self.free(path, self._view.first_namespace(path), name)

    def free(self, path: str, start: str, name: str) -> Value | None:
        """A name that is used within a shape, sought from there outwards."""
        language, visited = self._language, set()
        while start not in visited:
            visited.add(start)
            shape, here = self._view.shape(path, start), Value(Form.SHAPE, path, start)
            if self._follower.is_class(here):
                found = self._seen_in_class(here, name)
            else:
                found = self._own(path, start, name)
                if not found and language.packages and shape.kind != "module":
                    found = self._around_package(path, shape.whole_name, name)
            if not found and shape.wildcards and not language.exports_only:
                found = self.by_wildcard(path, start, name)
            if found:
                return found
            start = shape.outer
        if language.packages:
            for holder in self._view.holders(registry.WILDCARDS, ""):
                if found := self.by_wildcard(*holder, name):
                    return found.doubted()
        return self.module(path, routes.FREE + routes.bare(name)) if language.free_names else None

    def _own(self, path: str, shape: str, name: str) -> Value | None:
        for key in name.split(routes.OR):
            if (route := self._view.member(path, shape, key)) is not None:
                return self._follower.follow(path, route)
        return None

    def _in_module(self, path: str, key: str) -> Value | None:
        found = None
        if not path.endswith("/"):
            found = self._exported(path, key) or self.by_wildcard(path, "", key)
            if not found and key != routes.WHOLE and self._language.exports_only:
                whole = self._exported(path, routes.WHOLE)
                if key == routes.DEFAULT:
                    return whole or Value(Form.MODULE, path)
                return whole and self._of_whole(whole, key)
        if found and found.form != Form.UNKNOWN:
            return found
        return self.module(path, routes.SUBMODULE + key) or found

    def _of_whole(self, whole: Value, key: str) -> Value | None:
        mark = whole.path, routes.WHOLE, key
        if mark in self._searching or not self._follower.enter():
            return None
        self._searching.add(mark)
        found = self._follower.classes.added(whole, key) if whole.form == Form.SHAPE else None
        found = found or self.member(self._follower.held(whole), key)
        self._searching.remove(mark)
        self._follower.leave()
        return found

    def _exported(self, path: str, key: str) -> Value | None:
        if not self._language.exports_only:
            return self._own(path, "", key)
        route = (self._view.exports(path, key) or {}).get(key)
        return None if route is None else self._follower.follow(path, route)

    def by_wildcard(self, path: str, shape: str, name: str) -> Value | None:
        if not self._view.shape(path, shape).wildcards:
            return None
        prefix, plain = self._language.private_prefix, routes.bare(name)
        for source in self._wildcard_sources(path, shape):
            if self._follower.kind(source) == "module":  # its wildcards are among the sources
                found = self._own(source.path, source.name, name)
            elif source.form != Form.MODULE:
                found = self.member(source, name)
                if found and found.form == Form.PACKAGE and not self._language.relative_packages:
                    found = None
            else:
                listed = self._view.exports(source.path, plain)
                hidden = (
                    prefix and plain.startswith(prefix) if listed is None else plain not in listed
                )
                found = None if hidden else self._exported(source.path, name)
                if (
                    prefix and listed and not hidden and not found
                ):  # from further wildcards, or a child
                    found = self._follower.follow(source.path, (f"{routes.FREE}{name}\n",))
                    found = self.module(source.path, routes.SUBMODULE + name) or found
            if found:
                return found
        return None

    def _wildcard_sources(self, path: str, shape: str) -> list[Value]:
        """All that a shape's wildcards reach, and theirs in turn. A later import comes first."""
        if (path, shape) not in self._sources and self._follower.enter():
            # One may name what an earlier one brings, or be the very route that is being followed.
            follower, own = self._follower, self._sources.setdefault((path, shape), [])
            for route in self._view.shape(path, shape).wildcards:
                source = follower.held(follower.walk(path, route))
                own[:0] = [source] * (source.form != Form.MODULE or source.path[-1] != "/")
            sources = self._sources[path, shape] = []
            seen, waiting = {(path, shape)}, list[Value | tuple[str, Route]](reversed(own))
            while waiting:
                last = waiting.pop()
                source = last if isinstance(last, Value) else follower.held(follower.follow(*last))
                if source.form == Form.PACKAGE:
                    sources.append(source)
                elif source.path and not source.path.endswith("/") and source[1:3] not in seen:
                    seen.add(source[1:3])
                    sources.append(source)
                    if source.form == Form.INSTANCE or follower.is_class(source):
                        continue  # what a class imports is its own affair
                    listed = self._view.exports(source.path, "")
                    if not (self._language.private_prefix and listed is not None):
                        further = self._view.shape(source.path, source.name).wildcards
                        waiting += [(source.path, route) for route in further]
            follower.leave()
        return self._sources.get((path, shape), [])

    def _around_package(self, path: str, declared: str, name: str) -> Value | None:
        package = registry.package_of(self._language, path, declared)
        while True:
            found = self.member(Value(Form.PACKAGE, path, package), name)
            sees_inner = self._language.nested_packages or self._language.relative_packages
            if found and (found.form != Form.PACKAGE or sees_inner):
                return found
            if not package:
                return found
            package = package.rpartition(".")[0]
            if not package or not self._language.nested_packages:
                return None

    def _in_package(self, importer: str, package: str, key: str) -> Value | None:
        if self._language.includes and (found := self._included(importer, package, key)):
            return found
        holders = self._view.holders(routes.PACKAGE + package, key)
        if holders := holders or self._follower.classes.additions(
            Value(Form.PACKAGE, importer, package), key
        ):
            return self.chosen(importer, holders, key)
        inner = f"{package}.{key}" if package else key
        is_inner = routes.TAG not in key and self._view.has_package(inner)
        return Value(Form.PACKAGE, importer, inner) if is_inner else None

    def _included(self, importer: str, package: str, key: str) -> Value | None:
        """What a file, or failing that the nearest that it includes, has in a package."""
        if importer not in self._units:
            unit, seen = self._units.setdefault(importer, [importer]), {importer}
            for path in unit:
                for head, *_ in self._view.shape(path, "").wildcards:
                    other = self._view.module(path, head[1:]) if head[0] == routes.MODULE else None
                    if other and other not in seen:
                        seen.add(other)
                        unit.append(other)
        name = package and f"<:{package}"
        for path in self._units[importer]:
            route = self._view.member(path, name, key) if self._view.has(path, name) else None
            if route is not None:
                return self._follower.follow(path, route)
        return None

    def chosen(self, user: str, holders: list[Holder], key: str) -> Value:
        """Of several definitions of one name, the nearest; or all that are as near, as rivals."""
        found = [self._own(*holder, key) or UNKNOWN for holder in holders]
        if len(found) == 1:
            return found[0]
        if all(self._follower.classes.whole_name(value) for value in found):  # parts of one class
            stem = routes.bare(key).casefold().replace("_", "")
            return min(
                found, key=lambda v: f"/{stem}." not in f"/{v.path}".casefold().replace("_", "")
            )
        own = set(upwards(user))
        nearness = [len(own.intersection(upwards(path))) for path, _ in holders]
        first, *rivals = (
            v for v, near in zip(found, nearness, strict=True) if near == max(nearness)
        )
        if not rivals:
            return first.doubted()
        ambiguous = first._replace(confidence=Confidence.AMBIGUOUS, rivals=tuple(rivals))
        return ambiguous if len(rivals) < MAX_RIVALS else UNKNOWN

    def _seen_in_class(self, shape: Value, name: str) -> Value | None:
        if self._language.class_names != "visible":
            return None
        owner = self._follower.held(shape)
        found = self.member(owner, name)
        if not found and self._follower.kind(owner) == "extension":
            target = self._follower.follow(owner.path, self._view.shape(*owner[1:3]).yields)
            if target.form == Form.PACKAGE:  # as in `void a::f() {}`
                return self._around_package(shape.path, target.name, name)
        if not found and owner != shape and self._language.nested_packages:
            outer = self._view.shape(owner.path, owner.name).outer
            around = self._view.shape(owner.path, outer)
            if around.kind in ("class", "extension") and self._follower.enter():  # `A::B::f() {}`
                found = self._seen_in_class(Value(Form.SHAPE, owner.path, outer), name)
                self._follower.leave()
            if around.kind == "namespace":  # as in `void a::B::f() {}`
                return self._around_package(shape.path, around.whole_name, name)
        return found
