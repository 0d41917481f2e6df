"""The LangGraph store, on an engine that offers no more than a remote one does."""

import asyncio
import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest
from helpers import WORDS
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from engrain import AsyncEngine, Engine, EngrainError
from engrain.base import moments
from engrain.interfaces.langgraph import shelf
from engrain.langgraph import EngrainStore

KIM = ("kim", "notes")
NOISE = random.Random(0).randbytes(1000).hex()  # too much for one fact, however it is packed
TOKEN = "ghp_" + "a1B2" * 9


class Remote:
    """An agent's view, with six methods and the namespaces under "app". It notes each call."""

    def __init__(self, engine, name="app", calls=None, before=None):
        self._engine, self._name = engine, name
        self.calls, self.before = [] if calls is None else calls, before or {}

    def namespace(self, name):
        assert name.startswith("app")
        return Remote(self._engine, name, self.calls, self.before)

    def __getattr__(self, method):
        assert method in ("ingest_fact", "retract", "forget", "memories", "history", "retrieve")

        def call(*args, **kwargs):
            self.calls.append((self._name, method))
            self.before.pop(len(self.calls), lambda: None)()
            view = self._engine.namespace(self._name).acting_as("agent")
            return getattr(view, method)(*args, **kwargs)

        return call


def store_on(remote, split):
    return EngrainStore(remote, split=split, prefix="app:" if split else "")


@pytest.fixture(params=[0, 1], ids=["whole", "split"])
def store(engine, request):
    return store_on(Remote(engine), request.param)


def keys(items):
    return [item.key for item in items]


labels = st.sampled_from(["a", "a", "b", "*"])
paths = st.lists(labels, max_size=2).map(tuple)
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
names = st.sampled_from(["k", ""])
numbers = st.sampled_from([0, 1, 1.5])
anything = st.sampled_from([None, "tea", NOISE, [1, "x"], {"n": 1}, {"n": 2, "m": 0}])
values = st.fixed_dictionaries({"n": numbers}, optional={"x": anything})
orders = st.dictionaries(st.sampled_from(["$gt", "$gte", "$lt", "$lte"]), numbers, min_size=1)
equalities = st.dictionaries(st.sampled_from(["$eq", "$ne"]), anything, max_size=1)
nested = st.sampled_from([{"n": {"$ne": 1}}, [{"$eq": 1}, "x"]])
filters = st.fixed_dictionaries(
    {}, optional={"n": numbers | orders, "x": anything | equalities | nested}
)
conditions = st.builds(MatchCondition, st.sampled_from(["prefix", "suffix"]), paths)
puts = st.builds(PutOp, namespaces, names, values, st.sampled_from([None, False, ["x"]]), st.none())
reads = st.one_of(
    st.builds(GetOp, namespaces, names),
    st.builds(SearchOp, paths, filters, st.just(99), st.just(0), st.sampled_from([None, "tea"])),
    st.builds(
        ListNamespacesOp,
        st.lists(conditions, max_size=2).map(tuple),
        st.none() | st.integers(1, 3),
        st.integers(1, 9),
        st.integers(0, 1),
    ),
)
deletes = st.builds(PutOp, namespaces, names, st.none())


def plain(op, result):
    if isinstance(op, GetOp):
        return result and (result.namespace, result.key, result.value)
    if isinstance(op, SearchOp):  # LangGraph's own stores differ in their order
        return sorted((item.namespace, item.key, repr(item.value)) for item in result)
    return result


@settings(max_examples=25)
@given(
    st.integers(0, 2),
    st.lists(puts, min_size=5, max_size=10),
    st.lists(st.lists(reads | puts | deletes, min_size=2, max_size=5), min_size=3, max_size=6),
)
def test_it_answers_as_the_store_in_memory_does(split, first, batches):
    with Engine(config=WORDS) as engine:
        ours, held = store_on(Remote(engine), split), InMemoryStore()
        for ops in (first, *batches, [SearchOp((), limit=99), ListNamespacesOp()]):
            for op, result in zip(ops, ours.batch(ops), strict=True):
                # That store goes on listing a namespace that is empty, or was only read.
                theirs = InMemoryStore()
                theirs.batch(
                    [PutOp(i.namespace, i.key, i.value) for i in held.search((), limit=99)]
                )
                assert plain(op, result) == plain(op, theirs.batch([op])[0])
            held.batch(ops)


def test_any_labels_keys_and_values_come_back_exactly(store):
    odd = ["m1", " ", "a/b", "\n", "\ud800", "日本語", TOKEN, "x" * 3000]
    value = {"": [odd, 10**30, 1e-7, float("inf"), None, True], "card": 4111111111111111, "\0": {}}
    for name in odd:
        store.put((name, name), f"{name}.\0", value)
        item = store.get((name, name), f"{name}.\0")
        assert (item.namespace, item.key, repr(item.value)) == (
            (name, name),
            f"{name}.\0",
            repr(value),
        )
    assert store.list_namespaces() == sorted((name, name) for name in odd)
    assert len(store.search((), query="日本語 \ud800")) == len(odd)


def test_a_large_value_is_read_from_its_parts(store, monkeypatch):
    monkeypatch.setattr(shelf, "_PART_CHARACTERS", 700)
    monkeypatch.setattr(shelf, "PAGE", 2)
    for value in ({"text": "tea", "blob": NOISE}, {"text": "tea", "blob": NOISE[::-1]}, {}):
        store.put(KIM, "k", value, index=["text"])
        assert store.get(KIM, "k").value == value
        assert [item.value for item in store.search(KIM, query="tea")] == [value]


def test_an_item_reads_well_as_a_memory_and_shows_no_secret(engine):
    store = EngrainStore(engine, split=1)
    store.put(KIM, "a", {"drinks": ["tea", "milk"], "home": {"city": "Oslo"}, "token": TOKEN})
    store.put(KIM, "b", {"text": "Kim takes tea at four", "id": NOISE}, index=["text"])
    store.put(KIM, "c", {"text": "A hidden tea"}, index=False)
    assert {hit.text for hit in engine.namespace("kim").retrieve("tea")} == {
        "drinks: tea, milk\nhome.city: Oslo\ntoken: [redacted GitHub token]",
        "Kim takes tea at four",
    }
    context = engine.namespace("kim").build_context("Any hidden tea?")
    assert "Kim takes tea at four" in context.text and len(context.items) == 2
    assert store.get(KIM, "a").value["token"] == TOKEN


def test_a_query_ranks_the_indexed_fields_and_the_rest_follow(store, monkeypatch):
    monkeypatch.setattr(shelf, "FIRST_PAGE", 1)
    monkeypatch.setattr(shelf, "DEPTHS", (1, 100))
    store.put(KIM, "both", {"text": "green tea", "n": 1})
    store.put(KIM, "one", {"text": "green beans", "n": 2})
    store.put(KIM, "other field", {"text": "cycling", "note": "green tea"}, index=["text"])
    store.put(KIM, "hidden", {"text": "green tea"})
    store.put(KIM, "hidden", {"text": "green tea"}, index=False)
    store.put(("lee",), "lee's", {"text": "green tea"})
    found = store.search(("kim",), query="green tea")
    assert keys(found) == ["both", "one", "hidden", "other field"]
    assert found[0].score > found[1].score and found[2].score is found[3].score is None
    assert keys(store.search(KIM, query="green tea", offset=1, limit=2)) == ["one", "hidden"]
    assert keys(store.search(KIM, query="green tea", filter={"n": {"$gt": 1}})) == ["one"]
    assert set(keys(store.search((), query="green tea", limit=2))) == {"both", "lee's"}


def test_it_finds_by_meaning():
    with Engine() as engine:
        store = EngrainStore(engine, split=1, index=["text"])
        for text in ("I keep bees", "My car is a Volvo", "I am allergic to peanuts"):
            store.put(KIM, text, {"text": text})
        assert keys(store.search(KIM, query="honey", limit=1)) == ["I keep bees"]
        assert keys(store.search(KIM, query="What do I drive?", limit=1)) == ["My car is a Volvo"]


def test_dates_compare_as_text_and_a_missing_field_is_in_no_order(store):
    for day in ("2025-01-09", "2025-03-01", None):
        store.put(KIM, str(day), {"day": day})
    assert keys(store.search(KIM, filter={"day": {"$gt": "2025-02-01"}})) == ["2025-03-01"]


def test_a_put_keeps_the_time_of_creation_and_replaces_the_ttl(store, monkeypatch):
    store.put(KIM, "kept", {"n": 1}, ttl=1)
    first = store.get(KIM, "kept")
    store.put(KIM, "kept", {"n": 1})
    store.put(("lee",), "brief", {"n": 1}, ttl=1)
    store.put(KIM, "longer", {"n": 1}, ttl=60)
    assert store.get(KIM, "kept").updated_at > first.updated_at == first.created_at
    later = moments.clock() + moments.DAY // 48
    monkeypatch.setattr(moments, "clock", lambda: later)
    assert store.get(KIM, "kept").created_at == first.created_at
    assert store.get(("lee",), "brief") is None
    assert sorted(keys(store.search((), query="n"))) == ["kept", "longer"]
    assert store.list_namespaces() == [KIM]


def test_a_default_ttl_applies_unless_a_put_declines_it(engine):
    store = EngrainStore(engine, default_ttl=60)
    store.put(KIM, "a", {"n": 1})
    store.put(KIM, "b", {"n": 2}, ttl=None)
    brief, lasting = engine.memories()
    assert brief.expires > datetime.now(UTC) and lasting.expires is None


def test_a_delete_erases_every_value_that_the_item_has_had(tmp_path):
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        store = EngrainStore(engine)
        store.put(KIM, "k", {"code": "heliotrope", "blob": NOISE})
        store.put(KIM, "k", {"code": "marigold"}, index=False)
        written = [
            text[-40:] for own in engine.memories(past=True) for text in (own.source, own.text)
        ]
        store.delete(KIM, "k")
        assert [memory.status for memory in engine.memories(past=True)] == ["forgotten"] * 3
        left = b"".join(file.read_bytes() for file in tmp_path.glob("m.db*")).decode("latin-1")
        assert not any(word in left for word in ("heliotrope", *written))


FORMS = {"small": ({}, None), "unindexed": ({}, False), "large": ({"blob": NOISE}, ["text"])}


@pytest.mark.parametrize("ours", FORMS)
@pytest.mark.parametrize("theirs", [*FORMS, "delete"])
def test_another_writer_may_come_between_any_two_calls(ours, theirs):
    def write(store, form, word):
        if form == "delete":
            return store.delete(KIM, "k")
        more, index = FORMS[form]
        return store.put(KIM, "k", {"text": "tea", "by": word, **more}, index)

    for call in range(2, 6):
        with Engine(config=WORDS) as engine:
            other = EngrainStore(Remote(engine))
            write(other, "small", "first")
            remote = Remote(engine, before={call: lambda other=other: write(other, theirs, "them")})
            write(EngrainStore(remote), ours, "us")
            item = other.get(KIM, "k")
            assert item.value["by"] in ("us", "them") if item else theirs == "delete"
            assert [own.value for own in other.search(KIM, query="tea")] == (
                [item.value] if item else []
            )
            facts = [own for own in engine.namespace("app").memories() if own.scope != shelf.PARTS]
            assert len(facts) == bool(item)


@pytest.mark.parametrize("index", [None, False])
def test_a_put_that_is_outranked_says_so(engine, index):
    EngrainStore(engine).put(KIM, "k", {"by": "user"})
    store = EngrainStore(engine.acting_as("agent"))
    with pytest.raises(EngrainError, match="more authority"):
        store.put(KIM, "k", {"by": "agent"}, index=index)
    assert store.get(KIM, "k").value == {"by": "user"}


def test_one_users_reads_stay_in_their_namespace(engine):
    store = store_on(remote := Remote(engine), 1)
    for user in ("kim", "lee"):
        store.put((user, "notes"), "k", {"text": "tea"})
    remote.calls.clear()
    assert keys(store.search(("kim",), query="tea", limit=1)) == ["k"]
    assert store.list_namespaces(prefix=("kim",)) == [KIM]
    assert Counter(remote.calls) == {("app:kim", "memories"): 2, ("app:kim", "retrieve"): 1}


def test_async_calls_run_together(store):
    async def main():
        await asyncio.gather(*(store.aput(KIM, str(n % 4), {"n": n % 4}) for n in range(12)))
        await store.adelete(KIM, "0")
        return await store.asearch(("kim",))

    assert sorted(item.value["n"] for item in asyncio.run(main())) == [1, 2, 3]


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (PutOp(KIM, "k", {"when": datetime(2025, 1, 1)}), "not JSON: it holds a datetime"),
        (PutOp(KIM, "k", "tea"), "must be a dict"),
        (PutOp(KIM, "k", {}, index="text"), "list of paths"),
        (PutOp(KIM, "k", {}, ttl=float("nan")), "minutes above 0"),
        (PutOp((), "k", {}), "at least one label"),
        (GetOp("kim", "k"), "tuple of labels"),
        (SearchOp(KIM, {"n": {"$in": [1]}}), "operator must be one of"),
        (SearchOp(KIM, limit=-1), "limit must be"),
        (SearchOp(KIM, query=3), "query must be"),
        ("get", "A batch takes"),
    ],
)
def test_a_bad_operation_stops_its_whole_batch(engine, op, message):
    with pytest.raises(EngrainError, match=message):
        EngrainStore(engine).batch([PutOp(KIM, "good", {}), op])
    assert engine.frontier == 0


def test_it_says_what_it_needs(engine):
    for wrong in ("memory.db", AsyncEngine(config=WORDS)):
        with pytest.raises(EngrainError, match="needs an Engine"):
            EngrainStore(wrong)
    with pytest.raises(EngrainError, match="prefix needs split"):
        EngrainStore(engine, prefix="app")
    code = "import sys; sys.modules['langgraph'] = None; import engrain.langgraph"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'engrain[langgraph]'" in done.stderr
