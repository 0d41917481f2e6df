"""Running each request on a thread, so that one slow lane cannot take them all."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import anyio

from engrain.base.errors import UnavailableError
from engrain.service.tenants import Tenants

THREADS, MOST_WAITING = 48, 200  # the first in all, and the second for each lane

Result = TypeVar("Result")


class Queues:
    """Token checks and health routes use other threads."""

    def __init__(self, tenants: Tenants) -> None:
        self._tenants = tenants
        self._limiters = [
            anyio.CapacityLimiter(THREADS // tenants.lanes) for _ in range(tenants.lanes)
        ]

    async def run(self, namespace: str, work: Callable[[], Result]) -> Result:
        limiter = self._limiters[self._tenants.lane_of(namespace)]
        if limiter.statistics().tasks_waiting >= MOST_WAITING:
            raise UnavailableError("Too many requests are waiting for one lane.")
        return await anyio.to_thread.run_sync(work, limiter=limiter)
