"""A short account of the code in Markdown: its modules, and its hubs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engrain.base.text import counted, one_line
from engrain.code.graph import CodeGraph
from engrain.code.results import SHORT_ROOT
from engrain.export.atlas.remarks import remarks_in
from engrain.export.atlas.results import Atlas
from engrain.export.atlas.survey import atlas_of
from engrain.export.contents import Contents
from engrain.graph.relations import Confidence

HUBS, NAMED_EACH, MOST_MEMORIES = 10, 2, 200

_TAME = re.compile(r"[\w./:+()@-]([\w./:+()@ -]*[\w./:+()@-])?")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~=$&!{}@]|:(?=//)|(?<=www)\.")


def chunks(contents: Contents) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in _lines(contents))


def _lines(contents: Contents) -> Iterator[str]:
    graph = contents.code.graph
    atlas = atlas_of(graph)
    files = [file for file in atlas.files if not atlas.communities[file.community].is_tests]
    yield from ("<!-- engrain: an export, which is not indexed -->", "", "# Map of the code", "")
    yield (
        f"{counted(len(files), 'file')} with {counted(sum(f.symbols for f in files), 'symbol')}, "
        f"and {counted(len(atlas.files) - len(files), 'file')} of tests. "
        f"Content root `{graph.content_root[:SHORT_ROOT]}`."
    )
    yield from _table(
        "Modules",
        "Each is a community of files that use each other, named after its folders or its hubs.",
        ("Module", "Files", "Symbols", "Test files", "Hubs", "Uses most"),
        _modules(atlas),
    )
    hubs = sorted((file for file in files if file.users), key=lambda file: -file.users)[:HUBS]
    yield from _table(
        "Hub files",
        "Those that the most other files use, not counting tests.",
        ("File", "Module", "Users"),
        (
            (_name(own.path), _name(atlas.communities[own.community].name), f"{own.users:,}")
            for own in hubs
        ),
    )
    yield from _table(
        "Hub symbols", "Counted in the same way.", ("Symbol", "Kind", "Users"), _hub_symbols(graph)
    )
    remarks = remarks_in(contents.stored)
    yield from _table(
        "Memories",
        f"The latest {MOST_MEMORIES} of {len(remarks):,}."
        if len(remarks) > MOST_MEMORIES
        else "All that are current.",
        ("Id", "Kind", "Text", "About"),
        (
            (_name(own.id), own.kind, _plain(own.text), _names(map(str, own.about)))
            for own in remarks[-MOST_MEMORIES:]
        ),
    )


def _modules(atlas: Atlas) -> Iterator[Sequence[str]]:
    tests = {own.name: len(own.files) for own in atlas.communities if own.is_tests}
    for number, own in enumerate(atlas.communities):
        if not own.is_tests:
            hubs = [atlas.files[file] for file in own.files[:NAMED_EACH]]
            used = [usage.target for usage in atlas.community_usage if usage.source == number]
            yield (
                _name(own.name),
                *(f"{count:,}" for count in (len(own.files), own.symbols, tests.get(own.name, 0))),
                _names("/".join(file.path.split("/")[-2:]) for file in hubs if file.users),
                _names(atlas.communities[other].name for other in used[:NAMED_EACH]),
            )


def _hub_symbols(graph: CodeGraph) -> Iterator[Sequence[str]]:
    source, target, _, confidence = graph.links
    kept = (graph.file_of[source] != graph.file_of[target]) & (confidence != Confidence.AMBIGUOUS)
    kept &= ~graph.in_tests[source] & ~graph.in_tests[target] & (graph.parents[target] >= 0)
    pairs = np.unique(target[kept] * len(graph.paths) + graph.file_of[source[kept]])
    nodes, users = np.unique(pairs // len(graph.paths), return_counts=True)
    for place in np.argsort(-users, kind="stable")[:HUBS]:
        node = int(nodes[place])
        yield _name(graph.id(node)), graph.symbol(node).kind, f"{users[place]:,}"


def _table(
    title: str, caption: str, heads: Sequence[str], rows: Iterable[Sequence[str]]
) -> Iterator[str]:
    if listed := list(rows):
        yield from ("", f"## {title}", "", caption, "")
        yield from (f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *listed))


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(_name, names))


def _name(name: str) -> str:
    return f"`{name}`" if _TAME.fullmatch(name) else _plain(name)


def _plain(text: str) -> str:
    """Entities, since renderers differ over backslashes in a table and before HTML."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", one_line(text))
