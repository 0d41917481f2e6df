"""What the viewer may ask of a resident engine: part of the table, and a few reads of its own."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.export.atlas.outlines import file_number, outlines
from engrain.export.atlas.results import Atlas, Outline, Source
from engrain.export.atlas.source import source_of
from engrain.export.atlas.survey import atlas_of
from engrain.memory.results import Page
from engrain.service.operation import Operation, Workplace
from engrain.service.resident import HostedEngine
from engrain.service.table import OPERATIONS


class ShowMap(Operation[Atlas], frozen=True, kw_only=True):
    """The communities of the code, and their files."""

    name = "map"

    def run(self, place: Workplace) -> Atlas:
        return atlas_of(_hosted(place).code_graph())


class Outlined(Struct, frozen=True, kw_only=True):
    outline: Outline
    content_root: str
    """Of the map whose numbers it uses."""


class ShowOutline(Operation[Outlined], frozen=True, kw_only=True):
    """A file's symbols, and the files around it."""

    name = "outline"

    path: str

    def run(self, place: Workplace) -> Outlined:
        graph = _hosted(place).code_graph()
        [outline] = outlines(graph, [file_number(graph, self.path)])
        return Outlined(outline=outline, content_root=graph.content_root)


class ShowSource(Operation[Source], frozen=True, kw_only=True):
    """Lines of an indexed file."""

    name = "source"

    path: str
    first: int
    last: int

    def run(self, place: Workplace) -> Source:
        return source_of(_hosted(place).code_graph(), self.path, self.first, self.last)


class Latest(Operation[Page], frozen=True, kw_only=True):
    """Memories of these kinds and standings, the last written first."""

    name = "latest"

    kinds: tuple[str, ...]
    standings: tuple[str, ...]
    after: str | None = None
    limit: int = 100

    def run(self, place: Workplace) -> Page:
        arguments = self.kinds, self.standings, self.after, self.limit
        return _hosted(place).listed(lambda records: records.latest(*arguments))


class Dependents(Operation[Page], frozen=True, kw_only=True):
    """All that rests on a memory."""

    name = "dependents"

    id: str

    def run(self, place: Workplace) -> Page:
        return _hosted(place).listed(
            lambda records: Page(items=tuple(records.dependents(self.id)), next=None)
        )


_OWN: dict[str, type[Operation[Any]]] = {
    own.name: own for own in (ShowMap, ShowOutline, ShowSource, Latest, Dependents)
}
_SHARED = {  # with the arguments that it may give: none names a file, a git ref or many memories
    "status": (),
    "query": ("text", "k"),
    "explain": ("symbol", "budget"),
    "impact": ("symbol", "budget"),
    "context": ("query", "budget"),
    "recall": ("query", "k", "stale"),
    "get": ("id",),
    "history": ("id_or_key", "scope"),
    "skills list": (),
    "confirm": ("id",),
    "retract": ("id",),
    "forget": ("id",),
}


def operation_for_viewer(name: str, values: dict[str, Any]) -> Operation[Any]:
    if name not in _OWN and name not in _SHARED:
        raise EngrainError(f"The viewer has no '{one_line(name)}'. Use the command line.")
    if name in _SHARED and (strays := sorted(values.keys() - _SHARED[name])):
        raise EngrainError(f"The viewer's {name} takes no '{one_line(strays[0])}'. Leave it out.")
    try:
        operation: Operation[Any] = msgspec.convert(values, _OWN.get(name) or OPERATIONS[name])
    except msgspec.ValidationError as error:
        raise EngrainError(f"The arguments of {name} are wrong: {error}.") from None
    return operation


def _hosted(place: Workplace) -> HostedEngine:
    engine = place.project()
    assert isinstance(engine, HostedEngine)
    return engine
