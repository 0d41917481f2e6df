"""The viewer's two routes: the page's files, and one operation a request."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from engrain.base.errors import EngrainError, logger
from engrain.code.results import BuildingError
from engrain.export import page
from engrain.service.operation import Workplace
from engrain.service.viewer_operations import operation_for_viewer

MAX_REQUEST_BYTES = 1_000_000

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def application(new_place: Callable[[], Workplace]) -> Starlette:
    files = page.served_files()

    async def file(request: Request) -> Response:
        if (name := request.path_params["name"] or page.INDEX) not in files:
            return PlainTextResponse("The viewer has no such file.\n", 404)
        return Response(files[name], media_type=_TYPES[name.rpartition(".")[2]])

    async def operation(request: Request) -> Response:
        body = b""
        try:
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_REQUEST_BYTES:
                    return _json({"error": "The request is over 1 MB. Send less text."}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(_answer, request.path_params["name"], body, new_place())

    routes = [Route("/api/{name}", operation, methods=["POST"]), Route("/{name:path}", file)]
    return Starlette(routes=routes)


def _answer(name: str, body: bytes, place: Workplace) -> Response:
    try:
        values = msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return _json({"error": "The request is not a JSON object. Send its arguments as one."}, 400)
    try:
        return _json(operation_for_viewer(name, values).run(place), 200)
    except BuildingError as error:
        return _json({"error": str(error), "progress": error.progress}, 503)
    except (EngrainError, OSError) as error:
        return _json({"error": str(error)}, 400)
    except Exception as error:  # its message might quote a memory
        logger.warning("The viewer's %s failed with %s.", name, type(error).__name__)
        return _json({"error": f"An internal error ({type(error).__name__})."}, 500)


def _json(value: object, status: int) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
