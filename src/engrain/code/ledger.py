"""What one update hands to the next, so that it need not go through every file again."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import TypeVar

import numpy as np

from engrain.code.cache import Entry, Index
from engrain.code.columns import Columns, Joined
from engrain.code.extraction import Extraction
from engrain.code.languages import language_of
from engrain.code.project_view import Project

Value = TypeVar("Value")
_NOTHING = Joined(b"", np.zeros(1, int))


@dataclass(frozen=True)
class Ledger:
    """It follows from an index, and is never stored. Its tables by path are sorted."""

    code: dict[str, Extraction] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    copies: Counter[bytes] = field(default_factory=Counter)  # the indexed files with each digest
    unlinked: frozenset[str] = frozenset()  # the linker failed on them
    unsettled: frozenset[str] = frozenset()  # to be read again, whatever their stamps
    projects: dict[str, Project] = field(default_factory=dict)  # by kin, as linking needs them
    paths: list[str] = field(default_factory=list)  # of all entries, in the order of the next two
    rows: Joined = _NOTHING  # what the content root is a hash of
    marks: Joined = _NOTHING  # those of each file's links
    columns: Columns | None = None

    @classmethod
    def of(cls, index: Index) -> Ledger:
        entries = index.entries
        return cls().revised(entries, {}, entries, index.extractions).completed(entries, entries)

    def revised(
        self,
        paths: Collection[str],
        before: Mapping[str, Entry],
        entries: Mapping[str, Entry],
        extractions: Mapping[bytes, Extraction],
    ) -> Ledger:
        """Half of the next, in which these paths have changed, come or gone. It serves linking."""
        code, failures, copies = {}, {}, self.copies.copy()
        for path in paths:
            if (was := before.get(path)) and not was.failure:
                copies[was.digest] -= 1
                if not copies[was.digest]:
                    del copies[was.digest]
            if (entry := entries.get(path)) and entry.failure:
                failures[path] = entry.failure
            elif entry:
                copies[entry.digest] += 1
                if language_of(path):
                    code[path] = extractions[entry.digest]
        return replace(
            self,
            code=patched(self.code, code, (p for p in paths if p not in code)),
            failures=patched(self.failures, failures, (p for p in paths if p not in failures)),
            copies=copies,
        )

    def completed(self, touched: Collection[str], entries: Mapping[str, Entry]) -> Ledger:
        """The rest of the next, once linking is done and these paths have their new entries."""
        paths, origins = self.paths, np.arange(len(entries))
        places = [bisect_left(paths, path) for path in touched]
        if len(paths) == len(entries) and all(
            path in entries and paths[place : place + 1] == [path]
            for path, place in zip(touched, places, strict=True)
        ):
            origins[places] = -1
        else:
            paths, origins[:] = list(entries), -1

        def row(file: int) -> bytes:
            entry = entries[paths[file]]
            return b"" if entry.failure else paths[file].encode() + b"\0" + entry.digest

        def marks(file: int) -> bytes:
            return links.marks if (links := entries[paths[file]].links) else b""

        columns = Columns(origins, self.columns)
        failed = (p for p in touched if (e := entries.get(p)) and e.links and e.links.failed)
        return replace(
            self,
            unlinked=self.unlinked.difference(touched).union(failed),
            paths=paths,
            rows=columns.joined("rows", row),
            marks=columns.joined("marks", marks),
            columns=columns,
        )

    def resting_on(self, marks: bytes) -> set[str]:
        """The files whose links have any of these marks."""
        own, sought = np.frombuffer(self.marks.data, np.uint32), np.frombuffer(marks, np.uint32)
        files = self.marks.starts.searchsorted(4 * np.flatnonzero(np.isin(own, sought)), "right")
        return {self.paths[file - 1] for file in files.tolist()}

    def content_root(self, manifests: bytes) -> str:
        root = sha256(self.rows.data)
        root.update(manifests)
        return root.hexdigest()


def patched(
    table: dict[str, Value], changed: Mapping[str, Value], gone: Iterable[str]
) -> dict[str, Value]:
    """A copy of a sorted table with these changes, sorted too."""
    copy = table.copy()
    copy.update(changed)
    if len(copy) > len(table):
        copy = {path: copy[path] for path in sorted(copy)}
    for path in gone:
        copy.pop(path, None)
    return copy
