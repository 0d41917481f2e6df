"""Operations that move memory and the code graph in and out of files."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.export.formats import FORMATS
from engrain.memory.results import Imported
from engrain.service.operation import Operation, Workplace, about, as_lines

MOST_LISTED = 10_000

DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, about("how to read 01/02/2026 if the file does not show")
]

_UNITS = {"log": "event", "facts": "fact", "chat": "turn", "skills": "skill"}


class Import(Operation[Imported], frozen=True, kw_only=True):
    """Add an exported log, facts as JSON or CSV, chats or skills. A second time adds nothing."""

    name = "import"
    positional = ("path",)
    uses = ("no_redact",)
    is_local = True

    path: Annotated[str, about("the file; - is standard input")]
    session: Annotated[str | None, about("the name to give a chat")] = None
    date_order: DateOrder = None

    def run(self, place: Workplace) -> Imported:
        from engrain.transfer.skill_folders import holds_skills

        engine = place.memory_beside_code() if holds_skills(self.path) else place.memory()
        result = engine.import_file(**asdict(self))
        place.warn_of_waiting()
        return result

    def show(self, result: Imported) -> str:
        known = f"; {result.known:,} already known" if result.known else ""
        lines = [f"Imported {counted(result.added, _UNITS[result.format])}{known}."]
        if result.format == "skills":
            lines += map(one_line, result.skipped)
        elif result.skipped:
            counts = result.format == "chat"
            left = (f"{what} ({n:,})" if counts else what for what, n in result.skipped.items())
            lines.append(f"Left out: {one_line(', '.join(left))}.")
        if result.redacted:
            lines.append(f"Secrets were redacted from {result.redacted:,} of them.")
        return as_lines(lines)


class Exported(Struct, frozen=True, kw_only=True):
    path: str
    events: int | None = None
    skills: int | None = None
    namespaces: int | None = None
    other_namespaces: int = 0


class Export(Operation[Exported], frozen=True, kw_only=True):
    """Write the graph for another tool, the namespace's log or skills, or the whole store."""

    name = "export"
    positional = ("format", "path")
    uses = ("at", "no_update")

    format: Annotated[str, about(f"{', '.join(FORMATS)}, log, store or skills")]
    path: Annotated[str, about("the file to write; for obsidian and skills, a folder")]
    memories: Annotated[bool, about("put memories and enrichments in the graph too")] = False
    symbol: Annotated[str | None, about("where a mermaid call flow starts", "SYMBOL")] = None
    depth: Annotated[int | None, about("how many calls deep it goes (default: 3)", "N")] = None

    def run(self, place: Workplace) -> Exported:
        engines = {"log": place.memory, "store": place.memory, "skills": place.memory_beside_code}
        (engine := engines.get(self.format, place.project)()).export(**asdict(self))
        if self.format == "skills":
            return Exported(path=self.path, skills=len(engine.find_skills(k=MOST_LISTED)))
        if self.format == "store":
            held = engine.status().memory
            return Exported(path=self.path, namespaces=held.other_namespaces + bool(held.frontier))
        if self.format != "log":
            return Exported(path=self.path)
        held = engine.status().memory
        return Exported(
            path=self.path, events=held.frontier, other_namespaces=held.other_namespaces
        )

    def show(self, result: Exported) -> str:
        what = "the graph" if result.events is None else counted(result.events, "event")
        what = what if result.skills is None else counted(result.skills, "skill")
        what = what if result.namespaces is None else counted(result.namespaces, "namespace")
        return f"Wrote {what} to {one_line(result.path)}.\n"

    def remark(self, result: Exported) -> str:
        others = counted(result.other_namespaces, "other namespace")
        return f"The store has {others}: `export store` writes them all." * bool(
            result.other_namespaces
        )
