"""Becoming the one daemon of a checkout. `control.spawn` runs this.

It listens before it loads the engine, so that clients can queue meanwhile.
"""

from __future__ import annotations

import fcntl
import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.code.checkout import Checkout, default_root
from engrain.interfaces.daemon.address import private_path
from engrain.interfaces.daemon.client import NoAnswerError, connect

HANDOVER_SECONDS = 30


def _locked(root: str) -> int | None:
    """The lock, which the kernel frees however its holder ends; or None if another listens."""
    path, deadline = private_path(root, ".lock", create=True), time.monotonic() + HANDOVER_SECONDS
    while time.monotonic() < deadline:
        lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(lock), os.stat(path)):  # a holder removes it as it ends
                os.ftruncate(lock, 0)
                os.write(lock, str(os.getpid()).encode())
                return lock
        os.close(lock)
        with suppress(NoAnswerError), connect([root]):
            return None
        time.sleep(0.02)
    raise EngrainError(f"another holds {path} and does not listen. End the process that it names.")


def _listening(path: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    Path(path).unlink(missing_ok=True)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen(socket.SOMAXCONN)
    return listener


def main(given_root: str, folder: str, watch: str, idle: str, outcome: str) -> None:
    if os.fork():
        os._exit(0)
    try:
        root = str(
            Checkout(Path(folder, given_root)).root if given_root else default_root(Path(folder))
        )
        if (lock := _locked(root)) is None:
            return
        listener = _listening(private_path(root, ".sock"))

        from engrain.interfaces.daemon.server import Server

        server = Server(root, listener, int(idle))
    except Exception as error:
        with suppress(OSError):
            os.write(int(outcome), (str(error) or type(error).__name__).encode(errors="replace"))
        return
    os.close(int(outcome))
    try:
        server.run(watch=bool(watch))
    finally:
        with suppress(OSError):
            path = private_path(root, ".lock")
            if os.path.samestat(os.fstat(lock), os.stat(path)):
                os.unlink(path)
    os._exit(0)  # all is saved, and a thread may still be inside the model


if __name__ == "__main__":
    main(*sys.argv[1:])
