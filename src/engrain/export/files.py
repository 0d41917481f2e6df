"""Writing exports: on request, and the checkout's own when the code has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from engrain.base import checks
from engrain.base.errors import EngrainError, logger
from engrain.base.files import path_of, read_bytes, write_atomically, write_output
from engrain.code import settings
from engrain.code.codebase import Codebase
from engrain.code.graph import CodeGraph
from engrain.enrichment.citations import file_at
from engrain.export import graph_json
from engrain.export.contents import Contents, Stored
from engrain.export.formats import FORMATS
from engrain.export.stored import stored_in
from engrain.export.vault import write_vault
from engrain.memory.records import MAX_PAGE
from engrain.memory.results import Memory, Page
from engrain.memory.vantage import Vantage

MAX_DEPTH = 100
_STAMPS, _MAX_STAMPS_BYTES = "exports.stamps", 10_000

Part = TypeVar("Part")


def export_graph(
    codebase: Codebase,
    vantage: Vantage,
    name: str,
    path: str | os.PathLike[str],
    memories: Callable[..., Page] | None,
    symbol: str | None,
    depth: int | None,
) -> None:
    chosen, symbol = FORMATS[name], checks.optional_name("symbol", symbol)
    depth = None if depth is None else checks.number("depth", depth, 1, MAX_DEPTH)
    if memories and not chosen.takes_memories:
        raise EngrainError(f"The {name} format has no place for memories. Leave them out.")
    code = codebase.view().required()
    target, root = path_of("The output", path), codebase.checkout.root
    if target.is_relative_to(root) and file_at(code, target.relative_to(root).as_posix()):
        raise EngrainError(f"{path} is one of the project's own files. Name another to write.")
    parts = chosen.written(
        Contents(
            code, stored_in(_all(memories), vantage, code) if memories else Stored(), symbol, depth
        )
    )
    if chosen.is_vault:
        write_vault(path, parts)
    else:
        write_output(path, parts, spare=vantage.own.journal.shared.location)


def _all(page_of: Callable[..., Page]) -> list[Memory]:
    pages = [page_of(limit=MAX_PAGE)]
    while after := pages[-1].next:
        pages.append(page_of(limit=MAX_PAGE, after=after))
    return [memory for page in pages for memory in page]


def listed_formats(root: Path) -> list[str]:
    """Those that the checkout's settings ask for, and JSON last."""
    names = dict.fromkeys(settings.read_settings(root).exports)
    for name in names:
        checks.choice(f"Each of the exports in {settings.FILE}", name, tuple(FORMATS))
    return [*(name for name in names if name != "json"), "json"]


def refresh_exports(codebase: Codebase, pause: Callable[[], None] = lambda: None) -> None:
    """`graph.json` says which code they all show, so it is written last.

    `pause` is called between the parts of a file.
    """
    if not codebase.updated or not (code := codebase.current()):
        return
    checkout, contents = codebase.checkout, Contents(code)
    try:
        listed = listed_formats(checkout.root)
    except EngrainError as error:
        listed = ["json"]
        logger.warning("%s", error)
    marker, record = checkout.derived / graph_json.FILE, checkout.derived / _STAMPS
    is_current = not codebase.rebuilt and graph_json.is_current(code.graph, marker)
    known, stamps = _recorded(record) if is_current else [], []
    for chosen in map(FORMATS.__getitem__, listed):
        target = checkout.derived / chosen.file
        try:
            if not target.exists() or _stamp(target, code.graph) not in known:
                checkout.prepare()
                write = write_vault if chosen.is_vault else write_atomically
                write(target, _paced(chosen.written(contents), pause))
            stamps.append(_stamp(target, code.graph))
        except OSError as error:
            logger.warning("%s could not be written: %s.", target, error.strerror)
        except EngrainError as error:
            logger.warning("%s", error)
    if stamps != known:
        with suppress(OSError):
            write_atomically(record, stamps)
    codebase.rebuilt = False


def _paced(parts: Iterable[Part], pause: Callable[[], None]) -> Iterator[Part]:
    for part in parts:
        yield part
        pause()


def _stamp(export: Path, graph: CodeGraph) -> bytes:
    """It changes when the code does, and when anything else writes to the export or cuts it."""
    status = export.stat()
    return f"{export.name} {graph.content_root} {status.st_size} {status.st_mtime_ns}\n".encode()


def _recorded(record: Path) -> list[bytes]:
    try:
        return read_bytes(record, _MAX_STAMPS_BYTES).splitlines(True) if record.is_file() else []
    except (OSError, EngrainError):
        return []
