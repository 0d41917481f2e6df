"""Cutting Markdown at its outermost headings and list items, with every line kept as it is.

A step may hold any text, and markdown-it gives up on the rest of a document that nests too deeply.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_HEADING = re.compile(r"#{1,6}(?:[ \t\xa0]|$)")
_ITEM = re.compile(r"(?:(?P<number>[0-9]{1,9}[.)])|[-*+])(?:[ \t\xa0]{1,4}|$)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "number", "bullet", "text"]
    lines: list[str]

    @property
    def source(self) -> str:
        return "\n".join(self.lines)

    @property
    def content(self) -> str:
        """Without its heading's or its item's mark, and the indentation that goes with that."""
        if self.kind == "heading":
            return self.lines[0].lstrip("#").strip()
        if self.kind == "text" or not (mark := _ITEM.match(self.lines[0])):
            return trimmed(self.source)
        margin = re.compile(rf"\t|[ \xa0]{{0,{max(mark.end(), len(mark[0].strip()) + 1)}}}")
        rest = (margin.sub("", line, count=1) for line in self.lines[1:])
        return trimmed("\n".join([self.lines[0][mark.end() :], *rest]))


def blocks_of(text: str) -> Iterator[Block]:
    block, fence = Block("text", []), ""
    for line in text.split("\n"):
        is_within = block.kind != "text" and not line[:1].strip()
        if fence:
            closing = line.strip()
            fence = "" if closing.startswith(fence) and not closing.strip(fence[0]) else fence
        elif not line.strip() or (is_within and block.kind != "heading"):
            pass
        else:
            kind = _kind(line)
            if kind != "text" or block.kind != "text":
                yield from [block] * bool(block.source.strip())
                block = Block(kind, [])
            fence = opening[1] if (opening := _FENCE.match(line)) else ""
        block.lines.append(line)
    yield from [block] * bool(block.source.strip())


def _kind(line: str) -> Literal["heading", "number", "bullet", "text"]:
    if item := _ITEM.match(line):
        return "number" if item["number"] else "bullet"
    return "heading" if _HEADING.match(line) else "text"


def as_item(mark: str, text: str) -> str:
    first, *rest = text.strip().split("\n")
    margin = " " * (len(mark) + 1)
    return "\n".join([f"{mark} {first}".rstrip(" "), *(line and margin + line for line in rest)])


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line keeps its indentation, which may be code's."""
    text = text.rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
