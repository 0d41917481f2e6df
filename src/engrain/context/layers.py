"""The text of a context: its layers, and how stored text is set in them so that it stays data.

A line that starts with `## ` opens a layer and one that starts with `- ` opens an item. Stored
text never starts a line: it follows an item's label, or the `|` that continues the item.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from typing import Literal, NamedTuple

from engrain.base.text import escaped, one_line


class Layer(StrEnum):
    IDENTITY = "Identity"
    CONSTRAINTS = "Constraints"
    ENVIRONMENT = "Environment"
    SKILLS = "Skills"
    CODE = "Code"
    FACTS = "Facts"
    NEEDS_REVIEW = "Needs review"
    CONVERSATION = "Conversation"

    @property
    def heading(self) -> str:
        return f"## {self}\n"


_PLACES = {layer: place for place, layer in enumerate(Layer)}


Form = Literal["whole", "part", "signature"]


class Piece(NamedTuple):
    """An item that could go into a context."""

    node: tuple[int, int]  # which namespace, or after those the code; and the node there
    id: str
    kind: str
    layer: Layer
    text: str
    score: float
    order: tuple[float, ...]  # its place in its layer
    path: str | None = None
    span: tuple[int, int] = (0, 0)  # its first and last line, if it is code
    form: Form = "whole"
    share: float = 1  # what it is worth beside the whole
    is_prose: bool = False  # of the Code layer: from a document or an enrichment

    @property
    def is_source(self) -> bool:
        return self.layer is Layer.CODE and not self.is_prose


Forms = tuple[Piece, ...]
"""The ways to show one item, of which a context takes one at most."""


def labelled(label: str, text: str) -> str:
    first, *rest = text.replace("\r\n", "\n").strip("\n").split("\n")
    return f"- {one_line(label)} {escaped(first)}\n{_continued(rest)}"


def listing(label: str, lines: Iterable[str]) -> str:
    return f"- {one_line(label)}\n{_continued(lines)}"


def _continued(lines: Iterable[str]) -> str:
    return escaped("".join([f"| {line}\n" if line else "|\n" for line in lines]))


def arranged(pieces: Iterable[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (_PLACES[piece.layer], piece.order))


def render(pieces: list[Piece]) -> str:
    """The text of pieces that are already arranged."""
    return "\n".join(
        layer.heading + "".join(piece.text for piece in group)
        for layer, group in groupby(pieces, key=lambda piece: piece.layer)
    )


_LABEL = r"\[\d{4}-\d\d-\d\d[\],]|\[summary of |\[concept in |\S*m\d+ .*is withheld: |.+:\d+"
_ITEM = rf"- (?:{_LABEL})[^\n]*(?:\n\|[^\n]*)*"
_LAYER = re.compile(rf"## (?:{'|'.join(Layer)})(?:\n{_ITEM})+\n*")


def without_contexts(text: str) -> str:
    """The text less any layers that `render` made, so that a transcript does not feed them back."""
    return _LAYER.sub("", text)
