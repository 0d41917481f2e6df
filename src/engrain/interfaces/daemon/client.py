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

from engrain.base.frames import framed, read_frame
from engrain.interfaces.daemon.address import build, has_sockets, private_path

Message = dict[str, Any]
Hear = Callable[[Message], None]

BEGIN_SECONDS = 5.0
"""A daemon that has not taken a request up by then is treated as hung."""

_BUILD = build()
_PASSED_ON = (
    "ENGRAIN_ROOT",
    "ENGRAIN_STORE",
    "ENGRAIN_NAMESPACE",
    "ENGRAIN_DEVICE",
    "ENGRAIN_TOKEN",
)
_MODELS = ("ENGRAIN_EMBEDDER", "ENGRAIN_LLM")


class NoAnswerError(OSError):
    def __init__(self, why: str, *, may_have_written: bool = False) -> None:
        super().__init__(why)
        self.why, self.may_have_written = why, may_have_written


def request(kind: str, folder: str, **fields: object) -> Message:
    names = list(_PASSED_ON)
    for model in _MODELS:
        names += [model, f"{model}_URL", f"{model}_KEY", f"{model}_TIMEOUT"]
        vendor = os.environ.get(model, "").strip().partition(":")[0].upper()
        if vendor in ("OPENAI", "ANTHROPIC"):
            names += [f"{vendor}_API_KEY", f"{vendor}_BASE_URL"]
    environment = {name: os.environ[name] for name in names if os.environ.get(name)}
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


class Line:
    """A connection, which can carry one request after another until one fails."""

    def __init__(self, roots: list[str], begin_seconds: float = BEGIN_SECONDS) -> None:
        self._connection, self._begin_seconds = connect(roots, begin_seconds), begin_seconds
        self._replies = self._connection.makefile("rb")

    def ask(
        self, message: Message, hear: Hear | None = None, seconds: float | None = None
    ) -> Message:
        """The final frame. `hear` gets the notes and the progress as they come."""
        writes, why = False, "gone"
        try:
            self._connection.settimeout(self._begin_seconds)
            self._connection.sendall(framed(json.dumps(message).encode()))
            while (frame := read_frame(self._replies)) is not None:
                event: Message = json.loads(frame)
                if "status" in event:
                    return event
                if "declined" in event:
                    why = event["declined"]
                    break
                if "began" in event:
                    writes = event["began"] == "writing"
                    self._connection.settimeout(seconds)
                elif hear:
                    hear(event)
        except OSError as error:
            why = "hung" if isinstance(error, TimeoutError) else "gone"
        self.close()
        raise NoAnswerError(why, may_have_written=writes)

    def close(self) -> None:
        self._replies.close()
        self._connection.close()


def ask(
    roots: list[str],
    message: Message,
    hear: Hear | None = None,
    *,
    begin_seconds: float = BEGIN_SECONDS,
    seconds: float | None = None,
) -> Message:
    line = Line(roots, begin_seconds)
    try:
        return line.ask(message, hear, seconds)
    finally:
        line.close()
