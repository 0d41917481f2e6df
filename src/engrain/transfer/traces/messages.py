"""Runs from the message lists of OpenAI's chat and Responses APIs, and of Anthropic's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from engrain.skills.distilling.runs import Run
from engrain.transfer.asides import without_asides
from engrain.transfer.chats import Chat, chats_in
from engrain.transfer.rows import Row
from engrain.transfer.traces.calls import UNKNOWN, Log, Recorder, objects, text_in

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_CALL_ITEMS = ("function_call", "custom_tool_call", "mcp_call")
_SHELL_ITEMS = ("local_shell_call", "shell_call")
_RESULT_ITEMS = tuple(f"{kind}_output" for kind in (*_CALL_ITEMS, *_SHELL_ITEMS))
_ITEMS = (*_CALL_ITEMS, *_SHELL_ITEMS, *_RESULT_ITEMS, "reasoning")


def is_message(record: Any) -> bool:
    return isinstance(record, dict) and (
        isinstance(record.get("role"), str) or record.get("type") in _ITEMS
    )


def is_chat(record: Any) -> bool:
    messages = record.get("messages") if isinstance(record, dict) else record
    return isinstance(messages, list) and any(map(is_message, messages))


def runs(rows: list[Row], log: Log) -> Iterator[Run]:
    for line, record in rows:
        details = record if isinstance(record, dict) else {"messages": record}
        recorder = Recorder(log.place(line))
        for message in details["messages"]:
            if is_message(message):
                record_message(message, recorder, log)
            else:
                log.skipped[UNKNOWN] += 1
        success = log.outcome(details.get("success"))
        yield recorder.run(success, "chat", details.get("id"), success, recorder.content())


def loose_runs(rows: list[Row], log: Log) -> Iterator[Run]:
    """Messages that have a line each. They have no outcome."""
    spoken = any({"role", "content"} <= row.value.keys() for row in rows)
    chats = (chats_in(rows) if spoken else None) or [Chat(rows, {})]
    yield from runs([Row(own[0].line, [row.value for row in own]) for own, _ in chats], log)


def record_message(message: dict[str, Any], recorder: Recorder, log: Log) -> None:
    kind, role = message.get("type"), str(message.get("role")).strip().lower()
    if kind in _CALL_ITEMS:
        id = message.get("call_id") or message.get("id")
        _call(message, id, recorder, log)
        if kind == "mcp_call":  # it holds its own result
            error = message.get("error")
            recorder.answer(id, error or message.get("output"), bool(error))
    elif kind in _SHELL_ITEMS:
        action = next(iter(objects(message.get("action"))), {})
        command = action.get("command") or text_in(action.get("commands"))
        recorder.call("shell", {"command": command}, message.get("call_id"))
    elif kind in _RESULT_ITEMS:
        _answer(message.get("call_id") or message.get("id"), message.get("output"), recorder, log)
    elif role in ("tool", "function"):
        failed = message.get("is_error") is True or message.get("status") == "error"
        _answer(message.get("tool_call_id"), message.get("content"), recorder, log, failed or None)
    else:
        record_blocks(message.get("content"), recorder, log)
        if role in ("user", "human"):
            recorder.hear(without_asides(text_in(message.get("content")), "user", Counter()))
        for call in objects(message.get("tool_calls") or message.get("function_call")):
            described = objects(call.get("function") or call.get("custom")) or [call]
            _call(described[0], call.get("id"), recorder, log)


def record_blocks(content: object, recorder: Recorder, log: Log) -> None:
    """Anthropic's calls and results."""
    for block in objects(content):
        if block.get("type") in _CALLS:
            _call(block, block.get("id"), recorder, log)
        elif str(block.get("type")).endswith("tool_result"):
            flag = block.get("is_error")
            failed = flag if isinstance(flag, bool) else None
            _answer(block.get("tool_use_id"), block.get("content"), recorder, log, failed)


def _call(call: dict[str, Any], id: object, recorder: Recorder, log: Log) -> None:
    if isinstance(name := call.get("name"), str) and name.strip():
        recorder.call(name, call.get("arguments") or call.get("input") or call.get("args"), id)
    else:
        log.skipped["calls that name no tool"] += 1


def _answer(
    id: object, result: object, recorder: Recorder, log: Log, failed: bool | None = None
) -> None:
    if not recorder.answer(id, result, failed):
        log.skipped["results of no known call"] += 1
