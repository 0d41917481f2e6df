"""A class as a whole: its ancestors, and what extensions and its other parts add to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from engrain.code import registry
from engrain.code.languages.language import Language
from engrain.code.registry import Holder
from engrain.code.values import UNKNOWN, Form, Value
from engrain.graph.relations import Confidence

if TYPE_CHECKING:
    from engrain.code.follower import Follower

MAX_ANCESTORS = 200
"""Further ones count as unknown, so that the work for a chain of classes is linear."""


class Classes:
    def __init__(self, follower: Follower, language: Language) -> None:
        self._follower, self._view, self._language = follower, follower.view, language
        self._lineages: dict[Holder, list[Value]] = {}
        self._bases: dict[Holder, list[Value]] = {}
        self._keys: dict[Holder, frozenset[str]] = {}
        self._own_keys: dict[Holder, list[str]] = {}
        self._has_additions = self._view.has_package(registry.ADDITIONS)

    def member(self, owner: Value, key: str) -> Value | None:
        confidence, unknown = Confidence.EXTRACTED, None
        for ancestor in self.lineage(owner)[owner.form == Form.SUPER :]:
            if ancestor is UNKNOWN:  # a base from outside the project might have answered first
                confidence = Confidence.INFERRED
                continue
            shape = self._view.shape(ancestor.path, ancestor.name)
            route = self._view.member(ancestor.path, ancestor.name, key)
            if route:
                found: Value | None = self._follower.follow(ancestor.path, route)
            else:
                found = self.added(ancestor, key) if self._has_additions else None
            if not found and shape.kind == "module":
                found = self._follower.finder.by_wildcard(ancestor.path, ancestor.name, key)
            if found and (route or found is not UNKNOWN):
                return found.doubted(max(confidence, ancestor.confidence))
            if found or route is not None:  # it is set here, and an ancestor may know its type
                confidence, unknown = Confidence.INFERRED, UNKNOWN
        return unknown

    def added(self, owner: Value, key: str) -> Value | None:
        """A member that an extension, or another part of an open class, gives a symbol."""
        holders = self._has_additions and self.additions(owner, key)
        return self._follower.finder.chosen(owner.path, holders, key) if holders else None

    def additions(self, owner: Value, key: str) -> list[Holder]:
        if not self._has_additions:
            return []
        holders = self._view.holders(registry.additions_to(owner.name), key)
        return [holder for holder in holders if self._adds_to(holder, owner)]

    def _adds_to(self, holder: Holder, owner: Value) -> bool:
        shape, target = self._view.shape(*holder), Value(Form.SHAPE, *holder)
        if shape.kind == "extension":
            target = self._follower.follow(holder[0], shape.yields)
            if owner.form == Form.PACKAGE or target.form == Form.PACKAGE:
                return (target.form, target.name) == (owner.form, owner.name)
            if target[1:3] != owner[1:3]:
                target = self._follower.held(target)
        if target[1:3] == owner[1:3]:
            return holder != owner[1:3]
        return self.whole_name(target) == self.whole_name(owner) != ""

    def whole_name(self, value: Value) -> str:
        return (
            self._view.shape(value.path, value.name).whole_name if value.form == Form.SHAPE else ""
        )

    def lineage(self, of: Value) -> list[Value]:
        """A class and its ancestors in the order that members are looked up."""
        key = of.path, of.name
        if key not in self._lineages:
            itself = Value(Form.SHAPE, *key)
            self._lineages[key] = [itself]
            if self._follower.enter():
                ancestors = [
                    found.doubted(base.confidence)
                    for base in self.bases(itself)
                    for found in ([base] if base is UNKNOWN else self.lineage(base))
                    if found[1:3] != key
                ]
                self._follower.leave()
                # A shared base comes after all that inherit from it.
                ancestors = list(reversed(dict.fromkeys(reversed(ancestors))))
                if len(ancestors) > MAX_ANCESTORS:
                    ancestors[MAX_ANCESTORS:] = [UNKNOWN]
                self._lineages[key] = [itself, *ancestors]
        return self._lineages[key]

    def bases(self, of: Value) -> list[Value]:
        """Its own and those that were added to it. One that is outside the project is UNKNOWN."""
        if of[1:3] not in self._bases:
            self._bases[of[1:3]] = list(self._find_bases(of))
        return self._bases[of[1:3]]

    def _find_bases(self, of: Value) -> Iterator[Value]:
        holders = [(of.path, of.name), *self.additions(of, registry.BASES)]
        given = [
            (path, route) for path, name in holders for route in self._view.shape(path, name).bases
        ]
        for path, route in reversed(given) if self._language.later_bases_first else given:
            # Not `follow`: a base that is named within the class may be what is being followed.
            yield self.as_class(self._follower.walk(path, route)) if route else UNKNOWN

    def as_class(self, value: Value) -> Value:
        value = self._follower.held(value)
        if value.form == Form.MODULE:
            value = self._follower.invoked(value)
        if value.form == Form.INSTANCE and not value.containers:  # through an alias
            value = value.as_a(Form.SHAPE)
        return value if self._follower.is_class(value) else UNKNOWN

    def added_bases(self, of: Value) -> Iterator[Value]:
        for path, name in self.additions(of, registry.BASES):
            for route in self._view.shape(path, name).bases:
                yield self.as_class(self._follower.follow(path, route))

    def keys_of(self, of: Value) -> frozenset[str]:
        """Those of all its members, inherited and added ones too."""
        if (of.path, of.name) not in self._keys:
            self._keys[of.path, of.name] = frozenset(
                key
                for ancestor in self.lineage(of)
                if ancestor is not UNKNOWN
                for key in self._uninherited_keys(ancestor)
            )
        return self._keys[of.path, of.name]

    def _uninherited_keys(self, of: Value) -> list[str]:
        if of[1:3] not in self._own_keys:
            self._own_keys[of[1:3]] = [
                key
                for holder in (of[1:3], *self.additions(of, registry.ANY))
                for key in self._view.members(*holder)
            ]
        return self._own_keys[of[1:3]]
