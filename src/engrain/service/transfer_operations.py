"""Operations that move memory and the code graph in and out of files."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.memory.results import Imported
from engrain.service.operation import Operation, Workplace, about, as_lines

_UNITS = {"log": "event", "facts": "fact", "chat": "turn"}


class Import(Operation[Imported], frozen=True, kw_only=True):
    """Add an exported log, facts as JSON or CSV, or chats. A second time adds nothing."""

    name = "import"
    positional = ("path",)
    uses = ("no_redact",)
    is_local = True

    path: Annotated[str, about("the file; - is standard input")]
    session: Annotated[str | None, about("the name to give a chat")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, about("how to read 01/02/2026 if the file does not show")
    ] = None

    def run(self, place: Workplace) -> Imported:
        return place.memory().import_file(**asdict(self))

    def show(self, result: Imported) -> str:
        known = f"; {result.known:,} already known" if result.known else ""
        lines = [f"Imported {counted(result.added, _UNITS[result.format])}{known}."]
        if result.skipped:
            counts = result.format == "chat"
            left = (f"{what} ({n:,})" if counts else what for what, n in result.skipped.items())
            lines.append(f"Left out: {one_line(', '.join(left))}.")
        if result.redacted:
            lines.append(f"Secrets were redacted from {result.redacted:,} of them.")
        return as_lines(lines)


class Exported(Struct, frozen=True, kw_only=True):
    path: str
    events: int | None = None
    other_namespaces: int = 0


class Export(Operation[Exported], frozen=True, kw_only=True):
    """Write the namespace's whole log, or the code graph, to a file."""

    name = "export"
    positional = ("format", "path")
    uses = ("at", "no_update")

    format: Annotated[Literal["log", "json"], about("log for memory, json for the code graph")]
    path: Annotated[str, about("the file to write")]

    def run(self, place: Workplace) -> Exported:
        engine = place.memory() if self.format == "log" else place.project()
        engine.export(self.format, self.path)
        if self.format != "log":
            return Exported(path=self.path)
        held = engine.status().memory
        return Exported(
            path=self.path, events=held.frontier, other_namespaces=held.other_namespaces
        )

    def show(self, result: Exported) -> str:
        what = "the code graph" if result.events is None else counted(result.events, "event")
        return f"Wrote {what} to {one_line(result.path)}.\n"

    def remark(self, result: Exported) -> str:
        others = counted(result.other_namespaces, "other namespace")
        return f"The store has {others}: export each with --namespace." * bool(
            result.other_namespaces
        )
