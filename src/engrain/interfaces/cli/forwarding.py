"""Handing a command line to the checkout's daemon, and printing what comes back."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from engrain.interfaces.daemon.address import option, possible_roots
from engrain.interfaces.daemon.client import Message, NoAnswerError, ask, request

if TYPE_CHECKING:
    from engrain.interfaces.cli.console import Console

FAILED = 2

# A hung daemon must not delay these.
_NOT_FORWARDED = ("daemon", "doctor", "install", "view", "serve", "tokens", "--version")


def forward(arguments: list[str]) -> int | None:
    """The exit status, or None if the command has to run in this process."""
    consoles: list[Console] = []

    def hear(event: Message) -> None:
        from engrain.interfaces.cli.console import Console

        if not consoles:
            consoles.append(Console())
        if "note" in event:
            consoles[0].say(f"engrain: {event['note']}")
        elif "progress" in event:
            consoles[0].progress(*event["progress"])

    if arguments[0] in _NOT_FORWARDED:
        return None
    try:
        folder = os.getcwd()
        roots = possible_roots(option(arguments, "root"), folder)
        reply = ask(roots, request("command", folder, arguments=arguments), hear)
    except NoAnswerError as error:
        if error.may_have_written:
            said = "The daemon ended before it replied, so this may or may not have been done."
            return report(FAILED, error=f"{said} Check, and try again.")
        if error.why == "hung":
            hear(
                {"note": "The daemon does not answer, so it is passed over. Run `engrain doctor`."}
            )
        return None
    except (OSError, ValueError):  # a folder that is gone, or a root that is no path
        return None
    finally:
        for console in consoles:
            console.settle()
    return report(reply["status"], reply["output"], reply["remark"], reply["error"])


def report(status: int, output: str = "", remark: str = "", error: str = "") -> int:
    try:
        sys.stdout.write(output)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as failure:
        status, error = FAILED, f"The result could not be written: {failure.strerror}."
    if remark or error:
        print(f"engrain: {error}" if error else remark, file=sys.stderr, flush=True)
    return status
