"""Importing a file, whole or not at all, in whichever of the known forms it is."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Literal

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.files import read_bytes, text_of
from engrain.base.progress import Progress
from engrain.memory.results import Imported
from engrain.memory.writer import Writer
from engrain.transfer import logs, stores, transcripts
from engrain.transfer.chats import chats_in, import_chats
from engrain.transfer.facts import fact_columns, import_facts
from engrain.transfer.ledger import Ledger
from engrain.transfer.rows import (
    LineError,
    flattened,
    is_json,
    json_documents,
    listed,
    table,
    unfenced,
)

MAX_BYTES = 1_000_000_000

Format = Literal["log", "facts", "chat"]


def import_file(
    writing: Callable[[], AbstractContextManager[Writer]],
    path: str | os.PathLike[str],
    session: str | None,
    date_order: str | None,
    progress: Progress,
    content: bytes | None = None,
    most_rows: float = math.inf,
) -> Imported:
    """With `content`, the path is only a name, and nothing is read."""
    session = checks.optional_name("session", session)
    order = date_order and checks.choice("date_order", date_order, ("dmy", "mdy"))
    name = Path(path)
    try:
        format, load = _understood(path, content, session, order == "dmy" if order else None)
        with writing() as writer:
            if format == "log":
                writer.access.require_owner("import a log")
            ledger = Ledger(writer, progress, most_rows)
            load(ledger)
    except LineError as error:
        raise EngrainError(f"{name}, {error} Nothing was imported.") from None
    except MemoryError:
        raise EngrainError(
            f"{name} is too large for the memory at hand, and nothing was imported. Split it."
        ) from None
    return Imported(
        format=format,
        added=ledger.added,
        known=ledger.known,
        skipped=dict(ledger.skipped),
        redacted=ledger.redacted,
    )


def _understood(
    path: str | os.PathLike[str], content: bytes | None, session: str | None, day_first: bool | None
) -> tuple[Format, Callable[[Ledger], None]]:
    data, name = read_bytes(path, MAX_BYTES) if content is None else content, Path(path).stem
    if transcripts.is_transcript(transcripts.records(data)):
        return "chat", transcripts.read(transcripts.records(data), name, session, day_first).load
    text, columns = unfenced(text_of(path, data)), fact_columns()
    del data  # it may be a gigabyte
    if is_json(text):
        documents = json_documents(text)
        rows = listed(documents)
        if rows and isinstance(rows[0].value, dict) and logs.MARK in rows[0].value:
            return "log", partial(logs.import_log, rows=rows)
        if rows and isinstance(rows[0].value, dict) and stores.MARK in rows[0].value:
            raise LineError(
                f"line {rows[0][0]}: an exported store is read only from a file with one record "
                "on each line, and nothing else. Export it again."
            )
        if transcripts.is_transcript(rows):  # reformatted, as by jq
            return "chat", transcripts.read(rows, name, session, day_first).load
        if chats := chats_in(documents):
            return "chat", lambda ledger: import_chats(ledger, chats, name, session, day_first)
        rows = flattened(documents, columns)
    elif (found := table(text, columns)) is not None:
        rows = found
    elif not text.strip():
        raise LineError("line 1: the file is empty. Check whatever wrote it.")
    else:
        raise LineError(
            "line 1: expected JSON, JSON Lines, or CSV whose header has a column named text."
        )
    return "facts", partial(import_facts, rows=rows, columns=columns, day_first=day_first)
