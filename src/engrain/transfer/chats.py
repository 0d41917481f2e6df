"""Conversations from the message lists of OpenAI's and Anthropic's APIs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.context.layers import without_contexts
from engrain.transfer import cells
from engrain.transfer.ledger import Ledger, identity_of
from engrain.transfer.rows import Row, at_line

_NOT_SAID = {
    "system": "system prompts",
    "developer": "system prompts",
    "tool": "tool results",
    "function": "tool results",
}
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_TIMES = ("at", "timestamp", "created_at", "create_time", "created", "time", "date")
_SESSIONS = ("session", "session_id", "conversation_id", "id")
_EMPTY_WRAPPER = re.compile(r"<([\w-]{1,60})>\s*</\1>")


class Chat(NamedTuple):
    messages: list[Row]
    details: dict[str, Any]


class _Said(NamedTuple):
    line: int
    speaker: str
    text: str
    at: datetime | None


def chats_in(documents: list[Row]) -> list[Chat] | None:
    """None if the file does not hold chats."""
    if len(documents) == 1 and isinstance(rows := documents[0].value, list):
        documents = rows
    if any(
        isinstance(value, dict) and {"role", "content"} <= value.keys() for _, value in documents
    ):
        return [Chat(documents, {})]
    chats = [_chat(document) for document in documents]
    if not any(chats):
        return None
    for document, chat in zip(documents, chats, strict=True):
        if chat is None:
            with at_line(document.line):
                raise EngrainError("expected a list of messages, as on the other lines. Mend it.")
    return list(filter(None, chats))


def _chat(document: Row) -> Chat | None:
    details = document.value if isinstance(document.value, dict) else {"messages": document.value}
    if not isinstance(messages := details.get("messages"), list):
        return None
    rows = [m if isinstance(m, Row) else Row(document.line, m) for m in messages]
    spoken = any(isinstance(row.value, dict) and "role" in row.value for row in rows)
    return Chat(rows, details) if spoken or not rows else None


def import_chats(
    ledger: Ledger, chats: list[Chat], name: str, session: str | None, day_first: bool | None
) -> None:
    messages = [row.value for chat in chats for row in chat.messages if isinstance(row.value, dict)]
    dates = cells.Dates((_first(message, _TIMES) for message in messages), day_first)
    for number, chat in enumerate(chats):
        ledger.progress(number, len(chats))
        said = list(_said(ledger, chat, dates))
        given = session if len(chats) == 1 and session else _first(chat.details, _SESSIONS)
        # A chat is known by its opening exchange, so that a longer copy adds only its new turns.
        identity = identity_of(given, [turn[1:] for turn in said[:2]])
        own = f"{session or name}-{identity.hex()[:8]}" if given is None else str(given)
        for line, speaker, text, at in said:
            identity = identity_of(identity, speaker, text)
            write = partial(
                ledger.writer.turn, text, speaker=speaker, session=own, at=at, identity=identity
            )
            with at_line(line):
                ledger.once(identity, write)
    ledger.progress(len(chats), len(chats))


def _said(ledger: Ledger, chat: Chat, dates: cells.Dates) -> Iterator[_Said]:
    when = _first(chat.details, _TIMES)  # a message with no time has that of the one before
    for number, (line, message) in enumerate(chat.messages, 1):
        with at_line(line):
            if isinstance(message, dict) and "role" not in message and "type" in message:
                ledger.skipped["tool calls and other blocks"] += 1
                continue
            if not isinstance(message, dict) or not isinstance(message.get("role"), str):
                raise EngrainError(f"message {number} has no role. Give it one, or remove it.")
            role, when = message["role"].strip().casefold(), _first(message, _TIMES) or when
            if role in _NOT_SAID:
                ledger.skipped[_NOT_SAID[role]] += 1
                continue
            text = _text(ledger, message, number)
            if (own := without_contexts(text)) != text:
                ledger.skipped["contexts made by Engrain"] += 1
                text = _EMPTY_WRAPPER.sub("", own).strip()
            if text.strip():
                speaker = checks.name("name", message.get("name") or role)
                at = None if when is None else dates.read("its time", when)
                yield _Said(line, speaker, checks.text(f"message {number}", text), at)


def _text(ledger: Ledger, message: dict[str, Any], number: int) -> str:
    content, texts = message.get("content") or "", []
    calls = message.get("tool_calls")
    others = len(calls) if isinstance(calls, list) else 0
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type", "text") in _TEXT_BLOCKS:
            block = block.get("text")
        if isinstance(block, str):
            texts.append(block.replace("\r\n", "\n"))
        elif isinstance(block, dict):
            others += 1
        else:
            raise EngrainError(f"the content of message {number} is not text or a list of blocks.")
    if others:
        ledger.skipped["tool calls and other blocks"] += others
    return "\n".join(texts)


def _first(record: dict[str, Any], names: tuple[str, ...]) -> str | int | float | None:
    found = (record.get(name) for name in names)
    return next((value for value in found if value and isinstance(value, str | int | float)), None)
