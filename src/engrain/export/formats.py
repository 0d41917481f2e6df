"""The formats of the graph. Each one's module is imported when it is first written."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from engrain.export.contents import Contents


class Format(NamedTuple):
    file: str
    """What it is called in a folder of exports."""
    writer: str
    """A function in this package, from `Contents` to chunks of bytes, or to a vault's notes."""
    takes_memories: bool = True
    is_vault: bool = False

    def written(self, contents: Contents) -> Iterable[Any]:
        parts: Iterable[Any] = pkgutil.resolve_name(f"engrain.export.{self.writer}")(contents)
        return parts


FORMATS = {
    "json": Format("graph.json", "graph_json:chunks"),
    "html": Format("graph.html", "map_html:chunks"),
    "svg": Format("graph.svg", "map_svg:chunks"),
    "report": Format("report.md", "report:chunks"),
    "graphml": Format("graph.graphml", "graphml:chunks"),
    "cypher": Format("graph.cypher", "cypher:chunks"),
    "obsidian": Format("vault", "obsidian:notes", is_vault=True),
    "mermaid": Format("calls.mmd", "mermaid:chunks", takes_memories=False),
}
