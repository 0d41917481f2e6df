"""What an import has done so far, and what the log already holds."""

from __future__ import annotations

import math
import uuid
from collections import Counter
from collections.abc import Callable
from hashlib import sha256

from msgspec.json import encode

from engrain.base.errors import EngrainError
from engrain.base.progress import Progress
from engrain.memory.events import memory_id
from engrain.memory.results import Written
from engrain.memory.writer import Writer


class Ledger:
    def __init__(self, writer: Writer, progress: Progress, most_rows: float = math.inf) -> None:
        self.writer, self._progress, self._most = writer, progress, most_rows
        self.positions = {record.uuid: record.position for record in writer.journal.records()}
        self.added = self.known = self.redacted = 0
        self.skipped: Counter[str] = Counter()

    def progress(self, done: int, total: int) -> None:
        self._require_room(total)
        self._progress("Importing", done, total)

    def _require_room(self, rows: int) -> None:
        if rows > self._most:
            raise EngrainError(f"It has over {self._most:,} rows, the limit here. Split it.")

    def once(self, identity: bytes, write: Callable[[], Written]) -> str:
        """Make the write unless the log has had it, even if since forgotten. Return its id."""
        if position := self.positions.get(identity):
            self.known += 1
            return memory_id(self.writer.state.subject[position])
        self._require_room(self.added + 1)
        written = write()
        self.positions[identity] = self.writer.state.frontier
        self.known += written.status == "restated"
        self.added += written.status != "restated"
        self.redacted += bool(written.redacted)
        return written.id


def identity_of(*content: object) -> bytes:
    """The UUID of a row that brings none: the same whenever, and from whichever file, it comes."""
    return uuid.UUID(bytes=sha256(encode(content)).digest()[:16], version=5).bytes
