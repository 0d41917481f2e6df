"""From one index of a checkout to the next, redoing only what a change can affect."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

import numpy as np
from msgspec.msgpack import encode
from msgspec.structs import replace

from engrain.base.progress import Progress
from engrain.code.cache import Cache, Entry, Index, Summary
from engrain.code.discovery import Listing, read_file, unreadable
from engrain.code.documents.markups import NOT_DOCUMENTS, reader_of
from engrain.code.extraction import Extraction
from engrain.code.languages import language_of
from engrain.code.linker import Linker, Links
from engrain.code.marks import changed_parts, marks_of
from engrain.code.results import Changes
from engrain.code.tasks import Extract
from engrain.code.workers import Workers

SETTLED_NANOSECONDS = 2 * 10**9
"""A file this fresh could change again within the tick of a coarse file system's clock."""

LINKED_IN_PROCESS = 300
"""Up to this many files are linked sooner than the workers could be sent the project."""

EMPTY = Index(Summary("", 0, b"", {}, {}), {}, {})


class Indexer:
    """Makes one update."""

    def __init__(
        self,
        root: Path,
        listing: Listing,
        before: Index,
        cache: Cache,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._root, self._listing, self._before = root, listing, before
        self._cache, self._progress = cache, progress
        self._entries: dict[str, Entry] = {}
        self._results: dict[bytes, Extraction | str] = {}
        self._skipped = dict(listing.skipped)
        self._workers = workers

    def run(self, *, rescan: bool) -> tuple[Index, Changes]:
        parsed = self._read_all(rescan)
        entries, files, unread = {}, {}, self._listing.unread.copy()
        for path, entry in sorted(self._entries.items()):
            result = entry.failure or self._extraction(entry.digest)
            if isinstance(result, str):
                if result in NOT_DOCUMENTS:
                    unread[result] += 1
                else:
                    self._skipped[path] = result
                entries[path] = entry if entry.failure else replace(entry, failure=result)
            else:
                entries[path], files[path] = entry, result

        manifests = sha256(encode(self._listing.manifests)).digest()
        root = _content_root(entries, manifests)
        old = {path: e.digest for path, e in self._before.entries.items() if not e.failure}
        relinked = 0
        if root != self._before.summary.content_root:
            code = {path: own for path, own in files.items() if language_of(path)}
            was_code = {path for path in old if self._before.entries[path].links}
            edited = {
                path: self._before.extractions[old[path]]
                for path in was_code
                if path not in code or old[path] != entries[path].digest
            }
            same_layout = (
                manifests == self._before.summary.manifests
                and was_code == code.keys()
                and all(was.declared == code[path].declared for path, was in edited.items())
            )
            relinked = self._link(entries, code, _shaken(entries, code, edited), same_layout)

        skipped = dict(sorted(self._skipped.items()))
        index = Index(
            Summary(root, len(entries), manifests, skipped, dict(sorted(unread.items()))),
            entries,
            {entries[path].digest: extraction for path, extraction in files.items()},
        )
        return index, Changes(
            added=len(files.keys() - old.keys()),
            changed=sum(old[path] != entries[path].digest for path in old.keys() & files.keys()),
            removed=len(old.keys() - files.keys()),
            parsed=parsed,
            relinked=relinked,
        )

    def _read_all(self, rescan: bool) -> int:
        suspects = []
        for path, stamp in self._listing.sources.items():
            known = self._before.entries.get(path)
            if known and known.stamp == stamp and not rescan:
                self._entries[path] = known
            else:
                suspects.append(path)
        parsed = 0
        if suspects:
            for digest, result in self._workers.extract(
                self._tasks(suspects, rescan), len(suspects)
            ):
                self._results[digest] = result
                parsed += 1
            self._progress("Parsing", len(suspects), len(suspects))
        return parsed

    def _tasks(self, paths: list[str], retry: bool) -> Iterator[tuple[bytes, Extract]]:
        """Read each file, and yield those whose content has never been extracted."""
        seen = set(self._before.extractions)
        for done, path in enumerate(paths):
            self._progress("Parsing", done, len(paths))
            stamp, language = self._listing.sources[path], reader_of(path)
            assert language
            settled = not 0 <= time.time_ns() - max(stamp[2:]) < SETTLED_NANOSECONDS
            try:
                source = read_file(self._root / path, self._listing.max_file_bytes)
            except OSError as error:
                known = self._before.entries.get(path)
                if known and isinstance(error, FileNotFoundError):  # it has only just gone
                    self._entries[path] = replace(known, stamp=None)
                else:
                    self._skipped[path] = unreadable(error)
                continue
            digest = sha256(language.encode() + b"\0" + source).digest()
            entry, known = Entry(stamp if settled else None, digest), self._before.entries.get(path)
            if known and known.digest == digest and not (retry and known.failure):
                same = known.stamp == entry.stamp
                self._entries[path] = known if same else replace(known, stamp=entry.stamp)
                continue
            self._entries[path] = entry
            if digest not in seen:
                seen.add(digest)
                if cached := self._cache.extraction(digest):
                    self._results[digest] = cached
                else:
                    yield digest, Extract(language, source)

    def _extraction(self, digest: bytes) -> Extraction | str:
        return self._results.get(digest) or self._before.extractions[digest]

    def _link(
        self,
        entries: dict[str, Entry],
        files: dict[str, Extraction],
        shaken: set[str],
        same_layout: bool,
    ) -> int:
        linker, manifests = Linker(files, self._listing.manifests), self._listing.manifests
        stale = [
            path
            for path in files
            if path in shaken
            or not (own := entries[path].links)
            or own.failed
            or not (same_layout or linker.fits_the_layout(path, own))
        ]
        made: Iterable[tuple[str, Links | str]] = ((path, "") for path in stale)
        if len(stale) > LINKED_IN_PROCESS and len(self._workers) > 1:
            made = self._workers.link(stale, files, manifests)
        for done, (path, links) in enumerate(made):
            self._progress("Linking", done, len(stale))
            links = linker.link(path) if isinstance(links, str) else links
            entries[path] = replace(entries[path], links=links)
        self._progress("Linking", len(stale), len(stale))
        return len(stale)


def _shaken(
    entries: dict[str, Entry], files: dict[str, Extraction], edited: dict[str, Extraction]
) -> set[str]:
    """The files whose links rest on a part that has changed. `edited` has the old extractions."""
    changed = marks_of(
        {
            path: changed_parts(was.interface(), files[path].interface() if path in files else None)
            for path, was in edited.items()
            if path not in files or was.packed_interface != files[path].packed_interface
        }
    )
    if not changed:
        return set()
    linked = {path: links.marks for path in files if (links := entries[path].links)}
    marks = np.frombuffer(b"".join(linked.values()), np.uint32)
    hits = np.flatnonzero(np.isin(marks, np.frombuffer(changed, np.uint32)))
    ends, paths = np.cumsum([len(own) // 4 for own in linked.values()]), list(linked)
    return {paths[file] for file in np.unique(ends.searchsorted(hits, "right"))}


def _content_root(entries: dict[str, Entry], manifests: bytes) -> str:
    root = sha256()
    for path, entry in entries.items():
        if not entry.failure:
            root.update(path.encode() + b"\0" + entry.digest)
    root.update(manifests)
    return root.hexdigest()
