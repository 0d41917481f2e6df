"""The fingerprints of many queries, and which of them a change has touched."""

from __future__ import annotations

import unicodedata
from collections import Counter
from hashlib import sha256

from msgspec import Struct
from msgspec.json import encode

from engrain.base.version import VERSION
from engrain.context.fingerprints import FORMAT, Diff, Digest, Fingerprint, diff


class Answer(Struct, frozen=True, kw_only=True):
    track: str
    query: str
    fingerprint: Fingerprint


class Run(Struct, frozen=True, kw_only=True):
    sha256: Digest
    tracks: dict[str, Digest]
    queries: list[Answer]
    version: str = VERSION
    format: int = FORMAT

    @classmethod
    def of(cls, answers: list[Answer]) -> Run:
        by_track: dict[str, list[Answer]] = {}
        for answer in answers:
            by_track.setdefault(answer.track, []).append(answer)
        tracks = {track: _digest(own) for track, own in by_track.items()}
        return cls(sha256=_digest(answers), tracks=tracks, queries=answers)


class QueryDiff(Struct, frozen=True, kw_only=True):
    track: str
    query: str
    identical: bool
    only_in: str | None
    """Either "before" or "after", for a query that one run lacks."""
    diff: Diff | None


class TrackDiff(Struct, frozen=True, kw_only=True):
    identical: bool
    queries: int
    differing: int


class RunDiff(Struct, frozen=True, kw_only=True):
    identical: bool
    tracks: dict[str, TrackDiff]
    queries: list[QueryDiff]
    versions: tuple[str, str]


def diff_runs(before: Run, after: Run) -> RunDiff:
    """Queries are paired by track and wording, so their order in the file does not matter."""
    old, new, queries = _keyed(before.queries), _keyed(after.queries), []
    for key in dict.fromkeys([*new, *old]):
        found = diff(old[key], new[key]) if key in old and key in new else None
        only_in = None if found else "before" if key in old else "after"
        identical = bool(found and found.identical)
        queries.append(
            QueryDiff(track=key[0], query=key[1], identical=identical, only_in=only_in, diff=found)
        )
    sizes = Counter(query.track for query in queries)
    differing = Counter(query.track for query in queries if not query.identical)
    return RunDiff(
        identical=not differing,
        tracks={
            track: TrackDiff(
                identical=not differing[track], queries=size, differing=differing[track]
            )
            for track, size in sizes.items()
        },
        queries=queries,
        versions=(before.version, after.version),
    )


def _keyed(answers: list[Answer]) -> dict[tuple[str, str, int], Fingerprint]:
    seen: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for answer in answers:
        # An editor may respell an accent or a space, and the query is still the same one.
        track, query = (unicodedata.normalize("NFKC", own) for own in (answer.track, answer.query))
        seen[track, query] += 1
        keyed[track, query, seen[track, query]] = answer.fingerprint
    return keyed


def _digest(answers: list[Answer]) -> str:
    """Equal exactly when `diff_runs` finds no difference, so whatever the queries' order."""
    hashes = sorted((key, found.sha256) for key, found in _keyed(answers).items())
    return sha256(encode(hashes)).hexdigest()
