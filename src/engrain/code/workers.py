"""Extracting files in worker processes, so that parsing uses every core and a crash costs a file.

These are plain subprocesses: `multiprocessing` would run the caller's main script again, or fork
a process that has threads, and would pickle.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Generic, NamedTuple, TypeVar

from msgspec.msgpack import Decoder, encode

from engrain.base.errors import EngrainError
from engrain.base.frames import read_frame, write_frame
from engrain.code.extraction import Extraction

MAX_WORKERS = 8
FILES_PER_WORKER = 20  # fewer do not repay the start of a process
SECONDS_PER_FILE = 30
_QUEUED_PER_WORKER = 16

Ticket = TypeVar("Ticket")
_replies: Decoder[Extraction | str] = Decoder(Extraction | str)


class Job(NamedTuple, Generic[Ticket]):
    ticket: Ticket
    language: str
    source: bytes


def extract_all(
    jobs: Iterable[Job[Ticket]], at_most: int
) -> Iterator[tuple[Ticket, Extraction | str]]:
    """Each job's extraction, or the reason for none, in the order that they finish."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, MAX_WORKERS, 1 + at_most // FILES_PER_WORKER)
    workers = [_Worker() for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job[Ticket]) -> tuple[Ticket, Extraction | str]:
        worker = idle.get()
        try:
            return job.ticket, worker.extract(job.language, job.source)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        running: set[Future[tuple[Ticket, Extraction | str]]] = set()
        for job in jobs:
            running.add(threads.submit(run, job))
            if len(running) >= count * _QUEUED_PER_WORKER:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.interrupt()
        threads.shutdown()
        for worker in workers:
            worker.stop()


class _Worker:
    """One process, started on first need and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def extract(self, language: str, source: bytes) -> Extraction | str:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        timer = threading.Timer(SECONDS_PER_FILE, process.kill)
        timer.start()
        try:
            write_frame(process.stdin, encode((language, source)))
            reply = read_frame(process.stdout)
        except OSError:
            reply = None
        if reply is None:
            overdue = timer.finished.wait(0.1)
            timer.cancel()
            self.stop()
            return f"parsing took over {SECONDS_PER_FILE} s" if overdue else "it crashed the parser"
        timer.cancel()
        return _replies.decode(reply)

    def interrupt(self) -> None:
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        # The working directory may be the checkout, which must not be able to supply a module.
        search = [entry for entry in sys.path if Path(entry).is_absolute()]
        with suppress(OSError):
            search = [entry for entry in search if Path(entry) != Path.cwd()]
        search.append(str(Path(__file__).parents[2]))
        command = [sys.executable, "-P", "-m", "engrain.code.worker"]
        try:
            process = self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(search)},
            )
            assert process.stdout
            if process.stdout.read(4) == bytes(4):  # an empty frame, and nothing printed before it
                return process
        except OSError:
            pass
        self.stop()
        raise EngrainError(
            f"A parser process did not start. Run `{' '.join(command)}` to see why, "
            "or reinstall Engrain."
        )
