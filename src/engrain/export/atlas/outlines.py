"""One file from close up: its symbols, and the files that each uses or is used by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from engrain.base.arrays import Ints
from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.code.graph import CodeGraph
from engrain.export.atlas.results import Entry, Outline
from engrain.graph.relations import Confidence


def file_number(graph: CodeGraph, path: str) -> int:
    if path not in graph.paths:
        raise EngrainError(f"'{one_line(path)}' is not an indexed file. Search for its name.")
    return graph.paths.index(path)


def outlines(graph: CodeGraph, files: Iterable[int]) -> Iterator[Outline]:
    links, size = graph.links, len(graph.paths)
    source, target = graph.file_of[links.source], graph.file_of[links.target]
    kept = (source != target) & (links.confidence != Confidence.AMBIGUOUS)
    inward = np.unique(links.target[kept] * size + source[kept])
    outward = np.unique(links.source[kept] * size + target[kept])

    def pairs(keys: Ints, file: int) -> list[tuple[int, int]]:
        bounds = graph.first_nodes[file : file + 2] * size
        start, end = keys.searchsorted(bounds)
        return [divmod(key, size) for key in (keys[start:end] - bounds[0]).tolist()]

    for file in files:
        used = pairs(inward, file)
        users = Counter(symbol for symbol, _ in used)
        symbols = [
            Entry(own.name, own.kind, own.start_line, own.end_line, users[number])
            for number, own in enumerate(graph.symbols_in(file))
        ]
        yield Outline(symbols=symbols, inward=used, outward=pairs(outward, file))
