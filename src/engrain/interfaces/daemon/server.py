"""The daemon's life: a thread for each connection, until it is idle, displaced or told to stop."""

from __future__ import annotations

import json
import logging
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from engrain.base.errors import EngrainError, logger
from engrain.base.frames import framed, read_frame
from engrain.base.version import VERSION
from engrain.code.checkout import Checkout
from engrain.interfaces.daemon.address import build
from engrain.interfaces.daemon.client import Hear, Message
from engrain.interfaces.daemon.desk import Desk, Request
from engrain.interfaces.daemon.tidying import give_back_memory
from engrain.service.checkup import remove_leftovers

CHECK_SECONDS = 5
CLIENT_SECONDS = 600
"""A connection is dropped when it has sent nothing, or taken nothing, for this long."""

DRAIN_SECONDS = 10
MAX_REQUEST_BYTES = 16_000_000
MAX_LOG_BYTES = 1_000_000

_HEAD_START_SECONDS = 0.05
_log = logging.getLogger("engrain.daemon")


class Server:
    def __init__(self, root: str, listener: socket.socket, idle: int) -> None:
        self._listener, self._path, self._idle = listener, listener.getsockname(), idle
        self._build, self._inode = build(), os.stat(self._path).st_ino
        self._desk = Desk(root, self._path)
        assert self._desk.resident.code
        self._code = self._desk.resident.code
        self._checkout = self._code.checkout
        self._activity = threading.Condition()
        self._serving, self._served_at = 0, time.monotonic()
        self._alarm, self._ring = socket.socketpair()
        self._ending: str | None = None
        self._tidied_after = 0  # updates

    def run(self, *, watch: bool) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self._end("it was told to"))
        self._ring.setblocking(False)
        signal.set_wakeup_fd(self._ring.fileno())  # a signal may land on any thread
        sys.setswitchinterval(0.0005)  # so that a question gets its turn during an update
        logger.addHandler(_LogFile(self._checkout))
        _log.setLevel(logging.INFO)
        _log.info("Engrain %s started as process %d.", VERSION, os.getpid())
        (beginning := threading.Thread(target=self._begin, args=[watch])).start()
        checked_at = time.monotonic()
        while not self._ending:
            pause = min(CHECK_SECONDS, self._idle / 4)
            if self._listener in select.select([self._listener, self._alarm], [], [], pause)[0]:
                self._accept()
            if time.monotonic() - checked_at >= pause:
                checked_at = time.monotonic()
                self._check_footing()
                self._tidy()
                if self._is_idle():
                    self._end("it was idle")
        if self._has_socket():
            os.unlink(self._path)
        self._listener.close()
        beginning.join()
        self._desk.resident.close(self._drain)
        _log.info("Stopped, as %s.", self._ending)

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except OSError:  # out of descriptors, which the requests under way will give back
            time.sleep(0.1)
            return
        threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        """A client that goes away or talks nonsense costs only its own request."""

        def send(message: Message) -> None:
            connection.sendall(framed(json.dumps(message).encode()))

        connection.settimeout(CLIENT_SECONDS)
        with suppress(OSError), connection, connection.makefile("rb") as requests:
            while frame := read_frame(requests, MAX_REQUEST_BYTES):
                with self._busy():
                    send(self._answer(frame, send))

    def _answer(self, frame: bytes, send: Hear) -> Message:
        try:
            request = msgspec.convert(json.loads(frame), Request)
        except (ValueError, RecursionError):
            return {"declined": "unreadable"}
        if why := self._objection(request):
            return {"declined": why}
        self._idle = request.idle or self._idle
        return self._desk.answer(request, send)

    @contextmanager
    def _busy(self) -> Iterator[None]:
        with self._activity:
            self._serving += 1
        try:
            yield
        finally:
            with self._activity:
                self._serving, self._served_at = self._serving - 1, time.monotonic()
                self._activity.notify_all()

    def _objection(self, request: Request) -> str | None:
        self._check_footing()
        if request.build > self._build:
            if request.replace:
                self._end("a newer version replaces it")
            return "older"
        if request.build < self._build and request.kind == "command":
            return "newer"
        return "ending" if self._ending else None

    def _check_footing(self) -> None:
        if self._desk.resident.is_displaced or not self._has_socket():
            self._end("its root or its socket has changed")
        elif build()[-1] != self._build[-1]:
            self._end("Engrain was installed anew")

    def _has_socket(self) -> bool:
        with suppress(OSError):
            return os.stat(self._path).st_ino == self._inode
        return False

    def _tidy(self) -> None:
        updates = self._code.incremental_updates + self._code.rescans
        if updates != self._tidied_after and not self._serving:
            self._tidied_after = updates
            give_back_memory()

    def _is_idle(self) -> bool:
        is_busy = self._serving or self._code.building
        return not is_busy and time.monotonic() - self._served_at >= self._idle

    def _end(self, why: str) -> None:
        self._ending = self._ending or why
        with suppress(OSError):
            self._ring.send(b"\0")

    def _drain(self, seconds: float = DRAIN_SECONDS) -> None:
        with self._activity:
            self._activity.wait_for(lambda: not self._serving, seconds)

    def _begin(self, watch: bool) -> None:
        """A hook that queued while the engine loaded has little time left, so it goes first."""
        time.sleep(_HEAD_START_SECONDS)
        self._drain(5 * _HEAD_START_SECONDS)
        if not self._ending:
            self._desk.start(watch=watch)
        with suppress(OSError, EngrainError):
            remove_leftovers(self._checkout)


class _LogFile(logging.Handler):
    """It opens the file for each line, since `git clean` may have taken the last one."""

    def __init__(self, checkout: Checkout) -> None:
        super().__init__()
        self._checkout = checkout
        self.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        # A warning to a caller may quote a memory, which could then not be forgotten.
        self.addFilter(lambda record: record.name == _log.name or not Desk.has_caller())

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, EngrainError):  # a read-only checkout is served all the same
            self._checkout.prepare()
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
            with open(os.open(self._checkout.derived / "daemon.log", flags, 0o600), "ab") as file:
                if file.tell() > MAX_LOG_BYTES:
                    file.truncate(0)
                file.write(f"{self.format(record)}\n".encode(errors="replace"))
