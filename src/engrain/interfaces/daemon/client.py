"""Asking a daemon that is already running.

A request is one frame of JSON. The daemon sends `{"began": ...}`, any number of `{"note": ...}` and
`{"progress": ...}`, and then a frame with `"status"`. Or it sends only `{"declined": why}`.
"""

from __future__ import annotations

import json
import os
import socket
from collections.abc import Callable
from typing import Any

from engrain.base.frames import read_frame, write_frame
from engrain.interfaces.daemon.address import build, has_sockets, private_path

Message = dict[str, Any]

BEGIN_SECONDS = 5.0
"""A daemon that has not taken a request up by then is treated as hung."""

_BUILD = build()
_PASSED_ON = ("ENGRAIN_ROOT", "ENGRAIN_STORE", "ENGRAIN_NAMESPACE", "ENGRAIN_EMBEDDER")


class NoAnswerError(OSError):
    def __init__(self, why: str, *, may_have_written: bool = False) -> None:
        super().__init__(why)
        self.why, self.may_have_written = why, may_have_written


def request(kind: str, folder: str, **fields: object) -> Message:
    environment = {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    return {"kind": kind, "build": _BUILD, "folder": folder, "environment": environment, **fields}


def connect(roots: list[str], seconds: float = BEGIN_SECONDS) -> socket.socket:
    """To the daemon of the first of these roots that has one."""
    for root in roots if has_sockets() else ():
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(seconds)
            connection.connect(private_path(root, ".sock"))
            return connection
        except OSError as error:
            connection.close()
            if isinstance(error, BlockingIOError | TimeoutError):  # its queue is full
                raise NoAnswerError("hung") from None
    raise NoAnswerError("absent")


def ask(
    roots: list[str],
    message: Message,
    hear: Callable[[Message], None] = lambda event: None,
    *,
    begin_seconds: float = BEGIN_SECONDS,
    seconds: float | None = None,
) -> Message:
    """The final frame. `hear` gets the notes and the progress as they come."""
    with connect(roots, begin_seconds) as connection:
        stream, writes = connection.makefile("rwb"), False
        try:
            write_frame(stream, json.dumps(message).encode())  # type: ignore[arg-type]
            while (frame := read_frame(stream)) is not None:  # type: ignore[arg-type]
                event: Message = json.loads(frame)
                if "status" in event:
                    return event
                if "declined" in event:
                    why = event["declined"]
                    break
                if "began" in event:
                    writes = event["began"] == "writing"
                    connection.settimeout(seconds)
                else:
                    hear(event)
            else:
                why = "gone"
        except OSError as error:
            why = "hung" if isinstance(error, TimeoutError) else "gone"
        finally:
            try:  # noqa: SIM105  (contextlib takes time to import)
                stream.close()
            except OSError:
                pass
    raise NoAnswerError(why, may_have_written=writes)
