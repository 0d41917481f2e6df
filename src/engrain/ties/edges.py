"""The `about` edges from one reader's memories to one snapshot's symbols."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engrain.base.arrays import Ints
from engrain.code.codebase import Snapshot
from engrain.memory.findings import MemoryFindings
from engrain.memory.view import View


class AboutEdges(NamedTuple):
    """Distinct pairs, sorted. A guess is among them, and a symbol that is gone is not."""

    memories: Ints
    symbols: Ints


_NONE = AboutEdges(np.empty(0, int), np.empty(0, int))

# A view lasts until the log or the reader changes, and a content root fixes the nodes' numbers.
_latest: WeakKeyDictionary[View, tuple[str, AboutEdges]] = WeakKeyDictionary()


def about_edges(found: MemoryFindings, code: Snapshot) -> AboutEdges:
    """Those of the memories that stand for the reader, the withheld too. The log must be held."""
    view, root = found.view, code.graph.content_root
    if not view.state.tied:
        return _NONE
    if (known := _latest.get(view)) is None or known[0] != root:
        rows = np.fromiter(view.state.tied, int)
        pairs = {
            (row, place.node)
            for row in rows[view.standing[rows]].tolist()
            for anchors in view.state.fact(row).about
            if (place := code.locator.place(anchors))
        }
        edges = AboutEdges(*np.array(sorted(pairs), int).reshape(-1, 2).T)
        known = _latest[view] = root, edges
    return known[1]
