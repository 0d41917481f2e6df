"""From the bytes of one file to its `Extraction`, for any language."""

from __future__ import annotations

import zlib
from array import array
from collections import defaultdict
from itertools import pairwise

from msgspec.msgpack import encode
from tree_sitter import Node, Parser, Query, QueryCursor

from engrain.base.text import decode
from engrain.code import passages
from engrain.code.extraction import Extraction, Interface, Reference, Span, Symbol
from engrain.code.languages.language import Syntax
from engrain.code.outline import MAX_NESTING, Outline, TooDeepError
from engrain.code.routes import DEFINITION, INSTANCE, Route
from engrain.code.scopes import Binding, Names
from engrain.graph.relations import Relation
from engrain.search.bags import Bags
from engrain.search.terms import hashed


class Extractor:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._parser, self._query = Parser(syntax.grammar), Query(syntax.grammar, syntax.query)

    def extract(self, data: bytes) -> Extraction | str:
        """The extraction, or why there is none. A broken file yields the symbols that it has."""
        text = decode(data, self._syntax.declared_encoding(data[:1000]))
        if "\0" in text:
            return "binary"
        source, lines = text.encode(), text.split("\n")
        root = self._parser.parse(source).root_node
        matches = [captures for _, captures in QueryCursor(self._query).matches(root)]
        try:
            outline = Outline(self._syntax, source, matches, max(len(lines) - (not lines[-1]), 1))
        except TooDeepError:
            return f"nested more than {MAX_NESTING} scopes deep"
        names = Names(bool(outline.wildcards))
        interface = encode(_interface(outline, names))
        symbols = _symbols(outline, lines, self._syntax.comment)
        return Extraction(
            keys=array("Q", (hashed(symbol.name) for symbol in symbols)).tobytes(),
            parents=array("i", (found.parent for found in outline.definitions)).tobytes(),
            names=Bags.of(symbol.name for symbol in symbols),
            bodies=Bags.of(passages.text_of(symbol.passages, lines) for symbol in symbols),
            error_line=_error_line(root),
            interface_hash=hashed(interface),
            packed_symbols=encode(symbols),
            packed_interface=interface,
            packed_references=zlib.compress(encode(_references(outline, names)), 1),
            packed_source=zlib.compress(source, 1),
        )


def _symbols(outline: Outline, lines: list[str], comment: str) -> list[Symbol]:
    taken: dict[int, list[Span]] = defaultdict(list, {0: list(outline.import_spans)})
    own = [outline.definitions[0].spans]
    for definition in outline.definitions[1:]:
        siblings = taken[definition.parent]
        floor = own[definition.parent][0][0] if definition.parent else 0
        own.append([passages.with_comments(s, lines, comment, floor) for s in definition.spans])
        siblings += own[-1]
    symbols = []
    for number, definition in enumerate(outline.definitions):
        shown = passages.bridged(own[number], lines)
        if definition.kind in ("file", "class"):
            shown = list(passages.remainder(shown, taken[number], lines))
        first, last = definition.spans[0][0], definition.spans[-1][1]
        symbols.append(Symbol(definition.name, definition.kind, first, last, shown))
    return symbols


def _interface(outline: Outline, names: Names) -> Interface:
    definitions = {definition.name: definition for definition in outline.definitions}
    yields = {name: names.meaning(found.yields) for name, found in definitions.items()}
    bindings: dict[str, dict[str, list[Binding]]] = {}
    for name, definition in definitions.items():
        if definition.kind in ("file", "class"):
            members = bindings[name] = defaultdict(list)
            for scope in definition.scopes:
                for member, bound in scope.bindings.items():
                    members[member] += bound
    for receiver, member, binding, scope in outline.fields:
        head, *steps = names.resolve((receiver,), scope, binding.read_at) or ("",)
        if head.startswith(DEFINITION) and head[1:] in bindings and steps in ([], [INSTANCE]):
            bindings[head[1:]][member].append(binding)

    def member_route(owner: str, member: str, bound: list[Binding]) -> Route:
        method = definitions.get(f"{owner}.{member}")
        return yields[method.name] if method and method.is_property else names.meaning(bound)

    listed = outline.exports
    bases: dict[str, list[Route]] = defaultdict(list)
    for use in outline.uses:
        if use.relation is Relation.INHERITS and use.scope:
            base = names.resolve(use.route, use.scope, use.byte)
            bases[outline.definitions[use.symbol].name].append(base)
    return Interface(
        kinds={name: definition.kind for name, definition in definitions.items()},
        members={
            owner: {member: member_route(owner, member, bound) for member, bound in members.items()}
            for owner, members in bindings.items()
        },
        bases=bases,
        yields={name: route for name, route in yields.items() if route},
        wildcards=outline.wildcards,
        exports=[name for names in listed for name in names or ()]
        if listed and None not in listed
        else None,
    )


def _references(outline: Outline, names: Names) -> list[Reference]:
    lines: dict[tuple[int, int, Route], list[int]] = defaultdict(list)
    for symbol, relation, route, scope, byte, line in outline.uses:
        if resolved := names.resolve(route, scope, byte) if scope else route:
            lines[symbol, relation, resolved].append(line)
    return [Reference(*reference, found) for reference, found in lines.items()]


def _error_line(node: Node) -> int:
    if not node.has_error:
        return 0
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    if node.is_error:  # it may wrap whole statements that came before the fault
        loose = (child for child in node.children if not (child.child_count or child.is_extra))
        node = next(loose, node)
    elif node.parent is None:  # what is missing has no node: the line break between two statements
        pairs = pairwise(child for child in node.named_children if not child.is_extra)
        node = next((b for a, b in pairs if a.end_point.row == b.start_point.row), node)
    return node.start_point.row + 1
