"""Runs from Engrain's own events: requests, calls and outcomes, each of which names its run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from engrain.skills.distilling.runs import Run
from engrain.transfer.rows import Row
from engrain.transfer.traces.calls import UNKNOWN, Log, Recorder


def is_event(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and isinstance(record.get("run"), str | int)
        and _kind(record) in ("request", "call", "outcome")
    )


def _kind(event: dict[str, Any]) -> str:
    return kind.strip().lower() if isinstance(kind := event.get("type"), str) else ""


def runs(rows: list[Row], log: Log) -> Iterator[Run]:
    """Runs may interleave. An outcome ends one, so that its name can be used again."""
    under_way: dict[str, Recorder] = {}
    for line, event in rows:
        name = str(event["run"])
        if name not in under_way:
            under_way[name] = Recorder(log.place(line))
        recorder, kind = under_way[name], _kind(event)
        if kind == "outcome":
            yield _run(name, under_way.pop(name), log.outcome(event.get("success")))
        elif kind == "request" and isinstance(event.get("text"), str):
            recorder.hear(event["text"])
        elif kind == "call" and isinstance(event.get("tool"), str) and event["tool"].strip():
            recorder.call(event["tool"], event.get("arguments"))
            error = event.get("error")
            result = error if error and error is not True else event.get("result")
            recorder.answer(None, result, bool(error))
        else:
            log.skipped[UNKNOWN] += 1
    for name, recorder in under_way.items():
        yield _run(name, recorder, None)


def _run(name: str, recorder: Recorder, success: bool | None) -> Run:
    # Its opening tells it from another log's run of the same name, and stays as the log grows.
    first = [(call.tool, call.arguments) for call in recorder.calls[:1]]
    return recorder.run(success, "events", name, recorder.requests[:1], first)
