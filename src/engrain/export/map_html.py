"""The map as one page that needs no server and no network. It holds no source."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256

import msgspec

from engrain.base.arrays import Mask
from engrain.code.graph import CodeGraph
from engrain.export import page
from engrain.export.atlas.outlines import outlines
from engrain.export.atlas.remarks import remarks_in
from engrain.export.atlas.survey import atlas_of
from engrain.export.contents import Contents
from engrain.graph.relations import Relation

_RESOURCES = re.compile(r"<!-- resources.*(?=</head>)", re.DOTALL)


def chunks(contents: Contents) -> Iterator[bytes]:
    before, after = _RESOURCES.split(page.text_of(page.INDEX))
    style, library = page.text_of("style.css"), page.text_of(page.LIBRARY)
    script, icon = page.bundled("offline.js"), b64encode(page.text_of("icon.svg").encode())
    policy = (
        f"default-src 'none'; script-src {_pinned(library)} {_pinned(script)}; "
        f"style-src {_pinned(style)}; img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )
    yield (
        f'{before}<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="data:image/svg+xml;base64,{icon.decode()}">\n'
        f'<style id="__________cytoscape_stylesheet">{style}</style>\n'
        f"<script>{library}</script>\n"
    ).encode()
    for name, value in _held(contents).items():
        data = msgspec.json.encode(value).replace(b"<", b"\\u003c")  # so no text ends the element
        yield b'<script type="application/json" id="%b">%b</script>\n' % (name.encode(), data)
    yield f'<script type="module">{script}</script>\n{after}'.encode()


def _pinned(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _held(contents: Contents) -> dict[str, object]:
    """The page parses each part when it first needs it."""
    graph = contents.code.graph
    is_call = graph.links.relation == Relation.CALLS
    return {
        "atlas": atlas_of(graph),
        "outlines": list(outlines(graph, range(len(graph.paths)))),
        "calls": _edges(graph, is_call),
        "mentions": _edges(graph, ~is_call),
        "memories": remarks_in(contents.stored),
    }


def _edges(graph: CodeGraph, wanted: Mask) -> list[list[int]]:
    """Three columns: the sources, the targets, and each one's `Confidence`."""
    source, target, _, confidence = graph.links
    return [column[wanted].tolist() for column in (source, target, confidence)]
