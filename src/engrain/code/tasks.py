"""What a worker process is asked to do."""

from __future__ import annotations

from msgspec import Struct

from engrain.code.extraction import Extraction


class Extract(Struct, tag=True, frozen=True):
    language: str
    source: bytes


class Link(Struct, tag=True, frozen=True):
    path: str


class Load(Struct, frozen=True):
    """The project that the links after it are made in. It has no result."""

    files: dict[str, Extraction]
    manifests: dict[str, str]
