"""A server on loopback that stands in for a model's endpoint, or for the hub."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Asked(NamedTuple):
    path: str
    headers: dict[str, str]
    body: Any


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.asked.append(asked := Asked(self.path, headers, json.loads(sent or "null")))
        status, body, *more = self.server.answer(asked)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"content-type": "application/json", "content-length": len(data)}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**usual, "retry-after-ms": 1, **dict(*more)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_POST

    def log_message(self, *arguments):
        """The tests read `asked` instead."""


@contextmanager
def serving(answer):
    """`answer` takes an `Asked`, and gives a status, a body and maybe headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.asked = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def said(asked, text, *, is_cut=False):
    """A chat reply in the form of whichever vendor was asked."""
    if asked.path.endswith("/messages"):
        ending = "max_tokens" if is_cut else "end_turn"
        return 200, {"content": [{"type": "text", "text": text}], "stop_reason": ending}
    ending = "length" if is_cut else "stop"
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": ending}]}
