"""The items in one Engrain namespace, each as a fact with a key.

The fact's text is for searching, and its source holds the packed item. An item too large for that
is first written as parts, which the source names. So a put takes effect in one write, and needs no
transaction. The parts have the item's key, and are forgotten with it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from secrets import token_hex
from typing import Any

from langgraph.store.base import Item

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.engine import Engine
from engrain.engine.reads import MAX_HITS
from engrain.interfaces.langgraph.documents import pack, unpack
from engrain.interfaces.langgraph.naming import Labels, fact_key, folder_of, key_prefix
from engrain.memory.events import GLOBAL
from engrain.memory.results import Memory

# Scopes that no search or context names.
UNINDEXED, PARTS = "langgraph-unindexed", "langgraph-parts"

PAGE = 1_000
FIRST_PAGE = 100
"""What a search reads ahead: one call for a small shelf, traded against waste on a large one."""
DEPTHS = (64, 640, MAX_HITS)
"""How many hits to ask for, in turn. They are fixed, so that pages come from the same ranking."""

_WHOLE, _IN_PARTS = "langgraph item ", "langgraph parts "
_PART_CHARACTERS = 500_000


class Listing:
    """The items among some memories, as one call saw them. Each is unpacked when asked for."""

    def __init__(self, engine: Engine, memories: Iterable[Memory]) -> None:
        self._engine = engine
        self._parts: dict[str | None, list[Memory]] = defaultdict(list)
        self.facts: dict[str, Memory] = {}
        self.losers: list[Memory] = []
        """A key holds in each scope, so an item that changes scope has two facts for a moment."""
        for memory in memories:
            if memory.scope == PARTS:
                self._parts[memory.source].append(memory)
            elif memory.key and (memory.source or "").startswith((_WHOLE, _IN_PARTS)):
                if rival := self.facts.get(memory.key):
                    rival, memory = sorted([rival, memory], key=lambda fact: fact.authority)
                    self.losers.append(rival)
                self.facts[memory.key or ""] = memory

    def item(self, fact: Memory | None) -> Item | None:
        """None if it has been deleted meanwhile."""
        if fact is None or fact.source is None:
            return None
        if fact.source.startswith(_WHOLE):
            return unpack(fact.source.removeprefix(_WHOLE), fact.at)
        parts, count = self._parts[fact.source], int(fact.source.split()[-1])
        if len(parts) < count:
            written = _memories(self._engine, key=fact.key, source=fact.source, past=True)
            parts = [memory for memory in written if memory.scope == PARTS]
        if len(parts) < count:
            return None
        return unpack("".join(part.text.split()[-1] for part in parts), fact.at)

    def under(self, prefix: Labels) -> list[Memory]:
        """The latest first."""
        start = key_prefix(prefix)
        facts = (fact for key, fact in reversed(self.facts.items()) if key.startswith(start))
        return sorted(facts, key=lambda fact: fact.at, reverse=True)

    def namespaces(self) -> Iterator[Labels]:
        samples = {folder_of(key): fact for key, fact in self.facts.items()}
        return (item.namespace for item in filter(None, map(self.item, samples.values())))


class Shelf:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def listing(self, key: str | None = None) -> Listing:
        return Listing(self._engine, _memories(self._engine, key=key))

    def get(self, labels: Labels, key: str) -> Item | None:
        listing = self.listing(name := fact_key(labels, key))
        return listing.item(listing.facts.get(name))

    def has_had(self, labels: Labels, key: str) -> bool:
        """Of an item that is not indexed. Unlike `get`, it does not slow as the shelf grows."""
        return bool(self._engine.history(fact_key(labels, key), scope=UNINDEXED))

    def put(
        self, labels: Labels, key: str, value: dict[str, Any], text: str, ttl: float | None = None
    ) -> None:
        engine, name = self._engine, fact_key(labels, key)
        before = self.listing(name)
        old = before.item(old_fact := before.facts.get(name))
        expires = None if ttl is None else datetime.now(UTC) + timedelta(minutes=ttl)
        packed = pack(labels, key, value, old.created_at if old else None)
        source = self._source(name, packed, expires)
        text, scope = (text, GLOBAL) if text else (name, UNINDEXED)
        # The same text would only restate the old fact, and keep its source. A space differs.
        last = old_fact.text if old_fact else ""
        while True:
            last = f"{text} " if last == text else text
            written = engine.ingest_fact(
                last, key=name, scope=scope, source=source, expires=expires
            )
            if written.status != "restated":
                break
        if written.status == "outranked" or self._settle(name, written.id):
            raise EngrainError(
                f"The item {key!r} was written with more authority than this engine has, and "
                "stays as it was. Ask whoever has that."
            )

    def delete(self, labels: Labels, key: str) -> None:
        name = fact_key(labels, key)
        # Forgetting is slow, even when there is nothing to forget.
        if self._engine.memories(key=name, past=True, scopes=(UNINDEXED, PARTS), limit=1).items:
            self._engine.forget(key=name)

    def ranked(
        self, prefix: Labels, query: str, listing: Listing | None
    ) -> Iterator[tuple[float, Item]]:
        """The items that match, best first. Without a `listing`, most are fetched one by one."""
        engine, start, seen = self._engine, key_prefix(prefix), set()
        known = listing or Listing(engine, engine.memories(scopes=PARTS, limit=FIRST_PAGE))
        for depth in DEPTHS:
            hits = engine.retrieve(query, depth)
            for hit in hits:
                if hit.key and hit.key.startswith(start) and hit.key not in seen:
                    seen.add(hit.key)
                    own = known if listing or hit.key in known.facts else self.listing(hit.key)
                    if item := own.item(own.facts.get(hit.key)):
                        yield hit.score, item
            if len(hits) < depth:
                return

    def _source(self, name: str, packed: str, expires: datetime | None) -> str:
        if len(_WHOLE + packed) <= checks.MAX_NAME:
            return _WHOLE + packed
        starts, mark = range(0, len(packed), _PART_CHARACTERS), f"x{token_hex(16)}"
        source = f"{_IN_PARTS}{mark} {len(starts)}"
        for start in starts:
            text = f"{mark}x{start} {packed[start : start + _PART_CHARACTERS]}"
            self._engine.ingest_fact(text, key=name, scope=PARTS, source=source, expires=expires)
        return source

    def _settle(self, name: str, written: str) -> bool:
        """Leave the item with one whole fact, or none. Says whether the write was outranked."""
        now = self.listing(name)
        winner = now.facts.get(name)
        for loser in now.losers:
            try:
                self._engine.retract(loser.id)
            except EngrainError:
                if self.listing(name).losers:  # or else a delete got there first
                    raise
        if winner and winner.id == written and now.item(winner) is None:
            self._engine.forget(written)  # a delete came between its parts and it
        own = (fact for fact in now.losers if fact.id == written)
        return any(winner and fact.authority < winner.authority for fact in own)


def _memories(
    engine: Engine, *, key: str | None, source: str | None = None, past: bool = False
) -> Iterator[Memory]:
    after = None
    while True:
        page = engine.memories(
            kind="fact",
            key=key,
            source=source,
            past=past,
            scopes=(UNINDEXED, PARTS),
            after=after,
            limit=PAGE,
        )
        yield from page.items
        if (after := page.next) is None:
            return
