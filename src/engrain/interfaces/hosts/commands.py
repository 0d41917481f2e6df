"""The command lines that a host runs: making them, knowing them again, and updating them."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

Options = Mapping[str, str | None]
"""Values by flag. None takes the flag out, and a flag that is not named stays as it is."""

_WORD = r"""(?:[^\s'"\\;&|<>()`#]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++"""
_SIMPLE = re.compile(rf"[ \t]*+((?:\w+=(?:{_WORD})?[ \t]+)*+)((?:{_WORD}[ \t]*+)++)")
_SCRIPT = re.compile(r"(?:.*[/\\])?engrain(?:\.exe)?", re.DOTALL)


def program() -> list[str]:
    """It needs no PATH. The link is not resolved, as that would leave the virtual environment."""
    python = Path(sys.executable).absolute()
    script = python.with_name("engrain.exe" if os.name == "nt" else "engrain")
    if script.is_file() and os.access(script, os.X_OK):
        return [str(script)]
    return [str(python), "-P", "-m", "engrain"]


class HookCommand(NamedTuple):
    """Its words keep the shell's quoting, so that a user's `"$HOME"` still expands."""

    event: str
    variables: str = ""
    arguments: tuple[str, ...] = ()

    def line(self, options: Options) -> str:
        arguments = with_options(list(self.arguments), options, shlex.quote)
        return self.variables + " ".join([shlex.join(program()), "hook", self.event, *arguments])


def hook_command(line: object) -> HookCommand | None:
    """None unless the line runs `engrain hook`, from wherever, and nothing else."""
    if not isinstance(line, str) or not (found := _SIMPLE.fullmatch(line)):
        return None
    first, *rest = re.findall(_WORD, found[2])
    if rest[:3] == ["-P", "-m", "engrain"] or rest[:2] == ["-m", "engrain"]:
        rest = rest[rest.index("engrain") + 1 :]
    elif not _SCRIPT.fullmatch(shlex.split(first)[0]):
        return None
    if len(rest) < 2 or rest[0] != "hook":
        return None
    return HookCommand(rest[1], found[1], tuple(rest[2:]))


def calls_hook(line: object, event: str) -> bool:
    """Whether it does so in any way, such as through a launcher or in a pipeline."""
    pattern = rf"""(?<![\w-])engrain(?:\.exe)?['"]? +hook +{event}\b"""
    return re.search(pattern, str(line)) is not None


def with_options(
    words: list[str], options: Options, quote: Callable[[str], str] = str
) -> list[str]:
    words = list(words)
    for flag, value in options.items():
        if value is None:
            new = []
        elif value.startswith("-"):
            new = [f"{flag}={quote(value)}"]
        else:
            new = [flag, quote(value)]
        words[_place(words, flag)] = new
    return words


def value_of(words: list[str], flag: str) -> str | None:
    found = words[_place(words, flag)]
    return found[-1].removeprefix(f"{flag}=") if found and found != [flag] else None


def _place(words: list[str], flag: str) -> slice:
    """Of the last mention, which is the one that counts; or else the end."""
    for index in reversed(range(len(words))):
        if words[index].partition("=")[0] == flag:
            return slice(index, index + (2 if words[index] == flag else 1))
    return slice(len(words), None)
