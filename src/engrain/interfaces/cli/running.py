"""From a parsed command to what is printed, the same in this process and in a daemon."""

from __future__ import annotations

import json
from contextlib import closing
from typing import NamedTuple

import msgspec

from engrain.base.errors import EngrainError
from engrain.base.text import escaped
from engrain.code.results import BuildingError
from engrain.interfaces.cli.arguments import Command, parse
from engrain.interfaces.cli.console import Console
from engrain.interfaces.cli.forwarding import FAILED, report

NEGATIVE, NOT_READY = 1, 3


class Outcome(NamedTuple):
    status: int
    output: str = ""
    remark: str = ""
    error: str = ""


def run_here(arguments: list[str]) -> int:
    with Console() as console:
        try:
            command = parse(arguments)
            command.place.progress = console.progress
            with closing(command.place):
                outcome = outcome_of(command)
                console.settle()
                return report(*outcome)
        except BrokenPipeError:
            raise
        except (EngrainError, OSError) as error:
            console.settle()
            return report(FAILED, error=escaped(str(error)))


def outcome_of(command: Command) -> Outcome:
    operation, place, as_json = command
    try:
        result = operation.run(place)
    except BuildingError as error:
        state = {"graph_state": "building", "progress": error.progress, "content_root": None}
        output = _json({**state, "text": str(error)}) if as_json else ""
        return Outcome(NOT_READY, output, error=str(error))
    status = NEGATIVE if operation.is_negative(result) else 0
    if as_json:
        return Outcome(status, _json(result))
    return Outcome(status, operation.show(result), escaped(operation.remark(result)))


def _json(result: object) -> str:
    # ASCII only, so that no stored character can act on a terminal.
    return json.dumps(msgspec.to_builtins(result), indent=2) + "\n"
