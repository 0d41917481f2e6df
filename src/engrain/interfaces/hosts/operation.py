"""`engrain install`: its arguments, and what it says."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Struct

from engrain.base.errors import EngrainError
from engrain.base.text import escaped, one_line
from engrain.service.operation import Operation, Workplace, about, as_lines

Action = Literal["create", "update", "delete", "keep"]
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted", "keep": "Already set up:"}


class Change(Struct, frozen=True, kw_only=True):
    path: str
    action: Action
    diff: str
    """Only in a dry run, as it quotes the lines around the change."""


class Installed(Struct, frozen=True, kw_only=True):
    changes: tuple[Change, ...]
    notes: tuple[str, ...]


class Install(Operation[Installed], frozen=True, kw_only=True):
    """Register the MCP server with a coding agent. A second time changes nothing."""

    name = "install"
    positional = ("host",)
    is_local = True

    host: Annotated[
        Literal["claude-code", "codex", "cursor"], about("claude-code, codex or cursor")
    ]
    hooks: Annotated[bool, about("also give the agent memories without its asking")] = False
    capture: Annotated[
        bool, about("also store the conversation; implies --hooks; Claude Code only")
    ] = False
    dry_run: Annotated[bool, about("show what would change, and write nothing")] = False
    remove: Annotated[bool, about("take the server and the hooks out again")] = False

    def run(self, place: Workplace) -> Installed:
        from engrain.interfaces.hosts import files, planning
        from engrain.interfaces.hosts.table import HOSTS

        host = HOSTS[self.host]
        if self.capture and not host.capture_events:
            raise EngrainError(
                f"--capture reads Claude Code's transcripts, not {host.title}'s. Use --hooks alone."
            )
        if self.remove and (self.hooks or self.capture):
            raise EngrainError(
                "--remove takes out the server and all the hooks. Give it without --hooks or "
                "--capture, and then install what you want to keep."
            )
        if self.remove:
            edits, notes = planning.removal(host, place)
        else:
            events = host.context_events if self.hooks or self.capture else ()
            events += host.capture_events if self.capture else ()
            edits, notes = planning.installation(host, place, events)
        if not self.dry_run:
            files.apply(edits)
        changes = (
            Change(path=str(e.file.path), action=e.action, diff=e.diff() if self.dry_run else "")
            for e in edits
        )
        return Installed(changes=tuple(changes), notes=tuple(notes))

    def show(self, result: Installed) -> str:
        lines = []
        for change in result.changes:
            would = self.dry_run and change.action != "keep"
            verb = f"Would {change.action}" if would else _DONE[change.action]
            lines.append(f"{verb} {one_line(change.path)}")
            lines += escaped(change.diff).splitlines()
        return as_lines([*lines, *map(one_line, result.notes)])
