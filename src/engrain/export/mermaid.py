"""The calls that follow from one symbol, as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from engrain.base.text import counted, one_line
from engrain.code.codebase import Snapshot
from engrain.code.extraction import WHOLES
from engrain.code.uses import Uses
from engrain.export.contents import Contents
from engrain.graph.relations import Confidence, Relation

DEPTH = 3
MOST_SYMBOLS, MOST_CALLS = 60, 300
"""More cannot be read, and Mermaid refuses to draw over 500 edges."""

_LABEL_CHARACTERS = 120
_NOT_PLAIN = re.compile(r"[^\w ./-]|(?<![^\W_])_|_(?![^\W_])")  # labels may be read as Markdown


def chunks(contents: Contents) -> Iterator[bytes]:
    code = contents.code
    starts = [code.lookup.one(contents.symbol)] if contents.symbol else _busiest(code)
    return map(str.encode, _lines(code.uses, starts, contents.depth or DEPTH))


def _busiest(code: Snapshot) -> list[int]:
    """The symbol, outside the tests, that calls the most others."""
    graph = code.graph
    callers = graph.links.source[graph.links.relation == Relation.CALLS]
    calls = np.bincount(callers, minlength=len(graph)) * ~graph.in_tests
    return [int(calls.argmax())] if len(graph) else []


def _lines(uses: Uses, starts: list[int], depth: int) -> Iterator[str]:
    graph, hops = uses.graph, dict.fromkeys(starts, 0)
    calls, left_out, waiting = list[tuple[int, int, bool]](), set[tuple[int, int]](), list(starts)
    for node in waiting:
        for target, is_certain in _callees(uses, node, is_start=node in starts):
            if target not in hops and hops[node] < depth and len(hops) < MOST_SYMBOLS:
                hops[target] = hops[node] + 1
                waiting.append(target)
            if target in hops and len(calls) < MOST_CALLS:
                calls.append((node, target, is_certain))
            else:
                left_out.add((node, target))
    names, files = {node: f"n{n}" for n, node in enumerate(hops)}, defaultdict(list)
    for node in hops:
        files[graph.path(node)].append(node)
    yield "flowchart LR\n"
    for number, (path, nodes) in enumerate(files.items()):
        yield f"  subgraph f{number}[{_label(path)}]\n"
        for node in nodes:
            yield f"    {names[node]}[{_label(graph.symbol(node).name or path)}]\n"
        yield "  end\n"
    for source, target, is_certain in calls:
        yield f"  {names[source]} {'-->' if is_certain else '-.->'} {names[target]}\n"
    if left_out:
        yield f"  more([{_label(counted(len(left_out), 'further call') + ' not shown')}])\n"
    yield (
        "  style n0 stroke-width:3px\n" if starts else f"  none([{_label('No code is indexed')}])\n"
    )


def _callees(uses: Uses, node: int, *, is_start: bool) -> Iterator[tuple[int, bool]]:
    """A class leads on to its constructors, or to all of its members if the flow starts there."""
    for edge in sorted(uses.out_of(node, Relation.CALLS), key=uses.lines):
        yield edge.target, edge.confidence == Confidence.EXTRACTED
    if is_start and uses.graph.symbol(node).kind in WHOLES:
        members = uses.members(node)
        inner = [own for own in members if uses.graph.symbol(own).kind not in ("variable", "type")]
    else:
        inner = uses.constructors(node)
    yield from ((own, True) for own in inner)


def _label(text: str) -> str:
    text = one_line(text)
    text = text if len(text) <= _LABEL_CHARACTERS else f"...{text[-_LABEL_CHARACTERS:]}"
    return '"{}"'.format(_NOT_PLAIN.sub(lambda found: f"#{ord(found[0])};", text))
