"""Where a vendor's SDK is pointed, with which key, and what its failures are called."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import PureWindowsPath
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from engrain.base.errors import EngrainError
from engrain.inference.deadline import within

Result = TypeVar("Result")

VENDORS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
TIMEOUT_SECONDS, LONGEST_TIMEOUT_SECONDS = 120.0, 86_400

# The SDKs add others from this process's environment, which are meant for the vendor alone.
_SENT_HEADERS = re.compile(r"host|connection|user-agent|accept.*|content-.*|anthropic-version")


class RefusedError(EngrainError):
    """The server would not take this request, and might take another."""

    def __init__(self, message: str, *, is_too_long: bool) -> None:
        super().__init__(message)
        self.is_too_long = is_too_long


@dataclass(frozen=True)
class Endpoint:
    variable: str  # ENGRAIN_LLM or ENGRAIN_EMBEDDER, with which its other settings' names start
    vendor: str
    model: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float
    unusable: str = ""
    """Why no call may be made. It is raised by a call, so that memory works meanwhile."""

    @classmethod
    def read(cls, variable: str, vendor: str, model: str, environment: Mapping[str, str]) -> Self:
        def setting(name: str) -> str:
            return environment.get(name, "").strip()

        if not model:
            raise EngrainError(f"{vendor}: names no model. Write it as {vendor}:MODEL.")
        given, key, unusable = setting(f"{variable}_URL"), setting(f"{variable}_KEY"), ""
        url = _checked_url(f"{variable}_URL", given or VENDORS[vendor])
        if vendor == "anthropic":
            url = url.removesuffix("/v1")  # which its SDK adds
        usual_key, usual_url = f"{vendor.upper()}_API_KEY", f"{vendor.upper()}_BASE_URL"
        if url == VENDORS[vendor] and not (key := key or setting(usual_key)):
            unusable = f"has no key. Set {variable}_KEY or {usual_key}, or {variable}_URL."
        if not given and setting(usual_url).rstrip("/") not in ("", url):
            unusable = f"was not called, as {usual_url} is set and is not read. Set {variable}_URL."
        if not (key.isascii() and key.isprintable()):
            unusable = f"has a key with characters that no key has. Set {variable}_KEY again."
        timeout = _checked_timeout(f"{variable}_TIMEOUT", setting(f"{variable}_TIMEOUT"))
        return cls(variable, vendor, model, url, key, timeout, unusable)

    @property
    def name(self) -> str:
        path = PureWindowsPath(self.model)  # some servers call a model by its file
        return f"{self.vendor}:{path.name if path.root else self.model}"

    @property
    def is_the_vendors(self) -> bool:
        return self.url == VENDORS[self.vendor]

    def client(self, retries: int) -> Any:
        if self.unusable:
            raise self.failure(self.unusable)
        try:
            sdk = import_module(self.vendor)
        except ImportError:
            fix = "Install Engrain with its llm extra."
            raise self.failure(f"needs the {self.vendor} package. {fix}") from None
        make = sdk.OpenAI if self.vendor == "openai" else sdk.Anthropic
        # A redirect could take the key, and the text, to another host.
        hooks = {"request": [self._set_headers]}
        http = sdk.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks)
        return make(
            api_key="set with the headers",  # or the SDK would look for one of its own
            base_url=self.url,
            timeout=self.timeout,
            max_retries=retries,
            http_client=http,
        )

    def call(self, request: Callable[[], Result]) -> Result:
        """No failure quotes the server, as a server may quote the key or the prompt."""
        try:
            return within(self.timeout, request)
        except EngrainError:
            raise
        except Exception as error:
            failure = self._explained(error)
        raise failure  # out here, so that the SDK's error is not its context

    def failure(self, what: str) -> EngrainError:
        return EngrainError(f"{self.name} {what}")

    def _set_headers(self, request: Any) -> None:
        for name in [name for name in request.headers if not _SENT_HEADERS.fullmatch(name)]:
            del request.headers[name]
        if self.key and self.vendor == "openai":
            request.headers["authorization"] = f"Bearer {self.key}"
        elif self.key:
            request.headers["x-api-key"] = self.key

    def _explained(self, error: Exception) -> EngrainError:
        sdk, variable, host = import_module(self.vendor), self.variable, urlsplit(self.url).netloc
        if isinstance(error, TimeoutError | sdk.APITimeoutError):
            fix = f"Raise {variable}_TIMEOUT, or use a faster model."
            return self.failure(f"timed out after {self.timeout:g} seconds. {fix}")
        if isinstance(error, sdk.APIConnectionError):
            fix = f"Start the server, or correct {variable}_URL."
            return self.failure(f"got no connection to {host}. {fix}")
        if not isinstance(error, sdk.APIStatusError):
            fix = f"Check that {variable}_URL is the base of an API like {self.vendor}'s."
            return self.failure(f"got a reply from {host} that cannot be read. {fix}")
        status, said = error.status_code, error.response.text.lower()
        if status in (401, 403):
            return self.failure(f"was refused its key (HTTP {status}). Check {variable}_KEY.")
        if status == 402 or re.search(r"insufficient_quota|credit balance", said):
            return self.failure(f"has run out of credit (HTTP {status}). Add to the account.")
        if status == 429:
            return self.failure("hit a rate limit (HTTP 429). Wait, or raise the account's limit.")
        if status == 404 or re.search(r"model_not_found|(invalid|unknown) model", said):
            fix = f"Check the model's name, and the path in {variable}_URL."
            return self.failure(f"is unknown to {host} (HTTP {status}). {fix}")
        if status < 400:
            return self.failure(
                f"was redirected (HTTP {status}). Put the target in {variable}_URL."
            )
        if status == 413 or re.search(r"too (large|long)|context (length|size|window)", said):
            fix = "Give the model a larger context."
            message = f"{self.name} was sent more than it can read (HTTP {status}). {fix}"
            return RefusedError(message, is_too_long=True)
        if status in (400, 422, 501) or (status == 500 and re.search(r"schema|grammar", said)):
            fix = "Check that the model is of the right kind, and see the server's log."
            message = f"{self.name} refused the request (HTTP {status}). {fix}"
            return RefusedError(message, is_too_long=False)
        return self.failure(
            f"failed at {host} (HTTP {status}). Try later, or see the server's log."
        )


def _checked_url(variable: str, url: str) -> str:
    """It is never quoted, as it may hold a password."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable() or re.search(r"[@?# ]", url):
        raise EngrainError(
            f"{variable} must be like http://localhost:11434/v1, with no password or query. "
            f"A key goes in {variable.removesuffix('_URL')}_KEY."
        )
    return url.rstrip("/")


def _checked_timeout(variable: str, given: str) -> float:
    try:
        seconds = float(given or TIMEOUT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= LONGEST_TIMEOUT_SECONDS:
        raise EngrainError(f"{variable} is {given!r}. Set it to a number of seconds, such as 60.")
    return seconds
