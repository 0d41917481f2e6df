"""The enrichments in one namespace's log. Whether one is valid depends on a checkout."""

from __future__ import annotations

from collections.abc import Iterable

from engrain.memory.events import Enrichment


class Enrichments:
    def __init__(self) -> None:
        self.records: dict[int, Enrichment] = {}  # by position
        self.by_content: dict[str, list[int]] = {}
        self.replaced: set[int] = set()
        self.forgotten: set[int] = set()

    @property
    def revision(self) -> tuple[int, int]:
        return len(self.records), len(self.forgotten)

    def add(self, position: int, record: Enrichment) -> None:
        if record.content:
            self.records[position] = record
            self.by_content.setdefault(record.content, []).append(position)
            self.replaced.add(record.replaces)
        else:
            self.forgotten.add(position)

    def erase(self, positions: tuple[int, ...]) -> None:
        for position in positions:
            if record := self.records.pop(position, None):
                self.by_content[record.content].remove(position)
                self.forgotten.add(position)

    def with_replaced(self, positions: Iterable[int]) -> tuple[int, ...]:
        """Or forgetting a record would bring back the one before."""
        found = set()
        for position in positions:
            while position in self.records and position not in found:
                found.add(position)
                position = self.records[position].replaces
        return tuple(sorted(found))

    def find(self, identifier: str) -> int | None:
        """The position of one that is, or was, in the log."""
        digits = identifier[1:] if identifier[:1] == "e" and len(identifier) < 19 else ""
        position = int(digits) if digits.isdecimal() else 0
        return position if position in self.records or position in self.forgotten else None


def enrichment_id(position: int) -> str:
    return f"e{position}"
