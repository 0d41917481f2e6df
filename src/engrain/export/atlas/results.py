"""The map as the page, the picture and the report read it. A file is known by its number."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct


class Spot(NamedTuple):
    x: float
    y: float
    radius: float


class Usage(NamedTuple):
    """One file, or one community, uses another."""

    source: int
    target: int
    edges: int


class File(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: str
    community: int
    symbols: int
    users: int
    """Its centrality: the files that use it. A test counts only for another test."""
    dot: Spot | None = None
    """Its place in the overview, if its community has room for it."""
    spot: Spot | None = None
    """Its place in the map of its community, likewise."""


class Community(Struct, frozen=True, kw_only=True):
    name: str
    """Tests have the name of the community that they test."""
    is_tests: bool
    colour: str
    files: list[int]
    """The most central first."""
    symbols: int
    disc: Spot


class Atlas(Struct, frozen=True, kw_only=True):
    content_root: str
    communities: list[Community]
    """Those with the most symbols first, and tests last."""
    files: list[File]
    community_usage: list[Usage]
    """The strongest first. Tests and other code are never joined."""
    roads: list[Usage]
    """Those of them that are drawn."""
    file_usage: list[Usage]
    """Only between the files that are drawn in one community's map."""


class Entry(NamedTuple):
    """A symbol in an outline."""

    name: str
    kind: str
    start_line: int
    end_line: int
    users: int


class Outline(Struct, frozen=True, kw_only=True):
    symbols: list[Entry]
    """In source order, the file itself first."""
    inward: list[tuple[int, int]]
    """A symbol, by its place here, and a file that uses it."""
    outward: list[tuple[int, int]]
    """A symbol, and a file that it uses."""


class Source(Struct, frozen=True, kw_only=True):
    first_line: int
    total_lines: int
    lines: list[list[tuple[str, str]]]
    """Each is a list of a style, which may be empty, and its text."""
