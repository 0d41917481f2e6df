"""Who may reach the viewer: a browser on this machine, on the viewer's own page, with its token."""

from __future__ import annotations

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",  # or a forgotten memory would stay in the browser's cache
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is the first part of every path. A cookie would be sent to other ports too."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        suffix = "" if port == 80 else f":{port}"
        self._hosts = f"{HOST}{suffix}", f"localhost{suffix}"
        self._token, self._ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._is_ticket_used = False
        self.address = f"http://{self._hosts[0]}/{self._token}/"
        self.invitation = f"http://{self._hosts[0]}/{self._ticket}"
        """Leads to the address once. Other users can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._intercepted(scope) or self._app
        await app({**scope, "root_path": f"/{self._token}"}, receive, send_guarded)

    def _intercepted(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, own = headers.get("host"), f"http://{headers.get('host')}"
        if host not in self._hosts:
            return _refusal(f"The viewer answers only as {' or '.join(self._hosts)}.")
        if headers.get("origin", own) != own:
            return _refusal("The viewer answers only its own page.")
        given, slash, _ = scope["path"].removeprefix("/").partition("/")
        if _is(given, self._token):
            return None if slash else RedirectResponse(f"/{self._token}/")
        if _is(given, self._ticket) and not self._is_ticket_used:
            self._is_ticket_used = True
            return RedirectResponse(f"/{self._token}/")
        return _refusal(
            "The token is missing or old. Open the address that `engrain view` printed."
        )


def _is(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(reason: str) -> Response:
    return PlainTextResponse(f"{reason}\n", 403)
