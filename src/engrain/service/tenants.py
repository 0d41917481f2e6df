"""The namespaces that a server holds: loaded on demand, and dropped to keep within a size."""

from __future__ import annotations

import math
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Self

from msgspec.structs import replace as changed

from engrain.config import Config
from engrain.engine import Engine
from engrain.memory.access import Access
from engrain.memory.journal import SharedLog
from engrain.memory.space import Spaces
from engrain.project import POSTGRESQL, open_pool, scheme_of
from engrain.service.operation import Workplace
from engrain.status import Status
from engrain.store.log import Log
from engrain.ties.relaying import Decision, Relayed

LANES = 16
"""An engine has one lock. So that requests can wait for PostgreSQL side by side, a server has
this many engines, and each namespace belongs to one. SQLite has one writer, and so one lane."""

LOCK_SECONDS = 2  # for another writer of the namespace, while the rest of the lane waits
PATIENCE_SECONDS = 20  # for the model, before a search goes by words alone


class ServedEngine(Engine):
    def __init__(self, log: Log, config: Config) -> None:
        self.spaces = Spaces(SharedLog(log), config.embedder, config.progress, math.inf)
        self._begin(self.spaces, "default", None, config)

    def for_caller(self, access: Access, ties: Sequence[Decision] | None) -> Self:
        vantage = replace(self._vantage, access=access, patience=PATIENCE_SECONDS, is_hosted=True)
        view = self._view(vantage)
        view._relayed = None if ties is None else Relayed(ties)
        return view

    def status(self) -> Status:
        status = super().status()
        return changed(status, memory=changed(status.memory, store="this server"))


class Tenants:
    def __init__(self, place: Workplace, config: Config, most_bytes: int) -> None:
        self._closing, self._open = ExitStack(), place.log
        if is_shared := scheme_of(place.store) in POSTGRESQL:
            self._open = self._on_one_pool(str(place.store))
        self.lanes = LANES if is_shared else 1
        self._lanes = [
            self._closing.enter_context(ServedEngine(self._open(), config))
            for _ in range(self.lanes)
        ]
        self.location = self._lanes[0].spaces.shared.location
        self._idle: SimpleQueue[Log] = SimpleQueue()
        self._weights: OrderedDict[tuple[Spaces, str], int] = OrderedDict()
        self._weighing = threading.Lock()
        self.most_bytes, self.bytes, self.evictions = most_bytes, 0, 0

    def __len__(self) -> int:
        return len(self._weights)

    def lane_of(self, namespace: str) -> int:
        return zlib.crc32(namespace.encode()) % self.lanes

    @contextmanager
    def engine(self, namespace: str, include: Iterable[str]) -> Iterator[ServedEngine]:
        """An included namespace is loaded once for each lane that reads it."""
        lane = self._lanes[self.lane_of(namespace)]
        try:
            yield lane
        finally:
            self._weigh(lane.spaces, (*include, namespace))

    @contextmanager
    def log(self) -> Iterator[Log]:
        """For a look at the store that waits for no engine."""
        try:
            log = self._idle.get_nowait()
        except Empty:
            log = self._closing.enter_context(closing(self._open()))
        try:
            yield log
        finally:
            self._idle.put(log)

    def close(self) -> None:
        self._closing.close()

    def _on_one_pool(self, url: str) -> Callable[[], Log]:
        pool = self._closing.enter_context(closing(open_pool(url)))
        from engrain.store.postgres import PostgresLog

        return lambda: PostgresLog(pool, owns_pool=False, patience=LOCK_SECONDS)

    def _weigh(self, spaces: Spaces, names: Sequence[str]) -> None:
        """Those of the latest request stay, even if they are too large by themselves."""
        with self._weighing:
            for name in names:
                self.bytes -= self._weights.pop((spaces, name), 0)
                self._weights[spaces, name] = spaces.weight(name)
                self.bytes += self._weights[spaces, name]
            while self.bytes > self.most_bytes and len(self._weights) > len(names):
                (lane, name), weight = self._weights.popitem(last=False)
                lane.drop(name)
                self.bytes, self.evictions = self.bytes - weight, self.evictions + 1
