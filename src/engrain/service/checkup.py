"""Checking a checkout's store, models and caches, and mending what is derived."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from msgspec import Struct

from engrain.base.errors import EngrainError
from engrain.base.text import counted
from engrain.code.cache import Cache
from engrain.code.checkout import Checkout
from engrain.code.codebase import Snapshot
from engrain.config import Config
from engrain.export import graph_json
from engrain.export.contents import Contents
from engrain.inference.local import LocalEmbedder
from engrain.project import SERVED, scheme_of
from engrain.service.operation import Workplace

ABANDONED_SECONDS = 60

_READY = {
    "type": "object",
    "properties": {"ready": {"type": "boolean"}},
    "required": ["ready"],
    "additionalProperties": False,
}


class Finding(Struct, frozen=True):
    subject: str
    state: Literal["ok", "repaired", "failed"]
    detail: str


def check_store(place: Workplace) -> Iterator[Finding]:
    """The log is the one thing that cannot be rebuilt, so it is never touched."""
    if scheme_of(place.store) in SERVED:
        memory = place.memory().status().memory
        yield Finding("Memory", "ok", f"{counted(memory.frontier, 'event')} in {memory.store}")
        return
    with closing(log := place.log()):
        log.verify()
        namespaces = log.namespaces()
    events = sum(place.memory().namespace(name).frontier for name in namespaces)
    yield Finding("Memory", "ok", f"{counted(events, 'event')} in {log.location}")


def check_embedder(place: Workplace) -> Iterator[Finding]:
    embedder, engine = Config().embedder, place.memory()
    if embedder:
        embedder.embed(["memory"])  # a search of an empty store would not run it
    device = f" on {embedder.device}" if isinstance(embedder, LocalEmbedder) else ""
    missing = engine.status().memory.missing_vectors
    engine.retrieve("memory", 1)
    memory = engine.status().memory
    if memory.embedder_failure:
        yield Finding("Embedder", "failed", f"{memory.embedder_failure}.")
    elif missing > memory.missing_vectors:
        yield Finding("Embedder", "ok", f"{memory.embedder}{device}; embedded {missing:,} more")
    else:
        yield Finding("Embedder", "ok", f"{memory.embedder or 'none: words alone'}{device}")


def check_language_model(place: Workplace) -> Iterator[Finding]:
    """One short request, which holds nothing of the user's."""
    if llm := Config().llm:
        answer = llm.complete("Say that you are ready.", "Are you ready?", _READY)
        try:
            json.loads(answer)
        except ValueError:
            raise EngrainError(f"{llm.name} did not answer in JSON. Use an abler model.") from None
        yield Finding("LLM", "ok", llm.name)


def check_code(place: Workplace) -> Iterator[Finding]:
    checkout = place.checkout()
    had_cache = (checkout.derived / "cache.db").exists()
    with closing(Cache(checkout)) as cache:
        was_whole = cache.verify() and (index := cache.load()) is not None
    export = checkout.derived / graph_json.FILE
    is_sound = not export.exists() or (
        was_whole and index and _is_export_of(Snapshot.of(index, checkout.root), checkout)
    )
    update = place.project().update(rescan=True)
    place.close()  # which writes graph.json afresh
    files = counted(update.code.files, "file")
    if had_cache and not was_whole:
        yield Finding("Code", "repaired", f"the cache was damaged or outdated; indexed {files}")
    elif not is_sound:
        yield Finding("Code", "repaired", f"{export.name} did not match the graph; wrote it again")
    else:
        yield Finding("Code", "ok", f"{files}, read again and current")
    if not export.exists():
        raise EngrainError(f"{export} cannot be written. Make its folder writable.")


def check_leftovers(place: Workplace) -> Iterator[Finding]:
    removed = remove_leftovers(place.checkout())
    if removed:
        yield Finding("Files", "repaired", f"removed {counted(removed, 'half-written file')}")


def remove_leftovers(checkout: Checkout) -> int:
    """What a process was writing when it was killed."""
    found = checkout.derived.glob(".*.tmp")
    stale = [path for path in found if time.time() - path.lstat().st_mtime > ABANDONED_SECONDS]
    for path in stale:
        path.unlink(missing_ok=True)
    return len(stale)


def _is_export_of(code: Snapshot, checkout: Checkout) -> bool:
    with (checkout.derived / graph_json.FILE).open("rb") as file:
        chunks = graph_json.chunks(Contents(code))
        is_start = all(file.read(len(chunk)) == chunk for chunk in chunks)
        return is_start and not file.read(1)
