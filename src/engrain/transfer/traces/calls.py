"""Putting a run together from requests, calls and results, which every format has in some form."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace

from engrain.skills.distilling.runs import Call, Run, digest_of

UNKNOWN = "unknown records"
MAX_TEXT = 20_000
"""Characters kept of a request or a result. More traces values in long outputs, and costs time."""
MAX_VALUES = 200
"""For each argument."""

_TEXT_BLOCKS = ("text", "input_text", "output_text")
_ERROR_TEXT = re.compile(
    r"\s*(?:<tool_use_error>|Traceback \(most|(?:error|exception|fatal|failed)\b(?![ \w]*=)"
    r"|an error occurred|(?-i:\w+(?:Error|Exception)\b)|exit (?:code|status):? [1-9])",
    re.IGNORECASE,
)
_ERROR_FIELD = re.compile(r'"(?:error|is_?[eE]rror|success|ok|exit_?[cC]ode|returncode|status)"')
_OUTCOMES = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


class Log(NamedTuple):
    name: str
    skipped: Counter[str]

    def place(self, line: int) -> str:
        return f"{self.name}:{line}"

    def outcome(self, value: object) -> bool | None:
        outcome = _OUTCOMES.get(value.strip().lower() if isinstance(value, str) else _text(value))
        if outcome is None and value not in (None, ""):
            self.skipped["outcomes that are neither true nor false"] += 1
        return outcome


class Recorder:
    def __init__(self, place: str) -> None:
        self.place = place
        self.requests: list[str] = []
        self.calls: list[Call] = []
        self._ids: list[str] = []
        self._waiting: dict[str, list[int]] = {}

    def hear(self, text: str) -> None:
        if text.strip():
            self.requests.append(text.strip()[:MAX_TEXT])

    def call(self, tool: str, arguments: object, id: object = None) -> None:
        self._ids.append(_text(id))
        self._waiting.setdefault(_text(id), []).append(len(self.calls))
        self.calls.append(
            Call(tool=tool.strip(), arguments=_arguments(arguments), heard=len(self.requests))
        )

    def answer(self, id: object, result: object, failed: bool | None = None) -> bool:
        """Whether a call was waiting for it. Unless told, the result's text says if it failed."""
        if not (waiting := self._waiting.get(_text(id)) or self._waiting.get("")):
            return False
        index, text = waiting.pop(0), _text(result) if _is_data(result) else text_in(result)
        failed = _tells_of_failure(text) if failed is None else failed
        if len(text) > MAX_TEXT:  # a program's error is at the end
            text = f"{text[: MAX_TEXT // 2]}\n{text[-MAX_TEXT // 2 :]}"
        self.calls[index] = replace(self.calls[index], result=text, failed=failed)
        return True

    def content(self) -> object:
        """What identifies a run that has no id to trust."""
        return self.requests, self._ids, [astuple(call) for call in self.calls]

    def run(self, success: bool | None, *identity: object) -> Run:
        return Run(
            digest=digest_of(*identity),
            place=self.place,
            requests=tuple(self.requests),
            calls=tuple(self.calls),
            success=success,
        )


def parsed(value: object) -> Any:
    """Logs often hold JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            pass
    return value


def objects(value: object) -> list[dict[str, Any]]:
    values = value if isinstance(value, list) else [value]
    return [own for own in values if isinstance(own, dict)]


def text_in(content: object) -> str:
    """The text of a string or of a list of blocks."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type", "text") in _TEXT_BLOCKS:
            block = block.get("text", block.get("content"))
        if isinstance(block, str):
            texts.append(block.replace("\r\n", "\n"))
    return "\n".join(texts)


def _is_data(result: object) -> bool:
    if isinstance(result, list):
        return not any(block.get("type") in (*_TEXT_BLOCKS, "image") for block in objects(result))
    return not isinstance(result, str)


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        return json.dumps(whole, ensure_ascii=False, sort_keys=True)
    except (ValueError, RecursionError):
        return ""


def _arguments(given: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(arguments := parsed(given), dict):
        arguments = {"input": arguments} if arguments else {}
    return {name: _values(value) for name, value in arguments.items() if value is not None}


def _values(argument: object) -> tuple[str, ...]:
    found: list[str] = []
    stack = [argument]
    while stack and len(found) < MAX_VALUES:
        if isinstance(value := stack.pop(), dict):
            stack += (value[name] for name in sorted(value, reverse=True))
        elif isinstance(value, list):
            stack += reversed(value)
        elif value is not None:
            found.append(_text(value))
    return tuple(found)


def _tells_of_failure(text: str) -> bool:
    if _ERROR_TEXT.match(text, 0, 200):
        return True
    if not _ERROR_FIELD.search(text) or not isinstance(result := parsed(text), dict):
        return False
    fields = result | next(iter(objects(result.get("metadata"))), {})
    return (
        any(fields.get(name) for name in ("error", "is_error", "isError"))
        or any(fields.get(name) is False for name in ("success", "ok"))
        or any(fields.get(n) not in (None, 0, "0") for n in ("exit_code", "exitCode", "returncode"))
        or fields.get("status") == "error"
    )
