"""Runs from OpenTelemetry's GenAI spans, as OTLP or an SDK writes them: one run for each trace."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from engrain.skills.distilling.runs import Run
from engrain.transfer.rows import Row, entries
from engrain.transfer.traces.calls import Log, Recorder, objects, parsed, text_in

_NESTS = ("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "spans")
_MAX_DEPTH = 20
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gen_ai.tool.args", "gen_ai.tool.input")
_RESULTS = ("gen_ai.tool.call.result", "gen_ai.output", "gen_ai.tool.output")
_LABELS = {"pass": True, "correct": True, "fail": False, "incorrect": False}


class _Span(NamedTuple):
    start: tuple[int, str]
    line: int
    attributes: dict[str, Any]
    """With those of its events."""
    error: str | None
    is_root: bool


def holds_spans(record: Any) -> bool:
    return isinstance(record, dict) and next(_spans(0, record), None) is not None


def runs(rows: list[Row], log: Log) -> Iterator[Run]:
    traces: dict[str, dict[object, _Span]] = {}
    for row in rows:
        for line, record in _spans(*row):
            spans = traces.setdefault(_trace_id(record), {})
            id = _first(_context(record), "spanId", "span_id")
            spans[str(id) if id else len(spans)] = _span(line, record)  # exporters retry
    for trace, spans in traces.items():
        if any(name.startswith("gen_ai.") for span in spans.values() for name in span.attributes):
            yield _run(trace, sorted(spans.values(), key=lambda span: span.start), log)
        else:
            log.skipped["traces with no GenAI span"] += 1


def _run(trace: str, spans: list[_Span], log: Log) -> Run:
    recorder = Recorder(log.place(min(span.line for span in spans)))
    heard: set[str] = set()
    for span in spans:
        attributes = span.attributes
        tool = attributes.get("gen_ai.tool.name")
        operation = attributes.get("gen_ai.operation.name", "execute_tool")
        if operation == "execute_tool" and isinstance(tool, str) and tool.strip():
            recorder.call(tool, _first(attributes, *_ARGUMENTS))
            result = span.error or _first(attributes, *_RESULTS)
            recorder.answer(None, result, None if span.error is None else True)
            continue
        for request in _requests(attributes):
            if request not in heard:  # each call to the model repeats the conversation
                heard.add(request)
                recorder.hear(request)
    return recorder.run(_outcome(spans), "spans", trace)


def _outcome(spans: list[_Span]) -> bool | None:
    """A status of OK only says that nothing was raised, so a success needs an evaluation."""
    labels = (str(span.attributes.get("gen_ai.evaluation.score.label")).lower() for span in spans)
    verdicts = [_LABELS[label] for label in labels if label in _LABELS]
    if any(span.is_root and span.error is not None for span in spans):
        return False
    return all(verdicts) if verdicts else None


def _requests(attributes: dict[str, Any]) -> Iterator[str]:
    for message in objects(parsed(_first(attributes, "gen_ai.input.messages", "gen_ai.prompt"))):
        if message.get("role") == "user":
            yield text_in(_first(message, "parts", "content"))
    index = 0
    while role := attributes.get(f"gen_ai.prompt.{index}.role"):  # the older convention
        if role == "user":
            yield text_in(attributes.get(f"gen_ai.prompt.{index}.content"))
        index += 1


def _spans(line: int, record: dict[str, Any], depth: int = 0) -> Iterator[Row]:
    if "name" in record and _first(_context(record), "traceId", "trace_id") is not None:
        yield Row(line, record)
    elif depth < _MAX_DEPTH and isinstance(nested := _first(record, *_NESTS), list):
        for own_line, own in entries(line, nested):
            if isinstance(own, dict):
                yield from _spans(own_line, own, depth + 1)


def _span(line: int, record: dict[str, Any]) -> _Span:
    attributes: dict[str, Any] = {}
    for holder in (*objects(record.get("events")), record):
        attributes |= _attributes(holder.get("attributes"))
    status = next(iter(objects(record.get("status"))), {})
    code, error = str(_first(status, "code", "status_code")).lower(), None
    if code in ("2", "2.0") or code.endswith("error") or attributes.get("error.type"):
        told = _first(status, "message", "description")
        error = str(told or _first(attributes, "exception.message", *_RESULTS, "error.type") or "")
    parent = _first(record, "parentSpanId", "parent_span_id", "parent_id", "parent")
    is_root = not (parent.get("span_id") if isinstance(parent, dict) else parent)
    # Nanoseconds, or ISO 8601: either sorts as text among its equals in length.
    start = str(_first(record, "startTimeUnixNano", "start_time_unix_nano", "start_time"))
    return _Span((len(start), start), line, attributes, error, is_root)


def _context(record: dict[str, Any]) -> dict[str, Any]:
    return context if isinstance(context := record.get("context"), dict) else record


def _trace_id(record: dict[str, Any]) -> str:
    """As OTLP spells it, so that a trace is one run in any exporter's file."""
    id = _first(_context(record), "traceId", "trace_id")
    return f"{id:032x}" if isinstance(id, int) else str(id).lower().removeprefix("0x")


def _attributes(given: object, depth: int = 0) -> dict[str, Any]:
    if isinstance(given, dict):
        return given
    return {str(pair.get("key")): _value(pair.get("value"), depth) for pair in objects(given)}


def _value(wrapped: object, depth: int) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(wrapped, dict) or not wrapped or depth > _MAX_DEPTH:
        return None if isinstance(wrapped, dict) else wrapped
    kind, value = next(iter(wrapped.items()))
    if not isinstance(value, dict):
        return value
    if kind.startswith("array"):
        return [_value(own, depth + 1) for own in objects(value.get("values"))]
    return _attributes(objects(value.get("values")), depth + 1)


def _first(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) not in (None, "")), None)
