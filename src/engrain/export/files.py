"""Writing exports: on request, and the checkout's own `graph.json` when the code has changed."""

from __future__ import annotations

from collections.abc import Iterable

from engrain.base.errors import logger
from engrain.base.files import write_atomically
from engrain.code.codebase import Codebase
from engrain.export import graph_json


def graph_export(codebase: Codebase) -> Iterable[bytes]:
    return graph_json.chunks(codebase.view().required().graph)


def refresh_graph_json(codebase: Codebase) -> None:
    if (graph := codebase.updated) is None:
        return
    target = codebase.checkout.derived / graph_json.FILE
    try:
        if codebase.rebuilt or not graph_json.is_current(graph, target):
            codebase.checkout.prepare()
            write_atomically(target, graph_json.chunks(graph))
            codebase.rebuilt = False
    except OSError as error:
        logger.warning("%s could not be written: %s.", target, error.strerror)
