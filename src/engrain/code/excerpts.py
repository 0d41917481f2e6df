"""Shorter ways to show a symbol: one overload, its signature, or the lines that matter."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from engrain.code.extraction import Span, Symbol

_LINES_SEARCHED = 20  # of decorators for the line that has the name, and then of parameters
_WORD = re.compile(r"\w")
_DECORATION = re.compile(r"""@[\w.]+|"[^"]*"|'[^']*'""")

Cut = TypeVar("Cut")
Cutter = Callable[[int], Cut]  # from a number of lines


class Body(NamedTuple):
    """A definition, and before it, from `opening`, its comments and bodiless overloads."""

    opening: int
    first: int
    last: int


def bodies(symbol: Symbol, lines: list[str]) -> list[Body]:
    """Overloads and accessors share a symbol, but each that has a body can be shown alone."""
    spans = symbol.definitions or [(symbol.start_line, symbol.end_line)]
    if len(spans) > 1:
        spans = [span for span in spans if _has_body(symbol, span, lines)] or spans
    found, floor = [], 0
    for first, last in spans:
        opening = next((a for a, b in symbol.passages if a <= first <= b), first)
        opening = max(opening, floor + 1)
        while opening < first and not lines[opening - 1].strip():
            opening += 1
        if last > floor:
            found.append(Body(opening, max(first, opening), last))
            floor = last
    return found


def signature(symbol: Symbol, span: Span, lines: list[str]) -> Span:
    """From the line that has the name to where its brackets close."""
    name, rows = symbol.name.rpartition(".")[2], range(span[0], span[1] + 1)
    first = next((n for n in rows[:_LINES_SEARCHED] if _names(lines[n - 1], name)), span[0])
    depth = 0
    for last in range(first, min(first + _LINES_SEARCHED, span[1] + 1)):
        bare = _DECORATION.sub("", lines[last - 1])
        depth += bare.count("(") - bare.count(")")
        if depth <= 0:
            return first, last
    return first, first


def window(span: Span, weights: Sequence[float], size: int, lines: list[str]) -> Span:
    """The `size` lines of the span that weigh most, with the heaviest near their middle."""
    taper = np.bartlett(size + 2)[1:-1] + 1
    first = span[0] + int(np.convolve(weights, taper, "valid").round(6).argmax())
    filled = [n for n in range(first, first + size) if lines[n - 1].strip()] or [first]
    return filled[0], filled[-1]


def longest(cut: Cutter[Cut], span: Span, fits: Callable[[Cut], bool]) -> Cut | None:
    """The cut with the most lines that fits, of those that are shorter than the span."""
    low, high, found = 1, span[1] - span[0], None
    while low <= high:
        size = (low + high) // 2
        if fits(shorter := cut(size)):
            found, low = shorter, size + 1
        else:
            high = size - 1
    return found


def _has_body(symbol: Symbol, span: Span, lines: list[str]) -> bool:
    rest = lines[signature(symbol, span, lines)[1] - 1 : span[1]]
    ending = rest[-1].rstrip()
    return not ending.endswith("...") and (len(rest) > 1 or ending.endswith("}"))


def _names(line: str, name: str) -> bool:
    if name not in line:
        return False
    parts = _DECORATION.sub(" ", line).split(name or "\0")
    return any(not _WORD.search(left[-1:] + right[:1]) for left, right in pairwise(parts))
