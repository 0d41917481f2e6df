"""Writing exports: on request, and the checkout's own `graph.json` when the code has changed."""

from __future__ import annotations

import os

from engrain.base import checks
from engrain.base.errors import EngrainError, logger
from engrain.base.files import path_of
from engrain.code.codebase import Codebase
from engrain.export import graph_json

FORMATS = {"json": graph_json.write}


def export_graph(codebase: Codebase, format: str, path: str | os.PathLike[str]) -> None:
    write, target = FORMATS[checks.choice("format", format, FORMATS)], path_of("path", path)
    snapshot = codebase.snapshot()
    if snapshot is None:
        raise EngrainError("There is no code graph to export yet. Run `engrain index`.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        write(snapshot.graph, target)
    except OSError as error:
        raise EngrainError(f"{target} cannot be written: {error.strerror}. Name another.") from None


def refresh_graph_json(codebase: Codebase) -> None:
    if (graph := codebase.updated) is None:
        return
    target = codebase.checkout.derived / graph_json.FILE
    try:
        if codebase.rebuilt or not graph_json.is_current(graph, target):
            codebase.checkout.prepare()
            graph_json.write(graph, target)
    except OSError as error:
        logger.warning("%s could not be written: %s.", target, error.strerror)
