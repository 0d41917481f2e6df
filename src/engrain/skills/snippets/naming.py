"""The names that snippets define and call, and how a code graph would spell them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from engrain.code import routes
from engrain.code.definitions import Definition
from engrain.code.languages import language_of
from engrain.code.routes import Route
from engrain.code.scopes import Names, Scope
from engrain.graph.relations import Relation
from engrain.skills.snippets import standard
from engrain.skills.snippets.fragments import WRAPPER, Fragment

IMPORTED, QUALIFIED, BARE, DEFINED = range(4)
"""The ranks of mentions."""

_NAME = re.compile(r"[^\W\d]\w*[?!]?")
_SEPARATOR = re.compile(r"::|[./\\]")
_RELATIVE = ("", "@", "~", "crate", "self", "super")
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "golang.org")

Found = tuple[list[str], list[tuple[int, str]]]


def names_in(fragments: list[Fragment]) -> Iterator[Found]:
    """Each one's symbols, and its mentions with their ranks."""
    earlier: dict[str, Route] = {}
    wildcards: list[Route] = []
    for fragment in fragments:
        yield _Reader(fragment, earlier, wildcards).read()


class _Reader:
    def __init__(self, fragment: Fragment, earlier: dict[str, Route], wildcards: list[Route]):
        self._outline, self._language = fragment.outline, fragment.language.name
        self._root = fragment.root
        # What a fragment does not bind need not be built in, as it would be in a whole file.
        self._names = Names(
            replace(fragment.language, free_names=True), self._outline.found.by_node
        )
        self._earlier, self._wildcards = earlier, wildcards
        self._symbols: list[str] = []
        self._mentions: list[tuple[int, str]] = []

    def read(self) -> Found:
        found = self._outline.found
        self._wildcards += [self._names.route_of(own) for own in found.by_name[""].wildcards]
        for definition in found.symbols[1:]:
            self._define(definition)
        for _, relation, route, scope, byte, *_ in self._outline.uses:
            if relation in (Relation.CALLS, Relation.INHERITS) and self._is_call(route, byte):
                self._call(route, self._meaning(route, scope, byte))
        for key, bindings in found.symbols[0].scopes[0].bindings.items():
            self._earlier[routes.bare(key)] = self._unwrapped(self._names.meaning(bindings))
        symbols = [name for name in self._symbols if len(name) > 1]
        return symbols, [own for own in self._mentions if len(own[1]) > 1]

    def _define(self, definition: Definition) -> None:
        path = [name for name in definition.name.split(".") if name != WRAPPER]
        holder = self._outline.found.by_name.get(definition.name.rpartition(".")[0])
        is_local = holder and holder.kind == "function" and not holder.name.endswith(WRAPPER)
        if not path or is_local or (definition.kind == "variable" and not path[-1].isupper()):
            return
        if _NAME.fullmatch(path[-1]) and not standard.is_hook(path[-1]):
            self._symbols.append(path[-1])
            if len(path) > 1 or not standard.is_common(self._language, path[-1]):
                self._mentions.append((DEFINED, ".".join(path)))

    def _is_call(self, route: Route, byte: int) -> bool:
        """In Ruby, a lone word that a fragment does not bind is more often a variable."""
        if self._language != "Ruby" or len(route) != 1 or route[0][:1].isupper():
            return bool(route)
        word = self._root.descendant_for_byte_range(byte, byte + 1)
        return bool(word and word.parent and word.parent.child_by_field_name("method") == word)

    def _meaning(self, route: Route, scope: Scope, byte: int) -> Route:
        """A route whose head is a module, a package, a free name or something of the snippet's."""
        name = routes.bare(route[0])
        if route[0][0] in (routes.MODULE, routes.PACKAGE):
            return route
        if not name.isidentifier() or _is_bound(name, scope):
            return self._unwrapped(self._names.resolve(route, scope, byte))
        return self._unwrapped((routes.FREE + name, *route[1:]))

    def _unwrapped(self, route: Route) -> Route:
        """With a variable at its head replaced by its value, and a name by an earlier step's."""
        for _ in range(routes.MAX_STEPS):
            is_defined = route and route[0].startswith(routes.DEFINITION)
            held = self._outline.found.by_name.get(route[0][1:]) if is_defined else None
            if not held or held.kind != "variable":
                break
            value = self._names.meaning(held.yields)
            route = value and value + route[1:]
        if route and route[0].startswith(routes.FREE):
            name = routes.bare(route[0][1:].partition("\n")[0])
            head = self._earlier.get(name, (routes.FREE + name,))
            return head and head + route[1:]
        return route

    def _call(self, written: Route, meant: Route) -> None:
        steps = [routes.bare(step) for step in written if routes.is_name(step)]
        steps = [step for step in steps if step not in (routes.CONSTRUCTOR, routes.PACKAGE)]
        if not steps or not _NAME.fullmatch(name := steps[-1]):
            return
        head, path = meant[0][0] if meant else "", self._path(meant, name)
        is_imported = head in (routes.MODULE, routes.PACKAGE)
        if len(steps) == 1 and not (is_imported or head == routes.FREE):
            return  # a local, or one of the snippet's own definitions
        if head == routes.BUILTIN or self._is_standard(meant):
            return
        is_common = standard.is_common(self._language, name)
        if not is_common:
            self._symbols.append(path[-1] if path and is_imported else name)
        elif len(path) > 1 and (is_imported or _is_class(path[:-1])):
            self._symbols.append(".".join(path[-2:]))
        if not path:
            return
        if is_imported and (len(path) > 1 or not is_common):
            self._mentions.append((IMPORTED if len(path) > 1 else BARE, ".".join(path)))
        elif len(path) > 1 and (path[-2][0].isupper() or not is_common):
            self._mentions += self._through_wildcards(QUALIFIED, path)
        elif len(path) == 1 and not is_common:
            self._mentions += self._through_wildcards(BARE, path)

    def _through_wildcards(self, rank: int, path: list[str]) -> list[tuple[int, str]]:
        """A name may come from any of them, so it is looked for in those and nowhere else."""
        foreign = [own for own in self._wildcards if own and not self._is_standard(own)]
        if self._language in ("C", "C++"):  # a header is no namespace, and in <> it is a library's
            is_doubtful = any(own[0].startswith(f"{routes.MODULE}<") for own in foreign)
            return [] if is_doubtful and len(path) == 1 else [(rank, ".".join(path))]
        sources = [self._path(own, "") for own in foreign]
        return [(rank, ".".join([*source, *path])) for source in sources or [[]]]

    def _is_standard(self, route: Route) -> bool:
        if not route:
            return False
        if route[0].startswith(routes.FREE):
            return standard.is_global(self._language, route[0][1:])
        if route[0] == routes.PACKAGE and len(route) > 1:
            return standard.is_global(self._language, routes.bare(route[1]))
        return route[0][0] == routes.MODULE and standard.is_module(self._language, route[0][1:])

    def _path(self, route: Route, written: str) -> list[str]:
        """The dotted name, or nothing if it passes through a value whose class is not known."""
        if not route or route[0][0] not in (routes.MODULE, routes.PACKAGE, routes.FREE):
            return []
        path = self._module(route[0][1:]) if route[0][0] == routes.MODULE else [route[0][1:]]
        for step, following in zip(route[1:], [*route[2:], ""], strict=False):
            if step == routes.DEFAULT:  # only the importer names it
                if not routes.is_name(following):
                    return []
                path += [written] * (not following)
            elif routes.is_name(step):
                path += [routes.bare(step)] * (step not in (routes.CONSTRUCTOR, routes.WHOLE))
            elif step != routes.INSTANCE and not (step == routes.CALL and _is_class(path)):
                return []
        return [name for name in path if name not in _RELATIVE]

    def _module(self, spelled: str) -> list[str]:
        if self._language == "Go" and "/" in spelled:  # a module's own name is in no file's path
            parts = spelled.split("/")
            return parts[3 if parts[0] in _FORGES else 2 if "." in parts[0] else 1 :] or parts
        if self._language != "Python" and language_of(spelled):
            spelled = spelled.rpartition(".")[0]
        return _SEPARATOR.split(spelled.removesuffix("/index"))


def _is_class(path: list[str]) -> bool:
    return bool(path) and path[-1][:1].isupper()


def _is_bound(name: str, scope: Scope | None) -> bool:
    while scope and name not in map(routes.bare, scope.bindings):
        scope = scope.parent
    return scope is not None
