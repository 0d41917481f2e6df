"""LangGraph's operations, routed to the shelves that they concern."""

from __future__ import annotations

import asyncio
import heapq
import inspect
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.engine import Engine
from engrain.interfaces.langgraph.documents import Index, as_json, searched_text
from engrain.interfaces.langgraph.matching import meets, value_test
from engrain.interfaces.langgraph.naming import Labels, catalog_name, namespace_name
from engrain.interfaces.langgraph.shelf import Listing, Shelf

MAX_TTL = 1_000_000_000  # minutes; much more would pass the year 9999
MAX_PREFIX = 200


class EngrainStore(BaseStore):
    """A LangGraph store whose items are an engine's facts. It keeps no state of its own."""

    supports_ttl = True

    def __init__(
        self,
        engine: Engine,
        *,
        split: int = 0,
        prefix: str = "",
        index: Index = None,
        default_ttl: float | None = None,
    ) -> None:
        """With `split`, an item's first so many labels name its Engrain namespace, after `prefix`.

        `index` and `default_ttl` are for the puts that give none.
        """
        write = getattr(engine, "ingest_fact", None)
        if write is None or inspect.iscoroutinefunction(write):
            raise EngrainError(
                f"EngrainStore needs an Engine, not {type(engine).__name__}. Give it "
                "Engine(path_or_url), which also serves its async methods."
            )
        self._engine, self._split = engine, checks.number("split", split, 0, 100)
        self._prefix = "" if prefix == "" else checks.text("prefix", prefix, MAX_PREFIX)
        if prefix and not split:
            raise EngrainError(
                "prefix needs split. For one namespace, pass engine.namespace(name)."
            )
        self._index = _checked_index(index)
        self.ttl_config = {"default_ttl": _checked_ttl(default_ttl), "refresh_on_read": False}

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's stores, the reads do not see the puts, and an item's last put wins."""
        ops = list(map(_checked, ops))
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._write(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            return self._shelf(op.namespace).get(op.namespace, op.key)
        if isinstance(op, SearchOp):
            return list(islice(islice(self._search(op), op.offset, None), op.limit))
        return self._namespaces(op)[op.offset : op.offset + op.limit]

    def _write(self, op: PutOp) -> None:
        shelf = self._shelf(op.namespace)
        if op.value is None:
            return shelf.delete(op.namespace, op.key)
        # The catalog comes first and never shrinks, so that no crash or race can hide an item.
        if self._split and not self._catalog().has_had(head := op.namespace[: self._split], ""):
            self._catalog().put(head, "", {}, "")
        value = dict(op.value)
        text = searched_text(value, self._index if op.index is None else op.index)
        return shelf.put(op.namespace, op.key, value, text, op.ttl)

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        """What matches the query, best first; then the rest, latest first and with no score."""
        prefix, accepts, seen = op.namespace_prefix, value_test(op.filter or {}), set()
        shelves = self._shelves(prefix)
        # A filter may turn down any number of hits, so it is cheaper to read them all at once.
        listings = [shelf.listing() if op.filter else None for shelf in shelves]
        query = (op.query or "").strip()[: checks.MAX_QUERY].encode(errors="replace").decode()
        pairs = list(zip(shelves, listings, strict=True))
        rankings = [shelf.ranked(prefix, query, listing) for shelf, listing in pairs if query]
        matching = heapq.merge(*rankings, key=lambda found: -found[0])
        rest = _latest_first((listing or shelf.listing() for shelf, listing in pairs), prefix)
        for score, item in chain(matching, ((None, item) for item in rest)):
            name = item.namespace, item.key
            if name not in seen and item.namespace[: len(prefix)] == prefix and accepts(item.value):
                seen.add(name)
                yield SearchItem(*name, item.value, item.created_at, item.updated_at, score)

    def _namespaces(self, op: ListNamespacesOp) -> list[Labels]:
        conditions = op.match_conditions or ()
        paths = (own.path for own in conditions if own.match_type == "prefix")
        shelves = self._shelves(max(paths, key=len, default=()), has_wildcards=True)
        found = (labels for shelf in shelves for labels in shelf.listing().namespaces())
        return sorted(
            {own[: op.max_depth] for own in found if all(meets(own, c) for c in conditions)}
        )

    def _shelf(self, labels: Labels) -> Shelf:
        if not self._split:
            return Shelf(self._engine)
        return Shelf(self._engine.namespace(namespace_name(self._prefix, labels[: self._split])))

    def _shelves(self, prefix: Labels, *, has_wildcards: bool = False) -> list[Shelf]:
        """Those that may have an item under the prefix."""
        head = prefix[: self._split]
        is_open = has_wildcards and "*" in head
        if len(head) == self._split and not is_open:
            return [self._shelf(head)]
        return [
            self._shelf(own)
            for own in sorted(self._catalog().listing().namespaces())
            if own[: len(head)] == head or (is_open and meets(own, MatchCondition("prefix", head)))
        ]

    def _catalog(self) -> Shelf:
        """It has an empty item for each shelf, as an engine cannot list its namespaces."""
        return Shelf(self._engine.namespace(catalog_name(self._prefix)))


def _latest_first(listings: Iterable[Listing], prefix: Labels) -> Iterator[Item]:
    facts = [(fact, listing) for listing in listings for fact in listing.under(prefix)]
    facts.sort(key=lambda pair: pair[0].at, reverse=True)
    yield from filter(None, (listing.item(fact) for fact, listing in facts))


def _checked(op: Op) -> Op:
    """All of a batch is checked before any of it is written."""
    if not isinstance(op, Op):
        raise EngrainError(
            f"A batch takes GetOp, PutOp, SearchOp and ListNamespacesOp, not {type(op).__name__}."
        )
    validate_op_namespace(op)
    if isinstance(op, GetOp | PutOp):
        op = op._replace(namespace=_labels(op.namespace), key=str(op.key))
    else:
        checks.number("limit", op.limit, 0, sys.maxsize)
        checks.number("offset", op.offset, 0, sys.maxsize)
    if isinstance(op, PutOp) and op.value is not None:
        if not op.namespace:
            raise EngrainError("An item's namespace is empty. Give it at least one label.")
        index, ttl = _checked_index(op.index), _checked_ttl(op.ttl)
        return op._replace(value=as_json(op.value), index=index, ttl=ttl)
    if isinstance(op, SearchOp):
        if not isinstance(op.query, str | None):
            raise EngrainError(f"query must be a string, not {type(op.query).__name__}.")
        return op._replace(namespace_prefix=_labels(op.namespace_prefix))
    if isinstance(op, ListNamespacesOp):
        if op.max_depth is not None:
            checks.number("max_depth", op.max_depth, 0, sys.maxsize)
        conditions = tuple(
            MatchCondition(checks.choice("match_type", sort, ("prefix", "suffix")), _labels(path))
            for sort, path in op.match_conditions or ()
        )
        return op._replace(match_conditions=conditions)
    return op


def _labels(namespace: Labels) -> Labels:
    if isinstance(namespace, str):
        raise EngrainError(f"A namespace is a tuple of labels. Write ({namespace!r},).")
    return tuple(namespace)


def _checked_index(index: Any) -> Index:
    if index is None or index is False:
        return None if index is None else False
    if not isinstance(index, list | tuple) or not all(isinstance(path, str) for path in index):
        raise EngrainError('index must be None, False or a list of paths, such as ["text"].')
    return list(index)


def _checked_ttl(ttl: float | None) -> float | None:
    if ttl is not None and not (isinstance(ttl, int | float) and 0 < ttl <= MAX_TTL):
        raise EngrainError(
            f"A TTL must be None, or minutes above 0 and up to {MAX_TTL:,}: {ttl!r}."
        )
    return ttl
