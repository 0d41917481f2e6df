"""Dividing a file's lines among its symbols, for indexing and for showing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engrain.code.extraction import Span

_BRIDGED_LINES = 3  # overloads and accessors that lie this close are shown as one passage


def with_comments(span: Span, lines: list[str], comments: tuple[str, ...], floor: int) -> Span:
    """The span and the comment lines directly above it at its own depth, but below `floor`."""
    first, last = span
    line = lines[first - 1]
    margin = line[: len(line) - len(line.lstrip())]
    openings = tuple(margin + comment for comment in comments)
    while first - 1 > floor and lines[first - 2].startswith(openings):
        first -= 1
    return first, last


def bridged(spans: Iterable[Span], lines: list[str]) -> list[Span]:
    joined: list[Span] = []
    for first, last in spans:
        gap = range(joined[-1][1], first - 1) if joined else None
        if gap is None or len(gap) > _BRIDGED_LINES or any(lines[n].strip() for n in gap):
            joined.append((first, last))
        else:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
    return joined


def remainder(spans: list[Span], taken: list[Span], lines: list[str]) -> Iterator[Span]:
    """What is left of the spans without those that are taken, less blank lines at either end."""
    holes = sorted(taken, reverse=True)
    for first, last in spans:
        while first <= last:
            hole = holes.pop() if holes and holes[-1][0] <= last else (last + 1, last + 1)
            start, stop = first, hole[0] - 1
            while start <= stop and not lines[start - 1].strip():
                start += 1
            while start <= stop and not lines[stop - 1].strip():
                stop -= 1
            if start <= stop:
                yield start, stop
            first = max(first, hole[1] + 1)


def text_of(spans: Iterable[Span], lines: list[str]) -> str:
    return "\n".join(line for first, last in spans for line in lines[first - 1 : last])
