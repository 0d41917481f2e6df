"""Numbering the local names of snippets, so that renaming them changes nothing.

A wrong merge loses a skill, so a name about which there is any doubt is kept wherever it stands.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from engrain.code import routes
from engrain.code.languages.syntax import text
from engrain.code.scopes import Binding, Origin, Scope
from engrain.skills.snippets.fragments import Fragment
from engrain.skills.snippets.roles import NAMES, Leaf, Role, interpolated, role_of

_PLACEHOLDER = "_\N{LATIN LETTER LATERAL CLICK}"  # a word to the lexer, and no one's name
_WORD = re.compile(rb"[\w\x80-\xff]+|[$\n]")


class _Occurrence(NamedTuple):
    node: Node
    name: str
    scope: Scope | None  # None at the top, which all the steps share
    is_shorthand: bool


def renamed(fragments: list[Fragment]) -> list[str]:
    survey = _Survey(fragments)
    found = [list(survey.occurrences(fragment)) for fragment in fragments]
    kept = survey.kept([one for own in found for one in own])
    places = [_places(fragment) for fragment in fragments]
    for own, known in zip(found, places, strict=True):
        kept.update(one.name for one in own if one.node.start_byte not in known)
    numbers: dict[tuple[Scope | None, str], int] = {}
    sources = []
    for fragment, own, known in zip(fragments, found, places, strict=True):
        pieces, done = [], fragment.span.start
        free = {known[one.node.start_byte]: one for one in own if one.name not in kept}
        for place, one in sorted(free.items()):
            number = numbers.setdefault((one.scope, one.name), len(numbers))
            key = f"{one.name}: " * one.is_shorthand
            pieces += [fragment.source[done:place], f"{key}{_PLACEHOLDER}{number}".encode()]
            done = place + len(one.name.encode())
        sources.append(b"".join([*pieces, fragment.source[done : fragment.span.stop]]).decode())
    return sources


def _places(fragment: Fragment) -> dict[int, int]:
    """From where a word was parsed to where it was written, as some languages rewrite their lines.

    A word that the rewriting has added or dropped anywhere is left out.
    """
    read, written = _words(fragment.parsed), _words(fragment.source)
    return {
        start: origin
        for word, own in read.items()
        if [row for row, _ in own] == [row for row, _ in written.get(word, ())]
        for (_, start), (_, origin) in zip(own, written[word], strict=True)
    }


def _words(source: bytes) -> dict[bytes, list[tuple[int, int]]]:
    """The rows and the bytes at which each stands."""
    found: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
    row = 0
    for word in _WORD.finditer(source):
        row += word[0] == b"\n"
        found[word[0]].append((row, word.start()))
    return found


class _Survey:
    def __init__(self, fragments: list[Fragment]) -> None:
        self._doubted: set[str] = set()
        self._labels: set[str] = set()
        self._top: set[str] = set()
        self._called = {
            routes.bare(route[-1]) for own in fragments for _, _, route, *_ in own.outline.uses
        }

    def occurrences(self, fragment: Fragment) -> Iterator[_Occurrence]:
        # Elsewhere, to assign to a name that is not declared is to use one from outside.
        binders = ("bind", "assign") if fragment.language.name == "Ruby" else ("bind",)
        declaring = {
            byte
            for own in fragment.captures
            for role in binders
            for node in own.get(role, ())
            if node.type != "comment"
            for byte in range(*node.byte_range)
        }
        leaves, tables, earlier = list(_leaves(fragment)), _Tables(fragment), set(self._top)
        if fragment.language.name == "PHP" and b"compact(" in fragment.source:
            self._doubted.update(text(leaf.node) for leaf in leaves)  # it names them in strings
        words = ["", *(leaf.node.type for leaf in leaves), ""]
        for before, leaf, after in zip(words, leaves, words[2:], strict=False):
            node, name = leaf.node, text(leaf.node)
            if node.type not in NAMES:
                self._doubted.update(interpolated(fragment.language.name, node))
                continue
            declares = node.start_byte in declaring
            role = role_of(fragment.language.name, leaf, before, after, declares)
            if role is Role.DOUBTFUL:
                self._doubted.add(name)
            elif role is Role.LABEL:
                self._labels.add(name)
            elif role is not Role.OTHER:
                scope, is_early = tables.scope_of(name, leaf.scope, node.start_byte)
                is_top = scope is None or fragment.is_top(scope)
                if is_early and not declares and not (is_top and name in earlier):
                    self._doubted.add(name)  # it may mean something from outside
                if scope and tables.is_variable(scope, name):
                    self._top.update([name] * (is_top and declares))
                elif scope or name not in self._top:
                    continue
                yield _Occurrence(node, name, None if is_top else scope, role is Role.SHORTHAND)

    def kept(self, found: list[_Occurrence]) -> set[str]:
        kept, counts = set(self._doubted), Counter(one.name for one in found)
        for one in found:
            if one.scope is None:
                # A constant or a setting is there to be read by other code, under its name.
                statement = text(one.node.parent)
                is_setting = counts[one.name] == 1 and "=" in statement and "(" not in statement
                if is_setting or (one.name.isupper() and len(one.name) > 1):
                    kept.add(one.name)
            elif one.name in self._labels and self._called.intersection(one.scope.shape.split(".")):
                kept.add(one.name)  # a parameter that is passed by name
        return kept


class _Tables:
    """Each scope's bindings by their plain names."""

    def __init__(self, fragment: Fragment) -> None:
        self._language, self._shapes = fragment.language, fragment.outline.found.by_name
        self._tables: dict[Scope, dict[str, list[Binding]]] = {}

    def scope_of(self, name: str, start: Scope, byte: int) -> tuple[Scope | None, bool]:
        """The scope that binds a name, and whether it is used before that is done."""
        scope: Scope | None = start
        members, is_deferred = self._language.class_names, False
        while scope:
            is_hidden = members == "hidden" or (members == "body" and is_deferred)
            bindings = self._table(scope).get(name)
            if bindings and not (is_hidden and scope.kind in ("class", "object")):
                is_comprehension = self._language.name == "Python" and scope.kind == "block"
                ready = max(scope.body_start, min(binding.bound_at for binding in bindings))
                return scope, byte < ready and not (is_deferred or is_comprehension)
            is_deferred |= scope.kind == "function"
            scope = scope.parent
        return None, False

    def is_variable(self, scope: Scope, name: str) -> bool:
        if not (scope.is_local or scope.kind == "file") or name in (scope.generics or ()):
            return False
        for binding in self._table(scope)[name]:
            shape = self._shapes.get(binding.route[0][1:]) if binding.route else None
            is_named = binding.origin is Origin.DEFINED and not (shape and shape.kind == "variable")
            if is_named or binding.origin is Origin.IMPORTED:
                return False
        return True

    def _table(self, scope: Scope) -> dict[str, list[Binding]]:
        if scope not in self._tables:
            table = self._tables[scope] = {}
            for key, bindings in scope.bindings.items():
                table.setdefault(routes.bare(key), []).extend(bindings)
        return self._tables[scope]


def _leaves(fragment: Fragment) -> Iterator[Leaf]:
    scopes, root = fragment.outline.scopes_by_node, fragment.root
    waiting = [Leaf(root, "", "", "", fragment.outline.found.symbols[0].scopes[0], False)]
    while waiting:
        node, _, parent, _, scope, is_broken = leaf = waiting.pop()
        if "comment" in node.type:
            continue
        if node.type in NAMES or not node.child_count:
            yield leaf
            continue
        scope, is_broken = scopes.get(node.id, scope), is_broken or node.is_error
        waiting += [
            Leaf(child, node.field_name_for_child(n) or "", node.type, parent, scope, is_broken)
            for n, child in reversed(list(enumerate(node.children)))
        ]
