"""The engine for asyncio: the same methods, each run on a thread."""

from __future__ import annotations

import asyncio
import copy
import functools
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.config import Config
from engrain.engine import Engine
from engrain.project import Store

P = ParamSpec("P")
R = TypeVar("R")

# A transaction belongs to one thread, so the calls made inside a batch all go to that thread.
_batch_threads: ContextVar[tuple[ThreadPoolExecutor, ...]] = ContextVar("batches", default=())


def _awaitable(
    method: Callable[Concatenate[Engine, P], R],
) -> Callable[Concatenate[AsyncEngine, P], Coroutine[Any, Any, R]]:
    async def call(self: AsyncEngine, /, *args: P.args, **kwargs: P.kwargs) -> R:
        own: Callable[P, R] = getattr(self._engine, method.__name__)  # a subclass may have its own
        work = functools.partial(own, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._own_batch(), work)

    functools.update_wrapper(call, method)
    return call


class AsyncEngine:
    """An `Engine` whose methods are awaited. Cancelling a write does not undo it."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        namespace: str = "default",
        config: Config | None = None,
        token: str | None = None,
    ) -> None:
        self._wrap(Engine(store, namespace=namespace, config=config, token=token))

    @classmethod
    def for_project(
        cls,
        root: str | os.PathLike[str],
        *,
        store: Store | None = None,
        namespace: str = "default",
        config: Config | None = None,
        token: str | None = None,
    ) -> Self:
        engine = cls.__new__(cls)
        engine._wrap(
            Engine.for_project(root, store=store, namespace=namespace, config=config, token=token)
        )
        return engine

    def _wrap(self, engine: Engine) -> None:
        self._engine = engine
        self._batches: set[ThreadPoolExecutor] = set()

    def namespace(self, name: str, include: Iterable[str] = ()) -> Self:
        """A view of another namespace, which also reads those in `include`."""
        return self._view(self._engine.namespace(name, include))

    def acting_as(self, authority: int | str = "agent", roles: Iterable[str] = ()) -> Self:
        """A view that sees only what these roles may, and changes nothing above this authority."""
        return self._view(self._engine.acting_as(authority, roles))

    async def fold_at(self, point: int | When, *, config: Config | None = None) -> Self:
        """A read-only view of memory as it was at a frontier or a time, maybe configured anew."""
        return self._view(await _awaitable(Engine.fold_at)(self, point, config=config))

    def _view(self, engine: Engine) -> Self:
        view = copy.copy(self)
        view._engine = engine
        return view

    ingest_fact = _awaitable(Engine.ingest_fact)
    ingest_turn = _awaitable(Engine.ingest_turn)
    ingest_skill = _awaitable(Engine.ingest_skill)
    report_outcome = _awaitable(Engine.report_outcome)
    distill = _awaitable(Engine.distill)
    flush = _awaitable(Engine.flush)
    retract = _awaitable(Engine.retract)
    confirm = _awaitable(Engine.confirm)
    forget = _awaitable(Engine.forget)
    compact = _awaitable(Engine.compact)
    import_file = _awaitable(Engine.import_file)
    get = _awaitable(Engine.get)
    history = _awaitable(Engine.history)
    memories = _awaitable(Engine.memories)
    retrieve = _awaitable(Engine.retrieve)
    find_skills = _awaitable(Engine.find_skills)
    build_context = _awaitable(Engine.build_context)
    update = _awaitable(Engine.update)
    query = _awaitable(Engine.query)
    explain = _awaitable(Engine.explain)
    impact = _awaitable(Engine.impact)
    path = _awaitable(Engine.path)
    plan_enrichment = _awaitable(Engine.plan_enrichment)
    ingest_enrichment = _awaitable(Engine.ingest_enrichment)
    run_enrichment = _awaitable(Engine.run_enrichment)
    export = _awaitable(Engine.export)
    status = _awaitable(Engine.status)
    close = _awaitable(Engine.close)

    @property
    def frontier(self) -> int:
        """The number of events in this namespace's log."""
        return self._engine._frontier_without_waiting()

    @asynccontextmanager
    async def batch(self) -> AsyncIterator[Self]:
        """One transaction for the writes of this task, and of the tasks that it starts."""
        if self._own_batch():  # undoing it would take with it the writes of other tasks
            raise EngrainError("A batch is already open here, and async batches do not nest.")
        thread = ThreadPoolExecutor(1)
        self._batches.add(thread)
        token, transaction = _batch_threads.set((*_batch_threads.get(), thread)), ExitStack()
        error: BaseException | None = None
        try:
            await asyncio.wrap_future(
                thread.submit(transaction.enter_context, self._engine.batch())
            )
            yield self
        except BaseException as raised:
            error = raised
            raise
        finally:
            ending = thread.submit(
                transaction.__exit__, type(error) if error else None, error, None
            )
            self._batches.remove(thread)
            thread.shutdown(wait=False)
            _batch_threads.reset(token)
            await asyncio.shield(asyncio.wrap_future(ending))  # it must end, even if cancelled

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def _own_batch(self) -> ThreadPoolExecutor | None:
        return next((thread for thread in _batch_threads.get() if thread in self._batches), None)
