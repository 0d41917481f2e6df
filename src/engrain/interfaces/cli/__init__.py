"""The command line: results on stdout, all else on stderr, and exit status 2 for an error."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing

import msgspec

from engrain.base.errors import EngrainError
from engrain.base.text import escaped
from engrain.interfaces.cli.arguments import Command, parse
from engrain.interfaces.cli.console import Console

_NEGATIVE, _FAILED, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the same bytes whatever the locale or platform
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    with Console() as console:
        try:
            return _run(parse(arguments), console)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        except (EngrainError, OSError) as error:
            console.say(f"engrain: {escaped(str(error))}")
            return _FAILED
        except KeyboardInterrupt:
            return _INTERRUPTED


def _run(command: Command, console: Console) -> int:
    operation, place, as_json = command
    place.progress = console.progress
    with closing(place):
        result = operation.run(place)
        console.settle()
        sys.stdout.write(_json(result) if as_json else operation.show(result))
        sys.stdout.flush()
        if not as_json and (remark := operation.remark(result)):
            console.say(escaped(remark))
    return _NEGATIVE if operation.is_negative(result) else 0


def _json(result: object) -> str:
    import json

    # ASCII only, so that no stored character can act on a terminal.
    return json.dumps(msgspec.to_builtins(result), indent=2) + "\n"
