"""Search by meaning with the real model, and what happens when a model is slow or absent."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest
from helpers import cli, python, texts

from engrain import Config, Engine


class Watched:
    """The real model, with a record of what it was asked."""

    def __init__(self, name="watched", before=lambda texts: None):
        self.name, self.before, self.seen = name, before, []

    def embed(self, texts):
        self.before(texts)
        self.seen += texts
        return Config().embedder.embed(texts)


THINGS = """hiking, green tea, jazz, sushi, old films, cats, rainy days, crosswords,
    science fiction, long walks, chess, gardening, mangoes, road trips, pottery, podcasts,
    swimming, museums, spicy food, camping"""
FORMS = """The user likes {}; user enjoys {} on weekends; The user's sister dislikes {};
    user talked about {} last week; The user prefers {} in winter; user spent money on {};
    The user wrote about {}; user wants to learn more about {}; A friend told the user about {};
    user avoids {} when tired"""


def test_a_paraphrase_comes_first_among_two_hundred_facts_about_the_user():
    with Engine() as engine:
        engine.ingest_fact("user prefers dark mode", "identity")
        for form in FORMS.split(";"):
            for thing in THINGS.split(","):
                engine.ingest_fact(form.strip().format(thing.strip()))
        assert engine.frontier == 201
        first = engine.retrieve("What theme does the user like?", 5)[0]
        assert (first.text, first.kind) == ("user prefers dark mode", "identity")
        assert "near in meaning" in first.why


def test_an_exact_code_beats_a_sentence_that_is_merely_alike():
    with Engine() as engine:
        for n in range(20):
            engine.ingest_fact(f"Ticket OPS-{4100 + n} was closed after a restart")
        assert "OPS-4113" in engine.retrieve("what happened with OPS-4113?")[0].text


def test_close_meanings_are_related_without_a_shared_word():
    with Engine() as engine:
        engine.ingest_fact("The automobile requires repairs", key="ref7731")
        engine.ingest_fact("My car needs fixing")
        engine.ingest_fact("Lunch is at noon")
        whys = {hit.text: hit.why for hit in engine.retrieve("ref7731")}
        assert "related to m1" in whys["My car needs fixing"]


def test_vectors_are_made_by_the_first_read_and_kept(tmp_path):
    model, stages = Watched(), []
    config = Config(embedder=model, progress=lambda *report: stages.append(report))
    with Engine(tmp_path / "m.db", config=config) as engine:
        for n in range(70):
            engine.ingest_fact(f"The greenhouse has {n} ferns")
        assert (model.seen, engine.status().memory.missing_vectors) == ([], 70)
        first = engine.retrieve("plants")
    assert [done for _, done, _ in stages] == [0, 64, 70]
    model.seen.clear()
    with Engine(tmp_path / "m.db", config=config) as engine:
        assert engine.retrieve("plants") == first
        assert engine.status().memory.missing_vectors == 0
    assert set(model.seen) == {"plants"}


def test_damaged_vectors_and_another_models_are_not_used(tmp_path, caplog):
    store = tmp_path / "m.db"
    facts = ["The user keeps bees", "Rent is due monthly"]
    with Engine(store, config=Config(embedder=Watched("one"))) as engine:
        for fact in facts:
            engine.ingest_fact(fact)
        before = engine.retrieve("honey")
    with closing(apsw.Connection(str(store))) as connection:
        connection.execute("UPDATE vectors SET vector = x'00' WHERE position = 1")
    for model, remade in ((Watched("one"), facts[:1]), (Watched("two"), facts)):
        with Engine(store, config=Config(embedder=model)) as engine:
            assert engine.retrieve("honey") == before
        assert [text for text in model.seen if text in facts] == remade
    (warning,) = caplog.messages
    assert "from one, and are never mixed: embedding 2 memories with two" in warning


def test_a_write_does_not_wait_for_a_read_that_is_embedding():
    started, go_on = threading.Event(), threading.Event()

    def stall(texts):
        if "The user keeps bees" in texts:
            started.set()
            assert go_on.wait(60)

    with Engine(config=Config(embedder=Watched(before=stall))) as engine:
        engine.ingest_fact("The user keeps bees")
        with ThreadPoolExecutor() as threads:
            read = threads.submit(engine.retrieve, "honey")
            assert started.wait(60)
            engine.ingest_fact("The hive is behind the shed")
            go_on.set()
            assert len(read.result()) == 2  # the later write has its vector too
        assert engine.status().memory.embedder_failure is None


def test_vectors_of_an_undone_batch_are_not_given_to_later_memories():
    with Engine() as engine:
        with pytest.raises(KeyError), engine.batch():
            engine.ingest_fact("The user keeps bees")
            engine.retrieve("honey")
            raise KeyError
        engine.ingest_fact("Invoices are numbered by quarter")
        assert engine.retrieve("beekeeper") == []


def test_a_failing_embedder_is_reported_once_and_words_still_work(caplog):
    def fail(texts):
        raise RuntimeError("out of memory")

    with Engine(config=Config(embedder=Watched(before=fail))) as engine:
        engine.ingest_fact("The door code changed")
        assert texts(engine.retrieve("door")) == ["The door code changed"]
        assert engine.build_context("door").embedder is None
        assert engine.status().memory.embedder_failure == "out of memory"
    assert len(caplog.messages) == 1
    assert "words alone" in caplog.text


def test_a_failure_still_shows_after_a_restart_until_the_embedder_works(tmp_path):
    def fail(texts):
        raise RuntimeError("out of memory")

    with Engine(tmp_path / "m.db", config=Config(embedder=Watched(before=fail))) as engine:
        engine.ingest_fact("The door code changed")
        engine.retrieve("door")
    with Engine(tmp_path / "m.db", config=Config(embedder=Watched())) as engine:
        status = engine.status().memory
        assert (status.embedder_failure, status.missing_vectors) == ("out of memory", 1)
        assert engine.acting_as().status().memory.embedder_failure == "the embedder failed"
        assert texts(engine.retrieve("door")) == ["The door code changed"]
        assert engine.status().memory.embedder_failure is None


def test_a_hub_that_never_answers_does_not_hold_up_a_read(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = {
            "ENGRAIN_EMBEDDER": "",
            "HF_HOME": str(tmp_path / "empty"),
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
        }
        assert cli("remember", "The door is blue", cwd=tmp_path, **environment).stderr == ""
        done = cli("recall", "door", cwd=tmp_path, **environment)
    assert "The door is blue" in done.stdout
    (warning,) = done.stderr.splitlines()
    assert "words alone" in warning
    assert "ENGRAIN_EMBEDDER=none" in warning


def test_many_engines_report_a_missing_model_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = """
        import sys
        from engrain import Engine
        sys.stderr = sys.stdout
        for _ in range(3):
            engine = Engine()
            engine.ingest_fact("note")
            print(len(engine.retrieve("note")))
    """
    warning, *counts = python(script).communicate()[0].splitlines()
    assert "words alone" in warning
    assert counts == ["1", "1", "1"]
