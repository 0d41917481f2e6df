"""Conversations from Claude Code's transcripts, whose format changes and which may be mid-write."""

from __future__ import annotations

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.text import decode, sniff
from engrain.transfer import asides, cells
from engrain.transfer.ledger import Ledger, identity_of
from engrain.transfer.rows import LineError, Row, json_documents, listed

_LEADING_RECORDS = 1_000  # how far down a sign of the format is looked for
_SPEAKERS = ("user", "assistant")
_BOOKKEEPING = ("file-history-snapshot", "queue-operation")
_CODEX = ("session_meta", "response_item", "event_msg", "turn_context")
_MALFORMED = "malformed records"
_FLAGS = {
    "isSidechain": "subagents' records",
    "isCompactSummary": asides.COMPACTION,
    "isMeta": "notes from the host",
    "isApiErrorMessage": asides.STAND_INS,
}
_BLOCKS = {
    "tool_use": "tool calls",
    "tool_result": "tool results",
    "thinking": "thinking",
    "redacted_thinking": "thinking",
}
_LIST = re.compile(rb"\s*\[")
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # JavaScript cuts strings between the halves of a pair


class _Turn(NamedTuple):
    identity: bytes
    speaker: str
    text: str
    session: str
    at: datetime | None


class Transcript(NamedTuple):
    turns: list[_Turn]
    skipped: Counter[str]

    def load(self, ledger: Ledger) -> None:
        ledger.skipped.update(self.skipped)
        for number, (identity, speaker, text, session, at) in enumerate(self.turns):
            ledger.progress(number, len(self.turns))
            write = partial(
                ledger.writer.turn, text, speaker=speaker, session=session, at=at, identity=identity
            )
            ledger.once(identity, write)
        ledger.progress(len(self.turns), len(self.turns))


def records(data: bytes) -> Iterator[Row]:
    """The values of JSON Lines, with None for a line that is not JSON.

    Each line is decoded alone: a character torn off the last must not change how the rest is read.
    """
    if sniff(data)[0] or b"\n" not in data:
        data = decode(data).encode()
    if _LIST.match(data):
        return
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            yield Row(number, msgspec.json.decode(line))
        except (msgspec.DecodeError, ValueError, RecursionError):
            yield from (Row(number, value) for value in _leniently(line))


def _leniently(line: bytes) -> list[Any]:
    try:
        return [row.value for row in listed(json_documents(decode(line)))]
    except LineError:
        return [None]


def is_transcript(rows: Iterable[Row]) -> bool:
    """Whether they are Claude Code's records. Codex's are an error."""
    for line, record in islice(rows, _LEADING_RECORDS):
        # A fact or an API message may carry the same fields as extras.
        if not isinstance(record, dict) or not record.keys().isdisjoint(("text", "role", "fact")):
            continue
        kind = record.get("type")
        if kind in _CODEX and "payload" in record:
            raise LineError(
                f"line {line}: this is a Codex transcript, and those are not supported. "
                "Convert it to a list of messages, each with a role and content."
            )
        if (
            kind in _BOOKKEEPING
            or (kind and not record.keys().isdisjoint(("parentUuid", "leafUuid")))
            or (kind in _SPEAKERS and isinstance(record.get("message"), dict))
        ):
            return True
    return False


def read(rows: Iterable[Row], name: str, session: str | None, day_first: bool | None) -> Transcript:
    turns: list[_Turn] = []
    skipped: Counter[str] = Counter()
    dates, at, latest = cells.Dates((), day_first), None, _valid(name)
    for _, record in rows:
        if reason := left_out(record):
            skipped[reason] += 1
        elif text := own_text(record, skipped):
            # A record with no usable time or session has those of the turn before.
            with suppress(EngrainError):
                at = dates.read("its time", record["timestamp"]) if "timestamp" in record else at
            with suppress(EngrainError):
                latest = checks.name("its session", record.get("sessionId"))
            mark = _valid(str(record.get("uuid") or record.get("timestamp")))
            identity = identity_of("claude-code", mark, record["type"], text)
            turns.append(_Turn(identity, record["type"], text, session or latest, at))
    if not turns:
        held = ", ".join(f"{what} ({count:,})" for what, count in skipped.items())
        raise LineError(
            f"line 1: this transcript has no prompt or reply, only {held}. "
            "Name a session's main transcript, once something has been said in it."
        )
    return Transcript(turns, skipped)


def left_out(record: object) -> str | None:
    if not isinstance(record, dict) or not isinstance(record.get("type"), str):
        return _MALFORMED
    if record["type"] not in _SPEAKERS:
        return "records that are not messages"
    message = record.get("message")
    if not isinstance(message, dict) or not isinstance(message.get("content"), str | list):
        return _MALFORMED
    if message.get("model") == "<synthetic>":
        return asides.STAND_INS
    return next((reason for flag, reason in _FLAGS.items() if record.get(flag) is True), None)


def own_text(record: dict[str, Any], skipped: Counter[str]) -> str:
    content, texts = record["message"]["content"], []
    if isinstance(content, str) or not content:
        content = [{"type": "text", "text": content or ""}]
    for block in content:
        if not isinstance(block, dict):
            skipped[_MALFORMED] += 1
        elif (kind := str(block.get("type"))) != "text":
            skipped[_BLOCKS.get(kind, "images and other blocks")] += 1
        elif not isinstance(text := block.get("text"), str):
            skipped[_MALFORMED] += 1
        elif not text.strip():
            skipped["empty messages"] += 1
        else:
            text = _valid(text).replace("\r\n", "\n")
            texts.append(asides.without_asides(text, record["type"], skipped))
    text = "\n".join(filter(None, texts))
    if len(text) > checks.MAX_TEXT:
        skipped["ends of over-long messages"] += 1
    return text[: checks.MAX_TEXT]


def _valid(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
