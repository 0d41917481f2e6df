"""From a file, a folder or records in memory to runs, by the reader that knows each record."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from engrain.base.errors import EngrainError, logger
from engrain.base.files import as_called, path_of, read_bytes, text_of
from engrain.base.progress import Progress
from engrain.base.text import one_line
from engrain.skills.distilling.runs import Run
from engrain.transfer import transcripts
from engrain.transfer.rows import Columns, LineError, Row, flattened, json_documents, unfenced
from engrain.transfer.traces import claude_code, events, messages, spans
from engrain.transfer.traces.calls import UNKNOWN, Log

MAX_BYTES = 1_000_000_000
SUFFIXES = (".json", ".jsonl", ".ndjson")

_TORN = "torn lines"
_Reader = Callable[[list[Row], Log], Iterator[Run]]
_FORMATS: tuple[tuple[Callable[[Any], bool], _Reader], ...] = (
    (events.is_event, events.runs),
    (messages.is_chat, messages.runs),
    (spans.holds_spans, spans.runs),
    (messages.is_message, messages.loose_runs),
)
_EXPECTED = (
    'Give events with a "run" and a "type", chats such as {"messages": [...], "success": true}, '
    "a Claude Code transcript or OpenTelemetry spans, as JSON or JSON Lines."
)


def runs_in(source: object, skipped: Counter[str], progress: Progress) -> list[Run]:
    if isinstance(source, str | os.PathLike):
        if source != "-" and os.path.isdir(path_of("The log", source)):  # noqa: PTH112
            return _folder(source, skipped, progress)
        return _file(source, Log(one_line(Path(source).name), skipped))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise EngrainError(
            f"The runs must be a path or a list of dictionaries, not {type(source).__name__}."
        )
    values = [source] if isinstance(source, Mapping) else source
    rows = [Row(number, _as_json(value)) for number, value in enumerate(values, 1)]
    try:
        return _runs(rows, Log("runs", skipped)) if rows else []
    except LineError as error:
        raise EngrainError(f"The runs, {error}") from None


def _as_json(value: object) -> Any:
    """What a file would have held, so that a run has one digest however it comes."""

    def plain(own: Any) -> object:
        if hasattr(own, "model_dump"):  # the messages of the vendors' SDKs
            return own.model_dump()
        return dict(own) if isinstance(own, Mapping) else str(own)

    try:
        return json.loads(json.dumps(value, default=plain, skipkeys=True)) or {}
    except (ValueError, RecursionError):
        return {}


def _folder(given: str | os.PathLike[str], skipped: Counter[str], progress: Progress) -> list[Run]:
    folder, paths = as_called(given), []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        paths += [Path(parent, name) for name in names if name.lower().endswith(SUFFIXES)]
    runs: list[Run] = []
    faults = []
    for number, path in enumerate(paths := sorted(filter(Path.is_file, paths))):
        progress("Reading", number, len(paths))
        log = Log(one_line(path.relative_to(folder).as_posix()), Counter())
        try:
            runs += _file(path.absolute(), log)
            skipped.update(log.skipped)
        except EngrainError as error:
            faults.append(str(error))
    if len(faults) == len(paths):
        fault = faults[0] if faults else f"Name a folder with files in {', '.join(SUFFIXES)}."
        raise EngrainError(f"{given} holds no log of runs. {fault}")
    if faults:
        skipped["files that are not logs of runs"] += len(faults)
        logger.warning("Left out %d of %d files. The first: %s", len(faults), len(paths), faults[0])
    progress("Reading", len(paths), len(paths))
    return runs


def _file(path: str | os.PathLike[str], log: Log) -> list[Run]:
    try:
        return _runs(_rows(path), log)
    except LineError as error:
        raise EngrainError(f"{path}, {error}") from None


def _rows(path: str | os.PathLike[str]) -> list[Row]:
    """The top-level values, with None for each line that is torn."""
    data = read_bytes(path, MAX_BYTES)
    text = unfenced(text_of(path, data))
    if not text.strip():
        raise LineError("line 1: the file is empty. Check whatever wrote it.")
    try:
        rows = json_documents(text)
    except LineError as error:
        # A list that has one record a line is read as lines, too.
        rows = list(transcripts.records(b" " + data[1:] if data.startswith(b"[") else data))
        # The messages of a broken document may have a line each, but its outcome would be lost.
        whole = (_reader(value) not in (None, messages.loose_runs) for _, value in rows)
        is_loose = bool(rows) and messages.is_message(rows[0].value)
        if not (is_loose or any(whole) or transcripts.is_transcript(rows)):
            raise LineError(f"{error} {_EXPECTED}") from None
        return rows
    if len(rows) == 1 and _reader(rows[0].value) is None:
        unwrapped = flattened(rows, Columns("type", {"type": ()}))
        return unwrapped or rows
    return rows


def _reader(record: object) -> _Reader | None:
    return next((reader for knows, reader in _FORMATS if knows(record)), None)


def _runs(rows: list[Row], log: Log) -> list[Run]:
    first = rows[0].line if rows else 1
    log.skipped[_TORN] += sum(value is None for _, value in rows)
    rows = [row for row in rows if row.value is not None]
    others = [row for row in rows if _reader(row.value) is None]
    transcript = transcripts.is_transcript(others)
    if len(others) == len(rows) and not transcript:
        raise LineError(f"line {first}: this is not a log of an agent's runs. {_EXPECTED}")
    found = list(claude_code.runs(others, log)) if transcript else []
    log.skipped[UNKNOWN] += 0 if transcript else len(others)
    by_reader: dict[_Reader, list[Row]] = {}
    for row in rows:
        if reader := _reader(row.value):
            by_reader.setdefault(reader, []).append(row)
    return found + [run for reader, own in by_reader.items() for run in reader(own, log)]
