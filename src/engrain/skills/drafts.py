"""What distillation makes of a group of runs, before it is stored as a skill."""

from __future__ import annotations

from msgspec import Struct

from engrain.base.procedures import Pitfall, Procedure


class Evidence(Struct, frozen=True, kw_only=True):
    """What one run adds to its skill."""

    digest: bytes
    """16 bytes that recognise the run if it is distilled again, from any file."""
    place: str
    """Where to find it, such as `runs.jsonl:12`. Never an absolute path."""
    success: bool | None
    """None if the log gives no outcome."""
    trigger: str = ""
    """What it was asked to do, or nothing."""
    pitfalls: tuple[Pitfall, ...] = ()


class Draft(Struct, frozen=True, kw_only=True):
    """None of its text holds a value that a user gave."""

    procedure: Procedure
    """With a signature. Its triggers and pitfalls come from the runs that are new to the store."""
    runs: tuple[Evidence, ...]
    """The most telling first."""


class Distillation(Struct, frozen=True, kw_only=True):
    drafts: tuple[Draft, ...]
    runs: int
    """All that were read."""
    skipped: dict[str, int]
    """By reason: torn lines, unknown records, and runs that are in no draft."""
