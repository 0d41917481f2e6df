"""Finding the project's own lines in a stack trace, a compiler's message or a `path:line`."""

from __future__ import annotations

import re
from typing import NamedTuple

from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.lookup import Lookup

MAX_FRAMES = 200

_PLACE = re.compile(
    r"""
    (?<![\w@.~/\\-]) (?P<path> [\w@.~/\\-]{1,400} \.[A-Za-z]{1,6} )
    (?: (?P<python> ",\ line\  ) | :line\  | \ on\ line\  | \#L | [:(] )  (?P<line> \d{1,9} )
    """,
    re.VERBOSE,
)
_CEREMONY = re.compile(r'Traceback \(most recent call last\)|^\s*File "', re.MULTILINE)
_NAME = re.compile(r"[^\W\d][\w$]*")
_NEARBY = 300  # characters of a frame's line in which its function is named


class Frame(NamedTuple):
    node: int
    line: int | None  # None if the trace is from other code, in which the lines have moved
    depth: int  # 0 for the innermost in the project


def read_frames(text: str, graph: CodeGraph, lookup: Lookup) -> tuple[list[Frame], str]:
    """The frames that are in the project, and the text less its paths, which are poor words."""
    places = [found for found in _PLACE.finditer(text) if language_of(found["path"])]
    if not places:
        return [], text
    innermost_first = places[::-1] if any(found["python"] for found in places) else places
    lines: dict[int, int | None] = {}
    for found in innermost_first[:MAX_FRAMES]:
        before = text[max(found.start() - _NEARBY, 0) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _NEARBY].partition("\n")[0]
        names = _NAME.findall(f"{before} {after}")
        if (file := _file(found["path"], names, graph, lookup)) is not None:
            # What follows a compiler's `path:line` is prose, which names other functions.
            claimed = _NAME.findall(after if found["python"] else before)[-1:]
            if place := _place(file, int(found["line"]), claimed, graph, lookup):
                lines.setdefault(*place)
    rest = _PLACE.sub(lambda found: " " if language_of(found["path"]) else found[0], text)
    frames = [Frame(node, line, depth) for depth, (node, line) in enumerate(lines.items())]
    return frames, _CEREMONY.sub(" ", rest)


def _file(path: str, names: list[str], graph: CodeGraph, lookup: Lookup) -> int | None:
    """The file whose path ends most like this one, which may be from another machine."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
    is_installed = not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(parts)
    fits = []
    for file in lookup.files_called(parts[-1]):
        own = graph.paths[file].split("/")
        pairs = zip(reversed(own), reversed(parts), strict=False)
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(own), len(parts)))
        # A library's `utils.py` is not ours, but `site-packages/shop/tax.py` is `src/shop/tax.py`.
        is_whole = shared == len(parts) or (shared == len(own) and not is_installed)
        if is_whole or shared > 1:
            fits.append((shared, len(set(own) & set(names)), file))  # the JVM names the package
    fits.sort(reverse=True)
    is_clear = len(fits) == 1 or (len(fits) > 1 and fits[0][:2] > fits[1][:2])
    return fits[0][2] if is_clear else None


def _place(
    file: int, line: int, claimed: list[str], graph: CodeGraph, lookup: Lookup
) -> tuple[int, int | None] | None:
    """The symbol at the line, unless the frame names one that is now elsewhere in the file."""
    symbols, first = graph.symbols_in(file), int(graph.first_nodes[file])
    named = [
        (number, own)
        for number, own in enumerate(symbols)
        if own.kind in ("function", "method") and own.name.rpartition(".")[2] in claimed
    ]
    if named and not any(own.start_line <= line <= own.end_line for _, own in named):
        return first + min(named, key=lambda pair: abs(pair[1].start_line - line))[0], None
    return (lookup.at_line(file, line), line) if 1 <= line <= symbols[0].end_line else None
