"""Opening an engine, making views of it, and closing it."""

from __future__ import annotations

import copy
import os
import pkgutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Self

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.code.checkout import Checkout
from engrain.code.codebase import Codebase
from engrain.config import Config
from engrain.context.cache import LayerCache
from engrain.export.files import refresh_exports
from engrain.memory.journal import SharedLog
from engrain.memory.space import Spaces
from engrain.memory.vantage import Vantage
from engrain.memory.writer import Writer, writing
from engrain.project import SERVED, Store, open_project_store, open_store, scheme_of
from engrain.refining.refiner import Refiner
from engrain.ties.tying import Tying


class Core:
    def __init__(
        self,
        store: Store | None = None,
        *,
        namespace: str = "default",
        config: Config | None = None,
        token: str | None = None,
    ) -> None:
        """Memory alone: in a SQLite file, a PostgreSQL database, a server, or just this process.

        A server needs a `token`, which is ENGRAIN_TOKEN by default.
        """
        self._fit(store)._open(None, store, namespace, config, token)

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
        """Memory and the code under `root`. With no `store`, the project's own is used."""
        engine = cls.__new__(cls)
        checkout, config = Checkout(root), _checked(config) or Config()
        code = Codebase(checkout, config.progress, config.auto_update)
        engine._fit(store)._open(code, store, namespace, config, token)
        return engine

    def _fit(self, store: Store | None) -> Self:
        if scheme_of(store) in SERVED:
            self.__class__ = _for_a_server(type(self))
        return self

    def _open(
        self,
        code: Codebase | None,
        store: Store | None,
        namespace: str,
        config: Config | None,
        token: str | None = None,
    ) -> None:
        namespace, config = checks.name("namespace", namespace), _checked(config) or Config()
        log = open_project_store(code.checkout) if code and store is None else open_store(store)
        self._begin(
            Spaces(SharedLog(log), config.embedder, config.progress), namespace, code, config
        )

    def _begin(self, spaces: Spaces, namespace: str, code: Codebase | None, config: Config) -> None:
        self._config, self._vantage = config, Vantage(spaces, spaces.get(namespace))
        self._codebase, self._is_view = code, False
        self._layers = LayerCache(code.checkout if code else None)
        self._refiner = Refiner(config.llm, redacts=config.redact) if config.llm else None
        self._relayed: Tying | None = None  # on a server, from a caller who has the code

    # Each view shares this engine's connection, models and code, and ends when it is closed.

    def namespace(self, name: str, include: Iterable[str] = ()) -> Self:
        """A view of another namespace, which also reads those in `include`."""
        return self._view(self._vantage.in_namespace(name, include))

    def acting_as(self, authority: int | str = "agent", roles: Iterable[str] = ()) -> Self:
        """A view that sees only what these roles may, and changes nothing above this authority."""
        access = self._vantage.access.narrowed(authority, roles)
        return self._view(replace(self._vantage, access=access))

    def fold_at(self, point: int | When, *, config: Config | None = None) -> Self:
        """A read-only view of memory as it was at a frontier or a time, maybe configured anew."""
        spaces = self._vantage.spaces
        if config := _checked(config):
            spaces = Spaces(spaces.shared, config.embedder, config.progress)
        return self._view(self._vantage.folded_at(point, spaces), config)

    def _view(self, vantage: Vantage, config: Config | None = None) -> Self:
        view = copy.copy(self)
        view._vantage, view._config, view._is_view = vantage, config or self._config, True
        return view

    def _writing(self) -> AbstractContextManager[Writer]:
        vantage, refer = self._vantage, self._refiner.notice if self._refiner else None
        return writing(vantage.own, vantage.access, redacts=self._config.redact, refer=refer)

    def _project(self, need: str) -> Codebase:
        if self._codebase is None:
            raise EngrainError(f"{need} needs code. Open the engine with Engine.for_project(root).")
        return self._codebase

    def close(self) -> None:
        """Write the exports if the code has changed, and let go. A view has nothing to close."""
        if not self._is_view:
            self._close_memory()
            if self._codebase:
                refresh_exports(self._codebase)
                self._codebase.close()

    def _close_memory(self) -> None:
        self._vantage.spaces.close()
        self._layers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _for_a_server(cls: type[Core]) -> type[Any]:
    """The class with its memory methods replaced. Those build on this module, so come by name."""
    remote: type[Core] = pkgutil.resolve_name("engrain.remote.engine:RemoteEngine")
    return remote if issubclass(remote, cls) else type(cls.__name__, (cls, remote), {})


def _checked(config: Config | None) -> Config | None:
    if config is not None and not isinstance(config, Config):
        raise EngrainError(f"config must be an engrain.Config, not {type(config).__name__}.")
    return config
