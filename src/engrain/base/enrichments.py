"""The parts of an enrichment. A stored format: only add to it."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_CONCEPTS, MAX_RELATIONS, MAX_CITED = 20, 50, 50

Summary = Annotated[str, Meta(max_length=2000)]
Name = Annotated[str, Meta(min_length=1, max_length=4096)]
Verb = Literal["implements", "describes", "uses", "part_of", "motivates", "related_to"]


class Concept(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=100)]
    description: Annotated[str, Meta(min_length=1, max_length=1000)]


class Cited(Struct, frozen=True, omit_defaults=True):
    """A symbol, a section or a file, as it was."""

    path: str
    """Empty for the enriched file itself, which may be renamed."""
    name: str
    content: str


class Related(Struct, frozen=True, array_like=True):
    """Each end is the name of a concept, or the index of what is cited."""

    source: str | int
    relation: Verb
    target: str | int
