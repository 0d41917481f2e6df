"""From the bytes of one file to its `Extraction`, for any language."""

from __future__ import annotations

import pkgutil
import re
import zlib
from array import array
from collections import defaultdict
from itertools import chain, pairwise

from msgspec.msgpack import encode
from tree_sitter import Node, Parser, Query, QueryCursor

from engrain.base.text import decode
from engrain.code import passages
from engrain.code.definitions import MAX_NESTING, TooDeepError
from engrain.code.extraction import KINDS, WHOLES, Extraction, Span, Symbol, content_hash
from engrain.code.languages.language import Language
from engrain.code.languages.syntax import Syntax
from engrain.code.outline import Outline
from engrain.code.references import references
from engrain.code.scopes import Names
from engrain.code.shapes import Shapes
from engrain.search.bags import Bags
from engrain.search.terms import hashed

LONG_LINE = 5_000
"""A file that is mostly lines longer than this is minified or generated."""

_BRANCH = re.compile(
    r"\n[ \t}]*(?:if|elif|elsif|else if|unless|for|foreach|while|case|when|catch|except|rescue)\b"
)


class Extractor:
    def __init__(self, language: Language) -> None:
        syntax: Syntax = pkgutil.resolve_name(f"engrain.code.languages.{language.syntax}")()
        self._language, self.syntax = language, syntax
        self.parser, self.query = Parser(syntax.grammar), Query(syntax.grammar, syntax.query)

    def extract(self, data: bytes) -> Extraction | str:
        """The extraction, or why there is none. A broken file yields the symbols that it has."""
        text = decode(data, self.syntax.declared_encoding(data[:1000]))
        if "\0" in text:
            return "binary"
        source, lines = text.encode(), text.split("\n")
        if 2 * sum(size for size in map(len, lines) if size > LONG_LINE) > len(text):
            return f"minified: mostly lines of over {LONG_LINE:,} characters"
        parsed = self.syntax.prepared(source)
        root = self.parser.parse(parsed).root_node
        matches, line_count = QueryCursor(self.query).matches(root), len(lines) - (not lines[-1])
        try:
            outline = Outline(self.syntax, len(parsed), matches, max(line_count, 1))
        except TooDeepError:
            return f"nested more than {MAX_NESTING} scopes deep"
        names = Names(self._language, outline.found.by_node)
        shapes = Shapes(outline, names, self._language)
        interface, declared = shapes.interface(), shapes.declared()
        symbols = _symbols(outline, lines, self.syntax.comments)
        lasts = [symbol.name.rpartition(".")[2].replace("\0", "") for symbol in symbols]
        return Extraction(
            content=content_hash(text),
            keys=array("Q", (hashed(symbol.name) for symbol in symbols)).tobytes(),
            last_keys=array("Q", map(hashed, lasts)).tobytes(),
            last_names="\0".join(lasts).casefold().encode(),
            kinds=bytes(KINDS.index(symbol.kind) for symbol in symbols),
            parents=array("i", map(outline.found.parent_of, outline.found.symbols)).tobytes(),
            measures=array("I", chain(*(_measures(own, lines) for own in symbols))).tobytes(),
            names=Bags.of(symbol.name for symbol in symbols),
            bodies=Bags.of(passages.text_of(symbol.passages, lines) for symbol in symbols),
            error_line=_error_line(root),
            declared=declared,
            packed_symbols=encode(symbols),
            packed_interface=zlib.compress(encode(interface), 1),
            packed_references=zlib.compress(encode(references(outline, names, shapes, parsed)), 1),
            packed_source=zlib.compress(source, 1),
        )


def _symbols(outline: Outline, lines: list[str], comments: tuple[str, ...]) -> list[Symbol]:
    definitions = outline.found.symbols
    taken: dict[int, list[Span]] = defaultdict(list, {0: list(outline.import_spans)})
    own = [[definitions[0].spans[0][0]]]
    for definition in definitions[1:]:
        own.append([])
        for span, around in definition.spans:
            floor = definitions[around].spans[0][0][0] if around else 0
            own[-1].append(passages.with_comments(span, lines, comments, floor))
            taken[around].append(own[-1][-1])
    symbols = []
    for definition, spans in zip(definitions, own, strict=True):
        kind, shown = definition.symbol_kind, passages.bridged(spans, lines)
        if kind in WHOLES:
            shown = list(passages.remainder(shown, taken[definition.number], lines))
        first, last = definition.spans[0][0][0], max(span[1] for span, _ in definition.spans)
        each = tuple(span for span, _ in definition.spans) if len(spans) > 1 else ()
        symbols.append(Symbol(definition.name, kind, first, last, shown, definition.traits, each))
    return symbols


def _measures(symbol: Symbol, lines: list[str]) -> tuple[int, int, int]:
    """Of its longest run of lines, since that is as much as one item of a context shows."""
    spans = symbol.definitions or [(symbol.start_line, symbol.end_line)]
    spans = symbol.passages if symbol.kind in WHOLES else spans
    text = max(("\n".join(lines[first - 1 : last]) for first, last in spans), key=len, default="")
    return len(text), len(_BRANCH.findall(text)), symbol.traits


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
