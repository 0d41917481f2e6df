"""The command line: results on stdout, all else on stderr, and exit status 2 for an error.

A command goes to the checkout's daemon if one is running. That path imports as little as it can.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from engrain.interfaces.cli.forwarding import forward

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # the same bytes whatever the locale or platform
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    name = given[0] if given and {"-h", "--help"}.isdisjoint(given) else None
    try:
        if name == "hook":
            from engrain.interfaces import hooks

            return hooks.run(given[1:])
        if name == "mcp":
            from engrain.interfaces.mcp import protocol_stream

            protocol_stream()
        elif name and (status := forward(given)) is not None:
            return status
        from engrain.interfaces.cli.running import run_here

        return run_here(given)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
