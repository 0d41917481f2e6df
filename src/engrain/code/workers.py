"""Extracting and linking in worker processes, so that every core is used and a crash costs a file.

These are plain subprocesses: `multiprocessing` would run the caller's main script again, or fork
a process that has threads, and would pickle.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.base.frames import read_frame, write_frame
from engrain.code.extraction import Extraction
from engrain.code.linker import Links
from engrain.code.tasks import Extract, Link, Load
from engrain.search.bags import Bags

MAX_WORKERS = 8
FILES_PER_WORKER = 20  # fewer do not repay the start of a process
SECONDS_PER_FILE = 30

# Tasks travel in batches, so that the cost of a message is spread over many small files.
_BATCH_TASKS, _BATCH_BYTES = 32, 200_000
_QUEUED_PER_WORKER = 3

Ticket = TypeVar("Ticket")
Result = TypeVar("Result")
_extractions: Decoder[list[Extraction | str]] = Decoder(list[Extraction | str])
_links: Decoder[list[Links | str]] = Decoder(list[Links | str])
_NOT_FOR_LINKING = {
    **dict.fromkeys(("names", "bodies"), Bags.of([])),
    **dict.fromkeys(
        ("last_keys", "last_names", "measures", "packed_symbols", "packed_source"), b""
    ),
}


class Workers:
    """Each result is the one asked for or the reason for none, in the order that they finish."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._all = [Worker() for _ in range(min(cores or 1, MAX_WORKERS))]
        self._interrupted = False

    def __len__(self) -> int:
        return len(self._all)

    @property
    def are_running(self) -> bool:
        return any(worker.is_running for worker in self._all)

    def extract(
        self, tasks: Iterable[tuple[Ticket, Extract]], at_most: int
    ) -> Iterator[tuple[Ticket, Extraction | str]]:
        return self._run(tasks, at_most, _extractions, b"")

    def link(
        self, paths: Sequence[str], files: Mapping[str, Extraction], manifests: dict[str, str]
    ) -> Iterator[tuple[str, Links | str]]:
        lean = {path: replace(own, **_NOT_FOR_LINKING) for path, own in files.items()}
        tasks = ((path, Link(path)) for path in paths)
        return self._run(tasks, len(paths), _links, encode(Load(lean, manifests)))

    def interrupt(self) -> None:
        """From any thread: the work under way raises, and no more is taken."""
        self._interrupted = True
        for worker in self._all:
            worker.interrupt()

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    def _run(
        self,
        tasks: Iterable[tuple[Ticket, Extract | Link]],
        at_most: int,
        decoder: Decoder[list[Result | str]],
        opening: bytes,
    ) -> Iterator[tuple[Ticket, Result | str]]:
        workers = self._all[: 1 + at_most // FILES_PER_WORKER]
        idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in workers:
            idle.put(worker)
        stopping = threading.Event()

        def ask(worker: Worker, batch: list[Extract | Link]) -> list[Result | str]:
            is_wanted = not (stopping.is_set() or self._interrupted)
            reply = worker.ask(encode(batch), opening) if is_wanted else ""
            if stopping.is_set() or self._interrupted:  # the file is not to blame
                raise EngrainError("Indexing was interrupted. Try again.")
            if isinstance(reply, bytes):
                return decoder.decode(reply)
            if len(batch) == 1:
                return [reply]
            return [ask(worker, [task])[0] for task in batch]  # to find the one at fault

        def run(batch: list[tuple[Ticket, Extract | Link]]) -> list[tuple[Ticket, Result | str]]:
            worker = idle.get()
            try:
                results = ask(worker, [task for _, task in batch])
                return [(own[0], result) for own, result in zip(batch, results, strict=True)]
            finally:
                idle.put(worker)

        threads = ThreadPoolExecutor(len(workers))
        try:
            running: set[Future[list[tuple[Ticket, Result | str]]]] = set()
            for batch in _batches(tasks, min(_BATCH_TASKS, 1 + at_most // len(workers) // 4)):
                running.add(threads.submit(run, batch))
                if len(running) >= len(workers) * _QUEUED_PER_WORKER:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from chain.from_iterable(future.result() for future in done)
            yield from chain.from_iterable(future.result() for future in as_completed(running))
        except BaseException:
            stopping.set()
            for worker in workers:
                worker.interrupt()
            raise
        finally:
            threads.shutdown(cancel_futures=True)


def _batches(
    tasks: Iterable[tuple[Ticket, Extract | Link]], most: int
) -> Iterator[list[tuple[Ticket, Extract | Link]]]:
    batch, size = [], 0
    for ticket, task in tasks:
        batch.append((ticket, task))
        size += len(task.source) if isinstance(task, Extract) else 0
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Worker:
    """One process, started on first need and again after it dies."""

    def __init__(self, program: str = "engrain.code.worker", seconds: float | None = None) -> None:
        self._program, self._seconds = program, seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._opening = b""

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def ask(self, request: bytes, opening: bytes) -> bytes | str:
        """The reply, or why there is none. The opening is sent to each process once."""
        if not self.is_running:  # it may have been killed while it was idle
            self.stop()
        is_opened = self._process is not None and self._opening is opening
        process, self._opening = self._process or self._start(), opening
        assert process.stdin and process.stdout
        seconds = self._seconds or SECONDS_PER_FILE
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            if opening and not is_opened:
                write_frame(process.stdin, opening)
            write_frame(process.stdin, request)
            reply = read_frame(process.stdout)
        except OSError:
            reply = None
        if reply is None:
            overdue = timer.finished.wait(0.1)
            timer.cancel()
            self.stop()
            return f"parsing took over {seconds} s" if overdue else "it crashed the parser"
        timer.cancel()
        return reply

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
        command = [sys.executable, "-P", "-m", self._program]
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
