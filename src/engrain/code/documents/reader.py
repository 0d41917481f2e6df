"""From the bytes of one document to its `Extraction`, in which each symbol is a section."""

from __future__ import annotations

import re
import zlib
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.msgpack import encode

from engrain.base.text import decode, escaped
from engrain.code import passages
from engrain.code.documents import layouts, markups
from engrain.code.documents.layouts import Heading, Layout
from engrain.code.documents.mentions import Mention, key_of, mentions_in
from engrain.code.extraction import KINDS, Extraction, Span, Symbol, content_hash
from engrain.search.bags import Bags
from engrain.search.terms import hashed

SECTION_CHARACTERS = 2400
"""A longer text under one heading is divided, so that a part can be found and shown by itself."""

MAX_LINES = 50_000

_TITLE_CHARACTERS = 120
_SAMPLED_LINES, _LEAST_SAMPLE = 400, 30
_EXPORT = re.compile(  # how each of Engrain's exports starts, and a context that was saved
    r"(?:---\n|<!-- )engrain: |---\n(?:.*\n){1,20}? +engrain-format:"
    r'|flowchart LR\n  subgraph f0\["|\{"directed":true,|\{"engrain_|CREATE CONSTRAINT engrain_'
    r"|## Code\n- (?:\S+:\d.*\n\||\[summary of |\[concept in )"
    r"|## (?:Identity|Constraints|Environment|Skills|Facts|Conversation)\n- \[\d{4}-\d\d-\d\d"
)
_TITLE_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^)]*\)")
_TITLE_MARKUP = re.compile(
    r"\{#[^}]*\}$|:[\w:]+:(?=`)|`|\*+(?=\w)|(?<=\w)\*+"
    r"|</?(?:a|b|br|code|em|i|img|small|span|strong|sub|sup)\b[^<>]*>"
)
_LABEL = re.compile(r"\s*(?:\.\. _[^:]*:\s*)?")
_WORDS_IN_A_ROW = re.compile(r"[^\W\d_] [^\W\d_]+ [^\W\d_]|[^\x00-\u0dff]{6}")


class _Section(NamedTuple):
    name: str
    parent: int
    span: Span  # of its own text
    trail: tuple[str, ...]  # the titles around it, and last its own


def read_document(markup: str, data: bytes) -> Extraction | str:
    text = decode(data)
    if "\0" in text:
        return markups.DATA if markup == markups.TEXT else "binary"
    if not text.strip():
        return markups.EMPTY
    if _EXPORT.match(text):
        return markups.EXPORT
    lines = text.split("\n")
    if len(lines) - (not lines[-1]) > MAX_LINES:
        is_data = markup == markups.TEXT and _is_data(lines)
        return markups.DATA if is_data else f"a document of over {MAX_LINES:,} lines"
    layout = (layouts.of_markdown if markup == markups.MARKDOWN else layouts.of_restructured)(text)
    if markup == markups.TEXT and not layout.headings and _is_data(lines):
        return markups.DATA
    sections = list(_sections(layout, lines))
    symbols = _symbols(sections, lines)
    texts = [passages.text_of(symbol.passages, lines) for symbol in symbols]
    starts = [section.span[0] for section in sections]
    mentions: dict[tuple[int, Mention], list[int]] = defaultdict(list)
    for line, mention in mentions_in((number, lines[number - 1]) for number in layout.prose):
        mentions[bisect_right(starts, line) - 1, mention].append(line)
    keys = sorted({hashed(key_of(mention)) for _, mention in mentions})
    return Extraction(
        content=content_hash(text),
        keys=array("Q", (hashed(symbol.name) for symbol in symbols)).tobytes(),
        last_keys=b"",
        last_names=b"",
        kinds=bytes(KINDS.index(symbol.kind) for symbol in symbols),
        parents=array("i", (section.parent for section in sections)).tobytes(),
        measures=array("I", chain.from_iterable((len(own), 0, 0) for own in texts)).tobytes(),
        names=Bags.of(" ".join(own.trail + own.trail[-1:]) for own in sections),
        bodies=Bags.of(texts),
        error_line=0,
        declared=[],
        packed_symbols=encode(symbols),
        packed_interface=b"",
        packed_references=zlib.compress(
            encode([(*own, [*dict.fromkeys(at)]) for own, at in mentions.items()]), 1
        ),
        packed_source=zlib.compress(text.encode(), 1),
        mentioned=array("Q", keys).tobytes(),
    )


def _is_data(lines: list[str]) -> bool:
    """A word list, a table or a log has few lines on which three words follow each other."""
    sample = list(filter(str.strip, lines[:_SAMPLED_LINES]))
    prose = sum(bool(_WORDS_IN_A_ROW.search(line[:200])) for line in sample)
    return len(sample) >= _LEAST_SAMPLE and prose < len(sample) / 5


def _sections(layout: Layout, lines: list[str]) -> Iterator[_Section]:
    """The document itself comes first, with whatever stands before its first heading."""
    headings = [Heading(layout.first_line, 0, ""), *layout.headings]
    ends = [*(heading.line - 1 for heading in layout.headings), len(lines)]
    around: list[tuple[int, int, str]] = []  # the level, number and title of each open section
    names, count = _Names(), 0
    for heading, end in zip(headings, ends, strict=True):
        while around and around[-1][0] >= heading.level:
            around.pop()
        parent, title = around[-1][1] if around else -1, _plain(heading.title)
        title = title or ("Untitled" if around else "")
        around.append((heading.level, count, title or layout.title))
        name, trail = names.new(title), tuple(own for *_, own in around if own)
        for part, span in enumerate(_parts((heading.line, end), lines), 1):
            if part == 1:
                yield _Section(name, parent, span, trail)
            else:
                further = names.new(f"{name}, part {part}" if name else f"Part {part}")
                yield _Section(further, around[-1][1], span, trail)
            count += 1


class _Names:
    def __init__(self) -> None:
        self._taken, self._uses = set[str](), Counter[str]()

    def new(self, title: str) -> str:
        name = title
        while name in self._taken:
            self._uses[title] += 1
            name = f"{title} ({self._uses[title] + 1})"
        self._taken.add(name)
        return name


def _plain(title: str) -> str:
    bare = _TITLE_MARKUP.sub("", _TITLE_LINK.sub(r"\1", title[: 4 * _TITLE_CHARACTERS]))
    return escaped(" ".join(bare.split()))[:_TITLE_CHARACTERS].rstrip()


def _parts(span: Span, lines: list[str]) -> Iterator[Span]:
    """Of like size, each from the start of a paragraph if one is near."""
    first, last = span
    total = sum(map(len, lines[first - 1 : last])) + last - first
    wanted, size = total / max(-(-total // SECTION_CHARACTERS), 1), 0
    for number in range(first, last + 1) if total > SECTION_CHARACTERS else ():
        line, follows_a_gap = lines[number - 1], not lines[number - 2].strip()
        allowance = (1.3 if line[:1].isspace() else 1) if follows_a_gap else 1.6
        if line.strip() and size >= allowance * wanted:
            yield first, number - 1
            first, size = number, 0
        size += len(line) + 1
    yield first, last


def _symbols(sections: list[_Section], lines: list[str]) -> list[Symbol]:
    symbols = []
    for name, parent, (first, last), _ in sections:
        while first <= last and _LABEL.fullmatch(lines[last - 1]):
            last -= 1
        shown = list(passages.remainder([(first, last)], [], lines))
        if parent < 0:
            symbols.append(Symbol("", "document", 1, max(len(lines) - (not lines[-1]), 1), shown))
        else:
            symbols.append(Symbol(name, "section", first, max(first, last), shown))
    for section, symbol in zip(sections[:0:-1], symbols[:0:-1], strict=True):
        outer = symbols[section.parent]
        outer.end_line = max(outer.end_line, symbol.end_line)
    return symbols
