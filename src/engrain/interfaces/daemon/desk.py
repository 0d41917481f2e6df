"""Answering one request from what is resident: in the daemon, or where there can be none."""

from __future__ import annotations

import logging
import os
import threading
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from engrain.base.errors import EngrainError, logger
from engrain.base.files import CALLERS_FOLDER, path_of
from engrain.base.text import escaped
from engrain.base.version import VERSION
from engrain.code.checkout import default_root
from engrain.config import configured
from engrain.interfaces.cli.arguments import Command, parse
from engrain.interfaces.cli.forwarding import FAILED
from engrain.interfaces.cli.running import Outcome, outcome_of
from engrain.interfaces.daemon.client import Hear, Message
from engrain.interfaces.mcp.tools import call, footer
from engrain.service import notes
from engrain.service.briefings import Moment, brief
from engrain.service.operation import Workplace
from engrain.service.resident import Resident

PROGRESS_SECONDS = 0.1
WARM_AFTER_SECONDS = 0.3  # so as not to slow the hook that started the daemon

PATIENCE_SECONDS = {"tool": 5, "hook": 0.1}
"""How long each kind of caller waits for the model. A command waits for as long as it takes."""

_log = logging.getLogger("engrain.daemon")


class Request(Struct, frozen=True, kw_only=True):
    kind: Literal["hello", "command", "tool", "hook"]
    build: list[int]
    folder: str
    environment: dict[str, str]
    """It may hold keys, so no request is ever logged."""
    root: str | None = None
    replace: bool = False
    """Whether an older daemon should make way."""
    watch: bool = False
    idle: Annotated[int, Meta(ge=1)] | None = None
    arguments: list[str] = []  # of a command
    # The rest is for tools and hooks, which never act as the store's owner.
    store: str | None = None
    namespace: str = "default"
    authority: str = "agent"
    roles: tuple[str, ...] = ()
    tool: str = ""
    values: dict[str, Any] = {}


class _Caller:
    """Passes warnings and progress on, and carries on if no one is listening any more."""

    def __init__(self, send: Hear, *, keeps_notes: bool) -> None:
        self._send, self._keeps_notes = send, keeps_notes
        self._due = time.monotonic() + PROGRESS_SECONDS
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            if not self._keeps_notes:
                self._tell({"note": text})

    def progress(self, stage: str, done: int, total: int) -> None:
        if not self._keeps_notes and (now := time.monotonic()) >= self._due:
            self._due = now + PROGRESS_SECONDS
            self._tell({"progress": [stage, done, total]})

    def _tell(self, event: Message) -> None:
        try:
            self._send(event)
        except OSError:
            self._keeps_notes = True


_caller: ContextVar[_Caller | None] = ContextVar("caller", default=None)


def _progress(stage: str, done: int, total: int) -> None:
    if caller := _caller.get():
        caller.progress(stage, done, total)


class Desk:
    def __init__(self, root: str | None, socket: str | None = None) -> None:
        self.resident = Resident(root, _progress, socket)
        self._default_root = lru_cache(256)(lambda folder: str(default_root(Path(folder))))
        self._warmed: set[tuple[str | None, str, str | None]] = set()
        logger.addHandler(notes.ToListener())

    @staticmethod
    def has_caller() -> bool:
        return _caller.get() is not None

    def start(self, *, watch: bool) -> None:
        if code := self.resident.code:
            code.start()
            if watch:
                code.watch()

    def answer(self, request: Request, send: Hear) -> Message:
        """The last frame of the reply. The others go to `send`."""
        return copy_context().run(self._answer, request, send)

    def _answer(self, request: Request, send: Hear) -> Message:
        caller = _Caller(send, keeps_notes=request.kind != "command")
        _caller.set(caller)
        notes.listener.set(caller.note)
        CALLERS_FOLDER.set(request.folder)
        try:
            command = parse(request.arguments, request.environment) if request.arguments else None
            if not self._is_ours(command.place.root if command else request.root, request.folder):
                return {"declined": "elsewhere"}
            if command and (command.operation.is_local or command.place.store == ":memory:"):
                return {"declined": "local"}
        except (EngrainError, SystemExit):  # the caller will meet the same, and say so
            return {"declined": "local"}
        if command and command.operation.writes:
            send({"began": "writing"})  # if this fails, the caller has given up and does it itself
        else:
            with suppress(OSError):
                send({"began": "reading"})
        try:
            fields = self._fields(request, command, caller)
        except (EngrainError, OSError) as error:
            said = escaped(str(error))
            said += f"\n{footer(self._state(), caller.notes)}" * (request.kind == "tool")
            fields = Outcome(FAILED, error=said)._asdict()
        except Exception as error:  # its message might quote a memory, which the log must not
            trace = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A request failed with %s:\n%s", type(error).__name__, trace)
            said = f"An internal error ({type(error).__name__}). See .engrain/daemon.log."
            fields = Outcome(FAILED, error=said)._asdict()
        return self._state() | fields

    def _fields(self, request: Request, command: Command | None, caller: _Caller) -> Message:
        if request.watch and self.resident.code:
            self.resident.code.watch()
        if command:
            outcome = outcome_of(command._replace(place=self._hosted(command.place, request)))
            if command.operation.indexes:
                self.resident.save()
            return outcome._asdict()
        acting = request.authority, request.roles
        place = Workplace(store=request.store, namespace=request.namespace, acting=acting)
        place = self._hosted(place, request)
        if request.kind == "tool":
            return {
                "status": 0,
                **call(request.tool, request.values, place, caller.notes, self._state),
            }
        self._warm(place, request.environment.get("ENGRAIN_EMBEDDER"))
        if request.kind == "hook":
            briefing = brief(place, _moment(request.values), caller.notes)
            return {"status": 0, "output": briefing.text, "ids": briefing.ids}
        daemon = msgspec.to_builtins(self.resident.status())
        return {"status": 0, "pid": os.getpid(), "version": VERSION, "daemon": daemon}

    def _hosted(self, place: Workplace, request: Request) -> Workplace:
        config = configured(request.environment, _progress)
        patience = PATIENCE_SECONDS.get(request.kind)

        def host() -> Any:
            engine = self.resident.engine(
                place.store, config, request.environment.get("ENGRAIN_TOKEN", "")
            )
            return engine.for_caller(redact=not place.no_redact, patience=patience)

        place.host, place.progress = host, _progress
        return place

    def _warm(self, place: Workplace, embedder: str | None) -> None:
        """Fold the log and load the model before the first question needs them."""
        if (place.store, place.namespace, embedder) not in self._warmed:
            self._warmed.add((place.store, place.namespace, embedder))
            context = copy_context()
            context.run(_caller.set, _Caller(lambda event: None, keeps_notes=True))
            context.run(notes.listener.set, None)
            work = partial(context.run, _rehearse, place)
            timer = threading.Timer(WARM_AFTER_SECONDS, work)
            timer.daemon = True
            timer.start()

    def _is_ours(self, root: str | None, folder: str) -> bool:
        if self.resident.root in (None, root):
            return True
        found = self._default_root(folder) if root is None else str(path_of("root", root))
        return found == self.resident.root

    def _state(self) -> Message:
        code = self.resident.code
        building, snapshot = (code.building, code.current()) if code else (None, None)
        return {
            "graph_state": "ready" if snapshot else "building" if building else "unindexed",
            "progress": None if snapshot else msgspec.to_builtins(building),
            "content_root": snapshot.graph.content_root if snapshot else None,
        }


def _moment(values: dict[str, Any]) -> Moment:
    try:
        return msgspec.convert(values, Moment)
    except ValueError as error:
        raise EngrainError(f"The hook's request is malformed: {error}. Install it again.") from None


def _rehearse(place: Workplace) -> None:
    with suppress(EngrainError):
        place.memory().retrieve("memory", 1)
