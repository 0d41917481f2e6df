"""The shape of an operation, and the place that it runs in."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from msgspec import Meta, Struct

from engrain.base.errors import EngrainError, logger
from engrain.base.progress import Progress, unreported

if TYPE_CHECKING:
    from engrain.code.checkout import Checkout
    from engrain.engine import Engine
    from engrain.store.log import Log

Result = TypeVar("Result")


@dataclass
class Workplace:
    """Opens the engine that an operation asks for, on first need."""

    root: str | None = None
    store: str | None = None
    namespace: str = "default"
    include: tuple[str, ...] = ()
    at: str | None = None
    """A frontier or a time, to read the past."""
    no_update: bool = False
    no_redact: bool = False
    progress: Progress = unreported
    acting: tuple[str, tuple[str, ...]] | None = None
    """The authority and roles of a caller who is not the store's owner."""
    host: Callable[[], Engine] | None = None
    """Gives an engine that is already resident, so that none is opened."""
    _engine: Engine | None = field(default=None, init=False)

    def memory(self) -> Engine:
        """A named store needs no project."""
        return self._view(with_code=self.store is None)

    def memory_beside_code(self) -> Engine:
        """For memories that may be about code. A named store takes no stray folder for that."""
        if self.store is None or self.host:
            return self.memory()
        with suppress(EngrainError):
            checkout = self.checkout()
            if self.root is not None or checkout.repository or checkout.derived.is_dir():
                return self.project()
        return self.memory()

    def project(self) -> Engine:
        return self._view(with_code=True)

    def project_if_any(self) -> Engine:
        """With a named store, a folder that cannot be a project leaves memory alone."""
        try:
            if self.host is None:
                self._root()
        except EngrainError:
            return self.memory()
        return self.project()

    def checkout(self) -> Checkout:
        from engrain.code.checkout import Checkout

        return Checkout(self._root())

    def log(self) -> Log:
        """The store itself, which the caller closes."""
        from engrain.project import open_project_store, open_store

        return open_store(self.store) if self.store else open_project_store(self.checkout())

    def warn_if_empty(self) -> None:
        """A mistyped store or namespace must not pass for one in which nothing matches."""
        view = self.memory()
        for name in (self.namespace, *self.include):
            if not view.namespace(name).frontier:
                where = f"Namespace {name!r} of {view.status().memory.store}"
                if self.at is None:
                    logger.warning("%s holds nothing yet.", where)
                else:
                    logger.warning(
                        "%s had recorded nothing at %s. For what was true then, use --now.",
                        where,
                        self.at,
                    )

    def warn_of_waiting(self) -> None:
        """A command's own process ends before the model is asked."""
        has_model = self.host is None and os.environ.get("ENGRAIN_LLM")
        if has_model and (waiting := self.memory().status().memory.waiting):
            logger.warning("%d waiting for the language model: run `engrain flush`.", waiting)

    def close(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None

    def _view(self, *, with_code: bool) -> Engine:
        from engrain.config import Config
        from engrain.engine import Engine

        if self._engine is None and self.host:
            self._engine = self.host()
        elif self._engine is None:
            config = Config(
                progress=self.progress, auto_update=not self.no_update, redact=not self.no_redact
            )
            if with_code:
                self._engine = Engine.for_project(self._root(), store=self.store, config=config)
            else:
                self._engine = Engine(self.store, config=config)
        view = self._engine.namespace(self.namespace, self.include)
        view = view.acting_as(*self.acting) if self.acting else view
        if self.at is None:
            return view
        return view.fold_at(int(self.at) if self.at.isdecimal() and len(self.at) < 20 else self.at)

    def _root(self) -> str | os.PathLike[str]:
        from engrain.code.checkout import default_root

        if self.root is not None:
            return self.root
        with suppress(FileNotFoundError):
            return default_root(Path.cwd())
        raise EngrainError("The current folder no longer exists. Name the project with --root.")


class Operation(Struct, Generic[Result], frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Its fields are its arguments, and its docstring is its help."""

    name: ClassVar[str]
    positional: ClassVar[tuple[str, ...]] = ()
    """The arguments that a command line gives without their names."""
    uses: ClassVar[tuple[str, ...]] = ()
    """The optional settings of the `Workplace` that bear on it."""
    is_local: ClassVar[bool] = False
    """Whether it must run in the caller's process, as it uses its files or standard input."""
    writes: ClassVar[bool] = False
    indexes: ClassVar[bool] = False

    def run(self, place: Workplace) -> Result:
        raise NotImplementedError

    def show(self, result: Result) -> str:
        """The result as text, for a person or a model."""
        raise NotImplementedError

    def remark(self, result: Result) -> str:
        """Anything worth saying beside the result that is not part of it."""
        return ""

    def is_negative(self, result: Result) -> bool:
        """Whether the answer is one that a script would branch on, as when `diff` finds one."""
        return False


def about(description: str, placeholder: str | None = None) -> Meta:
    return Meta(description=description, extra={"placeholder": placeholder})


def as_lines(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
