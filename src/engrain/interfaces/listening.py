"""Running a web application on a socket until the process is told to stop."""

from __future__ import annotations

import os
import signal
import socket

import uvicorn
from starlette.types import ASGIApp

from engrain.base import checks
from engrain.base.errors import EngrainError

MAX_PORT = 65_535
DRAIN_SECONDS = 30  # for the requests that are under way


def listening(host: str, port: int) -> socket.socket:
    """Port 0 is any that is free."""
    port = checks.number("port", port, 0, MAX_PORT)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        why = os.strerror(code) if code > 0 else "there is no such address"
        raise EngrainError(
            f"Port {port} cannot be used on {host}: {why}. Name another with --port; 0 is any."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms
    return listener


def server_for(app: ASGIApp, *, has_lifespan: bool) -> uvicorn.Server:
    settings = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        lifespan="on" if has_lifespan else "off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(settings)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises them again once it is done
        signal.signal(number, server.handle_exit)
    return server
