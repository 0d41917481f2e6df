"""Which parts of interfaces a file's linking has read, and which parts an edit has changed.

A part is a file and a name: that of a shape, less its members, or a key of any shape or export.
Its mark is a short hash, so a clash relinks a file needlessly and never leaves one stale.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

from msgspec.structs import replace

from engrain.code.extraction import Interface
from engrain.code.routes import Route

ALL_MEMBERS = "*"
"""Before a shape's name, it stands for the whole table of its members."""


def marks_of(parts: Mapping[str, Iterable[str]]) -> bytes:
    marks = {
        crc32(name.encode(), start)
        for path, names in parts.items()
        for start in [crc32(f"{path}\0".encode())]
        for name in names
    }
    return array("I", sorted(marks)).tobytes()


def changed_parts(old: Interface, new: Interface | None) -> Iterator[str]:
    """`new` is None if the file has gone. Every reader of a file has read one of these."""
    if new is None:
        yield from (*old.shapes, *(old.exports or ()))
        return
    yield from _changed_keys(old.exports, new.exports)
    if _outline(old) != _outline(new):
        yield ""
    for name in old.shapes.keys() | new.shapes.keys():
        was, now = old.shapes.get(name), new.shapes.get(name)
        if was == now:
            continue
        if not (was and now) or replace(was, members=None) != replace(now, members=None):
            yield name
        if was and now and was.members != now.members:
            yield from (ALL_MEMBERS + name, *_changed_keys(was.members, now.members))


def first_namespace(interface: Interface) -> str:
    return next((name for name, own in interface.shapes.items() if own.kind == "namespace"), "")


def _outline(interface: Interface) -> object:
    """What counts as part of the file's own shape."""
    return first_namespace(interface), interface.exports is None, bool(interface.exports)


def _changed_keys(old: dict[str, Route] | None, new: dict[str, Route] | None) -> set[str]:
    return {key for key, _ in (old or {}).items() ^ (new or {}).items()}
