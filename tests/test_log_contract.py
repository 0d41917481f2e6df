"""What every back end of the log must do."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import WORDS, python, texts

from engrain import Config, Engine, EngrainError
from engrain.project import open_store
from engrain.store.log import Record

WRITER = """
    import sys
    from engrain import Config, Engine
    engine = Engine(sys.argv[1], config=Config(embedder=None))
    for n in range(int(sys.argv[3])):
        text = sys.argv[2].format(n=n)
        sys.stdout.write(f"{engine.ingest_fact(text).id} {text}\\n")
        sys.stdout.flush()
"""


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "memory.db"
    return request.getfixturevalue("postgres").new_store()


def test_what_was_written_is_there_after_reopening(store):
    with Engine(store, config=WORDS) as engine:
        old = engine.ingest_fact("The office is in Lyon", key="office")
        engine.ingest_fact("The office is in Ghent", key="office")
        engine.ingest_turn("Is the office open?", speaker="user")
        before = engine.build_context("office")
    with Engine(store, config=WORDS) as engine:
        assert (old.id, engine.frontier) == ("m1", 3)
        assert engine.build_context("office") == before


def test_each_engine_sees_the_others_writes_on_its_next_call(store):
    with Engine(store, config=WORDS) as one, Engine(store, config=WORDS) as other:
        assert other.retrieve("lunch") == []
        noon = one.ingest_fact("Lunch is at noon")
        other.ingest_fact("Lunch is at one", supersedes=[noon.id])
        assert texts(one.retrieve("lunch")) == ["Lunch is at one"]


def test_namespaces_share_nothing(store):
    with Engine(store, namespace="a", config=WORDS) as a:
        a.ingest_fact("The code word is heron")
    with Engine(store, namespace="b", config=WORDS) as b:
        assert b.retrieve("heron") == []
        assert b.ingest_fact("Something else").id == "m1"


def test_processes_that_state_one_fact_at_once_get_one_id(store):
    writers = [python(WRITER, store, "uses pnpm", 1) for _ in range(4)]
    assert {writer.communicate()[0] for writer in writers} == {"m1 uses pnpm\n"}


def test_every_acknowledged_write_survives_a_killed_writer(store):
    writers = [python(WRITER, store, f"fact w{w} n{{n}}", 100 if w else 10**6) for w in range(4)]
    said = [writers[0].stdout.readline() for _ in range(30)]
    writers[0].kill()
    for writer in writers:
        with writer:
            said += writer.stdout.readlines()
    assert [writer.returncode for writer in writers[1:]] == [0, 0, 0]
    with Engine(store, config=WORDS) as engine:
        stored = {f"{hit.id} {hit.text}\n" for hit in engine.retrieve("fact", 10_000)}
    assert len(said) >= 330
    assert set(said) <= stored


def test_threads_share_an_engine(store):
    def work(n):
        written = engine.ingest_fact(f"item number{n}")
        return written.id == engine.retrieve(f"number{n}")[0].id

    with Engine(store, config=WORDS) as engine, ThreadPoolExecutor(8) as threads:
        assert all(threads.map(work, range(80)))
        assert engine.frontier == 80


def test_a_batch_is_invisible_until_it_ends(store):
    with Engine(store, config=WORDS) as engine, Engine(store, config=WORDS) as other:
        with engine.batch():
            first = engine.ingest_fact("Seats cost ten")
            engine.ingest_fact("Seats cost twelve", supersedes=first.id)
            assert texts(engine.retrieve("seats")) == ["Seats cost twelve"]
            assert other.frontier == 0
        assert texts(other.retrieve("seats")) == ["Seats cost twelve"]


def test_a_failed_batch_leaves_nothing(store):
    with Engine(store, config=WORDS) as engine:
        engine.ingest_fact("The plan is Bronze", key="plan")
        with pytest.raises(ZeroDivisionError), engine.batch():
            engine.ingest_fact("The plan is Gold", key="plan")
            engine.retrieve("plan")
            raise ZeroDivisionError
        assert engine.ingest_fact("Tea is at four").id == "m2"
        assert texts(engine.retrieve("plan gold")) == ["The plan is Bronze"]


def test_a_failure_that_is_caught_inside_a_batch_undoes_only_itself(store):
    with Engine(store, config=WORDS) as engine, engine.batch():
        engine.ingest_fact("kept one")
        with pytest.raises(EngrainError), engine.batch():
            engine.ingest_fact("kept not")
            engine.ingest_fact("")
        engine.ingest_fact("kept two")
    with Engine(store, config=WORDS) as engine:
        assert sorted(texts(engine.retrieve("kept"))) == ["kept one", "kept two"]


def test_a_reader_never_meets_a_gap(store):
    def write(writer):
        with Engine(store, config=WORDS) as engine:
            for n in range(25):
                engine.ingest_turn(f"{writer} {n}", speaker="user")

    seen = []
    with ThreadPoolExecutor(4) as threads, closing(open_store(store)) as log:
        writers = [threads.submit(write, n) for n in range(4)]
        while len(seen) < 100 and not any(own.done() and own.exception() for own in writers):
            seen += [record.position for record in log.read("default", seen[-1] if seen else 0)]
    assert seen == list(range(1, 101))


def test_any_text_and_name_come_back_as_they_were(store):
    text, name = "nul \0 quote ' percent %s \U0001f41d", "a'b %s \u00e9/\U0001f41d"
    with Engine(store, namespace=name, config=WORDS) as engine:
        engine.ingest_fact(text, key=text)
    with Engine(store, config=WORDS) as engine:
        assert texts(engine.namespace(name).history(text)) == [text]
        assert engine.status().memory.other_namespaces == 1


class Counting:
    name = "counting"

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        return [[len(text), 1.0] for text in texts]


def test_vectors_are_shared_and_forgotten_with_their_memory(store):
    one, other = (Engine(store, config=Config(embedder=Counting())) for _ in range(2))
    with one, other, closing(open_store(store)) as log:
        ids = [one.ingest_fact(text).id for text in ("Bees swarm in May", "Owls hunt at night")]
        assert one.retrieve("bees") == other.retrieve("bees")
        assert other._config.embedder.seen == ["bees"]
        other.forget(ids[0])
        log.save_vectors("default", "counting", [(1, b"late")])
        assert log.embedded("default", "counting") == [2]
        assert "Bees" not in str([log.read("default", 0), one.retrieve("bees"), one.get(ids[0])])


def test_receipts_share_a_transaction_expire_and_are_emptied_by_forgetting(store):
    with closing(open_store(store)) as log:
        with pytest.raises(ZeroDivisionError), log.transaction("a"):
            log.keep_receipt("a", "undone", "reply", 10)
            raise ZeroDivisionError
        log.keep_note("token 1", "kept")
        for namespace in "ab":
            with log.transaction(namespace):
                log.append(namespace, Record(1, bytes(16), 0, "{}"))
                log.keep_receipt(namespace, "key", "reply", 10)
        with log.transaction("a"):
            log.erase("a", {1: "{}"})
        asked = ("a", "undone", 0), ("a", "key", 0), ("b", "key", 0), ("b", "key", 10)
        assert [log.receipt(*own) for own in asked] == [None, "", "reply", None]
        with log.transaction("b"):
            log.drop_receipts("b", 10)
        assert log.receipt("b", "key", 0) is None
        assert log.notes("token ") == {"token 1": "kept"}


def test_a_whole_store_moves_in_and_out(store, tmp_path):
    names = "ana", "ben", "default"

    def contexts(engine):
        return [engine.namespace(name).build_context("where") for name in names]

    with Engine(config=WORDS) as first:
        for name in names:
            for town in ("Lyon", "Ghent"):
                first.namespace(name).ingest_fact(f"Where {name} is: {town}", key="town")
        first.namespace("ben").forget("m1")
        first.export("store", tmp_path / "one.jsonl")
        with Engine(store, config=WORDS) as second:
            assert second.import_file(tmp_path / "one.jsonl").added == 7
            assert second.import_file(tmp_path / "one.jsonl").known == 7
            assert contexts(second) == contexts(first)
            second.export("store", tmp_path / "two.jsonl")
        whole = (tmp_path / "one.jsonl").read_bytes()
        assert (tmp_path / "two.jsonl").read_bytes() == whole
        (tmp_path / "cut.jsonl").write_bytes(b"".join(whole.splitlines(True)[:-3]))
        with pytest.raises(EngrainError, match="promises 3 namespaces"):
            first.import_file(tmp_path / "cut.jsonl")
