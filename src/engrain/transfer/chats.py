"""Conversations from the message lists of OpenAI's and Anthropic's APIs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.context.layers import without_contexts
from engrain.memory.events import Turn
from engrain.transfer import cells
from engrain.transfer.ledger import Ledger, identity_of
from engrain.transfer.rows import Row, at_line, entries, listed

_NOT_SAID = {
    "system": "system prompts",
    "developer": "system prompts",
    "tool": "tool results",
    "function": "tool results",
}
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_TIMES = ("at", "timestamp", "created_at", "create_time", "created", "time", "date")
_SESSIONS = ("session", "session_id", "conversation_id")
_EMPTY_WRAPPER = re.compile(r"<([\w-]{1,60})(?: [^<>]*)?>\s*</\1>")
_ONLY_TAGS = re.compile(r"(?:\s*</?[\w-]+(?: [^<>]*)?>)+")
_SEAT = 8
"""The bytes of a turn's UUID that say which turn of which chat it is. The rest hash the words."""


class Chat(NamedTuple):
    messages: list[Row]
    details: dict[str, Any]


class _Said(NamedTuple):
    line: int
    speaker: str
    text: str
    at: datetime | None
    role: str


def chats_in(documents: list[Row]) -> list[Chat] | None:
    """None if the file does not hold chats."""
    if len(documents) == 1:
        documents = listed(documents)
    if any(
        isinstance(value, dict) and {"role", "content"} <= value.keys() for _, value in documents
    ):
        return _by_session(documents)
    chats = [_chat(document) for document in documents]
    if not any(chats):
        return None
    for document, chat in zip(documents, chats, strict=True):
        if chat is None:
            with at_line(document.line):
                raise EngrainError("expected a list of messages, as on the other lines. Mend it.")
    return list(filter(None, chats))


def _by_session(messages: list[Row]) -> list[Chat]:
    """A message that names no conversation belongs to the one before, or to the first."""
    chats: dict[object, Chat] = {}
    names = [_first(value, _SESSIONS) if isinstance(value, dict) else None for _, value in messages]
    name = next(filter(None, names), None)
    for row, own in zip(messages, names, strict=True):
        name = own or name
        chats.setdefault(name, Chat([], {"session": name})).messages.append(row)
    return list(chats.values())


def _chat(document: Row) -> Chat | None:
    details = document.value if isinstance(document.value, dict) else {"messages": document.value}
    if not isinstance(messages := details.get("messages"), list):
        return None
    rows = entries(document.line, messages)
    spoken = any(isinstance(row.value, dict) and "role" in row.value for row in rows)
    return Chat(rows, details) if spoken or not rows else None


def import_chats(
    ledger: Ledger, chats: list[Chat], name: str, session: str | None, day_first: bool | None
) -> None:
    dates = cells.Dates((time for chat in chats for time in _times(chat)), day_first)
    taken = {identity[:_SEAT] for identity in ledger.positions}
    for number, chat in enumerate(chats):
        ledger.progress(number, len(chats))
        if not (said := list(_said(ledger, chat, dates))):
            continue
        named = _first(chat.details, (*_SESSIONS, "id"))
        with at_line(said[0].line):
            own_name = None if named is None else checks.name("its session", str(named))
        given = session if len(chats) == 1 and session else own_name
        key = identity_of(own_name or session, said[0][1:])
        words = _words_so_far(said)
        if given is None:
            key = _branch(key, words, ledger, taken)
        identities = [_identity(key, index, own) for index, own in enumerate(words)]
        fresh = f"{session or name}-{key.hex()[:8]}"
        held_in = (_session_of(ledger, identities) or fresh) if given is None else given
        for (line, speaker, text, at, role), identity in zip(said, identities, strict=True):
            write = partial(
                ledger.writer.turn,
                text,
                speaker=speaker,
                session=held_in,
                at=at,
                identity=identity,
                role=role,
            )
            with at_line(line):
                ledger.once(identity, write)
            taken.add(identity[:_SEAT])
    ledger.progress(len(chats), len(chats))


def _words_so_far(said: list[_Said]) -> list[bytes]:
    """For each turn, a hash of it and all before it."""
    hashes = [b""]
    for turn in said:
        hashes.append(identity_of(hashes[-1], turn.speaker, turn.text))
    return hashes[1:]


def _identity(key: bytes, index: int, words: bytes) -> bytes:
    return identity_of(key, index)[:_SEAT] + words[_SEAT:]


def _branch(key: bytes, words: list[bytes], ledger: Ledger, taken: set[bytes]) -> bytes:
    """The key of a chat with no name. It is a known chat only if one is the start of the other.

    Only UUIDs are consulted, as they outlast forgetting.
    """
    for index, own in enumerate(words):
        while (identity := _identity(key, index, own)) not in ledger.positions:
            if identity[:_SEAT] not in taken:
                return key
            key = identity_of(key, own)  # another chat opened alike, and said something else here
    return key


def _session_of(ledger: Ledger, identities: list[bytes]) -> str | None:
    """Where a chat's earlier turns went, maybe from a file of another name."""
    held = (ledger.writer.state.entries[ledger.positions.get(own, 0)] for own in identities)
    return next((turn.session for turn in held if isinstance(turn, Turn) and turn.session), None)


def _times(chat: Chat) -> Iterator[object]:
    records = (chat.details, *(row.value for row in chat.messages))
    return filter(None, (_first(own, _TIMES) for own in records if isinstance(own, dict)))


def _said(ledger: Ledger, chat: Chat, dates: cells.Dates) -> Iterator[_Said]:
    when = next(_times(chat), None)  # a message with no time has the one before, or the first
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
            text = own_words(_text(ledger, message, number), ledger.skipped)
            if text.strip():
                speaker = checks.name("name", message.get("name") or role)
                at = None if when is None else dates.read("its time", when)
                yield _Said(line, speaker, checks.text(f"message {number}", text), at, role)


def own_words(text: str, skipped: Counter[str]) -> str:
    """The text less any context that Engrain made, and the tags that held it."""
    if (own := without_contexts(text)) == text:
        return text
    skipped["contexts made by Engrain"] += 1
    own = _EMPTY_WRAPPER.sub("", own).strip()
    return "" if _ONLY_TAGS.fullmatch(own) else own


def _text(ledger: Ledger, message: dict[str, Any], number: int) -> str:
    if message.keys().isdisjoint(("content", "tool_calls", "function_call", "refusal", "audio")):
        raise EngrainError(f"message {number} has no content. Give it some, or remove it.")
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
