"""Starting and stopping a daemon."""

from __future__ import annotations

import os
import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import suppress
from typing import IO, TYPE_CHECKING

from engrain.base.errors import EngrainError
from engrain.interfaces.daemon.address import has_sockets, private_path
from engrain.interfaces.daemon.client import Message, NoAnswerError, ask, connect, request

if TYPE_CHECKING:
    from engrain.service.operation import Workplace

IDLE_SECONDS = 1800
HUNG_SECONDS = 15
"""A daemon that takes longer to greet, or to stop, is killed."""

_ATTEMPTS = 20


def spawn(root: str | None, folder: str, *, watch: bool, idle: int | None = None) -> IO[bytes]:
    """Launch a process that becomes the daemon unless there is one.

    The stream ends when one is listening. Anything in it is why none is.
    """
    reading, writing = os.pipe()
    settings = [root or "", folder, "watch" * watch, str(idle or idle_seconds()), str(writing)]
    search = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    try:
        subprocess.run(  # it forks at once, so the daemon is no one's child
            [sys.executable, "-P", "-m", "engrain.interfaces.daemon", *settings],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search)},
            pass_fds=[writing],
            start_new_session=True,
            check=False,
        )
    finally:
        os.close(writing)
    return os.fdopen(reading, "rb")


def idle_seconds() -> int:
    given = os.environ.get("ENGRAIN_IDLE", "").strip() or str(IDLE_SECONDS)
    if not (given.isdecimal() and 0 < len(given.lstrip("0")) < 10):
        raise EngrainError(
            f"ENGRAIN_IDLE is {given!r}. Set it to a number of seconds, such as 600."
        )
    return int(given)


def ensure(
    root: str,
    place: Workplace,
    *,
    watch: bool,
    idle: int | None = None,
    patience: float = HUNG_SECONDS,
) -> tuple[Message, bool]:
    """The greeting of a daemon no older than this program, and whether it had to be started."""
    if not has_sockets():
        raise EngrainError(
            "This platform has no Unix sockets. Every command works without a daemon."
        )
    memory = {"store": place.store, "namespace": place.namespace}  # which it will make ready
    hello = request("hello", root, root=root, replace=True, watch=watch, idle=idle, **memory)
    for attempt in range(_ATTEMPTS):
        try:
            greeting = ask(
                [root],
                hello,
                begin_seconds=HUNG_SECONDS if attempt else patience,
                seconds=HUNG_SECONDS,
            )
            if greeting["status"]:
                raise EngrainError(greeting["error"])
            return greeting, attempt > 0
        except NoAnswerError as error:
            if error.why == "hung":
                stop(root, patience=0)
            time.sleep(0.02 * attempt)
        with spawn(root, root, watch=watch, idle=idle) as outcome:
            if failure := outcome.read().decode(errors="replace"):
                raise EngrainError(f"The daemon did not start: {failure}")
    raise EngrainError("The daemon keeps ending as it starts. See .engrain/daemon.log.")


def stop(root: str, patience: float = HUNG_SECONDS) -> int | None:
    """End the daemon, if there is one, and return its process id once it has saved and gone."""
    try:
        with connect([root]) as connection:
            pid = _peer(connection)
    except NoAnswerError as error:
        if error.why == "absent":
            return None
        pid = 0
    import fcntl

    with suppress(FileNotFoundError), open(private_path(root, ".lock")) as lock:
        pid = pid or _holder(lock.read())
        for how, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, HUNG_SECONDS)):
            deadline = time.monotonic() + seconds
            with suppress(ProcessLookupError):
                os.kill(pid, how)
                while time.monotonic() < deadline:
                    with suppress(BlockingIOError):
                        fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                        return pid
                    os.kill(pid, 0)
                    time.sleep(0.01)
                continue
            break
    return pid


def _holder(lock_text: str) -> int:
    if not lock_text.isdecimal() or int(lock_text) < 2:
        raise EngrainError("The daemon's process cannot be found. End it by hand.")
    return int(lock_text)


def _peer(connection: socket.socket) -> int:
    """The kernel knows who listens, even if that process is hung. Zero if it cannot be asked."""
    if sys.platform != "linux":
        return 0
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    if not (pid := struct.unpack("3i", credentials)[0]):
        raise EngrainError("The daemon runs in another container. Stop it there.")
    return int(pid)
