"""The functions of a source file, and which of them a change to the file touched."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from tree_sitter import Node, Parser

from engrain.code.extraction import Span, Traits
from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES, language_of
from engrain.code.languages.syntax import Syntax

_LAYOUT = frozenset({b",", b";", b'"', b"'", b""})
"""The tokens that a formatter adds, drops and swaps."""


@dataclass(frozen=True)
class Function:
    """One definition, from its first token. Overloads and accessors are several, with one name."""

    name: str
    start: int
    end: int
    code: tuple[tuple[int, bytes | None], ...]
    """What stays the same when only comments or layout change."""


class File:
    def __init__(self, path: str, source: bytes) -> None:
        language = language_of(path)
        self._language = language.name if language else ""
        extraction = _extractor(self._language).extract(source) if language else "not source"
        self._lines = [] if isinstance(extraction, str) else extraction.lines()
        self._passages: dict[str, list[Span]] = {}  # of the outermost functions that are not tests
        closed: list[Span] = []
        for symbol in [] if isinstance(extraction, str) else extraction.symbols():
            if any(first <= symbol.start_line <= last for first, last in closed):
                continue
            if symbol.traits & Traits.TEST:
                closed.append((symbol.start_line, symbol.end_line))
            elif symbol.kind in ("function", "method"):
                closed += symbol.passages
                self._passages[symbol.name] = symbol.passages

    def edited(self, after: File) -> list[str]:
        """The names of the functions that are gone there, or have another text."""
        return [name for name in self._passages if self._texts(name) != after._texts(name)]

    def changed(self, after: File) -> Iterator[Function]:
        """Those of them whose code differs."""
        for name in self.edited(after):
            kept = {function.code for function in after.functions(name)}
            yield from (own for own in self.functions(name) if own.code not in kept)

    def namesake(self, function: Function) -> Function | None:
        """This file's version of a function from a later version of the file."""
        tokens = set(function.code)

        def likeness(own: Function) -> float:
            return len(tokens.intersection(own.code)) / (len(tokens.union(own.code)) or 1)

        return max(self.functions(function.name), key=likeness, default=None)

    def functions(self, name: str) -> Iterator[Function]:
        for passage in self._passages.get(name, []):
            spans = list(_with_bodies(self._prepared_tree, passage))
            for span in spans or [passage]:
                tokens = list(_tokens(self._tree, span))
                # Not every grammar names the body. A prototype or an abstract method has none.
                if tokens and (spans or any(own.text in (b"{", b"=") for _, own in tokens)):
                    code = tuple((n, own.text) for n, own in tokens if own.text not in _LAYOUT)
                    yield Function(name, _span(tokens[0][1])[0], span[1], code)

    def _texts(self, name: str) -> list[list[str]]:
        return [self._lines[first - 1 : last] for first, last in self._passages.get(name, [])]

    @cached_property
    def _tree(self) -> Node:
        """Of the file as it is written, so it has every token, even if it has errors."""
        return Parser(_syntax(self._language).grammar).parse(self._source).root_node

    @cached_property
    def _prepared_tree(self) -> Node:
        """As the index reads it: without what the grammar cannot, such as an `#else` branch."""
        syntax = _syntax(self._language)
        source = syntax.prepared(self._source)
        is_same = source.rstrip() == self._source.rstrip()
        return self._tree if is_same else Parser(syntax.grammar).parse(source).root_node

    @cached_property
    def _source(self) -> bytes:
        return "\n".join(self._lines).encode()


def _with_bodies(root: Node, passage: Span) -> Iterator[Span]:
    """The definitions in a passage, without decorators or the signatures of overloads."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        first, last = _span(node)
        if last < passage[0] or first > passage[1] or node.type == "decorator":
            continue
        if passage[0] <= first and last <= passage[1] and node.child_by_field_name("body"):
            yield first, last
        else:
            waiting += reversed(node.named_children)


def _tokens(root: Node, span: Span) -> Iterator[tuple[int, Node]]:
    """The leaves on these lines, each with the count of blocks around it: indentation is syntax."""
    waiting = [(0, root)]
    while waiting:
        depth, node = waiting.pop()
        first, last = _span(node)
        if last < span[0] or first > span[1] or _is_prose(node):
            continue
        if node.child_count and not _has_own_text(node):
            waiting += ((depth + (node.type == "block"), own) for own in reversed(node.children))
        elif first >= span[0]:
            yield depth, node


def _has_own_text(node: Node) -> bool:
    """Whether its children leave some out, as those of a string may be only its escapes."""
    if not (node.is_error or "string" in node.type or node.type == "format_specifier"):
        return False
    parts = b"".join(child.text or b"" for child in node.children)
    return b"".join(parts.split()) != b"".join((node.text or b"").split())


def _span(node: Node) -> Span:
    return node.start_point.row + 1, node.end_point.row + 1


def _is_prose(node: Node) -> bool:
    if node.type == "expression_statement":  # a docstring
        return [child.type for child in node.children] == ["string"]
    return "comment" in node.type


@cache
def _extractor(language: str) -> Extractor:
    return Extractor(LANGUAGES[language])


@cache
def _syntax(language: str) -> Syntax:
    syntax: Syntax = pkgutil.resolve_name(f"engrain.code.languages.{LANGUAGES[language].syntax}")()
    return syntax
