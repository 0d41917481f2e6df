"""What a symbol's syntax comes to: a hash that says "the same", and a sketch that says "alike"."""

from __future__ import annotations

import heapq
import re
import zlib
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise, takewhile
from typing import NamedTuple

from engrain.code.anchors.canon import canonical
from engrain.code.anchors.dialects import PYTHON, dialect_of
from engrain.code.anchors.tokens import LINE, STRING, is_word
from engrain.code.extraction import WHOLES
from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.passages import remainder, text_of

VERSION = 1

SKETCH_SIZE = 32
"""How many features a sketch samples: the size of each stored anchor, against its precision."""

LEAST_TELLING = 2
"""A body with fewer words of its own, such as `return None`, could be anyone's."""

_OWN_NAME = "\0"
_COMMENT_LINE = re.compile(r"\s*(?:\*|/\*|//|$)")
_WORDS_OF_ANY_BODY = """
    0 1 Err Exception False None NotImplemented NotImplementedError Ok Some TODO True Unit
    UnsupportedOperationException Error NotImplementedException async await class cls const def
    else end false fn for fun func function if in let new nil null nullptr override panic private
    pub public raise return self static super this $this throw todo true undefined unimplemented
    val var void
"""
_COMMON = frozenset(_WORDS_OF_ANY_BODY.split())


class Print(NamedTuple):
    hashes: tuple[str, ...]
    """After a rename there are two, as the new name may already have meant something in it."""
    sketch: str
    is_trivial: bool


def print_of(graph: CodeGraph, node: int, former: str) -> Print:
    """With its name and its former name blanked wherever they stand.

    A class or a file is its own lines and the names of its members, whose bodies are their own.
    """
    name, written = last_name(graph.symbol(node).name), syntax_of(graph, node)
    listed = [last_name(graph.symbol(own).name) for own in members_of(graph, node)]
    tokens, members = _blanked(written, former, name), sorted(_blanked(listed, former, name))
    hashes = [_hash(tokens, members)]
    if name != former and name in written:
        written[written.index(name)] = former
        hashes.append(_hash(_blanked(written, former), sorted(_blanked(listed, former))))
    telling = set(filter(_is_telling, [*_body(tokens), *members]))
    return Print(tuple(hashes), _sketch(tokens, members), len(telling) < LEAST_TELLING)


def likeness(one: str, other: str) -> float:
    """The share of their features that two sketches have in common, estimated."""
    ours, theirs = set(chunks(one, 4)), set(chunks(other, 4))
    sample = sorted(ours | theirs)[:SKETCH_SIZE]
    return sum(feature in ours and feature in theirs for feature in sample) / (len(sample) or 1)


def syntax_of(graph: CodeGraph, node: int) -> list[str]:
    file, symbol = int(graph.file_of[node]), graph.symbol(node)
    lines, start, spans = graph.lines_of(file), symbol.start_line, []
    if symbol.kind == "file":
        spans = symbol.passages
    elif symbol.kind in WHOLES:  # its passages may end within a comment that a member has taken
        inner = [
            (max(own.start_line, start + 1), own.end_line)
            for own in graph.symbols_in(file)[node - int(graph.first_nodes[file]) + 1 :]
            if start < own.end_line and start <= own.start_line <= symbol.end_line
        ]
        spans = list(remainder([(start, symbol.end_line)], inner, lines))
    else:
        for first, last in symbol.passages:
            while first < start or (start < first < last and _COMMENT_LINE.match(lines[first - 1])):
                first += 1
            spans.append((first, last))
    language = language_of(graph.paths[file])
    dialect = dialect_of(language.name if language else "")
    tokens = canonical(text_of(spans, lines), dialect)
    head = takewhile("{".__ne__, tokens if symbol.kind == "class" and dialect is not PYTHON else ())
    if "interface" in head:  # it is nothing but its members
        return canonical(text_of([(start, symbol.end_line)], lines), dialect)
    return tokens


def members_of(graph: CodeGraph, node: int) -> list[int]:
    return graph.members(node).tolist() if graph.symbol(node).kind in WHOLES else []


def last_name(name: str) -> str:
    return name.rpartition(".")[2]


def chunks(digits: str, size: int) -> list[str]:
    return [digits[at : at + size] for at in range(0, len(digits), size)]


def _blanked(tokens: list[str], *names: str) -> list[str]:
    return [_OWN_NAME if token in names else token for token in tokens]


def _hash(tokens: list[str], members: list[str]) -> str:
    return blake2b("\1".join([*tokens, *members]).encode(), digest_size=8).hexdigest()


def _is_telling(token: str) -> bool:
    return (is_word(token) and token not in _COMMON) or (token[:1] == STRING and len(token) > 2)


def _body(tokens: list[str]) -> Iterator[str]:
    """What follows the name and the parameters."""
    depth, is_inside = 0, False
    for token in tokens[tokens.index(_OWN_NAME) if _OWN_NAME in tokens else 0 :]:
        if is_inside:
            yield token
        depth += (token == "(") - (token == ")")
        is_inside |= not depth and (token in (")", "=", "{") or token[0] == LINE)


def _sketch(tokens: list[str], members: list[str]) -> str:
    """The least hashes of its telling words, alone and with what stands beside them."""
    telling = set(filter(_is_telling, {*tokens, *members}))
    pairs = {f"{a} {b}" for a, b in pairwise(tokens) if a in telling or b in telling}
    hashes = {zlib.crc32(feature.encode()) & 0xFFFF for feature in telling | pairs}
    return "".join(f"{own:04x}" for own in heapq.nsmallest(SKETCH_SIZE, hashes))
