"""Showing the parser the code in a macro's arguments, which it otherwise takes as mere tokens.

Nothing is expanded. Arguments that parse as expressions become those of an ordinary call, and items
or statements are put after an empty call. All else is left as it is, and every line stays in place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from engrain.code.languages.syntax import part, text

BANG = "\u01c3"
"""A letter that looks like `!`. It ends a macro's name in a call that has been rewritten."""

MAX_NESTING = 8  # of macros within macros, each level of which is parsed anew

_NOT_RUN = {"cfg", "parse_quote", "quote", "quote_spanned", "stringify"}
_MATCHING = {"assert_matches", "debug_assert_matches", "matches"}
_CALL = (b"fn f(){f(", b")}")
_ARRAY = (b"fn f(){[", b"]}")
_MATCH = (b"fn f(){match ", b"}")
_BLOCK = (b"fn f(){", b"}")
_ITEMS = (b"mod m{", b"}")


class Macros:
    def __init__(self, grammar: Language) -> None:
        self._parser = Parser(grammar)
        self._query = Query(grammar, "(macro_invocation) @call")

    def opened(self, source: bytes) -> bytes:
        root = self._parser.parse(source).root_node
        result = self._rewritten(source, root, 0)
        # Where a macro stands for a type or a pattern, a call may not.
        is_sound = result == source or root.has_error or not self._parse(result).has_error
        return result if is_sound else source

    def _parse(self, source: bytes) -> Node:
        return self._parser.parse(source).root_node

    def _rewritten(self, source: bytes, root: Node, depth: int) -> bytes:
        calls = QueryCursor(self._query).captures(root).get("call", [])
        pieces, done = [], 0
        for call in sorted(calls, key=lambda call: call.start_byte):
            if not call.has_error and (new := self._call(source, call, depth + 1)):
                pieces += [source[done : call.start_byte], new]
                done = call.end_byte
        return b"".join([*pieces, source[done:]])

    def _within(self, frame: tuple[bytes, bytes], code: bytes, depth: int) -> bytes | None:
        """The code with its own macros opened, if it parses in the frame."""
        whole = frame[0] + code + frame[1]
        if (root := self._parse(whole)).has_error:
            return None
        if b"!" in code and depth < MAX_NESTING:
            whole = self._rewritten(whole, root, depth)
        return whole[len(frame[0]) : -len(frame[1])]

    def _call(self, source: bytes, call: Node, depth: int) -> bytes | None:
        tokens, path = call.children[-1], part(call, "macro")
        name = text(path).rpartition(":")[2]
        if path is None or name in _NOT_RUN or not any(map(_may_be_code, tokens.named_children)):
            return None
        start, end = tokens.byte_range
        head, code = source[call.start_byte : start], source[start + 1 : end - 1]
        if name == "cfg_if":
            code = b"".join(_branches(source, tokens))
        if _is_item(call):
            items = self._within(_ITEMS, code, depth)
            return items and head + b"{}" + items
        if source.startswith(b"{", start):
            block = self._within(_BLOCK, code, depth)
            return block and b"{" + head + b"{};" + block + b"}"
        gap = _blank(source[path.end_byte : start])
        arguments = self._arguments(name, code, list(_split(source, tokens)), depth)
        return source[call.start_byte : path.end_byte] + BANG.encode() + gap + b"(%b)" % arguments

    def _arguments(self, name: str, code: bytes, pieces: list[bytes], depth: int) -> bytes:
        if name in _MATCHING and len(pieces) > 1:
            arm = self._within(_MATCH, b"(%b){%b=>()}" % (pieces[0], pieces[1]), depth)
            if arm:
                return b"match " + arm + _blank(b"".join(pieces[2:]))
        if listed := self._within(_CALL, code, depth):
            return listed
        if repeated := self._within(_ARRAY, code, depth):
            return b"[%b]" % repeated
        found = [self._within(_CALL, piece, depth) if piece.strip() else None for piece in pieces]
        return b",".join(new or b"()" + _blank(old) for new, old in zip(found, pieces, strict=True))


def _may_be_code(token: Node) -> bool:
    return token.type in ("identifier", "token_tree", "self")


def _is_item(call: Node) -> bool:
    around = call.parent
    if around and around.type == "expression_statement":
        around = around.parent
    return around is not None and around.type in ("source_file", "declaration_list")


def _split(source: bytes, tokens: Node) -> Iterator[bytes]:
    start = tokens.start_byte + 1
    for token in tokens.children:
        if token.type == ",":
            yield source[start : token.start_byte]
            start = token.end_byte
    yield source[start : tokens.end_byte - 1]


def _branches(source: bytes, tokens: Node) -> Iterator[bytes]:
    """What each pair of braces holds, without the conditions between them."""
    done = tokens.start_byte
    for token in tokens.named_children:
        start, end = token.byte_range
        if source.startswith(b"{", start):
            yield _blank(source[done:start]) + source[start + 1 : end - 1]
            done = end
    yield _blank(source[done : tokens.end_byte])


def _blank(code: bytes) -> bytes:
    return re.sub(rb"[^\n]+", b"", code)
