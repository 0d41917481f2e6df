"""From one index of a checkout to the next, redoing only what a change can affect."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from msgspec.msgpack import encode
from msgspec.structs import replace

from engrain.base.progress import Progress
from engrain.code.cache import Cache, Entry, Index, Summary
from engrain.code.discovery import Listing, read_file, unreadable
from engrain.code.documents.markups import NOT_DOCUMENTS, reader_of
from engrain.code.extraction import Extraction
from engrain.code.ledger import Ledger, patched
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


@dataclasses.dataclass(frozen=True)
class Outcome:
    index: Index
    ledger: Ledger
    changes: Changes
    touched: list[str]
    """The paths whose entries are not those of the index before, or have gone."""

    @property
    def edited(self) -> list[str] | None:
        """The same, if no indexed file has come or gone."""
        return None if self.changes.added or self.changes.removed else self.touched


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
        self._entries: dict[str, Entry] = {}  # of the files that were read
        self._results: dict[bytes, Extraction | str] = {}
        self._skipped = dict(listing.skipped)
        self._workers = workers

    def run(self, ledger: Ledger | None, hinted: set[str] | None, *, rescan: bool) -> Outcome:
        """`ledger` is that of the index before, if this process made it.

        If `hinted` is given, the listing differs from that index's only in those paths' stamps.
        """
        before, sources = self._before, self._listing.sources
        known = before.entries
        suspects = [
            path
            for path in (sorted(hinted | ledger.unsettled) if hinted and ledger else sources)
            if rescan or (entry := known.get(path)) is None or entry.stamp != sources[path]
        ]
        parsed = self._read_all(suspects, rescan)
        fresh = {p: self._judged(e) for p, e in self._entries.items() if e is not known.get(p)}
        gone = [path for path in suspects if path in known and path not in self._entries]
        if len(known) + sum(path not in known for path in suspects) > len(sources):
            gone += sorted(known.keys() - sources.keys())
        entries, touched = patched(known, fresh, gone), [*fresh, *gone]

        old, new = _digests(known, touched), _digests(entries, touched)
        differing = [path for path in touched if old.get(path) != new.get(path)]
        extractions = before.extractions | {
            digest: own for digest, own in self._results.items() if not isinstance(own, str)
        }
        earlier = ledger or Ledger.of(before)
        ledger = earlier.revised(touched, known, entries, extractions)
        for digest in {*old.values(), *self._results}:
            if digest not in ledger.copies:
                extractions.pop(digest, None)
        unsettled = (path for path in suspects if not (path in entries and entries[path].stamp))
        ledger = dataclasses.replace(ledger, unsettled=frozenset(unsettled))

        manifests = sha256(encode(self._listing.manifests)).digest()
        is_other, relinked = differing or manifests != before.summary.manifests, []
        if is_other:
            code = ledger.code
            edited = {path: earlier.code[path] for path in differing if path in earlier.code}
            same_layout = (
                manifests == before.summary.manifests
                and len(code) == len(earlier.code)
                and all(p in code and was.declared == code[p].declared for p, was in edited.items())
            )
            ledger = ledger if same_layout else dataclasses.replace(ledger, projects={})
            doubted = {*differing, *ledger.unlinked, *_shaken(earlier, code, edited)}
            relinked = self._link(entries, ledger, doubted, same_layout)
        touched = list(dict.fromkeys(touched + relinked))
        ledger = ledger.completed(touched, entries)
        root = ledger.content_root(manifests) if is_other else before.summary.content_root

        changes = Changes(
            added=len(new.keys() - old.keys()),
            changed=sum(path in old and path in new for path in differing),
            removed=len(old.keys() - new.keys()),
            parsed=parsed,
            relinked=len(relinked),
        )
        index = Index(self._summary(root, manifests, ledger), entries, extractions)
        return Outcome(index, ledger, changes, touched)

    def _read_all(self, suspects: list[str], rescan: bool) -> int:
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
        seen = set[bytes]()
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
            if digest not in seen and digest not in self._before.extractions:
                seen.add(digest)
                if cached := self._cache.extraction(digest):
                    self._results[digest] = cached
                else:
                    yield digest, Extract(language, source)

    def _judged(self, entry: Entry) -> Entry:
        result = None if entry.failure or entry.links else self._results.get(entry.digest)
        return replace(entry, failure=result) if isinstance(result, str) else entry

    def _summary(self, root: str, manifests: bytes, ledger: Ledger) -> Summary:
        skipped, unread = self._skipped, self._listing.unread.copy()
        for path, failure in ledger.failures.items():
            if failure in NOT_DOCUMENTS:
                unread[failure] += 1
            else:
                skipped[path] = failure
        tables = dict(sorted(skipped.items())), dict(sorted(unread.items()))
        return Summary(root, len(ledger.paths), manifests, *tables)

    def _link(
        self, entries: dict[str, Entry], ledger: Ledger, doubted: set[str], same_layout: bool
    ) -> list[str]:
        """Put new links in the entries that need them, and return their paths."""
        files, manifests = ledger.code, self._listing.manifests
        linker = Linker(files, manifests, ledger.projects)
        stale = [
            path
            for path in (sorted(files.keys() & doubted) if same_layout else files)
            if path in doubted
            or not (own := entries[path].links)
            or not linker.fits_the_layout(path, own)
        ]
        made: Iterable[tuple[str, Links | str]] = ((path, "") for path in stale)
        if len(stale) > LINKED_IN_PROCESS and len(self._workers) > 1:
            made = self._workers.link(stale, files, manifests)
        for done, (path, links) in enumerate(made):
            self._progress("Linking", done, len(stale))
            links = linker.link(path) if isinstance(links, str) else links
            entries[path] = replace(entries[path], links=links)
        self._progress("Linking", len(stale), len(stale))
        return stale


def _digests(entries: dict[str, Entry], paths: list[str]) -> dict[str, bytes]:
    """Of those that are indexed."""
    return {path: e.digest for path in paths if (e := entries.get(path)) and not e.failure}


def _shaken(
    ledger: Ledger, files: dict[str, Extraction], edited: dict[str, Extraction]
) -> set[str]:
    """The files whose links rest on a part that has changed. `edited` has the old extractions."""
    changed = marks_of(
        {
            path: changed_parts(was.interface(), files[path].interface() if path in files else None)
            for path, was in edited.items()
            if path not in files or was.packed_interface != files[path].packed_interface
        }
    )
    return ledger.resting_on(changed) if changed else set()
