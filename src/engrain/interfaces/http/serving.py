"""Running a server until it is told to stop."""

from __future__ import annotations

import logging
import sys
from collections.abc import Collection
from contextlib import closing
from datetime import UTC, datetime

from starlette.routing import Route

from engrain.base.errors import EngrainError, logger
from engrain.config import Config
from engrain.interfaces.http.guard import LOOPBACK, Guard
from engrain.interfaces.http.metrics import Metrics
from engrain.interfaces.http.replies import log
from engrain.interfaces.http.routes import application
from engrain.interfaces.listening import listening, server_for
from engrain.service import notes, tokens
from engrain.service.operation import Workplace
from engrain.service.tenants import Tenants


class _WithoutValues(logging.Formatter):
    """Only the server's own lines are known to hold no memory. Others lose their arguments."""

    def format(self, record: logging.LogRecord) -> str:
        said = record.getMessage()
        if record.name != log.name:
            what = record.msg if record.name == logger.name else f"in {record.funcName}"
            said = f"{record.name}: {what}"
        time = datetime.fromtimestamp(record.created, UTC)
        return f"{time:%Y-%m-%dT%H:%M:%SZ} {record.levelname} {said}"


def serve(
    place: Workplace, host: str, port: int, hosts: Collection[str], cache_bytes: int, rate: int
) -> None:
    if place.store == ":memory:":
        raise EngrainError("A server needs a store that can hold its tokens. Name a file or a URL.")
    config = Config(redact=not place.no_redact, layer_cache=False)
    with closing(Tenants(place, config, cache_bytes)) as tenants, listening(host, port) as listener:
        _log_to_stderr()
        app = application(tenants, metrics := Metrics(tenants))
        routes = {route.path for route in app.routes if isinstance(route, Route)}
        guarded = metrics.around(Guard(app, tenants, [host, *hosts], rate), routes)
        server = server_for(guarded, has_lifespan=True)
        with tenants.log() as store:
            if all(grant.revoked for grant in tokens.grants(store)):
                log.warning("No token exists, so all is refused. Run `engrain tokens create`.")
        if host not in LOOPBACK:
            log.warning("Requests are not encrypted. Put a proxy with TLS in front.")
        name = f"[{host}]" if ":" in host else host
        print(f"http://{name}:{listener.getsockname()[1]}", flush=True)
        log.info("Serving %s.", tenants.location)
        server.run([listener])
        log.info("Stopped.")


def _log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithoutValues())
    handler.addFilter(lambda record: record.name != logger.name or not notes.listener.get())
    logging.getLogger().handlers = [handler]
    logger.handlers, logger.propagate = [notes.ToListener()], True
    log.setLevel(logging.INFO)
