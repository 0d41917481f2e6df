"""Running the viewer until it is interrupted."""

from __future__ import annotations

import logging
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from engrain.base.errors import EngrainError, logger
from engrain.base.progress import unreported
from engrain.config import Config
from engrain.engine import Engine
from engrain.export.atlas.survey import atlas_of
from engrain.interfaces.listening import listening, server_for
from engrain.interfaces.viewer.guard import HOST, Guard
from engrain.interfaces.viewer.routes import application
from engrain.project import SERVED, scheme_of
from engrain.service.operation import Workplace
from engrain.service.resident import Resident

PATIENCE_SECONDS = 5
"""How long a search waits for the model before it goes by words alone."""


def serve(place: Workplace, port: int | None, *, opens: bool) -> None:
    if scheme_of(place.store) in SERVED:
        raise EngrainError("The viewer needs the store itself. Name its file or its database.")
    root, config = str(place.checkout().root), Config()
    with (
        listening(HOST, port or 0) as listener,
        _warning_once(),
        closing(Resident(root, unreported, first=atlas_of)) as resident,
    ):

        def host() -> Engine:
            engine = resident.engine(place.store, config)
            return engine.for_caller(redact=True, patience=PATIENCE_SECONDS)

        host().namespace(place.namespace)  # a bad store or name is refused where the user looks
        assert resident.code
        guard = Guard(application(lambda: replace(place, host=host)), listener.getsockname()[1])
        server = server_for(guard, has_lifespan=False)
        resident.code.start()
        resident.code.watch()
        print(guard.address, flush=True)
        print("The viewer is at that address. Ctrl-C ends it.", file=sys.stderr, flush=True)
        if opens and _has_screen():
            threading.Thread(target=_open, args=[guard.invitation], daemon=True).start()
        server.run([listener])


@contextmanager
def _warning_once() -> Iterator[None]:
    """The page asks the same things again and again, and the terminal need not repeat itself."""
    said: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in said
        said.add(record.getMessage())
        return is_new

    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    names = "BROWSER", "DISPLAY", "WAYLAND_DISPLAY"
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, names))


def _open(address: str) -> None:
    with suppress(webbrowser.Error):
        webbrowser.open(address)
