"""From a file's outline to its interface: what linking may know of the file."""

from __future__ import annotations

from collections import defaultdict

from engrain.code import registry, routes
from engrain.code.definitions import Definition
from engrain.code.extraction import Declared, Interface, Shape, Traits
from engrain.code.languages.language import Language
from engrain.code.outline import Outline
from engrain.code.routes import DEFINITION
from engrain.code.scopes import Binding, Names, Origin

_CONTAINERS = ("file", "namespace", "module", "class", "interface", "extension")
Bound = dict[str, list[Binding]]


class Shapes:
    def __init__(self, outline: Outline, names: Names, language: Language) -> None:
        self._outline, self._names, self._language = outline, names, language
        self._definitions = outline.found.by_name
        self.bound = self._bound()
        """For each shape that has members, their bindings by key."""

    def interface(self) -> Interface:
        listed, exports = self._outline.exports, None
        if (listed and None not in listed) or self._language.exports_only:
            exports = {n: self._names.route_of(b) for own in listed for n, b in own or ()}
        return Interface({name: self._shape(d) for name, d in self._definitions.items()}, exports)

    def declared(self) -> list[Declared]:
        found, language = [], self._language
        for name, members in self.bound.items():
            definition = self._definitions[name]
            if definition.kind == "extension" or Traits.OPEN & definition.traits:
                keys = [*members, *[registry.BASES] * bool(definition.bases)]
                keys += [registry.ANY] * language.structural
                found.append(Declared(registry.additions_to(name), name, keys))
            elif definition.kind in ("file", "namespace") and language.packages:
                keys = [key for key, bound in members.items() if self._is_shared(bound[0])]
                found.append(Declared(routes.PACKAGE + definition.whole_name, name, keys))
            elif definition.kind == "interface" and language.structural and definition.number > 0:
                found.append(Declared(registry.INTERFACES, name, list(members)))
            if definition.wildcards and self._outline.shares_wildcards:
                found.append(Declared(registry.WILDCARDS, name, [""]))
        return found

    def defined_by(self, binding: Binding) -> Definition | None:
        is_own = binding.origin is Origin.DEFINED and binding.route
        return self._definitions[binding.route[0][1:]] if is_own and binding.route else None

    def _is_shared(self, binding: Binding) -> bool:
        definition = self.defined_by(binding)
        return definition is not None and not Traits.PRIVATE & definition.traits

    def _bound(self) -> dict[str, Bound]:
        bound: dict[str, Bound] = {}
        for name, definition in self._definitions.items():
            if definition.kind in _CONTAINERS:
                members = bound[name] = defaultdict(list)
                for scope in definition.scopes:
                    for key, bindings in scope.bindings.items():
                        if not scope.is_local and key not in (scope.generics or ()):
                            members[key] += bindings
        for receiver, keys, binding in self._outline.binder.fields:
            head, *steps = self._names.route_of(receiver) or ("",)
            if head[:1] == DEFINITION and head[1:] in bound and set(steps) <= {routes.INSTANCE}:
                for key in keys:
                    bound[head[1:]][key].append(binding)
        return bound

    def _shape(self, definition: Definition) -> Shape:
        names, shape = self._names, Shape(definition.kind)
        if definition.traits and Traits.PROPERTY & definition.traits and shape.kind == "function":
            shape.kind = "property"
        if definition.yields:
            decide = names.result if definition.kind == "function" else names.meaning
            shape.yields = decide(definition.yields)
        if len(definition.results) > 1 and shape.yields[-1:] == (routes.GUESS,):
            shape.results = {key: names.result(own) for key, own in definition.results.items()}
        if taken := definition.parameters:
            shape.parameters = tuple(
                names.meaning(taken[n]) if n in taken else () for n in range(max(taken) + 1)
            )
        if definition.name in self.bound:
            shape.members = {k: names.meaning(b) for k, b in self.bound[definition.name].items()}
            shape.bases = tuple(map(names.route_of, definition.bases))
            shape.wildcards = tuple(filter(None, map(names.route_of, definition.wildcards)))
            shape.outer = definition.outer
            if definition.kind == "namespace" or Traits.OPEN & definition.traits:
                shape.whole_name = definition.whole_name
        return shape
