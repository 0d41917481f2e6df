"""What one update hands to the next, so that it need not go through every file again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import TypeVar

from engrain.code.cache import Entry, Index
from engrain.code.extraction import Extraction
from engrain.code.languages import language_of
from engrain.code.project_view import Project

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ledger:
    """It follows from an index, and is never stored. Its tables by path are sorted."""

    rows: dict[str, bytes] = field(default_factory=dict)  # what the content root is a hash of
    code: dict[str, Extraction] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    copies: Counter[bytes] = field(default_factory=Counter)  # the indexed files with each digest
    marks: dict[str, bytes] = field(default_factory=dict)  # those of each file's links
    unlinked: frozenset[str] = frozenset()  # the linker failed on them
    unsettled: frozenset[str] = frozenset()  # to be read again, whatever their stamps
    projects: dict[str, Project] = field(default_factory=dict)  # by kin, as linking needs them

    @classmethod
    def of(cls, index: Index) -> Ledger:
        entries = index.entries
        return cls().revised(entries, {}, entries, index.extractions).relinked(entries, entries)

    def revised(
        self,
        paths: Collection[str],
        before: Mapping[str, Entry],
        entries: Mapping[str, Entry],
        extractions: Mapping[bytes, Extraction],
    ) -> Ledger:
        """The next, in which these paths have changed, come or gone, and are yet to be linked."""
        rows, code, failures, copies = {}, {}, {}, self.copies.copy()
        for path in paths:
            if (was := before.get(path)) and not was.failure:
                copies[was.digest] -= 1
                if not copies[was.digest]:
                    del copies[was.digest]
            if (entry := entries.get(path)) and entry.failure:
                failures[path] = entry.failure
            elif entry:
                rows[path] = path.encode() + b"\0" + entry.digest
                copies[entry.digest] += 1
                if language_of(path):
                    code[path] = extractions[entry.digest]
        gone = [path for path in paths if path not in rows]
        return replace(
            self,
            rows=patched(self.rows, rows, gone),
            code=patched(self.code, code, gone),
            failures=patched(self.failures, failures, (p for p in paths if p not in failures)),
            copies=copies,
        )

    def relinked(self, paths: Collection[str], entries: Mapping[str, Entry]) -> Ledger:
        """The next, in which these paths have other links, or none."""
        links = {path: e.links for path in paths if (e := entries.get(path)) and e.links}
        marks, failed = {p: own.marks for p, own in links.items()}, self.unlinked.difference(paths)
        return replace(
            self,
            marks=patched(self.marks, marks, (path for path in paths if path not in links)),
            unlinked=failed.union(path for path, own in links.items() if own.failed),
        )

    def content_root(self, manifests: bytes) -> str:
        root = sha256(b"".join(self.rows.values()))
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
