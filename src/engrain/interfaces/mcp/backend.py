"""Where the MCP server sends its calls: the checkout's daemon, or failing that this process."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from engrain.base import checks
from engrain.base.errors import EngrainError, logger
from engrain.base.files import path_of
from engrain.code.checkout import default_root
from engrain.config import Config
from engrain.interfaces.daemon import control
from engrain.interfaces.daemon.address import has_sockets
from engrain.interfaces.daemon.client import BEGIN_SECONDS, Line, Message, NoAnswerError, request
from engrain.memory.access import Access
from engrain.service.operation import Workplace

if TYPE_CHECKING:
    from engrain.interfaces.daemon.desk import Desk

ANSWER_SECONDS = 120
_ATTEMPTS = 4
_KEPT = "kept"


class Backend:
    def __init__(self, place: Workplace, *, watch: bool) -> None:
        """A bad setting is refused now, where the user looks, rather than at each call."""
        assert place.acting
        Access().narrowed(*place.acting)
        checks.name("namespace", place.namespace)
        Config()
        if place.store and place.store != ":memory:" and "://" not in place.store:
            place.store = str(path_of("store", place.store))
        self.watch, self._place, self._root = watch, place, _root_of(place)
        self._connecting = threading.Lock()
        self._desk: Desk | None = None
        self._lines: dict[str, Line] = {}  # one, which threads can take and put back atomically

    def __enter__(self) -> Self:
        threading.Thread(target=self._connect, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._desk:
            self._desk.resident.close()

    def call(self, tool: str, values: dict[str, Any]) -> Message:
        """Every tool can safely be repeated, so a call that the daemon dies under is sent again."""
        place, root = self._place, self._root
        assert place.acting
        message = request(
            "tool",
            root or str(Path.cwd()),
            root=root,
            store=place.store,
            namespace=place.namespace,
            authority=place.acting[0],
            roles=place.acting[1],
            replace=True,
            watch=self.watch,
            tool=tool,
            values=values,
        )
        for _ in range(_ATTEMPTS):
            if self._desk:
                from engrain.interfaces.daemon.desk import Request

                return self._desk.answer(msgspec.convert(message, Request), lambda event: None)
            try:
                line = self._lines.pop(_KEPT, None) or Line([root] if root else [])
                reply = line.ask(message, seconds=ANSWER_SECONDS)
                if self._lines.setdefault(_KEPT, line) is not line:  # another call kept its own
                    line.close()
                return reply
            except NoAnswerError as error:
                self._connect(BEGIN_SECONDS if error.why == "hung" else control.HUNG_SECONDS)
        said = (
            "Engrain's daemon keeps failing. Go on without it; the user can run `engrain doctor`."
        )
        return {"status": 2, "error": said}

    def _connect(self, patience: float = control.HUNG_SECONDS) -> None:
        with self._connecting:
            if self._desk:
                return
            if self._root and has_sockets():
                try:
                    control.ensure(self._root, self._place, watch=self.watch, patience=patience)
                    return
                except (EngrainError, OSError) as error:
                    logger.warning("%s. Serving from this process.", str(error).rstrip("."))
            from engrain.interfaces.daemon.desk import Desk

            desk = Desk(self._root)
            desk.start(watch=self.watch)
            self._desk = desk


def _root_of(place: Workplace) -> str | None:
    """None where a store is named and no folder can be the project."""
    if place.root is not None:
        return str(place.checkout().root)
    try:
        return str(default_root(Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd()).resolve()))
    except EngrainError:
        if place.store is None:
            raise
        return None
