"""What each call of a run did: one move for a tool, and one for each command of a shell line."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from engrain.skills.distilling import conventions
from engrain.skills.distilling.commands import Command, command_of
from engrain.skills.distilling.runs import Call, Run
from engrain.skills.distilling.shell import Simple, simple_commands

EDITING = "edit files"

_UNSAFE = re.compile(r"[^\w .:/-]+")
_MAX_TOOL = 100
_PATH_ARGUMENT = re.compile(r"path|file", re.IGNORECASE)
_INLINE = re.compile(r"(?:\S*/)?(?:ba|z)?sh -l?c")
_TESTS_FAILED = re.compile(r"\b[1-9]\d* (?:failed|failing|errors?)\b|^FAIL", re.MULTILINE)
_TESTS_PASSED = re.compile(r"\b[1-9]\d* pass(?:ed|ing)\b")


class Kind(Enum):
    BROWSE = auto()
    LOOK = auto()
    MINOR = auto()
    EDIT = auto()
    CHECK = auto()
    CHANGE = auto()

    @property
    def looks(self) -> bool:
        return self in (Kind.BROWSE, Kind.LOOK)


class Move(Struct, frozen=True, kw_only=True):
    action: str
    kind: Kind
    values: dict[str, tuple[str, ...]]
    turn: int
    """The index of its call in the run."""
    failed: bool | None
    form: str = ""
    """For a shell command, how to type it."""
    file: str = ""
    """The file that it reads or edits."""

    @property
    def deed(self) -> str:
        """What it counts as. There are many ways to edit a file, and they are one deed."""
        return EDITING if self.kind is Kind.EDIT else self.action


def moves_of(run: Run) -> list[Move]:
    """In order. Of a line that failed, the commands before the one at fault count as done."""
    later: set[str] = set()
    found: list[list[Move]] = []
    for turn in reversed(range(len(run.calls))):
        moves = list(_moves(run.calls[turn], turn))
        actions = [move.action for move in moves]
        if len(moves) > 1 and run.calls[turn].failed:
            moves = _up_to_fault(moves, later)
        later.update(actions)
        found.append(moves)
    return [move for moves in reversed(found) for move in moves]


def _up_to_fault(moves: list[Move], later: set[str]) -> list[Move]:
    """The log does not say which command failed. The first that was run again is the best guess."""
    suspects = [i for i, move in enumerate(moves) if move.kind in (Kind.CHECK, Kind.CHANGE)]
    suspects = suspects or [len(moves) - 1]
    if (fault := next((i for i in suspects if moves[i].action in later), None)) is None:
        return [replace(moves[suspects[0]], failed=True)]  # none of it is known to have worked
    done = [replace(move, failed=None) for move in moves[:fault]]
    return [*done, replace(moves[fault], failed=True)]


def shell_line(call: Call) -> str:
    """What it gave a shell to run, if anything."""
    _, _, is_shell = _nature(call.tool)
    words = is_shell and (call.arguments.get("command") or call.arguments.get("cmd"))
    if not words or len(words) == 1:
        return words[0] if words else ""
    is_inline = len(words) == 3 and _INLINE.fullmatch(" ".join(words[:2]))
    return words[2] if is_inline else shlex.join(words)


def _moves(call: Call, turn: int) -> Iterator[Move]:
    tool, kind, _ = _nature(call.tool)
    if line := shell_line(call):
        yield from _commands(line, call, turn)
    elif kind is not None:
        if kind is Kind.EDIT and call.arguments.get("command") == ("view",):
            kind = Kind.BROWSE
        file = ""
        if kind in (Kind.EDIT, Kind.BROWSE):
            paths = (own for name, own in call.arguments.items() if _PATH_ARGUMENT.search(name))
            file = next((own[0] for own in paths if own and "\n" not in own[0]), "")
        values = {plain_name(name): own for name, own in call.arguments.items()}
        yield Move(action=tool, kind=kind, values=values, turn=turn, failed=call.failed, file=file)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A tool's or an argument's name, which can then neither end a code span nor start a line."""
    return _UNSAFE.sub("_", name[:_MAX_TOOL]).strip() or "_"


@lru_cache(maxsize=4096)
def _nature(tool: str) -> tuple[str, Kind | None, bool]:
    words = conventions.words_of(tool)
    joined = "".join(words)
    kind: Kind | None = Kind.LOOK if conventions.only_looks(words) else Kind.CHANGE
    if joined in conventions.BOOKKEEPING:
        kind = None
    elif joined in conventions.EDITORS:
        kind = Kind.EDIT
    elif joined in conventions.BROWSERS:
        kind = Kind.BROWSE
    return plain_name(tool), kind, joined in conventions.SHELLS


def _commands(line: str, call: Call, turn: int) -> Iterator[Move]:
    in_background = call.arguments.get("run_in_background") == ("true",)
    for simple, (action, form, values), kind in _parsed(line):
        failed = call.failed
        if in_background:
            failed = failed or None
        elif not simple.decisive and not failed:  # a pipe hid its status
            failed = _reported(call.result) if kind is Kind.CHECK else None
        file = ""
        if kind is Kind.EDIT:
            file = simple.output or simple.words[-1]
            form += " > <path>" if simple.output else ""
        yield Move(
            action=action, kind=kind, values=values, turn=turn, failed=failed, form=form, file=file
        )


def _reported(output: str) -> bool | None:
    """Whether a test runner's summary tells of a failure."""
    return True if _TESTS_FAILED.search(output) else False if _TESTS_PASSED.search(output) else None


def _parsed(line: str) -> list[tuple[Simple, Command, Kind]]:
    found = []
    for simple in simple_commands(line):
        command = command_of(simple.words)
        if command and command.action not in conventions.IDLE_PROGRAMS:
            kind = _kind(command.action, simple)
            if not (simple.piped and kind is Kind.BROWSE):
                found.append((simple, command, kind))
    return found


def _kind(action: str, simple: Simple) -> Kind:
    if action in conventions.BROWSING_PROGRAMS:
        writes = bool(simple.output) and action in ("cat", "echo", "printf")
        in_place = action == "sed" and any(word.startswith("-i") for word in simple.words)
        return Kind.EDIT if writes or in_place else Kind.BROWSE
    words = action.split()
    if not conventions.MINOR_ACTIONS.isdisjoint((action, " ".join(words[:2]))):
        return Kind.MINOR
    if simple.words[-1] in ("--version", "--help") or action in conventions.LOOKING_ACTIONS:
        return Kind.BROWSE
    if words[-1].partition(":")[0] in conventions.CHECKS:
        return Kind.CHECK
    if len(words) > 1 and words[-1].partition("-")[0] in conventions.LOOKING:
        return Kind.BROWSE if words[0] == "git" else Kind.LOOK
    return Kind.CHANGE
